"""The configurator beside scikit-learn and Optuna: python -m benchmarks.configurator [--data FOLDER] [PART ...]"""

import argparse
import sys
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from benchmarks.real_tables import real_tables
from benchmarks.timing import cpu_timed, each_alone, peak_megabytes, timed, warm_seconds
from core import Configurator, studies
from core.svm import brier
from core.validation import Splitter, encode_classes

Table = tuple[np.ndarray, np.ndarray]


def generated(rows: int, seed: int = 0) -> Table:
    """Twenty inputs, ten of them informative, and five classes of two clusters each."""
    return datasets.make_classification(
        rows, 20, n_informative=10, n_classes=5, flip_y=0.03, random_state=seed
    )


def synthetic_table(rows: int, seed: int) -> tuple[pd.DataFrame, list[str]]:
    """A generated order history, and the flags that `designwise fit` needs for it."""
    X, y = generated(rows, seed)
    return pd.DataFrame(X.round(4)).add_prefix("Need ").assign(Scheme=np.array(list("ABCDE"))[y]), []


def many_schemes(rows: int, seed: int = 0) -> tuple[pd.DataFrame, np.ndarray]:
    """Eighty schemes, each with a typical order of its own on twelve inputs."""
    random = np.random.default_rng(seed)
    typical, y = random.normal(size=(80, 12)), np.arange(rows) % 80
    return pd.DataFrame(typical[y] + 0.65 * random.normal(size=(rows, 12))).add_prefix("Need "), y


def many_levels(rows: int, seed: int = 0) -> tuple[pd.DataFrame, np.ndarray]:
    """Five schemes, which follow six numbers and three named columns of 200, 500 and 900 levels."""
    random = np.random.default_rng(seed)
    table = pd.DataFrame(random.normal(size=(rows, 6))).add_prefix("Need ")
    appeal = table.to_numpy() @ random.normal(size=(6, 5))
    for name, count in {"Town": 200, "Dealer": 500, "Postcode": 900}.items():
        level = random.integers(count, size=rows)
        table[name] = [f"{name} {number}" for number in level]
        appeal += random.normal(size=(count, 5))[level] * 200 / count
    return table, appeal.argmax(axis=1)


def optuna_svc(X: np.ndarray, y: np.ndarray) -> Any:
    """A standardised Gaussian SVC after 100 trials of 5-fold accuracy."""
    import optuna

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    scaled, folds = StandardScaler().fit_transform(X), StratifiedKFold(5, shuffle=True, random_state=0)

    def accuracy(trial: optuna.Trial) -> float:
        svc = SVC(
            C=trial.suggest_float("C", 1e-2, 1e3, log=True),
            gamma=trial.suggest_float("gamma", 1e-4, 10, log=True),
        )
        return cross_val_score(svc, scaled, y, cv=folds).mean()

    search = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=0))
    search.optimize(accuracy, n_trials=100)
    return make_pipeline(StandardScaler(), SVC(**search.best_params)).fit(X, y)


def published(folder: Path | None) -> None:
    """The paper's search on 75 sample orders, and the very same candidates through `cross_val_score`."""
    task = studies.study("configurator").sample()
    X, y = task.table[task.roles["inputs"]].head(75), task.table["Scheme"].head(75)
    model = Configurator.as_published()
    ours = warm_seconds(lambda: model.fit(X, y))
    points, candidates = PCA(2).fit_transform(model.values_), model.search_.positions.reshape(-1, 2)
    peer, _ = timed(
        lambda: [
            cross_val_score(SVC(C=C, gamma=width**-2), points, model.y_, cv=2) for C, width in candidates
        ]
    )
    print(
        f"As published, {len(candidates)} candidates: {ours:.3f} s, peer {peer:.1f} s, ratio {peer / ours:.0f}"
    )


def _compare(name: str, X: np.ndarray, y: np.ndarray, splits: int) -> dict[str, Any]:
    results = []
    for train, test in Splitter.of(X).splits(4, classes=encode_classes(y, len(y))[1])[:splits]:
        ours, model = timed(lambda rows=train: Configurator().fit(X[rows], y[rows]))
        peer, svc = timed(lambda rows=train: optuna_svc(X[rows], y[rows]))
        forest = RandomForestClassifier(300, random_state=0).fit(X[train], y[train])
        scores = [100 * fitted.score(X[test], y[test]) for fitted in (model, svc, forest)]
        results.append(
            [len(train), *scores, 100 * model.predict_proba(X[test]).max(axis=1).mean(), ours, peer]
        )
    row = dict(
        zip(
            ["rows", "ours", "SVC", "forest", "confidence", "seconds", "SVC seconds"],
            np.mean(results, axis=0),
            strict=True,
        )
    )
    print(f"{name} done", file=sys.stderr)
    return {"table": name, **row, "ratio": row["SVC seconds"] / row["seconds"]}


def real(folder: Path | None) -> None:
    """Accuracy and time on scikit-learn's tables and the folder's, whose last column is the class."""
    tables = real_tables(folder)
    Configurator().fit(*tables["iris"])
    results = pd.DataFrame([_compare(name, X, y, 4) for name, (X, y) in tables.items()]).set_index("table")
    results.loc["mean"] = results[["ours", "SVC", "forest", "confidence"]].mean()
    print(results.round(2).to_string())


def medium(folder: Path | None) -> None:
    """One split with 5,000 generated training rows."""
    Configurator().fit(*generated(100))
    print(pd.Series(_compare("generated", *generated(6667), 1)).to_string())


def _fit_alone(rows: int) -> str:
    Configurator().fit(*generated(100))
    X, y = generated(rows + 5000)
    seconds, model = timed(lambda: Configurator().fit(X[:rows], y[:rows]))
    return f"{rows:,} rows: {seconds:.1f} s, {peak_megabytes():.0f} MB, accuracy {model.score(X[rows:], y[rows:]):.1%}"


def large(folder: Path | None) -> None:
    """Time and peak memory."""
    print(*each_alone(_fit_alone, (10_000, 30_000, 100_000)), sep="\n")


def shapes(folder: Path | None) -> None:
    """Processor time and accuracy on 4,000 new rows, with many schemes and with many levels."""
    Configurator().fit(*generated(100))
    for make, rows in ((many_schemes, 2_400), (many_levels, 3_000)):
        X, y = make(rows + 4_000)
        seconds, model = cpu_timed(partial(Configurator().fit, X[:rows], y[:rows]))
        probabilities = model.predict_proba(X[rows:])
        print(
            f"{make.__name__}: {seconds:.1f} s, accuracy {np.mean(probabilities.argmax(axis=1) == y[rows:]):.1%}, "
            f"Brier score {brier(probabilities, y[rows:]):.3f}"
        )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (published, real, medium, large, shapes)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    parser.add_argument("--data", type=Path, help="a folder of further classification tables")
    arguments = parser.parse_args()
    for name in arguments.parts or parts:
        parts[name](arguments.data)
