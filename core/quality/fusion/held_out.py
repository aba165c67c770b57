"""Which training runs the sources are kept from, and what they then say about those runs."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.errors import InputError
from core.store import stored
from core.validation import Splitter

FOLDS = 5
_MOST_HELD_OUT = 5_000
_ENOUGH_OF_A_GRADE = 200  # They place a tenth of a grade's runs to within about two points.


@stored("quality.held_out")
@dataclass(frozen=True)
class HeldOut:
    """Training runs as seen by sources that did not train on them."""

    rows: np.ndarray
    y: np.ndarray
    units: np.ndarray
    source_masses: np.ndarray
    """(runs, sources, grades)"""
    masses: np.ndarray
    counts: np.ndarray
    """The runs of each grade in the whole training table."""

    @property
    def typical(self) -> np.ndarray:
        """Marks runs that have the grades in the table's own proportions, for figures about all runs."""
        return typical_runs(self.y, self.counts)

    def among(self, fair: np.ndarray, y: np.ndarray) -> "HeldOut":
        """Only the runs that are marked `fair` in the training table, whose grades are `y`."""
        kept, counts = fair[self.rows], np.bincount(y[fair], minlength=len(self.counts))
        if not kept.any():
            return self
        parts = (self.rows, self.y, self.units, self.source_masses, self.masses)
        rows, grades, units, source_masses, masses = (part[kept] for part in parts)
        return HeldOut(rows, grades, units, source_masses, masses, counts)


def held_shares(y: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """For each grade, the share of its runs that are held out, over that share of the commonest grade."""
    shares = np.bincount(y, minlength=len(counts)).clip(1) / counts.clip(1)
    return shares / shares[np.bincount(y).argmax()]


def typical_runs(y: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Marks held-out runs, evenly thinned in the grades of which more than their share is held out."""
    kept, place = 1 / held_shares(y, counts).clip(1)[y], _place_in(y)
    return np.floor((place + 1) * kept + 0.5) > np.floor(place * kept + 0.5)


def deal_folds(splitter: Splitter, y: np.ndarray, random_state: int | None) -> np.ndarray:
    """A fold for each run. Units stay whole, and are dealt by their rarest grade.

    With times, a fold is one stretch of each grade's history, fold 0 the latest: neighbours in time resemble
    each other, and would flatter the thresholds.
    """
    by_rarity = np.argsort(np.bincount(y), kind="stable")
    strata = by_rarity[pd.Series(np.argsort(by_rarity)[y]).groupby(splitter.units).transform("min")]
    folds = splitter.folds(FOLDS, strata, random_state)
    if splitter.times is None:
        return folds
    units = pd.DataFrame({"stratum": strata, "time": splitter.times}).groupby(splitter.units).max()
    times = units.groupby("stratum")["time"]
    place, count = (
        part.loc[splitter.units].to_numpy(dtype=np.int64)
        for part in (times.rank(method="first", ascending=False) - 1, times.transform("size"))
    )
    return np.where(count >= FOLDS, place * FOLDS // count, folds)


def hold_out_once(
    splitter: Splitter, y: np.ndarray, folds: np.ndarray, random_state: int | None
) -> tuple[np.ndarray, np.ndarray]:
    """The rows to train on and those to calibrate on, for a table too large to cross-validate.

    Fold 0 is held out, and with it up to half of a rare grade's runs, since they alone set its threshold.
    """
    counts, units, held = np.bincount(y), splitter.units, folds == 0
    order = folds if splitter.times is None else -splitter.times
    for grade in np.flatnonzero(counts < counts.mean() / 2):
        lacking = min(_ENOUGH_OF_A_GRADE, counts[grade] // 2) - np.sum(held & (y == grade))
        spare = np.flatnonzero(~held & (y == grade))
        spare = spare[np.lexsort((units[spare], order[spare]))]
        # A unit that the cut would part stays in training.
        moved = np.setdiff1d(units[spare[: max(0, lacking)]], units[spare[max(0, lacking) :]])
        if (more := held | np.isin(units, moved)).mean() <= 0.5:
            held = more
    held &= np.isin(y, y[~held])  # A grade found only there must train instead.
    if not held.any():
        raise InputError("Each group has its own grade, so none can be held out. Use smaller groups.")
    return np.flatnonzero(~held), sample(np.flatnonzero(held), y, _MOST_HELD_OUT, random_state)


def sample(rows: np.ndarray, y: np.ndarray, most: int, random_state: int | None) -> np.ndarray:
    """Up to `most` of the rows, in order. A quarter of the places are kept for the grades in equal parts."""
    shuffled = np.random.default_rng(random_state).permutation(rows)
    ordinary = _place_in(y[shuffled]) >= most // (4 * (y.max() + 1))
    return np.sort(shuffled[np.argsort(ordinary, kind="stable")[:most]])


def _place_in(y: np.ndarray) -> np.ndarray:
    """For each run, how many of its grade come before it."""
    return pd.Series(y).groupby(y).cumcount().to_numpy()
