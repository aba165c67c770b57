"""Scores on rows that a fit never saw, and the paper's comparison with SVR, kriging and a neural network."""

import time
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from core.errors import InputError, Notice
from core.performance.design.responses import PerformanceModel
from core.performance.model import IntervalRegressor
from core.performance.preparation.rows import Rows
from core.preprocessing import Scaler
from core.study import Progress, Validation
from core.tables import as_numbers
from core.validation import compare_methods, mean_interval, one_blas_thread, share_interval

LEVELS = (0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
DEFAULT, PUBLISHED = "Gaussian process, default", "LSSVR, as published"
ALL_ROWS, SOUND_ROWS = "All held-out rows", "Without gross errors"
_MOST_VALIDATED, _MOST_COMPARED, _MOST_DRAWN = 10_000, 600, 1000
# Below this, a fold of a fifth would leave a different kind of model, so rows are left out one at a time.
_FEW_ROWS = 25


def winkler(actual: np.ndarray, low: np.ndarray, high: np.ndarray, level: float = 0.95) -> float:
    """An interval's mean width plus 2 / (1 - level) times its mean miss. Lower is better."""
    return float(np.mean(_winklers(actual, low, high, level)))


def _winklers(actual: np.ndarray, low: np.ndarray, high: np.ndarray, level: float) -> np.ndarray:
    return high - low + 2 / (1 - level) * np.abs(actual - np.clip(actual, low, high))


def losses(model: PerformanceModel, rows: pd.DataFrame) -> pd.DataFrame:
    """Each row's error and 90% interval score. Several responses count by their spread among these rows."""
    designs, errors, winklers = model.reconcile(model.encode(rows).values)[0], {}, {}
    several = len(model.regressors_) > 1
    for name, regressor in model.regressors_.items():
        actual, forecast = as_numbers(rows[name]), regressor.assess(designs).forecast
        (low, high), unit = forecast.interval(0.9).T, 1.0
        if several:
            varies = len(np.unique(actual[np.isfinite(actual)])) > 1
            unit = float(np.nanstd(actual if varies else regressor.sound_responses))
        errors[name] = np.abs(actual - forecast.prediction) / unit
        winklers[name] = _winklers(actual, low, high, 0.9) / unit
    units = " in standard deviations" if several else ""
    measures = {f"Mean error{units}": errors, f"Interval score{units}": winklers}
    return pd.DataFrame({label: pd.DataFrame(each).mean(axis=1) for label, each in measures.items()})


def scores(held: pd.DataFrame) -> dict[str, float]:
    """From `actual`, `predicted` and, if there are intervals, `low` and `high`. MAPE needs actuals other than 0."""
    actual, errors = held["actual"].to_numpy(), (held["actual"] - held["predicted"]).to_numpy()
    found = {
        "Rows": len(held),
        "MSE": np.mean(errors**2),
        "R²": 1 - np.mean(errors**2) / actual.var() if np.ptp(actual) else np.nan,
        "MAPE (%)": 100 * np.mean(np.abs(errors / actual)) if actual.all() else np.nan,
    }
    if "low" in held and held["low"].notna().all():
        low, high = held["low"].to_numpy(), held["high"].to_numpy()
        found["95% coverage (%)"] = 100 * np.mean((low <= actual) & (actual <= high))
        found["Mean width"], found["Winkler score"] = np.mean(high - low), winkler(actual, low, high)
    return found


def _predicted(regressor: IntervalRegressor, rows: Rows, test: np.ndarray) -> pd.DataFrame:
    forecast, actual = regressor.assess(rows.values[test]).forecast, rows.response[test]
    held = {"actual": actual, "predicted": forecast.prediction}
    for level in filter(forecast.errors.supports, LEVELS):
        low, high = forecast.interval(level).T
        held[f"inside {level}"] = ((low <= actual) & (actual <= high)).astype(float)
        held |= {"low": low, "high": high} if level == 0.95 else {}
    return pd.DataFrame(held, index=test)


def held_out(regressor: IntervalRegressor, rows: Rows, train: np.ndarray, test: np.ndarray) -> pd.DataFrame:
    """Fit every step on a split's training rows and predict its test rows, none of which is removed."""
    return _predicted(clone(regressor).fit_encoded(rows.take(train)), rows, test)


def _over_splits(
    model: PerformanceModel, work: Callable[..., pd.DataFrame], most: int, progress: Progress
) -> dict[str, pd.DataFrame]:
    """Per response, `work`'s rows for all splits by position, with each row's `split`, `unit` and `gross`."""
    methods, splits, positions = {}, {}, {}
    for name, regressor in model.regressors_.items():
        known = np.flatnonzero(np.isfinite(regressor.rows_.response))
        known = known[regressor.rows_.splitter.take(known).sample(most, random_state=regressor.random_state)]
        rows = regressor.rows_.take(known)
        folds = len(known) if len(regressor.steps_.rows) < _FEW_ROWS else 5
        splits[name] = rows.splitter.splits(min(folds, _FEW_ROWS), random_state=regressor.random_state)
        methods[name], positions[name] = partial(work, clone(regressor), rows), known
    results = compare_methods(methods, splits, progress, "Testing on held-out rows")
    tables = {}
    for name, regressor in model.regressors_.items():
        # The local outlier factor also removes good rows, so it never decides which rows a score sets aside.
        default = (
            regressor
            if regressor.preset == "default"
            else clone(regressor).set_params(preset="default").fit_encoded(regressor.rows_)
        )
        table = pd.concat([part.assign(split=at) for at, part in enumerate(results[name])])
        table, removed = table.set_axis(positions[name][table.index]), default.removed_
        gross = table.index.isin(removed.index[removed["gross"].astype(bool)])
        tables[name] = table.assign(unit=regressor.rows_.units[table.index], gross=gross)
    return tables


def _not_possible(error: InputError) -> Validation:
    text = f"No rows can be held out, because the rest cannot be fitted. {error}"
    return Validation("Too few rows to validate", {}, (Notice("not_validated", text),))


def validate(model: PerformanceModel, progress: Progress) -> Validation:
    """Cross-validate each response. Scores are given for all rows, and again without the gross errors."""
    try:
        held = _over_splits(model, held_out, _MOST_VALIDATED, progress)
    except InputError as error:
        return _not_possible(error)
    tables, sound_rows = {}, []
    for name, table in held.items():
        sound = table[~table["gross"]]
        sets = {ALL_ROWS: table} | ({SOUND_ROWS: sound} if len(sound) < len(table) else {})
        tables[f"scores/{name}"] = pd.DataFrame.from_dict(
            {key: scores(rows) for key, rows in sets.items()}, "index"
        )
        levels = [
            level for level in LEVELS if f"inside {level}" in sound and sound[f"inside {level}"].notna().all()
        ]
        tables[f"coverage/{name}"] = pd.DataFrame(
            [share_interval(sound[f"inside {level}"], sound["unit"].to_numpy()) for level in levels],
            pd.Index(levels, name="Nominal"),
        ).set_axis(["Achieved", "Low", "High"], axis=1)
        drawn = table.sort_index().iloc[:: len(table) // _MOST_DRAWN + 1][
            ["actual", "predicted", "low", "high", "gross"]
        ]
        tables[f"predictions/{name}"] = drawn.set_axis(pd.Index(model.row_numbers_[drawn.index], name="Row"))
        sound_rows.append(sound)
    covered = pd.concat(sound_rows)["inside 0.95"].mean()
    worst = min(scores(rows)["R²"] for rows in sound_rows)
    aside = ", gross errors aside" if any(table["gross"].any() for table in held.values()) else ""
    fit = f"R² {worst:.3f}" + (" or better" if len(held) > 1 else "")
    return Validation(
        f"{fit}; 95% intervals held {covered:.0%} of held-out rows{aside}",
        tables,
        _sampled(model, _MOST_VALIDATED),
    )


def _sampled(model: PerformanceModel, most: int) -> tuple[Notice, ...]:
    text = f"These figures come from a random {most:,} of the {model.n_rows_:,} rows."
    return (Notice("sampled", text, "info"),) if model.n_rows_ > most else ()


def _baselines(inputs: int, rows: int, seed: int) -> dict[str, Any]:
    from sklearn.gaussian_process import GaussianProcessRegressor
    from sklearn.gaussian_process.kernels import RBF, ConstantKernel, WhiteKernel
    from sklearn.model_selection import GridSearchCV
    from sklearn.neural_network import MLPRegressor
    from sklearn.svm import SVR

    def tuned(estimator: Any, **grid: list[float]) -> GridSearchCV:
        return GridSearchCV(estimator, grid, scoring="neg_mean_squared_error", cv=min(3, rows))

    kriging = ConstantKernel() * RBF(np.full(inputs, np.sqrt(inputs))) + WhiteKernel(0.05)
    network = MLPRegressor(hidden_layer_sizes=(12,), activation="tanh", solver="lbfgs", random_state=seed)
    return {
        "MI + SVR": tuned(
            SVR(epsilon=0.03), C=[1, 10, 100], gamma=[share / inputs for share in (0.05, 0.25, 1)]
        ),
        "MI + kriging": GaussianProcessRegressor(kriging),
        "MI + neural network": tuned(network, alpha=[0.01, 0.1, 1]),
    }


@one_blas_thread()
def compared(regressor: IntervalRegressor, rows: Rows, train: np.ndarray, test: np.ndarray) -> pd.DataFrame:
    """Every method's predictions on one split. Baselines get the paper's variables and the rows cleaned for them."""
    part, tables, fits = rows.take(train), [], []
    for method, preset in ((DEFAULT, "default"), (PUBLISHED, "published")):
        began = time.perf_counter()
        fits.append(clone(regressor).set_params(preset=preset).fit_encoded(part))
        seconds = time.perf_counter() - began
        tables.append(_predicted(fits[-1], rows, test).assign(method=method, seconds=seconds))

    default, published = fits
    clean = np.delete(train, default.removed_.index)
    used = published.steps_.used[default.inputs_.owners]
    known, new = (default.inputs_(rows.values[some])[0][:, used] for some in (clean, test))
    scaler = Scaler.standard(rows.response[clean])
    for method, baseline in _baselines(known.shape[1], len(clean), regressor.random_state).items():
        began = time.perf_counter()
        with warnings.catch_warnings(action="ignore"):
            baseline.fit(known, scaler(rows.response[clean]))
        seconds = time.perf_counter() - began
        table = pd.DataFrame(
            {"actual": rows.response[test], "predicted": scaler.inverse(baseline.predict(new))}, test
        )
        if method == "MI + kriging":
            half = 1.96 * scaler.scale * baseline.predict(new, return_std=True)[1]
            table = table.assign(low=table["predicted"] - half, high=table["predicted"] + half)
        tables.append(table.assign(method=method, seconds=seconds))
    return pd.concat(tables)


def compare(model: PerformanceModel, progress: Progress) -> Validation:
    """The paper's Table 4 on the model's own rows."""
    try:
        held = _over_splits(model, compared, _MOST_COMPARED, progress)
    except InputError as error:
        return _not_possible(error)
    tables, winners = {}, []
    for name, table in held.items():
        methods = {}
        for method, every_row in table.groupby("method", sort=False):
            rows = every_row[~every_row["gross"]]
            errors = ((rows["actual"] - rows["predicted"]) ** 2).groupby(rows["split"]).mean() ** 0.5
            value, low, high = mean_interval(errors, 1 / max(len(errors), 2), bounds=(0, np.inf))
            spread = {"RMSE": value, "Low": low, "High": high}
            if len(rows) < len(every_row):
                spread["RMSE with gross errors"] = np.sqrt(scores(every_row)["MSE"])
            methods[method] = spread | scores(rows) | {"Seconds a fit": rows["seconds"].mean()}
        found = (
            pd.DataFrame.from_dict(methods, "index")
            .drop(columns=["Rows", "Mean width"])
            .rename_axis("Method")
        )
        tables[f"comparison/{name}"] = found[[*found.columns.drop("Seconds a fit"), "Seconds a fit"]]
        winners.append(found["RMSE"].idxmin())
    return Validation(
        "Lowest error: " + "; ".join(dict.fromkeys(winners)), tables, _sampled(model, _MOST_COMPARED)
    )
