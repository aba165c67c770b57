"""Which predictions an experiment's runs can support, and which rest on terms that they cannot tell apart.

A factorial with centre points shows that the response curves, but not along which factor. Every way to share
that curvature fits the runs alike, and they disagree at settings that were not run. This is a property of the
runs and not of the regression, so it is worked out from the rows alone.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from core.errors import quoted
from core.performance.preparation.inputs import Inputs
from core.preprocessing import nearest_stops

_MOST_SETTINGS, _MOST_FACTORS = 100, 24
# Recorded values scatter about the level that was set. As shares of the range:
_LEAST_STEP, _MOST_SCATTER = 0.1, 0.06
# An effect counts once it is this many standard errors from zero.
_EVIDENT = 2.5
# A doubt counts once it is this share of a prediction's usual error.
_MATERIAL = 0.75
# How far a term that the runs say nothing about may stray, with factors coded from -1 to 1.
_SLACK = 0.15
_ZERO = 1e-8


@dataclass(frozen=True)
class Doubt:
    """Per row and second-order term, what the runs leave open."""

    shared: np.ndarray
    """On the modelled scale: the part of a measured effect that could belong to another term."""
    unmeasured: np.ndarray
    """In coded units: terms that the runs confound with the mean or a main effect, so that their size is unknown."""
    usual_error: float

    @property
    def size(self) -> np.ndarray:
        """The most by which another reading of the same runs moves each prediction."""
        return np.linalg.norm(self.shared, axis=1)

    @property
    def material(self) -> np.ndarray:
        """(rows, terms): the terms on which each prediction rests."""
        size = self.size[:, None]
        shared = (size > _MATERIAL * self.usual_error) & (np.abs(self.shared) > 0.1 * size)
        return shared | (np.abs(self.unmeasured) > _SLACK)

    def contrasts(self, count: int) -> Doubt:
        """For designs that each took `count` values in turn: the mean change from the first value to each."""
        shared, unmeasured = (
            part.reshape(len(part) // count, count, part.shape[1]).mean(axis=0)
            for part in (self.shared, self.unmeasured)
        )
        return Doubt(shared - shared[0], unmeasured - unmeasured[0], self.usual_error)


@dataclass(frozen=True)
class Aliases:
    """The squares and interactions of an experiment's factors. A table that is no experiment has none."""

    names: list[str]
    """The variable of each input."""
    terms: np.ndarray
    """(terms, 2): the two inputs of each."""
    low: np.ndarray
    high: np.ndarray
    linear_part: np.ndarray
    """(inputs + 1, terms): the mean and main effects that each term looks like on the runs."""
    unmeasured: np.ndarray
    """The terms that look exactly like those."""
    open_effects: np.ndarray
    """(terms, terms): from a row's terms to `Doubt.shared`."""
    usual_error: float = 0.0

    @classmethod
    def of(
        cls, inputs: Inputs, values: np.ndarray, y: np.ndarray, usual_error: Callable[[], float]
    ) -> Aliases:
        """From encoded runs and their responses. Only an experiment asks for its predictions' `usual_error`."""
        complete = ~np.isnan(values).any(axis=1)
        names = [inputs.schema.names[owner] for owner in inputs.owners]
        runs, terms = _runs_and_terms(inputs, inputs(values[complete])[0])
        if not len(terms):
            low, nothing = np.zeros(len(names)), np.zeros((0, 0))
            return cls(names, terms, low, low + 1, np.zeros((len(names) + 1, 0)), np.zeros(0, bool), nothing)

        low, high = runs.min(axis=0), runs.max(axis=0)
        linear, products = _columns(runs, low, high, terms)
        to_linear = np.linalg.pinv(linear, _ZERO)
        rest = products - linear @ to_linear @ products
        unmeasured = np.abs(rest).max(axis=0) < _ZERO
        rest[:, unmeasured] = 0
        error = usual_error()
        effects = _effects(rest, linear, y[complete], error)
        inseparable = np.eye(len(terms)) - np.linalg.pinv(rest * effects, _ZERO) @ (rest * effects)
        return cls(
            names, terms, low, high, to_linear @ products, unmeasured, effects[:, None] * inseparable, error
        )

    def doubt(self, inputs: np.ndarray, empty: np.ndarray) -> Doubt:
        """`empty` marks the inputs that were filled in, which state no setting between the levels."""
        if not len(self.terms):
            return Doubt(inputs[:, :0], inputs[:, :0], 0.0)
        linear, products = _columns(np.clip(inputs, self.low, self.high), self.low, self.high, self.terms)
        rest = products - linear @ self.linear_part
        stated = ~empty[:, self.terms].any(axis=2)
        return Doubt(rest @ self.open_effects, rest * (self.unmeasured & stated), self.usual_error)

    def reasons(self, material: np.ndarray) -> np.ndarray:
        """`Doubt.material` in words, a text for each row."""
        reasons, doubted = np.full(len(material), "", dtype=object), material.any(axis=1)
        if doubted.any():
            patterns, which = np.unique(material[doubted], axis=0, return_inverse=True)
            reasons[doubted] = np.array([self._reason(pattern) for pattern in patterns], dtype=object)[which]
        return reasons

    def _reason(self, material: np.ndarray) -> str:
        def named(mask: np.ndarray) -> list[str]:
            factors = (dict.fromkeys(self.names[at] for at in term) for term in self.terms[material & mask])
            return list(dict.fromkeys(" × ".join(pair) for pair in factors))

        squares, text = self.terms[:, 0] == self.terms[:, 1], ""
        if named(~self.unmeasured & ~squares):
            listed = quoted(named(~self.unmeasured), 4)
            text += f"These runs cannot separate the effects of {listed}. "
        elif curved := named(~self.unmeasured):
            text += f"These runs cannot say which factor curves: {quoted(curved, 4)}. "
        if straight := named(self.unmeasured & squares):
            text += (
                f"These runs have only two levels of {quoted(straight, 4)}, so they cannot say whether the "
                "response curves in between. The interval assumes that it does not. "
            )
        if absent := named(self.unmeasured & ~squares):
            text += (
                f"These runs cannot separate {quoted(absent, 4)} from the factors' own effects. The interval "
                "assumes no such interaction. "
            )
        return text + "A run at these settings would tell. "


