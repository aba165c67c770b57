"""What happens around a design: profiles, a response surface, rules in words, and manufacturing scatter."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
import pandas as pd
from scipy.special import ndtri

from core.errors import InputError
from core.performance.design.limits import Limits
from core.performance.design.responses import PerformanceModel
from core.performance.regression.forecast import Forecast
from core.preprocessing import nearest_stops, varied_singly
from core.tables import Schema
from core.wording import percent

_CURVE_POINTS = 17
_RULE_DESIGNS = 40
_LEAST_RULE = 0.08
# Sobol points: as exact as several times as many at random.
_DRAWS = 512
_BINS, _BINNED = 30, 200


def sweep(model: PerformanceModel, variable: int, count: int) -> np.ndarray:
    """Values across the range that a variable has in the data."""
    column = model.schema_.columns[variable]
    stops = np.array(column.stops)
    return (
        stops if column.stepped else np.interp(np.linspace(0, 1, count), np.linspace(0, 1, len(stops)), stops)
    )


def _varied(model: PerformanceModel, designs: np.ndarray, settings: Mapping[int, np.ndarray]) -> np.ndarray:
    """Each design once for every position in the settings' arrays."""
    designs = np.atleast_2d(designs)
    varied = np.repeat(designs, len(next(iter(settings.values()))), axis=0)
    for variable, values in settings.items():
        varied[:, variable] = np.tile(values, len(designs))
    return model.follow(varied)


@dataclass(frozen=True)
class Curve:
    """A response as one variable takes each of `values`. The design's own is at position `here`."""

    variable: int
    values: np.ndarray
    here: int
    prediction: np.ndarray
    low: np.ndarray
    high: np.ndarray
    extrapolation: np.ndarray


@dataclass(frozen=True)
class Profiles:
    """By response, a curve through one design for each of `variables`."""

    schema: Schema
    variables: list[int]
    curves: dict[str, list[Curve]]
    usual: dict[str, tuple[float, float]]
    """The range of each response in the data."""
    level: float

    def table(self) -> pd.DataFrame:
        """A row for each point of each curve."""
        parts = ("prediction", "low", "high", "extrapolation")
        tables = [
            pd.DataFrame(
                {"response": name, "variable": self.schema.names[each.variable], "value": each.values}
                | {part: getattr(each, part) for part in parts}
            )
            for name, curves in self.curves.items()
            for each in curves
        ]
        return pd.concat(tables, ignore_index=True)


def profile_groups(model: PerformanceModel) -> list[list[int]]:
    """The variables that act, most influential first, in groups that fit on a screen."""
    acting = model.acting or model.free
    size = 8 if len(model.regressors_) == 1 else 6
    return [acting[start : start + size] for start in range(0, len(acting), size)]


def profiles(model: PerformanceModel, design: np.ndarray, variables: list[int]) -> Profiles:
    """Every response's prediction and interval as each variable moves alone through a design."""
    sweeps = [np.union1d(sweep(model, at, _CURVE_POINTS), design[[at]]) for at in variables]
    ends = np.cumsum([len(values) for values in sweeps])
    pieces = [slice(end - len(values), end) for end, values in zip(ends, sweeps, strict=True)]
    moved = np.repeat(variables, [len(values) for values in sweeps])
    designs, curves = model.follow(varied_singly(design, moved, np.concatenate(sweeps))), {}
    for name, regressor in model.regressors_.items():
        assessment = regressor.assess(designs)
        forecast = assessment.forecast
        parts = (forecast.prediction, *forecast.interval(model.level_).T, assessment.extrapolation)
        curves[name] = [
            Curve(at, values, int(values.searchsorted(design[at])), *(part[piece] for part in parts))
            for at, values, piece in zip(variables, sweeps, pieces, strict=True)
        ]
    usual = {column.name: (column.low, column.high) for column in model.measured.columns}
    return Profiles(model.schema_, variables, curves, usual, model.level_)


def profile(model: PerformanceModel, response: str, design: np.ndarray, variables: list[int]) -> pd.DataFrame:
    """One response's `profiles` as a table."""
    table = profiles(model, design, variables).table()
    return table[table.pop("response") == response].reset_index(drop=True)


def surface(model: PerformanceModel, response: str, design: np.ndarray, across: int, up: int) -> pd.DataFrame:
    """Predictions over a grid of two variables, the others as in the design. Empty where there is no data."""
    xs, ys = sweep(model, across, 30), sweep(model, up, 30)
    x, y = np.meshgrid(xs, ys)
    assessment = model.regressors_[response].assess(
        _varied(model, design, {across: x.ravel(), up: y.ravel()})
    )
    grid = np.where(assessment.extrapolation, np.nan, assessment.forecast.prediction).reshape(x.shape)
    names = model.schema_.names
    return pd.DataFrame(grid, pd.Index(ys, name=names[up]), pd.Index(xs, name=names[across]))


