"""Quality fusion against CatBoost and FLAML: log loss, confidence, and the cost of the inspection policy.

python -m benchmarks.quality_peers FOLDER [TABLE...] [--flaml]

FOLDER holds CSV files with the grade last. The peers' answers are kept in FOLDER/peers, and used again.
"""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import datasets
from threadpoolctl import threadpool_limits

from benchmarks.timing import cpu_timed
from core import read_table
from core.quality import FusionClassifier
from core.svm import log_loss
from core.validation import Split, Splitter

MISS = 20
WIDE = "five_among_600"
_CELLS_FOR_TWO_SPLITS = 70_000


def five_among_600(runs: int = 4_500) -> tuple[pd.DataFrame, np.ndarray]:
    """A synthetic line: five of 600 sensors tell the failures, which are one run in 16."""
    random = np.random.default_rng(0)
    readings = random.normal(size=(runs, 600))
    strain = readings[:, :5].sum(axis=1) + 0.7 * random.normal(size=runs)
    return pd.DataFrame(readings).add_prefix("Sensor "), (strain > np.quantile(strain, 0.94)).astype(int)


def table_of(folder: Path, name: str) -> tuple[pd.DataFrame, np.ndarray]:
    if name == WIDE:
        return five_among_600()
    if load := getattr(datasets, f"load_{name}", None):
        readings, grades = load(return_X_y=True)
        return pd.DataFrame(readings).add_prefix("Sensor "), grades
    table = read_table(folder / f"{name}.csv")
    return table.iloc[:, :-1], pd.factorize(table.iloc[:, -1], sort=True)[0]


def splits_of(name: str, numbers: np.ndarray, y: np.ndarray) -> list[Split]:
    """Two of five folds, or one where the table is large."""
    if name == WIDE:
        return [(np.arange(1_500), np.arange(1_500, len(y)))]
    splits = Splitter.of(numbers).splits(5, classes=y)
    return splits[: 2 if numbers.size <= _CELLS_FOR_TWO_SPLITS or np.bincount(y).min() < len(y) / 25 else 1]


def catboost(X: np.ndarray, y: np.ndarray, new: np.ndarray) -> np.ndarray:
    from catboost import CatBoostClassifier

    peer = CatBoostClassifier(verbose=False, thread_count=1, allow_writing_files=False)
    return peer.fit(X, y).predict_proba(new)


def flaml(seconds: float, X: np.ndarray, y: np.ndarray, new: np.ndarray) -> np.ndarray:
    """FLAML's budget is on the wall clock, so it is given the CPU clock, which a busy machine does not shorten."""
    import time
    from unittest.mock import patch

    from flaml import AutoML

    peer = AutoML()
    with patch("time.time", time.process_time):
        peer.fit(
            X, y, task="classification", metric="log_loss", time_budget=seconds, n_jobs=1, verbose=0, seed=0
        )
    return peer.predict_proba(new)


def kept(path: Path, make: Callable[[], np.ndarray]) -> np.ndarray:
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        np.save(path, make())
    return np.load(path)


def cost(failed: np.ndarray, called: np.ndarray, reviewed: np.ndarray) -> float:
    """Reviews per 100 runs. A review and a false alarm cost one each, and a missed failure `MISS`."""
    return 100 * float(np.mean(np.where(reviewed, 1, np.where(failed, MISS * ~called, called))))


def costs(y: np.ndarray, ours: pd.DataFrame, peer: np.ndarray) -> dict[str, float]:
    """CatBoost reviews from a chance of 1 / MISS, or from the threshold that hindsight shows to be best."""
    rarer = np.bincount(y).argmin()
    failed, chance = y == rarer, peer[:, rarer]
    by_threshold = [
        cost(failed, chance > 0.5, (chance > limit) & (chance <= 0.5)) for limit in (1 / MISS, 0, *chance)
    ]
    return {
        "cost": cost(failed, ours["grade"].to_numpy() == rarer, ~ours["accepted"].to_numpy()),
        "CatBoost's": by_threshold[0],
        "in hindsight": min(by_threshold),
    }


def one_table(folder: Path, name: str, with_flaml: bool) -> dict[str, float]:
    table, y = table_of(folder, name)
    numbers = pd.get_dummies(table).to_numpy(dtype=float)
    splits, seconds, decided = splits_of(name, numbers, y), [], []
    found: dict[str, list[np.ndarray]] = {}
    for at, (train, test) in enumerate(splits):
        model = FusionClassifier(costs={np.bincount(y).argmin(): MISS})
        seconds.append(cpu_timed(partial(model.fit, table.iloc[train], y[train]))[0])
        found.setdefault("ours", []).append(model.predict_proba(table.iloc[test]))
        decided.append(model.decide(table.iloc[test]))
        peers = {"CatBoost": catboost} | ({"FLAML": partial(flaml, 5 * seconds[-1])} if with_flaml else {})
        for peer, fit in peers.items():
            make = partial(fit, numbers[train], y[train], numbers[test])
            found.setdefault(peer, []).append(kept(folder / "peers" / f"{name}-{peer}-{at}.npy", make))
    y = y[np.concatenate([test for _, test in splits])]
    masses = {method: np.concatenate(parts) for method, parts in found.items()}
    scores = {method: log_loss(each, y) for method, each in masses.items()}
    scores |= {
        "ratio": scores["ours"] / scores["CatBoost"],
        "accuracy": np.mean(masses["ours"].argmax(axis=1) == y),
        "confidence": masses["ours"].max(axis=1).mean(),
        "seconds": np.mean(seconds),
    }
    return scores | (costs(y, pd.concat(decided), masses["CatBoost"]) if y.max() == 1 else {})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--flaml", action="store_true", help="also FLAML, with five times our fit's time")
    arguments = parser.parse_args()
    files = sorted(path.stem for path in arguments.folder.glob("*.csv"))
    rows = {}
    with threadpool_limits(1):
        FusionClassifier().fit(*datasets.load_iris(return_X_y=True))
        for name in arguments.names or ["iris", "wine", "breast_cancer", "digits", *files, WIDE]:
            rows[name] = one_table(arguments.folder, name, arguments.flaml)
            print(name, ", ".join(f"{score} {value:.4g}" for score, value in rows[name].items()), flush=True)
    ratios = [scores["ratio"] for name, scores in rows.items() if name != WIDE]
    print(f"Log loss over CatBoost's, geometric mean: {np.exp(np.mean(np.log(ratios))):.3f}")


if __name__ == "__main__":
    main()
