"""Which rows of a new table an old one already has."""

import numpy as np
import pandas as pd

from core.tables import FEW_VALUES

_COINCIDENCE = 1e-3
_LONGEST_STRETCH = 1024
_MOST_PLACES = 64
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def known_rows(old: pd.DataFrame, new: pd.DataFrame) -> np.ndarray:
    """A mask of the rows of `new` that repeat rows of `old`, judged by the columns that both have.

    Measurements and identifiers do not repeat by chance, so there one equal row is enough. Two customers can order the
    same few options, so there it takes a stretch of rows in the same order, as in a file that is sent twice.
    """
    names = [name for name in old.columns if name in new.columns]
    if not (names and len(old) and len(new)):
        return np.zeros(len(new), dtype=bool)
    cells, before, after = _hashed(old[names], new[names])
    if np.array_equal(np.sort(before), np.sort(after)):
        return np.ones(len(new), dtype=bool)
    if _rows_are_telling(cells, before):
        return np.isin(after, before)
    return _in_shared_stretches(before, after)


def twin_rows(old: pd.DataFrame, new: pd.DataFrame) -> np.ndarray:
    """For each row of `new`, the position of the one row of `old` that equals it by more than chance, or -1."""
    cells, before, after = _hashed(old, new)
    if not _rows_are_telling(cells, before):
        return np.full(len(new), -1)
    places = pd.Series(np.arange(len(old)), before)
    return places[~places.index.duplicated(keep=False)].reindex(after, fill_value=-1).to_numpy()


def _hashed(old: pd.DataFrame, new: pd.DataFrame) -> tuple[pd.DataFrame, np.ndarray, np.ndarray]:
    """The old cells as they are compared, and a hash of each old and each new row."""
    cells = pd.DataFrame({name: _comparable(pd.concat([old[name], new[name]])) for name in old.columns})
    rows = pd.util.hash_pandas_object(cells, index=False).to_numpy()
    return cells.iloc[: len(old)], rows[: len(old)], rows[len(old) :]


def _comparable(cells: pd.Series) -> pd.Series:
    if cells.dtype.kind in "iuf":
        return cells.astype(float).reset_index(drop=True) + 0.0
    return cells.astype("str").str.strip().str.removesuffix(".0").reset_index(drop=True)


def _rows_are_telling(cells: pd.DataFrame, rows: np.ndarray) -> bool:
    """Whether a row that is really new would hardly ever equal one of these."""
    shares = [column.value_counts(normalize=True, dropna=False).to_numpy() for _, column in cells.items()]
    by_chance = len(cells) * np.prod([each @ each for each in shares])
    measured = sum(
        column.dtype.kind == "f" and len(each) > FEW_VALUES
        for (_, column), each in zip(cells.items(), shares, strict=True)
    )
    if len(np.unique(rows)) == len(rows):
        return bool(by_chance < _COINCIDENCE or any(len(each) == len(cells) > FEW_VALUES for each in shares))
    # Options go together, so rows of options repeat far more often than independent columns would.
    return bool(by_chance < _COINCIDENCE and measured > len(shares) / 2)


def _in_shared_stretches(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """Where `after` runs alongside `before` for longer than chance allows."""
    shares = pd.Series(before).value_counts(normalize=True)
    surprise = -np.log(shares.reindex(after, fill_value=1).to_numpy())
    # In a sorted table a row's twin follows it as a matter of course.
    surprise[1:][after[1:] == after[:-1]] = 0
    total, needed = np.r_[0, np.cumsum(surprise)], np.log(len(before) * len(after) / _COINCIDENCE)
    known, length = np.zeros(len(after), dtype=bool), 1
    while 2 * length <= min(len(known), _LONGEST_STRETCH) and length < len(before):
        before, after = (_joined(hashes, length) for hashes in (before, after))
        length *= 2
        starts = pd.Series(after).isin(before).to_numpy() & (total[length:] - total[:-length] > needed)
        if starts.any():
            known |= np.convolve(starts, np.ones(length)) > 0
    return known


def _joined(hashes: np.ndarray, length: int) -> np.ndarray:
    """From a hash of each stretch of `length` rows, a hash of each stretch that is twice as long."""
    return pd.util.hash_array(hashes[:-length] * _MIXER + hashes[length:])


def known_units(
    old: pd.DataFrame, new: pd.DataFrame, old_units: pd.Series, new_units: pd.Series
) -> np.ndarray:
    """`known_rows` where the rows of one unit, such as a respondent, are known or new together.

    Two people often give one product the same rating, and seldom give every product the same.
    """

    def side_by_side(rows: pd.DataFrame, units: pd.Series) -> tuple[pd.DataFrame, np.ndarray]:
        cells = pd.DataFrame({at: _comparable(rows[name]) for at, name in enumerate(rows.columns)})
        unit = pd.factorize(units, sort=True)[0]
        cells = cells.sort_values(list(cells.columns))
        place = cells.groupby(unit[cells.index]).cumcount().to_numpy() % _MOST_PLACES
        sums = np.zeros((unit.max() + 1, _MOST_PLACES), dtype=np.uint64)
        np.add.at(sums, (unit[cells.index], place), pd.util.hash_pandas_object(cells, index=False).to_numpy())
        return pd.DataFrame(sums), unit

    (before, _), (after, unit) = side_by_side(old, old_units), side_by_side(new, new_units)
    used = before.any() | after.any()
    known = known_rows(before.loc[:, used], after.loc[:, used])
    # A few units are too short a stretch to prove much, but all of them at one end of a file are no coincidence.
    for end in (slice(len(before)), slice(-len(before), None)):
        known[end] |= np.array_equal(after.to_numpy()[end], before.to_numpy())
    return known[unit]
