"""Real tables as pools of candidates, and BoTorch's campaigns on them.

    python -m benchmarks.campaigns OUT.json TABLE.csv:highest ...

It imports nothing of Designwise, so it runs where PyTorch is installed. `benchmarks.optimisation` reads its file.
"""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

SEEDS, RANDOM_TRIALS, TRIALS = range(4), 6, 30
Chooser = Callable[[pd.DataFrame, pd.DataFrame], int]


def pool(named: str) -> pd.DataFrame:
    """A row for each distinct design, with the mean of the last column, turned so that higher is better."""
    path, _, goal = named.rpartition(":")
    table = pd.read_csv(path)
    table = table.groupby(list(table.columns[:-1]), as_index=False).mean()
    return table.assign(**{table.columns[-1]: table.iloc[:, -1] * (1 if goal == "highest" else -1)})


def campaign(table: pd.DataFrame, choose: Chooser, seed: int) -> tuple[int, float]:
    """How many of the best 5% were tried, and the median CPU seconds of a suggestion."""
    tried, seconds = np.random.default_rng(seed).permutation(len(table))[:RANDOM_TRIALS].tolist(), []
    while len(tried) < TRIALS:
        results, candidates = table.loc[tried], table.drop(index=tried).iloc[:, :-1]
        start = time.process_time()
        tried.append(choose(results, candidates))
        seconds.append(time.process_time() - start)
    return len(set(tried) & set(table.iloc[:, -1].nlargest(round(len(table) / 20)).index)), np.median(seconds)


def botorch(results: pd.DataFrame, candidates: pd.DataFrame) -> int:
    """`SingleTaskGP` with its defaults, inputs scaled to the pool's range, and log expected improvement."""
    import torch
    from botorch.acquisition import LogExpectedImprovement
    from botorch.fit import fit_gpytorch_mll
    from botorch.models import SingleTaskGP
    from gpytorch.mlls import ExactMarginalLogLikelihood

    both = np.vstack([results.iloc[:, :-1], candidates])
    X = torch.tensor((both - both.min(axis=0)) / np.ptp(both, axis=0))
    y = torch.tensor(results.iloc[:, -1:].to_numpy(dtype=float))
    model = SingleTaskGP(X[: len(y)], y)
    fit_gpytorch_mll(ExactMarginalLogLikelihood(model.likelihood, model))
    with torch.no_grad():
        return candidates.index[int(LogExpectedImprovement(model, y.max())(X[len(y) :, None]).argmax())]


if __name__ == "__main__":
    found = {}
    for named in sys.argv[2:]:
        found[named] = [campaign(pool(named), botorch, seed) for seed in SEEDS]
        Path(sys.argv[1]).write_text(json.dumps(found))
