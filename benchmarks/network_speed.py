"""Time ProductNetwork against pyAgrum's faster engine, and check that the two agree.

python -m benchmarks.network_speed FOLDER_OF_NETWORK_FILES
"""

import argparse
import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyagrum as gum
from threadpoolctl import threadpool_limits

from core.network import ProductNetwork
from core.network.files.formats import FORMATS

QUERIES = 10
PEER_CUSTOMERS = 40
ENGINES = (gum.LazyPropagation, gum.ShaferShenoyInference)


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The least processor time of some runs."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def peer_network(network: ProductNetwork) -> gum.BayesNet:
    """The same tables in pyAgrum, whose own readers refuse some of the files."""
    peer = gum.BayesNet()
    for node in network.nodes:
        peer.add(gum.LabelizedVariable(node.name, "", list(map(str, node.states))))
    for node in network.nodes:
        for parent in reversed(node.parents):
            peer.addArc(parent, node.name)
        peer.cpt(node.name).fillWith(node.table.ravel().tolist())
    return peer


def ask(engine: Any, names: list[str], evidence: dict[str, str]) -> list[Any]:
    engine.setEvidence(evidence)
    engine.makeInference()
    return [engine.posterior(name) for name in names]


def answers_of(table: pd.DataFrame) -> list[dict[str, str]]:
    return [row.dropna().to_dict() for _, row in table.iterrows()]


def customers(network: ProductNetwork, answers: int) -> pd.DataFrame:
    table = network.sample(1000, random_state=1)
    return table.where(np.random.default_rng(1).random(table.shape).argsort(axis=1) < answers)


def inference(path: Path) -> dict[str, float]:
    network = ProductNetwork.read(path)
    peer, names = peer_network(network), list(network.states)
    engines = [engine(peer) for engine in ENGINES]

    def peer_seconds(sets: list[dict[str, str]]) -> float:
        return min(
            seconds(lambda e=engine: [ask(e, names, one) and None for one in sets], 2) for engine in engines
        )

    few, half = customers(network, 5), customers(network, len(names) // 2)
    sets = answers_of(few.head(QUERIES))
    gaps = [
        np.abs(theirs.toarray() - list(ours.values())).max()
        for one in sets
        for ours, theirs in zip(network.posteriors(one).values(), ask(engines[0], names, one), strict=True)
    ]
    variations = [
        variation
        for one in sets[:3]
        for variation in (
            {},
            one,
            *({k: one[k]} for k in one),
            *({k: one[k] for k in one if k != out} for out in one),
        )
    ]
    tracemalloc.start()
    network.complete(half)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    single = seconds(lambda: [network.posteriors(one) for one in sets])
    result = {
        "nodes": len(names),
        "cells": network.inference.tree.cells,
        "largest gap": max(gaps),
        "complete, MB": peak / 1e6,
        "posteriors, ms": 1000 * single / QUERIES,
        "posteriors": peer_seconds(sets) / single,
        "explain": peer_seconds(variations) / seconds(lambda: [network.explain(one) for one in sets[:3]]),
    }
    for label, table in (("complete, 5 answers", few), ("complete, half answered", half)):
        theirs = peer_seconds(answers_of(table.head(PEER_CUSTOMERS))) * len(table) / PEER_CUSTOMERS
        result[label] = theirs / seconds(lambda table=table: network.complete(table), 2)
    return result


def em(path: Path) -> str:
    """Whole fits over their iterations, so our figure includes reading the table and compiling."""
    network = ProductNetwork.read(path)
    table = network.sample(1000, random_state=2)
    table = table.mask(np.random.default_rng(2).random(table.shape) < 0.2)
    learned = ProductNetwork.learn(table, edges=network.edges)
    ours = seconds(lambda: ProductNetwork.learn(table, edges=network.edges)) / len(learned.em_history_)
    template = peer_network(network)
    learner = gum.BNLearner(table.fillna("?"), template, ["?"])
    learner.setNumberOfThreads(1)
    learner.useEM(1e-9)
    learner.EMsetMaxIter(3)
    learner.useSmoothingPrior(0.1)
    theirs = seconds(lambda: learner.learnParameters(template.dag()), 1) / learner.EMnbrIterations()
    return (
        f"EM, {path.name}: {1000 * ours:.1f} ms a round to {1000 * theirs:.0f} ms, {theirs / ours:.0f} times"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    gum.setNumberOfThreads(1)
    with threadpool_limits(1):
        files = sorted(path for path in folder.iterdir() if path.suffix in FORMATS)
        table = pd.DataFrame({path.name: inference(path) for path in files}).T
        table.loc["geometric mean"] = np.exp(np.log(table.iloc[:, 5:]).mean())
        print(table.to_string(float_format="{:.3g}".format, na_rep=""), flush=True)
        if (folder / "alarm.bif").exists():
            print(em(folder / "alarm.bif"))


if __name__ == "__main__":
    main()
