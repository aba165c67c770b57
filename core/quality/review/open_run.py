"""The runs at hand, and the one that a brief holds open."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from core.brief import Cell, design_of, fits, values_of
from core.quality.model import FusionClassifier, Runs, run_names
from core.store import stored
from core.tables import find_column


def training_runs(model: FusionClassifier) -> Runs:
    """The model's own runs, each with the masses of sources that did not train on it."""
    held = model.held_out_
    runs = model.runs_from(
        pd.Index(model.held_out_names_, name="Run"), model.X_[held.rows], held.source_masses
    )
    return replace(runs, recorded=model.classes_[held.y])


def new_runs(model: FusionClassifier, table: pd.DataFrame) -> Runs:
    """A table's runs, named by the column that named the training runs."""
    column = find_column(str(model.name_column_), table.columns) if model.name_column_ else None
    return replace(
        model.observe(table), names=run_names(table, table[column] if column else None), cells=table
    )


@stored("quality.run")
@dataclass(frozen=True)
class OpenRun:
    """A run as a brief holds it, so that a link or a report can show it without the file that it came from."""

    name: str = ""
    readings: dict[str, Cell] = field(default_factory=dict)
    """By sensor. A level that the model has never seen is kept as it was written."""

    @classmethod
    def of(cls, model: FusionClassifier, runs: Runs, at: int) -> "OpenRun":
        readings = design_of(model.schema_, runs.readings[at])
        if runs.cells is not None:
            for column in model.schema_.columns:
                written = (
                    find_column(column.name, runs.cells.columns) if readings[column.name] is None else None
                )
                if written and column.encode(cell := runs.cells[written].iloc[[at]])[1][0]:
                    readings[column.name] = str(cell.iloc[0])
        return cls(str(runs.names[at]), readings)

    def is_read_by(self, model: FusionClassifier) -> bool:
        """Whether it has a reading for any of a model's sensors."""
        return any(name in self.readings for name in model.schema_.names)

    def carried_to(self, model: FusionClassifier) -> "OpenRun":
        """The run for another version. A training run gains the sensors that are new to it."""
        if not self.is_read_by(model):
            return first_run(model)
        for at in np.flatnonzero(model.held_out_names_ == self.name):
            own = _training_run(model, int(at)).readings
            if all(self.readings.get(name, cell) == cell for name, cell in own.items()):
                return replace(self, readings=self.readings | own)
        return self


def _training_run(model: FusionClassifier, at: int) -> OpenRun:
    readings = model.X_[model.held_out_.rows[at]]
    return OpenRun(str(model.held_out_names_[at]), design_of(model.schema_, readings))


def least_sure(masses: np.ndarray) -> int:
    """The run to show first: where the model hesitates, a person has most to see."""
    return int(masses.max(axis=1).argmin())


def first_run(model: FusionClassifier) -> OpenRun:
    """The training run that a model's page opens on."""
    return _training_run(model, least_sure(model.held_out_.masses))


def observed(model: FusionClassifier, run: OpenRun) -> Runs:
    """The evidence about one run. A training run has the masses of sources that did not train on it."""
    schema, held, name = model.schema_, model.held_out_, pd.Index([run.name], name="Run")
    cells = [run.readings.get(sensor) for sensor in schema.names]
    if not all(map(fits, schema.columns, cells)):  # Read as a batch would read them, with its notices.
        return replace(model.observe(pd.DataFrame([cells], columns=schema.names)), names=name)
    readings = values_of(schema, run.readings)[None]
    for at in np.flatnonzero(model.held_out_names_ == run.name):
        if np.array_equal(model.X_[held.rows[[at]]], readings, equal_nan=True):
            runs = model.runs_from(name, readings, held.source_masses[[at]])
            return replace(runs, recorded=model.classes_[held.y[[at]]])
    return model.runs_from(name, readings)
