"""Add rows to a model."""

from dataclasses import replace

import pandas as pd

from core.errors import InputError, Notice
from core.records.contest import contest, contest_folds
from core.records.data import Prepared, task_of, with_left_out
from core.records.fitting import fit, version_of
from core.records.joining import joined
from core.records.opening import Opened
from core.store.record import Version
from core.study import B, M, Progress, part_of, silent
from core.tables import without_totals
from core.wording import counted


def update(
    opened: Opened[M, B],
    cells: pd.DataFrame,
    source: str,
    progress: Progress = silent,
    *,
    all_new: bool = False,
) -> Version:
    """Fit on the version's rows and those `cells` that are new to it, with the same roles and options."""
    progress(0, "Reading the new rows")
    study, before = opened.study, task_of(opened)
    # Only a file's rows have row numbers, and only a file has totals.
    cells, totals = without_totals(cells) if cells.index.name == "row" else (cells, [])
    name = opened.version.data.table.name if opened.version.data.table else source
    if wider := study.with_other_kind(opened.fitted, before, cells):
        return replace(fit(study, Prepared(wider, tuple(totals)), name, progress), change=f"Added {source}")
    part = study.part_for(opened.fitted, cells)
    before = part or before
    rows = joined(opened, before, cells, all_new=all_new)
    task, added = replace(before, table=rows.table), rows.added
    offered = added + rows.known + rows.corrected
    if rows.unmeasured and rows.known == offered:
        raise InputError(
            f"There is nothing to learn from {source}. {rows.unmeasured}. Fill that in, and update again."
        )
    if rows.known == offered:
        raise InputError(
            f"The model already has all {offered:,} rows of {source}, so there is nothing to add."
        )

    share = 1 / (1 + contest_folds(task))
    model = study.updated(opened.fitted, task, added, part_of(progress, 0, share))
    notices = [Notice("roles", study.describe_roles(task.roles), "info"), *totals, *rows.notices]
    if rows.unmeasured:
        notices.append(Notice("unmeasured_rows", f"Left out of {source}: {rows.unmeasured}."))
    if rows.known:
        text = f"The model already had {rows.known:,} of the {offered:,} rows of {source}. They count once."
        notices.append(Notice("known_rows", text))
    done = [
        f"{verb} {counted(count, 'row')}"
        for verb, count in (("added", added), ("corrected", rows.corrected))
        if count
    ]
    version = version_of(
        study, model, study.task_of(model) if part else task, name, *notices, *study.review(task)
    )
    return replace(
        version,
        data=with_left_out(version.data, opened.version.data),
        change=f"{' and '.join(done).capitalize()} from {source}",
        contest=contest(opened, task, added, part_of(progress, share, 1)) if added else None,
        last_reading=opened.version.last_reading,
        quotes=opened.version.quotes,
    )
