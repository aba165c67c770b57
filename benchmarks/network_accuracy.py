"""Recommendation error on sales histories, and how often the credible intervals hold the truth.

python -m benchmarks.network_accuracy [SALES.csv ...] [--folds N] [--cars N]

A sales file has one option a column, and `fold` numbers its parts. The test is Gimenez's: reveal a held-out
car's options in random order, and recommend each from those before it.
"""

import argparse
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from core.network import STUDY, ProductNetwork
from core.network.answers import advise
from core.network.learning import baselines
from core.network.orders.encoding import read_orders


def recommendation_errors(table: pd.DataFrame, fold: int, cars: int) -> pd.DataFrame:
    """Each tested car's share of wrong recommendations. An option that training lacks counts as wrong."""
    held_out, options = table["fold"] == fold, table.drop(columns="fold")
    network = ProductNetwork.learn(options[~held_out])
    test = options[held_out].sample(min(cars, held_out.sum()), random_state=fold)
    codes = read_orders(network.nodes, test).codes
    turn = np.random.default_rng(fold).random(codes.shape).argsort(axis=0)
    guessers = {
        "network": baselines.network_predictor(network.inference),
        "naive Bayes": baselines.naive_bayes(network.inference.tree, network.orders_),
    }
    return pd.DataFrame(
        {
            name: np.mean(
                [
                    (
                        (turn == step) & ((predict(np.where(turn < step, codes, -1)) != codes) | (codes < 0))
                    ).any(axis=0)
                    for step in range(len(codes))
                ],
                axis=0,
            )
            for name, predict in guessers.items()
        }
    )


def coverage(orders: int, empty: float, histories: int = 100) -> float:
    """The share of top-five intervals that hold the probability in the network that made the orders."""
    truth = STUDY.fit(replace(STUDY.sample(), extras={}))
    evidence, held = dict.fromkeys(truth.tiers["customer"], "yes"), []
    true = truth.top(evidence, k=8).set_index(truth.tiers["configuration"])["probability"]
    for seed in range(histories):
        table = truth.sample(orders, random_state=seed)
        table = table.mask(np.random.default_rng(seed + histories).random(table.shape) < empty)
        advice = advise(ProductNetwork.learn(table, tiers=truth.tiers, edges=truth.edges), evidence)
        wanted = true[pd.MultiIndex.from_frame(advice.products)].to_numpy()
        held.append((advice.probabilities["Low"] <= wanted) & (wanted <= advice.probabilities["High"]))
    return float(np.mean(held))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="*")
    parser.add_argument("--folds", type=int, default=10)
    parser.add_argument("--cars", type=int, default=10**9, help="most cars tested in each fold")
    arguments = parser.parse_args()
    for path in arguments.files:
        table, start = pd.read_csv(path), time.process_time()
        folds = sorted(table["fold"].unique())[: arguments.folds]
        errors = pd.concat(recommendation_errors(table, int(fold), arguments.cars) for fold in folds)
        scores = ", ".join(
            f"{name} {own.mean():.2%} ± {1.96 * own.sem():.2%}" for name, own in errors.items()
        )
        print(
            f"{path.name}, {len(errors):,} cars: {scores} ({time.process_time() - start:.0f} s)", flush=True
        )
    if not arguments.files:
        for orders, empty in ((100, 0.0), (1000, 0.0), (1000, 0.2)):
            print(f"{orders:,} orders, {empty:.0%} empty: 95% intervals cover {coverage(orders, empty):.1%}")


if __name__ == "__main__":
    main()