def design_rules(model: PerformanceModel, response: str, higher: bool) -> pd.DataFrame:
    """What to do with each variable to move a response one way, and the average `gain`; largest first."""
    regressor, rules = model.regressors_[response], []
    designs = model.designs[:: len(model.designs) // _RULE_DESIGNS + 1]
    least = _LEAST_RULE * regressor.expected(designs).std()
    for at in model.acting:
        column, values = model.schema_.columns[at], sweep(model, at, 13)
        # The ends of a continuous range rest on few rows.
        values = values if column.stepped else np.unique(nearest_stops(values[1:-1], np.array(column.stops)))
        values = values[regressor.separable(_varied(model, designs, {at: values}), len(values))]
        curves = regressor.expected(_varied(model, designs, {at: values})).reshape(len(designs), -1)
        curves = curves if higher else -curves
        mean = curves.mean(axis=0)
        best, worst, gain = int(mean.argmax()), int(mean.argmin()), float(np.ptp(mean))
        consistent = bool(np.mean(curves[:, best] > curves[:, worst]) >= 0.8)
        short_of_best = (mean[best] - mean[[0, -1]]) / max(gain, 1e-300)
        if np.ptp(curves, axis=1).mean() <= least:
            continue
        if not consistent:
            rule = f"The best {column.name} depends on the other variables"
        elif column.levels:
            rule = f"Choose {column.show(values[best])} for {column.name}"
        elif short_of_best.min() > 0.1:
            rule = f"Keep {column.name} near {column.show(values[best])}"
        else:
            rule = f"{'Raise' if short_of_best[1] < short_of_best[0] else 'Lower'} {column.name}"
        rules.append((rule, column.show(values[worst]), column.show(values[best]), gain, consistent))
    table = pd.DataFrame(rules, columns=["rule", "from", "to", "gain", "consistent"])
    return table.sort_values("gain", ascending=False, ignore_index=True)


@dataclass(frozen=True)
class Scatter:
    """Expected shares of built units that miss a limit."""

    share: float
    """Any limit, taking the responses' errors as independent."""
    at_nominal: float
    """The same if every unit were built exactly as designed."""
    by_response: dict[str, float]
    extrapolated: float
    """The share of units that fall outside the data, where the figures are a guess."""
    least: float
    """The least share that the model's rows can vouch for, however wide the limits."""
    histograms: dict[str, pd.Series]
    """For each response with a limit, the share of units in even bins, by each bin's middle."""

    def in_words(self, share: float) -> str:
        """One of these shares, as a bound if it is mostly the model's own doubt."""
        if 0.005 <= share <= 2 * self.least:
            return f"at most {math.ceil(100 * share - 1e-6)}%"
        return percent(share)


def out_of_specification(
    model: PerformanceModel, design: np.ndarray, tolerances: Mapping[str, float]
) -> Scatter:
    """Each toleranced variable scatters normally and independently, with ± its tolerance as three deviations."""
    if not any(limits.ends for limits in model.limits.values()):
        raise InputError(
            "No response has a limit, so nothing can be out of specification. Set a limit first."
        )
    units = np.tile(design, (_DRAWS + 1 if tolerances else 2, 1)).astype(float)
    for normal, (name, tolerance) in zip(_normal_draws(len(tolerances)), tolerances.items(), strict=True):
        if name not in model.schema_.names or model.schema_[name].levels or not 0 <= tolerance < np.inf:
            raise InputError(
                f"A tolerance needs a numeric variable and a size of 0 or more; '{name}' has {tolerance}."
            )
        units[1:, model.schema_.names.index(name)] += normal * tolerance / 3
    units, probabilities, outside = model.follow(units), {}, np.zeros(len(units), dtype=bool)
    least, histograms = 0.0, {}
    for name, limits in model.limits.items():
        if limits.ends:
            assessment = model.regressors_[name].assess(units)
            probabilities[name] = assessment.forecast.probability_between(limits.low, limits.high)
            histograms[name] = _histogram(assessment.forecast, limits).rename_axis(name)
            outside |= assessment.extrapolation
            least += len(limits.ends) * assessment.forecast.errors.least_probability
    missed = 1 - np.prod(list(probabilities.values()), axis=0)
    by_response = {name: float(1 - within[1:].mean()) for name, within in probabilities.items()}
    return Scatter(
        float(missed[1:].mean()), float(missed[0]), by_response, float(outside[1:].mean()), least, histograms
    )


@lru_cache(maxsize=8)
def _normal_draws(variables: int) -> np.ndarray:
    """(variables, draws). Each variable takes every quantile once."""
    from scipy.stats import qmc

    points = qmc.Sobol(max(variables, 1), seed=0).random(_DRAWS)[:, :variables]
    return ndtri((np.floor(points.T * _DRAWS) + 0.5) / _DRAWS)


def _histogram(forecast: Forecast, limits: Limits) -> pd.Series:
    """From units at even ranks of the prediction. One bin ends at the first limit."""
    ranks = np.linspace(0, len(forecast.centre), 2 * _BINNED + 1)[1::2].astype(int)
    units = np.argsort(forecast.centre)[ranks, None]
    some = replace(forecast, centre=forecast.centre[units], spread=forecast.spread[units])
    reach = 2 * some.errors.multiplier(0.9) * some.spread
    low, high = some.scale.back(np.quantile([some.centre - reach, some.centre + reach], [0.002, 0.998]))
    step = (high - low) / _BINS
    edges = low - (low - limits.ends[0]) % step + step * np.arange(_BINS + 2)
    below = some.errors.below((some.scale.forward(edges) - some.centre) / some.spread).mean(axis=0)
    return pd.Series(np.diff(below), edges[1:] - step / 2, name="Share of units")
