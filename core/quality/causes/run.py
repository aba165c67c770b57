"""One run: the readings that push it towards failing, and the smallest change of settings that clears it."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.brief import Cell, cell_of
from core.errors import quoted
from core.preprocessing import nearest_stops, varied_singly
from core.quality.causes.line import outcome_name
from core.quality.causes.search import TOGETHER
from core.quality.model import FusionClassifier
from core.wording import percent

_MOST_ROWS = 2_000
_MOST_GROUPS = 30
_MOST_LEVELS = 20
_MOST_TRIALS = 400
_COARSE = 20


@dataclass(frozen=True)
class Remedy:
    """`changes` is empty if none is needed, or none helps."""

    text: str
    changes: dict[str, Cell]


class Explainer:
    """What is the same for every run of a model: the usual good run, and the sensors that move together."""

    def __init__(self, model: FusionClassifier, grades: tuple[int, ...]) -> None:
        self.grades, columns = list(grades), model.schema_.columns
        self.outcome = outcome_name(model, grades)
        step = len(model.y_) // _MOST_ROWS + 1
        self.rows, good = model.X_[::step], model.X_[~np.isin(model.y_, grades)][::step]
        self.good = good[: _MOST_TRIALS // 2]
        self.named = np.array([column.kind == "named" for column in columns])
        table = pd.DataFrame(good)
        self.usual = table.quantile(0.5, interpolation="lower").to_numpy(copy=True)
        for at in np.flatnonzero(self.named & ~np.isnan(self.usual)):
            self.usual[at] = table[at].mode().iloc[0]
        self.deviations = np.nan_to_num(pd.DataFrame(self.rows).std().to_numpy()).clip(1e-300)
        ranks = pd.DataFrame(self.rows).rank()
        ranks = ((ranks - ranks.mean()) / ranks.std(ddof=0)).fillna(0).to_numpy() * ~self.named
        self.close = (np.abs(ranks.T @ ranks) >= TOGETHER * len(ranks)) | np.eye(len(columns), dtype=bool)
        self.groups, free = [], np.ones(len(columns), dtype=bool)
        for at in model.novelty_.by_influence:
            if free[at]:
                free[at] = False
                self.groups.append([int(at), *np.flatnonzero(self.close[at] & free).tolist()])
                free &= ~self.close[at]

    def _chances(self, model: FusionClassifier, values: np.ndarray) -> np.ndarray:
        return model.predict_proba(model.schema_.decode(values))[:, self.grades].sum(axis=1)

    def pushes(
        self, model: FusionClassifier, readings: np.ndarray, count: int = 4
    ) -> tuple[float, pd.DataFrame]:
        """The run's chance of failing, and what it would be with each of its most telling readings as usual.

        Sensors that move together are put back together, or the model would be asked about runs that cannot occur.
        """
        groups = self.groups[:_MOST_GROUPS]
        trials = np.tile(readings, (1 + len(groups), 1))
        for trial, group in zip(trials[1:], groups, strict=True):
            trial[group] = np.where(np.isnan(readings[group]), np.nan, self.usual[group])
        chance, *others = self._chances(model, trials)
        pushes, rows = chance - np.array(others), {}
        for at in sorted(np.argsort(-np.abs(pushes), kind="stable")[:count], key=lambda at: -pushes[at]):
            first, *rest = groups[at]
            column = model.schema_.columns[first]
            with_it = ", ".join(model.schema_.names[each] for each in rest)
            shown = "not read" if np.isnan(readings[first]) else column.show(readings[first])
            rows[column.name] = (shown, column.show(self.usual[first]), with_it, others[at], pushes[at])
        columns = ["Reading", "Usual", "With", "Chance if usual", "Push"]
        return float(chance), pd.DataFrame(list(rows.values()), pd.Index(rows, name="Sensor"), columns)

    def _settings(self, model: FusionClassifier, at: int) -> np.ndarray:
        """The values that a setting may take: its slider's stops, within what the line has often run at."""
        cells = self.rows[~np.isnan(self.rows[:, at]), at]
        if self.named[at] or not len(cells):
            return pd.Series(cells).value_counts().index.to_numpy()[:_MOST_LEVELS]
        stops, (low, high) = np.array(model.schema_.columns[at].stops), np.quantile(cells, [0.01, 0.99])
        return stops[(stops >= low) & (stops <= high)]

    def _sizes(self, readings: np.ndarray, trials: np.ndarray) -> np.ndarray:
        """Standard deviations moved, summed over the settings. Another level, or a first reading, counts as one."""
        moved = np.where(self.named | np.isnan(readings), 1, np.abs(trials - readings) / self.deviations)
        return np.where(np.isnan(trials) | (trials == readings), 0, moved).sum(axis=1)

    def _clears(self, model: FusionClassifier, trials: np.ndarray) -> np.ndarray:
        decided = model.decide(model.schema_.decode(trials))
        return (decided["accepted"] & ~decided["grade"].isin(model.classes_[self.grades])).to_numpy()

    def _trials(self, readings: np.ndarray, settings: dict[int, np.ndarray]) -> np.ndarray:
        """A coarse grid if it is small. Otherwise each setting alone, and ways towards good runs' settings."""
        places = list(settings)
        coarse = [each[:: max(1, math.ceil(len(each) / (_COARSE - 1)))] for each in settings.values()]
        grids = [np.r_[readings[at], each] for at, each in zip(places, coarse, strict=True)]
        if math.prod(map(len, grids)) <= _MOST_TRIALS:
            points = np.array(list(itertools.product(*grids)))
        else:
            own, goals = readings[places], np.vstack([self.usual, self.good])[:, places]
            halfway = np.where(self.named[places], own, (own + goals) / 2)
            ways = np.vstack([goals, halfway])
            for at, each in enumerate(settings.values()):
                nearest = nearest_stops(np.nan_to_num(ways[:, at]), each)
                ways[:, at] = np.where(np.isnan(ways[:, at]), own[at], nearest)
            points = np.vstack([ways, _one_at_a_time(own, dict(enumerate(coarse)))])
        trials = np.tile(readings, (len(points), 1))
        trials[:, places] = points
        return trials

    def _smallest(
        self,
        model: FusionClassifier,
        readings: np.ndarray,
        settings: dict[int, np.ndarray],
        trials: np.ndarray,
    ) -> np.ndarray | None:
        """The nearest trial that clears the run, drawn back one setting at a time for as long as it still does."""
        best = None
        for _ in range(2 * len(settings) + 1):
            if not len(trials) or not (cleared := self._clears(model, trials)).any():
                break
            best = trials[cleared][self._sizes(readings, trials[cleared]).argmin()]
            moved = {
                at: np.r_[readings[at], each] for at, each in settings.items() if best[at] != readings[at]
            }
            trials = _one_at_a_time(best, moved)
            trials = trials[self._sizes(readings, trials) < self._sizes(readings, best[None]) - 1e-9]
        return best

    def remedy(self, model: FusionClassifier, readings: np.ndarray, adjustable: Sequence[str]) -> Remedy:
        """The smallest change to `adjustable` settings after which the run is graded well, without review."""
        schema = model.schema_
        offered = {
            at: self._settings(model, at) for at, name in enumerate(schema.names) if name in adjustable
        }
        if not (settings := {at: each for at, each in offered.items() if len(each)}):
            return Remedy("Mark the settings that you can adjust, to see what would clear this run.", {})
        if self._clears(model, readings[None])[0]:
            return Remedy("This run needs no change.", {})
        trials = self._trials(readings, settings)
        best, opening = self._smallest(model, readings, settings, trials), "It then needs no review, and its"
        if best is None:
            chances = self._chances(model, np.vstack([readings, trials]))
            if chances.min() > 0.8 * chances[0] or chances[0] - chances.min() < 0.005:
                return Remedy(f"No change to {quoted(adjustable, 4)} clears this run, or helps it much.", {})
            nearly = trials[chances[1:] <= chances.min() + 0.1 * (chances[0] - chances.min())]
            best = nearly[self._sizes(readings, nearly).argmin()]
            opening = "No change to these settings clears it, but its"
        changed = [at for at in settings if not np.isnan(best[at]) and best[at] != readings[at]]
        steps = ", ".join(
            f"{column.name} from {column.show(readings[at])} to {column.show(best[at])}"
            for at in changed
            for column in [schema.columns[at]]
        )
        before, after = self._chances(model, np.array([readings, best]))
        text = f"Change {steps}. {opening} chance of {self.outcome} goes from {percent(before)} to {percent(after)}."
        if held := [
            schema.names[at] for at in np.flatnonzero(self.close[changed].any(axis=0)) if at not in settings
        ]:
            text += f" That leaves {quoted(held, 3)} as now, which would usually move too."
        return Remedy(text, {schema.names[at]: cell_of(schema.columns[at], best[at]) for at in changed})


def _one_at_a_time(point: np.ndarray, values: dict[int, np.ndarray]) -> np.ndarray:
    """Copies of a point, each with one of the values in its place."""
    places = np.repeat(list(values), [len(each) for each in values.values()]).astype(int)
    return varied_singly(point, places, np.concatenate([np.empty(0), *values.values()]))