def at_levels(values: np.ndarray) -> np.ndarray | None:
    """Each value as the level that it was set to, or None if the values do not gather at a few levels."""
    distinct = np.unique(values)
    if len(distinct) < 2:
        return None
    reach = distinct[-1] - distinct[0]
    groups = np.split(distinct, np.flatnonzero(np.diff(distinct) > _LEAST_STEP * reach) + 1)
    if len(groups) > len(values) / 2 or max(map(np.ptp, groups)) > _MOST_SCATTER * reach:
        return None
    return nearest_stops(values, np.array([np.median(group) for group in groups]))


def _runs_and_terms(inputs: Inputs, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The runs with each factor at its level, and the factors' terms if the table is an experiment."""
    runs, factors, owners = points.copy(), [], inputs.owners
    for at, column in enumerate(points.T):
        if (levels := at_levels(column)) is not None:
            runs[:, at] = levels
            factors.append(at)
    if (
        not 0 < len(factors) <= _MOST_FACTORS
        or 2 * len(set(owners[factors])) <= len(set(owners))
        or len(np.unique(runs[:, factors], axis=0)) > _MOST_SETTINGS
    ):
        return runs, np.zeros((0, 2), dtype=int)
    squares = [(at, at) for at in factors if inputs.schema.columns[owners[at]].kind != "named"]
    pairs = [(a, b) for a, b in combinations(factors, 2) if owners[a] != owners[b]]
    return runs, np.array(squares + pairs, dtype=int).reshape(-1, 2)


def _columns(
    inputs: np.ndarray, low: np.ndarray, high: np.ndarray, terms: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The model matrix in coded units: the mean with the main effects, and the second-order terms."""
    coded = (2 * inputs - low - high) / np.where(high > low, high - low, 1.0)
    return np.column_stack([np.ones(len(coded)), coded]), coded[:, terms[:, 0]] * coded[:, terms[:, 1]]


def _effects(rest: np.ndarray, linear: np.ndarray, y: np.ndarray, usual_error: float) -> np.ndarray:
    """How large each term would be if it alone explained what it shares with its aliases; 0 if not evident."""
    matrix = np.column_stack([linear, rest])
    coefficients, _, rank, _ = np.linalg.lstsq(matrix, y, rcond=_ZERO)
    freedom = len(y) - rank
    noise = np.linalg.norm(y - matrix @ coefficients) / np.sqrt(freedom) if freedom >= 2 else usual_error
    # The shortest solution gives each of k aliases a k-th of their effect, and `share` is 1 / k.
    solver = np.linalg.pinv(rest, _ZERO)
    estimates, share = np.abs(solver @ y), np.diag(solver @ rest)
    evident = estimates > _EVIDENT * max(noise, _ZERO * y.std()) * np.linalg.norm(solver, axis=1)
    return np.where(evident & (share > _ZERO), estimates / np.maximum(share, _ZERO), 0.0)
