"""Prediction intervals against MAPIE and a Gaussian process, and the speed and size targets.

python -m benchmarks.performance intervals FOLDER [TABLE...]    CSV files with the response last
python -m benchmarks.performance small FOLDER [TABLE...]        the same, for small or wide tables
python -m benchmarks.performance synthetic | published | scale

Times are CPU seconds on one thread.
"""

import argparse
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import gmean, t
from threadpoolctl import threadpool_limits

from benchmarks.timing import cpu_timed, each_alone, peak_megabytes
from core.performance import IntervalRegressor
from core.performance.regression import published
from core.performance.validation import winkler
from core.swarm import minimise
from core.tables import read_table
from core.validation import Splitter

Intervals = Callable[[np.ndarray], np.ndarray]
SPLITS = 10
MOST_GAUSSIAN_ROWS, MOST_LENGTH_SCALES, FEWEST_CONFORMAL_ROWS = 2000, 20, 24


def ours(inputs: np.ndarray, response: np.ndarray, preset: str = "default") -> Intervals:
    return IntervalRegressor(preset).fit(inputs, response).predict_interval


def mapie(inputs: np.ndarray, response: np.ndarray, booster: str) -> Intervals:
    from mapie.regression import CrossConformalRegressor
    from sklearn import ensemble

    model = CrossConformalRegressor(getattr(ensemble, booster)(random_state=0), 0.95, cv=5, random_state=0)
    model.fit_conformalize(inputs, response)
    return lambda rows: model.predict_interval(rows)[1][:, :, 0]


def gaussian_process(inputs: np.ndarray, response: np.ndarray) -> Intervals:
    from sklearn.gaussian_process import GaussianProcessRegressor
    from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel

    mean, deviation, width = inputs.mean(axis=0), inputs.std(axis=0), inputs.shape[1]
    lengths = np.ones(width) if width <= MOST_LENGTH_SCALES else np.sqrt(width)
    kernel = ConstantKernel() * Matern(lengths, nu=2.5) + WhiteKernel(0.1)
    model = GaussianProcessRegressor(kernel, normalize_y=True).fit((inputs - mean) / deviation, response)

    def intervals(rows: np.ndarray) -> np.ndarray:
        centre, spread = model.predict((rows - mean) / deviation, return_std=True)
        return centre[:, None] + np.outer(spread, [-1.96, 1.96])

    return intervals


def least_squares(inputs: np.ndarray, response: np.ndarray) -> Intervals:
    from statsmodels.api import OLS

    fit = OLS(response, np.c_[np.ones(len(inputs)), inputs]).fit()
    return lambda rows: fit.get_prediction(np.c_[np.ones(len(rows)), rows]).conf_int(obs=True)


def ridge(inputs: np.ndarray, response: np.ndarray) -> Intervals:
    """The penalty and the t interval both come from leave-one-out error."""
    from sklearn.linear_model import RidgeCV

    mean, deviation = inputs.mean(axis=0), inputs.std(axis=0)
    model = RidgeCV(np.logspace(-4, 4, 33)).fit((inputs - mean) / deviation, response)
    half = t.ppf(0.975, len(response) - 1) * np.sqrt(-model.best_score_)
    return lambda rows: model.predict((rows - mean) / deviation)[:, None] + [-half, half]


def on_complete_columns(fit: Callable[..., Intervals], inputs: np.ndarray, response: np.ndarray) -> Intervals:
    """A peer gets medians for empty cells, and no constant column."""
    medians, varies = np.nanmedian(inputs, axis=0), np.nanmax(inputs, axis=0) > np.nanmin(inputs, axis=0)

    def filled(rows: np.ndarray) -> np.ndarray:
        return np.where(np.isnan(rows), medians, rows)[:, varies]

    intervals = fit(filled(inputs), response)
    return lambda rows: intervals(filled(rows))


PEERS: dict[str, Callable[..., Intervals]] = {
    "CV+, boosting": partial(mapie, booster="GradientBoostingRegressor"),
    "CV+, histogram boosting": partial(mapie, booster="HistGradientBoostingRegressor"),
    "Gaussian process": gaussian_process,
}
SMALL_PEERS: dict[str, Callable[..., Intervals]] = {
    "Least squares": least_squares,
    "Ridge": ridge,
    "CV+, boosting": PEERS["CV+, boosting"],
    "Gaussian process": gaussian_process,
}


