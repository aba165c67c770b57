"""The designs that can be built: ranges, options, steps and fixed sums. It knows nothing of predictions."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from core.formulas import Formula
from core.performance.design.conditions import Condition
from core.performance.design.dependents import Dependent
from core.preprocessing import nearest_stops
from core.tables import Column, Schema

_LEAST_STEPS = 100


def usual_step(column: Column) -> float:
    """Whole numbers stay whole, unless they are codes such as -1, 0, 1. Others take at least the data's digits."""
    if column.levels or (column.digits == 0 and column.low >= 0):
        return 1.0
    fine = math.floor(math.log10((column.high - column.low or 1) / _LEAST_STEPS))
    return 10.0 ** min(fine, -column.digits)


def _tidy(values: np.ndarray, step: float) -> np.ndarray:
    """Multiples of a step, without the binary remainder that would print as 0.30000000000000004."""
    return (np.round(values / step) * step).round(max(0, 6 - math.floor(math.log10(step)))) + 0.0


class Space:
    """`conditions` may read only variables. The range of `known` applies unless `reach` gives a variable another."""

    def __init__(
        self,
        schema: Schema,
        known: np.ndarray,
        dependents: Sequence[Dependent],
        conditions: Sequence[Condition],
        reach: Mapping[str, tuple[float, float]] | None = None,
    ) -> None:
        self.schema, self.conditions, self.names = schema, list(conditions), schema.names
        self.stated, self._known, self._dependents, self._reach = list(conditions), known, dependents, reach
        self.box = np.array([np.nanmin(known, axis=0), np.nanmax(known, axis=0)]).T
        for name, ends in (reach or {}).items():
            self.box[self.names.index(name)] = ends
        self.widths = np.where(np.ptp(self.box, axis=1) > 0, np.ptp(self.box, axis=1), 1.0)
        self.steps = np.array([usual_step(column) for column in schema.columns])
        self.among: dict[int, np.ndarray] = {}
        self.stepped = {at for at, column in enumerate(schema.columns) if column.levels}
        self.sums = [each for each in conditions if each.low == each.high and not each.formula.column]
        self.followers = [each for each in dependents if not self._is_mixture(each)]
        for each in conditions:
            if each.formula.column:
                self._narrow(self.names.index(each.formula.column), each)
        for at, (low, high) in enumerate(self.box):
            self._finish(at, low, high)
        following = {each.column for each in self.followers}
        self.moving = np.array(
            [at for at, (low, high) in enumerate(self.box) if low < high and at not in following], dtype=int
        )
        some = self.values(known[:: len(known) // 200 + 1])
        self.scales = [_size(each.formula(some)) for each in self.conditions]

    def under(self, conditions: Sequence[Condition]) -> "Space":
        """The same ranges under other conditions."""
        return Space(self.schema, self._known, self._dependents, conditions, self._reach)

    def as_stated(self) -> "Space":
        """Without the relations that were found in the data, to which a user's own candidates need not keep."""
        return Space(self.schema, self._known, (), self.stated, self._reach)

    def _is_mixture(self, dependent: Dependent) -> bool:
        """Parts that always made one total keep it, unless the user states their sum. None of them is the rest."""
        if dependent.form != "sum" or not np.all(dependent.numbers[1:] < 0):
            return False
        parts = [self.names[at] for at in (dependent.column, *dependent.parents)]
        if not any({*parts} == {*each.formula.columns} for each in self.sums):
            steps: list = [parts[0]]
            for name, weight in zip(parts[1:], dependent.numbers[1:], strict=True):
                steps += [
                    name,
                    round(-weight, 2) if abs(weight + 1) < 0.02 else -weight,
                    (np.multiply, 2),
                    (np.add, 2),
                ]
            middles = {column.name: np.array(column.middle) for column in self.schema.columns}
            middles[parts[0]] = dependent.value(np.array([list(middles.values())]))[0]
            formula = Formula(" + ".join(parts), tuple(steps))
            total = float(f"{float(formula(middles)):.4g}")
            self.sums.append(Condition(f"{formula.text} = {total:g}, as in the data", formula, total, total))
            self.conditions.append(self.sums[-1])
        return True

    def _narrow(self, at: int, condition: Condition) -> None:
        if condition.among:
            self.among[at] = np.intersect1d(self.among.get(at, condition.among), condition.among)
        elif condition.step:
            self.steps[at] = condition.step
            self.stepped.add(at)
        else:
            # Inside the range even if the limit is not, so that the limit is the one that is found broken.
            self.box[at] = np.clip([condition.low, condition.high], *self.box[at])

    def _finish(self, at: int, low: float, high: float) -> None:
        """Draw a variable's ends in to values that it can take."""
        if at in self.among:
            inside = self.among[at][(low <= self.among[at]) & (self.among[at] <= high)]
            self.among[at] = inside if len(inside) else np.array([low])
            self.box[at] = self.among[at][[0, -1]]
            return
        for step in self.steps[at] / np.array([1] if at in self.stepped else [1, 10, 100]):
            ends = _tidy(np.array([np.ceil(low / step - 1e-10), np.floor(high / step + 1e-10)]) * step, step)
            if ends[0] <= ends[1]:
                self.box[at], self.steps[at] = ends, step
                return

    def values(self, designs: np.ndarray) -> dict[str, np.ndarray]:
        return dict(zip(self.names, designs.T, strict=True))

    def sample(self, count: int, random: np.random.Generator) -> np.ndarray:
        """Designs at random over the ranges, not yet settled. The ends have their fair share."""
        designs = random.uniform(
            self.box[:, 0] - self.steps / 2, self.box[:, 1] + self.steps / 2, (count, len(self.box))
        )
        for at, allowed in self.among.items():
            designs[:, at] = random.choice(allowed, count)
        return designs

    def settle(self, designs: np.ndarray) -> np.ndarray:
        """The nearest designs within the ranges, on the steps and options, and with every fixed sum met."""
        designs = np.clip(np.where(np.isnan(designs), self.box.mean(axis=1), designs), *self.box.T)
        for _ in range(8 if self.sums else 0):
            if not any([self._share_out(designs, each) for each in self.sums]):  # noqa: C419
                break
        for step in np.unique(self.steps):
            designs[:, self.steps == step] = _tidy(designs[:, self.steps == step], step)
        designs = np.clip(designs, *self.box.T)
        for at, allowed in self.among.items():
            designs[:, at] = nearest_stops(designs[:, at], allowed)
        settled: set[str] = set()
        for each in self.sums:
            self._make_up(designs, each, settled)
            settled |= {*each.formula.columns}
        return self._followed(designs)

    def _followed(self, designs: np.ndarray) -> np.ndarray:
        for each in self.followers:
            designs[:, each.column] = each.value(designs).round(self.schema.columns[each.column].digits + 2)
        return designs

    def _miss(self, designs: np.ndarray, condition: Condition) -> np.ndarray:
        return np.nan_to_num(condition.formula(self.values(self._followed(designs))) - condition.low)

    def _slopes(self, designs: np.ndarray, condition: Condition) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The variables that can mend a fixed sum, its miss, and its slope along each."""
        read = {self.names.index(name) for name in condition.formula.columns}
        for each in self.followers[::-1]:
            read |= {*each.parents.tolist()} if each.column in read else set()
        parts = np.array(
            [at for at in self.moving if at in read and not self.schema.columns[at].levels], dtype=int
        )
        nudges = np.zeros((len(parts) + 1, 1, len(self.box)))
        nudges[np.arange(len(parts)) + 1, 0, parts] = self.widths[parts] / 64
        misses = self._miss((designs + nudges).reshape(-1, len(self.box)), condition).reshape(len(nudges), -1)
        return parts, misses[0], (misses[1:] - misses[0]).T / (self.widths[parts] / 64)

    def _share_out(self, designs: np.ndarray, condition: Condition) -> bool:
        """A Newton step on the parts that are not at the end of their range. False once the sum is all but met."""
        parts, miss, slopes = self._slopes(designs, condition)
        cells, push = designs[:, parts], -miss[:, None] * slopes
        free = np.where(push > 0, cells < self.box[parts, 1], cells > self.box[parts, 0])
        weights = free * self.widths[parts] ** 2
        moves = push * weights / np.maximum((slopes**2 * weights).sum(axis=1, keepdims=True), 1e-300)
        designs[:, parts] = np.clip(cells + moves, *self.box[parts].T)
        return bool((np.abs(moves) > self.steps[parts] / 10).any())

    def _make_up(self, designs: np.ndarray, condition: Condition, settled: set[str]) -> None:
        """One part takes what rounding has left of a sum, with more digits if it must."""
        parts, miss, slopes = self._slopes(designs, condition)
        for position in np.argsort([self.names[at] in settled for at in parts], kind="stable"):
            at, slope = parts[position], slopes[:, position]
            if at in self.among:
                continue
            wanted = designs[:, at] - np.divide(miss, slope, np.zeros(len(miss)), where=slope != 0)
            wanted = _tidy(wanted, self.steps[at] / (1 if at in self.stepped else 1000))
            # A part that is left out of a mixture stays out.
            able = (
                (self.box[at, 0] < designs[:, at]) & (self.box[at, 0] <= wanted) & (wanted <= self.box[at, 1])
            )
            miss = miss + np.where(able, slope * (wanted - designs[:, at]), 0)
            designs[able, at] = wanted[able]

    def breach(self, designs: np.ndarray) -> np.ndarray:
        """How far each design is from meeting the conditions. 0 where it meets them all."""
        values, total = self.values(designs), np.zeros(len(designs))
        for each, scale in zip(self.conditions, self.scales, strict=True):
            excess = np.nan_to_num(each.excess(values) / scale, nan=10.0)
            total += np.where(excess > 0, excess + 1e-6, 0)
        return total

    def unit(self, designs: np.ndarray) -> np.ndarray:
        """Coordinates in which each range is 1 long, and any two options are at least that far apart."""
        return designs / np.where([bool(column.levels) for column in self.schema.columns], 1.0, self.widths)


def _size(values: np.ndarray) -> float:
    values = np.atleast_1d(values)[np.isfinite(np.atleast_1d(values))]
    return float(values.std() + 0.01 * np.abs(values).mean() or 1.0) if len(values) else 1.0


def trial_reach(
    schema: Schema, conditions: Sequence[Condition], bounds: Mapping[str, tuple[float, float]]
) -> dict[str, tuple[float, float]]:
    """Trials may leave the data where the user says so: by bounds, by both ends, or by a limit that no row meets."""
    reach = dict(bounds)
    for name in {each.formula.column for each in conditions if each.formula.column} - {*bounds}:
        column = schema[name]
        own = [
            replace(each, low=min(each.among), high=max(each.among)) if each.among else each
            for each in conditions
            if each.formula.column == name
        ]
        low, high, width = (
            max(each.low for each in own),
            min(each.high for each in own),
            column.high - column.low,
        )
        if math.isfinite(high - low):
            reach[name] = min(low, high), max(low, high)
        elif low >= column.high:
            reach[name] = low, low + width / 2
        elif high <= column.low:
            reach[name] = max(high - width / 2, 0.0 if high >= 0 else -math.inf), high
    return reach
