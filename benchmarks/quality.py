"""Quality fusion against scikit-learn's stack of three grid-tuned SVMs, and `combine` against pybelief.

python -m benchmarks.quality tables FOLDER [TABLE...]    CSV files with the grade last, and scikit-learn's tables
python -m benchmarks.quality failures FILE               a CSV file with two grades, in its last column
python -m benchmarks.quality combine | scale | wide

Times are CPU seconds, summed over threads.
"""

import argparse
import warnings
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.quality_peers import five_among_600
from benchmarks.real_tables import real_tables
from benchmarks.timing import cpu_timed, peak_megabytes
from core import read_table
from core.quality import FusionClassifier, combine
from core.svm import log_loss
from core.validation import Splitter, share_interval

GRIDS = {
    "rbf": {"C": [0.1, 1, 10, 100], "gamma": [0.001, 0.01, 0.1, 1]},
    "linear": {"C": [0.01, 0.1, 1, 10]},
    "sigmoid": {"C": [0.1, 1, 10, 100], "gamma": [0.001, 0.01, 0.1]},
}
NEEDS = (0.7, 0.8, 0.9, 0.95)


def stack(readings: np.ndarray, grades: np.ndarray, chosen: Any = None) -> Any:
    """Grid search, then a stack on decision values. Given `chosen` SVMs, a stack on their probabilities instead."""
    from sklearn.base import clone
    from sklearn.ensemble import StackingClassifier
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import GridSearchCV
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler
    from sklearn.svm import SVC

    if chosen:
        svms = [(name, clone(svm).set_params(probability=True, random_state=0)) for name, svm in chosen]
    else:
        scaled = StandardScaler().fit_transform(readings)
        searches = {name: GridSearchCV(SVC(kernel=name), grid, refit=False) for name, grid in GRIDS.items()}
        svms = [
            (name, SVC(kernel=name, **one.fit(scaled, grades).best_params_)) for name, one in searches.items()
        ]
    stacked = StackingClassifier(svms, LogisticRegression(max_iter=1000))
    return make_pipeline(StandardScaler(), stacked).fit(readings, grades)


def one_table(readings: np.ndarray, grades: np.ndarray) -> None:
    seconds = {"Default": 0.0, "As published": 0.0, "Stack on decision values": 0.0}
    masses = {
        name: np.empty((len(grades), grades.max() + 1)) for name in [*seconds, "Stack on probabilities"]
    }
    accepted = {need: np.empty(len(grades), dtype=bool) for need in NEEDS}
    fits: tuple[Any, ...] = (FusionClassifier().fit, FusionClassifier.as_published().fit, stack)
    for train, test in Splitter.of(readings).splits(5, classes=grades):
        models = {}
        for name, fit in zip(seconds, fits, strict=True):
            taken, models[name] = cpu_timed(partial(fit, readings[train], grades[train]))
            seconds[name] += taken / 5
        chosen = models["Stack on decision values"][-1].estimators
        models["Stack on probabilities"] = stack(readings[train], grades[train], chosen)
        for name, model in models.items():
            masses[name][test] = model.predict_proba(readings[test])
        for need in NEEDS:
            accepted[need][test] = (
                models["Default"].with_review(accuracy=need).decide(readings[test])["accepted"]
            )
    scores = {
        name: {
            "accuracy": np.mean(found.argmax(axis=1) == grades),
            "confidence": found.max(axis=1).mean(),
            "log loss": log_loss(found, grades),
            "seconds a fit": seconds.get(name, np.nan),
        }
        for name, found in masses.items()
    }
    print(pd.DataFrame(scores).T.round(3).to_string())
    right = masses["Default"].argmax(axis=1) == grades
    for need, runs in accepted.items():
        kept = f"accuracy {share_interval(right[runs]).percent()}" if runs.any() else "out of reach"
        missed = pd.Series(runs & ~right).groupby(grades).mean().max()
        print(f"Needing {need:.0%}: {runs.mean():.0%} accepted, {kept}; a grade misses {missed:.0%} at most")


def tables(folder: Path, names: list[str]) -> None:
    warnings.simplefilter("ignore")  # SVC(probability=True) is deprecated.
    warm = np.random.default_rng(0).normal(size=(60, 3)), np.arange(60) % 3
    FusionClassifier().fit(*warm), stack(*warm)
    for name, (readings, grades) in real_tables(folder).items():
        if name in names or not names:
            print(f"\n{name}: {readings.shape[0]:,} x {readings.shape[1]}")
            one_table(readings, grades)