def on_table(
    name: str, inputs: np.ndarray, response: np.ndarray, peers: dict[str, Callable[..., Intervals]] = PEERS
) -> dict[str, Any]:
    """Print every method's scores on the same ten folds, and return ours against the better peer's."""
    methods = {"Designwise": ours} | {peer: partial(on_complete_columns, fit) for peer, fit in peers.items()}
    if len(response) > MOST_GAUSSIAN_ROWS:
        del methods["Gaussian process"]
    if len(response) < FEWEST_CONFORMAL_ROWS:
        del methods["CV+, boosting"]
    splits, found = Splitter.of(inputs).splits(SPLITS), {}
    for method, fit in methods.items():
        step = max(1, len(inputs) // 40)
        fit(inputs[::step], response[::step])  # Imports are not part of a fit.
        bounds, seconds = np.empty((len(response), 2)), []
        for train, test in splits:
            spent, intervals = cpu_timed(partial(fit, inputs[train], response[train]))
            bounds[test] = intervals(inputs[test])
            seconds.append(spent)
        covered = np.mean((bounds[:, 0] <= response) & (response <= bounds[:, 1]))
        found[method] = {
            "coverage": covered,
            "winkler": winkler(response, *bounds.T),
            "seconds": np.mean(seconds),
        }
    table = pd.DataFrame(found).T
    print(f"\n{name}, {len(response):,} rows\n{table.round(4).to_string()}", flush=True)
    better = table["winkler"].drop("Designwise").idxmin()
    ratios = (table.loc["Designwise"] / table.loc[better]).drop("coverage")
    return {
        "table": name,
        "rows": len(response),
        "peer": better,
        "coverage": found["Designwise"]["coverage"],
        **ratios,
    }


def summarise(results: list[dict[str, Any]]) -> None:
    table = pd.DataFrame(results).set_index("table")
    print(f"\nOver the better peer\n{table.round(3).to_string()}")
    print(f"Pooled coverage {np.average(table['coverage'], weights=table['rows']):.2%}")
    if len(smaller := table[table["rows"] <= MOST_GAUSSIAN_ROWS]):
        print(
            f"Winkler ratio, geometric mean up to {MOST_GAUSSIAN_ROWS:,} rows: {gmean(smaller['winkler']):.2f}"
        )
    print(f"Time ratio, geometric mean: {gmean(table['seconds']):.2f}")


def friedman(rows: int, variables: int, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    from sklearn.datasets import make_friedman1

    return make_friedman1(rows, variables, noise=1.0, random_state=seed)


def synthetic_table(rows: int, seed: int) -> tuple[pd.DataFrame, list[str]]:
    """A table of any size, and the flags that `designwise fit` needs for it."""
    inputs, response = friedman(rows, 10, seed)
    return pd.DataFrame(inputs).add_prefix("x").assign(response=response).round(5), ["--limits", ">= 12"]


def run_intervals(arguments: argparse.Namespace) -> None:
    results = []
    for path in sorted(arguments.folder.glob("*.csv")):
        if path.stem in arguments.tables or not arguments.tables:
            values = read_table(path).to_numpy(dtype=float)
            results.append(on_table(path.stem, values[:, :-1], values[:, -1], arguments.peers))
    summarise(results)


def run_synthetic(_: argparse.Namespace) -> None:
    summarise(
        [
            on_table(f"Friedman {rows} x {width}", *friedman(rows, width))
            for rows, width in ((50, 5), (100, 10), (200, 14))
        ]
    )


def run_published(_: argparse.Namespace) -> None:
    """Our whole fit against only the search and the refits through KernelRidge, both on 137 training rows."""
    from sklearn.kernel_ridge import KernelRidge
    from sklearn.model_selection import cross_val_score

    inputs, response = friedman(1160, 7)
    model = IntervalRegressor.as_published(remove_outliers=False).fit(inputs[:160], response[:160])
    own = np.median([cpu_timed(lambda: model.fit(inputs[:160], response[:160]))[0] for _ in range(3)])
    rows = model.steps_.rows.index[model.steps_.rows["fitted"]]
    points = ((inputs - inputs[rows].mean(axis=0)) / inputs[rows].std(axis=0))[:, model.steps_.used]
    targets = response - response[rows].mean()

    def kernel_ridge(penalty: float, sigma: float) -> KernelRidge:
        return KernelRidge(alpha=1 / penalty, kernel="rbf", gamma=0.5 / sigma**2)

    def error(at: np.ndarray) -> float:
        return -cross_val_score(
            kernel_ridge(*at), points[rows], targets[rows], cv=5, scoring="neg_mean_squared_error"
        ).mean()

    def peer() -> list[KernelRidge]:
        search = minimise(
            lambda candidates: np.array([error(at) for at in 10**candidates]),
            published.BOUNDS,
            "pso",
            particles=published.PARTICLES,
            iterations=published.ITERATIONS,
        )
        resamples = np.random.default_rng(0).choice(rows, (published.REFITS, len(rows)))
        return [kernel_ridge(*10 ** search.best[0]).fit(points[drawn], targets[drawn]) for drawn in resamples]

    theirs, refits = cpu_timed(peer)
    their_error = np.mean([refit.predict(points[160:]) for refit in refits], axis=0) - targets[160:]
    our_error = model.predict(inputs[160:]) - response[160:]
    print(f"{len(rows)} rows: {own:.2f} s against {theirs:.2f} s, {theirs / own:.1f} times as fast")
    print(
        f"RMSE on 1,000 new rows: {np.sqrt(np.mean(our_error**2)):.3f} against {np.sqrt(np.mean(their_error**2)):.3f}"
    )


def at_scale(rows: int) -> str:
    inputs, response = friedman(rows + 5000, 10)
    with threadpool_limits(1):
        ours(inputs[:40], response[:40])
        seconds, intervals = cpu_timed(lambda: ours(inputs[:rows], response[:rows]))
        (low, high), actual = intervals(inputs[rows:]).T, response[rows:]
    megabytes = peak_megabytes()
    covered = np.mean((low <= actual) & (actual <= high))
    score = winkler(actual, low, high)
    return f"{rows:,} rows: {seconds:.1f} s, {megabytes:.0f} MB, coverage {covered:.1%}, Winkler {score:.2f}"


def run_scale(_: argparse.Namespace) -> None:
    print(*each_alone(at_scale, (10_000, 30_000, 100_000)), sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    commands = parser.add_subparsers(required=True)
    for name, peers in (("intervals", PEERS), ("small", SMALL_PEERS)):
        real = commands.add_parser(name)
        real.add_argument("folder", type=Path)
        real.add_argument("tables", nargs="*")
        real.set_defaults(run=run_intervals, peers=peers)
    for name, run in (("synthetic", run_synthetic), ("published", run_published), ("scale", run_scale)):
        commands.add_parser(name).set_defaults(run=run)
    arguments = parser.parse_args()
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        arguments.run(arguments)


if __name__ == "__main__":
    main()
