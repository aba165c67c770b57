"""The queue as a list to work down, and the buttons that record a run's true grade."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from core import quality, records
from core.quality import OpenRun, Reviews, Runs
from core.store.record import Record
from core.wording import counted
from pages import live
from pages.quality_views import View
from pages.shared import fits, updating

_MOST_BUTTONS = 8
_MOST_LISTED = 200


@dataclass(frozen=True)
class Desk:
    """The runs at hand, with what is left to do."""

    runs: Runs
    queue: pd.DataFrame
    reviews: Reviews
    waiting: pd.Index
    accuracy: str

    @classmethod
    def of(cls, view: View, runs: Runs, *source: object) -> "Desk":
        """`source` is whatever the runs depend on."""
        model, reviewed = view.model, view.record.files.get(records.REVIEWED)
        reviews = view.memo(
            "reviews", lambda: Reviews.of(model, runs, records.reviews(view.record)), reviewed, source
        )

        def make() -> Desk:
            queue = view.memo(
                "queue", partial(quality.review_queue, model, runs), view.brief.settings(), source
            )
            listed = queue.index if runs.cells is None else quality.worklist(runs, queue.index)
            accuracy = reviews.accuracy(model, runs, queue.index) if reviews.rows else ""
            return cls(runs, queue, reviews, listed[~listed.isin(reviews.grades.index)], accuracy)

        return view.memo("desk", make, view.brief.settings(), reviewed, source)

    def run(self, view: View, name: str) -> OpenRun:
        return OpenRun.of(view.model, self.runs, int(self.runs.names.get_loc(name)))

    def after(self, name: str) -> str:
        """The next run that waits, going round to the top. The last one stays open."""
        at = int(self.waiting.get_loc(name)) + 1 if name in self.waiting else 0
        return str(self.waiting[at % len(self.waiting)]) if len(self.waiting) else name


def _open(view: View, desk: Desk, name: str) -> None:
    view.change("opening a run", lambda brief: brief.opening(desk.run(view, name)))


def _record(view: View, desk: Desk, name: str, grade: str) -> None:
    """Keep a grade and go on to the next run, in one step that Undo takes back. An empty grade withdraws one."""
    model, column = view.model, view.model.grade_column_
    task = view.memo("task", lambda: records.task_of(view.opened).take(slice(1_000)))
    reading = quality.reading_of(model, task, desk.runs, int(desk.runs.names.get_loc(name)))
    row = pd.DataFrame([reading | {column: grade}] if grade else [], [name] if grade else [])
    following = desk.run(view, desk.after(name) if grade else name)
    withdrawn = [reading | {column: other} for other in model.class_names if other != grade]

    def keep(record: Record) -> Record:
        rows = records.reviews(record)
        others = np.ones(len(rows), dtype=bool)
        others[[at for run, at in Reviews.of(model, desk.runs, rows).rows.items() if run == name]] = False
        withdrawn.extend(rows[~others].to_dict("records"))
        assert isinstance(record.brief, quality.QualityBrief)
        record = replace(record, brief=record.brief.opening(following))
        return records.with_reviews(record, pd.concat([rows[others], row]))

    view.source.change(f"the grade of {name}", keep)
    if view.source.saved_name:
        records.publish_reviews(view.source.saved_name, row, withdrawn)


def grading(view: View, desk: Desk) -> live.Content:
    """The open run's true grade, as a person finds it."""
    name, grades = view.brief.run.name, view.model.class_names
    if desk.runs.cells is None:
        return live.caption("These runs have their grades. To record grades, load new runs.")
    if name not in desk.runs.names or desk.run(view, name) != view.brief.run:
        return live.button(
            "Start with the first", partial(_open, view, desk, desk.after(str(desk.runs.names[0])))
        )
    given = desk.reviews.grades.get(name)
    control = live.options if len(grades) <= _MOST_BUTTONS else live.select
    what = "True grade" if name in desk.queue.index else "Spot check: true grade"
    other = live.button("Skip", partial(_open, view, desk, desk.after(name)), look="quiet")
    if given:
        other = live.button("Withdraw", partial(_record, view, desk, name, ""), look="quiet")
    record = partial(_record, view, desk, name)
    return [
        live.heading(f"{what} of {name}"),
        live.row(control("grade", "True grade", grades, given, record, labelled=False), other),
    ]


def listing(view: View, desk: Desk) -> live.Content:
    """The run graded last, so that a slip can be mended, then those that wait, then the other graded ones."""
    graded, queue = desk.reviews.grades[::-1], desk.queue
    names = graded.index[:1].append([desk.waiting, graded.index[1:]])[:_MOST_LISTED].rename("Run")
    table = queue.drop(columns=["Runner-up", "Why"]).reindex(names)
    masses = desk.runs.masses[desk.runs.names.get_indexer(names)]
    table["Likeliest grade"] = np.array(view.model.class_names)[masses.argmax(axis=1)]
    table["Chance of error"] = table["Chance of error"].where(names.isin(queue.index), 1 - masses.max(axis=1))
    if desk.runs.cells is not None:
        table["True grade"] = graded.reindex(names).fillna(
            pd.Series(np.where(names.isin(queue.index), "", "(spot check)"), names)
        )
    places = np.flatnonzero(names == view.brief.run.name)
    done = f"; {len(graded):,} graded" if len(graded) else ""
    return [
        live.heading(f"{len(queue):,} of {len(desk.runs.names):,} runs to review{done}"),
        live.table(
            table,
            shares=["Chance of error"],
            on_pick=lambda at: _open(view, desk, names[at]),
            picked=int(places[0]) if len(places) else None,
            key="queue",
        )
        if len(table)
        else None,
        live.row(
            live.caption("Runs that the model cannot judge, then likeliest errors."),
            live.download(queue, "review queue", "Queue, with reasons"),
        ),
    ]


def progress(view: View, desk: Desk) -> live.Content:
    """What the grades say of the model, and the way to learn from them."""
    reviewed = view.record.files.get(records.REVIEWED)
    if reviewed is None:
        return None
    count = updating.reviews_unseen(view)
    update = live.button(
        f"Update with {counted(count, 'grade')}",
        partial(updating.start_from_reviews, view),
        key="update",
        disabled=fits.running(view.source),
        rerun=True,
    )
    grades = live.download(partial(records.reviews, view.record), "reviewed runs", "Your grades")
    return [
        live.caption(desk.accuracy) if desk.accuracy else None,
        live.row(update if count else None, grades),
    ]
