"""The calculator's tables as a user types them: the examples, a blank one, and files."""

import io
from dataclasses import dataclass
from functools import cache

import pandas as pd

from core.brief import Cell
from core.errors import InputError
from core.paths import SAMPLES
from core.quality.evidence.calculator import CASE, RELIABILITY, SOURCE
from core.store import stored
from core.tables import Reading, as_labels, find_column, load_table

OWN_TABLE = "Your own table"
_EXAMPLES = {
    "The paper's Table 5": "paper_table5.csv",
    "Zadeh's paradox": "zadeh.csv",
    "Inspectors and gauges (synthetic)": "synthetic_inspectors.csv",
}
EVIDENCE_TITLES = (*_EXAMPLES, OWN_TABLE)
_MOST_CELLS = 20_000


@stored("quality.evidence")
@dataclass(frozen=True)
class TypedEvidence:
    """A table of masses as it stands in the editor, whether or not it adds up."""

    columns: tuple[str, ...]
    rows: tuple[tuple[Cell, ...], ...]

    @classmethod
    def of(cls, table: pd.DataFrame) -> "TypedEvidence":
        labels = _label_columns(table)
        cells = {
            name: column.astype(float) if _holds_masses(column, labels) else as_labels(column)
            for name, column in table.items()
        }
        rows = pd.DataFrame(cells).astype(object).to_numpy(na_value=None)
        return cls(tuple(map(str, table.columns)), tuple(map(tuple, rows)))

    @property
    def is_whole(self) -> bool:
        """Whether it is a table at all, which one from a link may not be."""
        return len(set(self.columns)) == len(self.columns) and all(
            len(row) == len(self.columns) for row in self.rows
        )

    @property
    def sets(self) -> list[str]:
        """The columns that hold masses."""
        return [name for name in self.frame().select_dtypes("number") if not find_column(RELIABILITY, [name])]

    def frame(self) -> pd.DataFrame:
        """For the editor and `read_evidence`. Every mass can take a fraction, and every name can take text."""
        table = pd.DataFrame(list(self.rows), columns=list(self.columns), dtype=object)
        labels = _label_columns(table)
        return table.astype(
            {
                name: "str" if name in labels or any(isinstance(cell, str) for cell in cells) else float
                for name, cells in table.items()
            }
        )

    def with_sets(self, sets: list[str]) -> "TypedEvidence":
        """With these columns of masses and no others. A new one is empty."""
        dropped = set(self.sets) - set(sets)
        columns = [name for name in self.columns if name not in dropped]
        columns += [name for name in sets if name not in columns]
        return self.of(self.frame().reindex(columns=columns))


def _label_columns(table: pd.DataFrame) -> list[str | None]:
    return [find_column(name, table.columns) for name in (CASE, SOURCE)]


def _holds_masses(column: pd.Series, labels: list[str | None]) -> bool:
    return column.name not in labels and pd.api.types.is_numeric_dtype(column)


@cache
def example_evidence(title: str) -> TypedEvidence:
    """What each of `EVIDENCE_TITLES` holds before the user types in it."""
    if title == OWN_TABLE:
        rows = tuple((f"Source {number}", 1.0, None, None, None) for number in (1, 2))
        return TypedEvidence((SOURCE, RELIABILITY, "pass", "fail", "any"), rows)
    return load_evidence((SAMPLES / "stringer_line" / _EXAMPLES[title]).read_bytes())


def load_evidence(data: bytes) -> TypedEvidence:
    """A file of evidence. It always has a header, even when that is mostly numbers, as grades often are."""
    loaded = load_table(io.BytesIO(data))
    if loaded.layout.header_row == 0:
        loaded = load_table(io.BytesIO(data), Reading(header_row=int(loaded.table.index[0])))
    table = loaded.table
    if table.size > _MOST_CELLS:
        raise InputError(
            f"The calculator holds {_MOST_CELLS:,} cells, and the file has {table.size:,}. "
            "Split the file, or use `core.combine` in Python."
        )
    return TypedEvidence.of(
        table if find_column(RELIABILITY, table.columns) else table.assign(**{RELIABILITY: 1.0})
    )