def failures(path: Path) -> None:
    """Failures missed on unseen runs, with the grade last and the rarer grade as the failure."""
    table = read_table(path)
    X, y = table.iloc[:, :-1], table.iloc[:, -1]
    failed = (y == y.value_counts().idxmin()).to_numpy()
    splits = Splitter(np.arange(len(y))).splits(5, classes=failed.astype(int))
    models = [FusionClassifier().fit(X.iloc[train], y.iloc[train]) for train, _ in splits]
    for need in NEEDS[1:]:
        decided = pd.concat(
            model.with_review(accuracy=need).decide(X.iloc[test])
            for model, (_, test) in zip(models, splits, strict=True)
        ).loc[y.index]
        missed = (decided["accepted"] & (decided["grade"] != y))[failed]
        reviewed = 1 - decided["accepted"].mean()
        print(f"Needing {need:.0%}: {missed.sum()} of {len(missed)} missed, {reviewed:.0%} of runs reviewed")


def combining() -> None:
    from pybelief import MassFunction

    masses = np.random.default_rng(0).dirichlet(np.ones(6), (1_000_000, 3))
    frame, bits = list("12345"), [1, 2, 4, 8, 16, 31]
    # The peer's objects are built before its clock starts.
    cases = [
        [MassFunction(frame, dict(zip(bits, row, strict=True))) for row in case]
        for case in masses[:20_000].tolist()
    ]
    taken, fused = cpu_timed(lambda: [a.combine_dempster(b).combine_dempster(c) for a, b, c in cases])
    peer = 1e6 * taken / len(cases)
    gap = np.abs(combine(masses[: len(cases)]).masses - [[one[bit] for bit in bits] for one in fused]).max()
    print(f"pybelief, Dempster: {peer:.1f} µs a case; largest difference {gap:.1e}")
    for rule in ("dempster", "yager", "murphy"):
        ours = cpu_timed(partial(combine, masses, rule=rule))[0]
        print(f"combine, {rule}: {ours:.3f} µs a case, {peer / ours:.0f} times as fast")
    print(f"Peak memory of the process: {peak_megabytes():.0f} MB")


def synthetic_table(rows: int, seed: int) -> tuple[pd.DataFrame, list[str]]:
    """Generated runs, and the flags that `designwise fit` needs for them."""
    from sklearn.datasets import make_classification

    readings, grades = make_classification(rows, 30, n_informative=10, n_classes=5, random_state=seed)
    return pd.DataFrame(readings.round(4)).add_prefix("Sensor ").assign(Grade=grades + 1), []


def scale() -> None:
    from sklearn.datasets import make_classification

    readings, grades = make_classification(120_000, 30, n_informative=10, n_classes=5, random_state=0)
    FusionClassifier().fit(readings[:100], grades[:100])
    for runs in (1_000, 6_000, 10_000, 100_000):
        fitting, model = cpu_timed(partial(FusionClassifier().fit, readings[:runs], grades[:runs]))
        deciding, decided = cpu_timed(partial(model.decide, readings[100_000:]))
        right = decided["grade"] == grades[100_000:]
        print(
            f"{runs:,} runs: fit {fitting:.1f} s, peak {peak_megabytes():.0f} MB, {len(decided) / deciding:,.0f} "
            f"decisions a second; accuracy {right.mean():.1%}, confidence {decided['confidence'].mean():.1%}, "
            f"{right[decided['accepted']].mean():.1%} on the {decided['accepted'].mean():.0%} accepted",
            flush=True,
        )


def wide() -> None:
    table, failed = five_among_600()
    fitting, model = cpu_timed(partial(FusionClassifier().fit, table[:1_500], failed[:1_500]))
    decided, failed = model.decide(table[1_500:]), failed[1_500:] == 1
    named, reviewed = decided["grade"] == 1, ~decided["accepted"]
    print(
        f"Fit {fitting:.1f} s, peak {peak_megabytes():.0f} MB; of {failed.sum()} failures {named[failed].sum()} "
        f"named, {(named | reviewed)[failed].sum()} caught; {reviewed.mean():.0%} of runs reviewed"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=["tables", "failures", "combine", "scale", "wide"])
    parser.add_argument("path", nargs="?", type=Path, default=Path())
    parser.add_argument("names", nargs="*")
    arguments = parser.parse_args()
    with threadpool_limits(1):
        if arguments.part == "tables":
            tables(arguments.path, arguments.names)
        elif arguments.part == "failures":
            failures(arguments.path)
        else:
            {"combine": combining, "scale": scale, "wide": wide}[arguments.part]()


if __name__ == "__main__":
    main()
