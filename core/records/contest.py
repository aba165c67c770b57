"""Tell whether an update made a model better, on new rows that neither version saw."""

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from core.errors import InputError
from core.records.opening import Opened
from core.store.record import Contest
from core.study import TIME, B, M, Progress, Task, named, part_of
from core.validation import Splitter, clustered_error
from core.wording import counted

_FOLDS = 3
_MOST_ROWS_FOR_ALL_FOLDS = 5_000
_FEWEST_TO_JUDGE = 5


def contest_folds(task: Task) -> int:
    """The most fits that a contest takes."""
    return _FOLDS if len(task.table) <= _MOST_ROWS_FOR_ALL_FOLDS else 1


def contest(opened: Opened[M, B], task: Task, added: int, progress: Progress) -> Contest:
    """The old version never saw the new rows. The new one is fitted again without those that it is scored on."""
    study, first, rival = opened.study, len(task.table) - added, opened.version.number
    new = task.take(slice(first, None))
    if added == 1:
        return Contest(rival, "neither", "One new row cannot tell the two versions apart.")
    unit = study.unit_column(new)
    units = Splitter.of(np.arange(added)[:, None], new.table[unit] if unit else None).units
    if units.max() == 0:
        units = np.arange(added)
    folds = _folds(new, units)[: contest_folds(task)]
    old_losses, new_losses = [], []
    try:
        for at, held_out in enumerate(folds):
            step = f"Comparing the versions on new rows, part {at + 1} of {len(folds)}"
            rest = task.take(np.setdiff1d(np.arange(len(task.table)), first + held_out))
            own = named(part_of(progress, at / len(folds), (at + 1) / len(folds)), step)
            model = study.updated(opened.fitted, rest, added - len(held_out), own)
            old_losses.append(study.losses(opened.model, new.take(held_out)))
            new_losses.append(
                study.losses(opened.brief.applicable(model)[0].apply(model), new.take(held_out))
            )
    except InputError as error:
        return Contest(rival, "neither", f"The two versions could not be compared. {error}")
    return _judged(rival, pd.concat(old_losses), pd.concat(new_losses), units[np.concatenate(folds)])


def _folds(new: Task, units: np.ndarray) -> list[np.ndarray]:
    """Positions among the new rows that are held out in turn. With times, only the latest are."""
    times = Splitter.of(units[:, None], None, new.values(TIME.name)).times
    if times is not None and (later := times > np.quantile(times, 0.5, method="lower")).any():
        return [np.flatnonzero(later)]
    fold = Splitter(units).folds(_FOLDS)
    return [np.flatnonzero(fold == at) for at in np.unique(fold)]


def _judged(rival: int, old: pd.DataFrame, new: pd.DataFrame, units: np.ndarray) -> Contest:
    """A paired t interval of the change in each loss, in which the rows of one unit count together."""
    scores: dict[str, tuple[float, float, float, float]] = {}
    rows = count = 0
    for measure in old.columns.intersection(new.columns):
        before, after = old[measure].to_numpy(dtype=float), new[measure].to_numpy(dtype=float)
        scored = np.isfinite(before) & np.isfinite(after)
        if not scored.any():
            continue
        change, unit = (after - before)[scored], pd.factorize(units[scored])[0]
        clusters, reach = unit.max() + 1, np.inf
        if clusters > 1:
            error = clustered_error(change, unit) * np.sqrt(clusters / (clusters - 1))
            reach = stdtrit(clusters - 1, 0.975) * error
        if not scores:
            rows, count = len(change), clusters
        means = before[scored].mean(), after[scored].mean(), change.mean() - reach, change.mean() + reach
        scores[str(measure)] = (float(means[0]), float(means[1]), float(means[2]), float(means[3]))
    if not scores:
        return Contest(rival, "neither", "None of the new rows can be scored by both versions.")
    measure, (was, now, low, high) = next(iter(scores.items()))
    facts = f"On {counted(rows, 'new row')} that neither saw, {measure[0].lower()}{measure[1:]} "
    facts += f"went from {was:.3g} to {now:.3g}."
    if count < _FEWEST_TO_JUDGE:
        return Contest(
            rival,
            "neither",
            f"There are too few new rows or groups to tell the versions apart. {facts}",
            scores,
        )
    if high < 0:
        return Contest(rival, "new", f"The new version is better, by more than chance. {facts}", scores)
    if low > 0:
        return Contest(rival, "old", f"The new version is worse, by more than chance. {facts}", scores)
    return Contest(rival, "neither", f"The versions differ by no more than chance. {facts}", scores)
