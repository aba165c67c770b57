"""Working down the queue: what to look at next, and the grades that a person gives, kept as readings."""

from dataclasses import dataclass
from datetime import UTC, datetime

import numpy as np
import pandas as pd

from core.brief import design_of, spelled
from core.quality.model import FusionClassifier, Runs
from core.quality.review.fairness import Sampled, accuracy_text
from core.store.readings import CHOSEN
from core.study import TIME, Task
from core.tables import find_column, typed_like

SPOT_CHECK_EVERY = 10


def worklist(runs: Runs, queue: pd.Index) -> pd.Index:
    """The queue, in which every tenth place is a spot check: an accepted run, drawn at random.

    Without those, a failure that the model lets pass would never be seen. A short queue ends with one.
    """
    shuffled = runs.names[np.random.default_rng(0).permutation(len(runs.names))]
    between = SPOT_CHECK_EVERY - 1
    checks = shuffled[~shuffled.isin(queue)][: max(1, len(queue) // between)]
    places = np.minimum(between * np.arange(1, len(checks) + 1), len(queue))
    return pd.Index(np.insert(queue.to_numpy(dtype=object), places, checks), name=queue.name)


def reading_of(model: FusionClassifier, task: Task, runs: Runs, at: int) -> dict[str, str]:
    """A new run in the columns that the model was fitted on, with its grade still empty."""
    assert runs.cells is not None
    cells = {name: spelled(cell) for name, cell in design_of(model.schema_, runs.readings[at]).items()}
    for name, known in task.table.items():
        found = find_column(name, runs.cells.columns, task.table.columns)
        if name == model.grade_column_ or cells.get(name):
            continue
        if found is None:
            is_time = name == task.column(TIME.name) and known.dtype.kind == "M"
            if is_time or name in task.roles["inputs"]:
                cells[name] = datetime.now(UTC).strftime("%Y-%m-%d %H:%M:%S") if is_time else ""
            continue
        # Only the whole column tells whether a date begins with its day or its month.
        rows = slice(None) if known.dtype.kind == "M" else slice(at, at + 1)
        typed = typed_like(runs.cells[[found]].iloc[rows], task.table[[name]])[name]
        cell = typed.iloc[at if known.dtype.kind == "M" else 0]
        cells[name] = "" if pd.isna(cell) else spelled(cell) if isinstance(cell, float) else str(cell)
    return cells | {model.grade_column_: "", CHOSEN: "yes"}


@dataclass(frozen=True)
class Reviews:
    """The grades given so far to the runs at hand."""

    grades: pd.Series
    """By run name, the latest last."""
    rows: dict[str, int]
    """Where each of those runs stands in the table of all reviews."""

    @classmethod
    def of(cls, model: FusionClassifier, runs: Runs, reviewed: pd.DataFrame) -> "Reviews":
        """`reviewed` is indexed by run name. Another file may reuse a name, so the readings must agree too."""
        places = runs.names.get_indexer(reviewed.index)
        rows = np.flatnonzero(places >= 0)
        if runs.cells is None or len(rows) == 0 or model.grade_column_ not in reviewed:
            return cls(pd.Series(dtype="str"), {})
        cells = reviewed.iloc[rows].reindex(columns=model.schema_.names)
        cells.attrs["decimal"] = "."
        same = np.isclose(model.schema_.encode(cells).values, runs.readings[places[rows]], 1e-12, 0, True)
        rows = rows[same.all(axis=1)]
        grades = reviewed[model.grade_column_].iloc[rows]
        return cls(grades, dict(zip(grades.index, rows.tolist(), strict=True)))

    def accuracy(self, model: FusionClassifier, runs: Runs, queue: pd.Index) -> str:
        """How the model is doing on all the runs at hand. Runs that it has since learned from cannot tell."""
        given = self.grades.reindex(runs.names)
        predicted = np.array(model.class_names, dtype=object)[runs.masses.argmax(axis=1)]
        right = np.where(given.isna(), np.nan, given.to_numpy(dtype=object) == predicted)
        learned = {row.tobytes() for row in model.X_[model.chosen_]}
        fresh = np.array([row.tobytes() not in learned for row in runs.readings])
        line = Sampled(runs.masses.max(axis=1), ~runs.names.isin(queue), right).take(fresh)
        if np.isnan(line.right).all():
            return "The model has learned from these grades." if len(self.grades) else ""
        return accuracy_text(model, line, line, f"all {len(line.right):,} runs")
