"""Users' tables: reading them as people save them, describing their columns, and writing results safely."""

from core.tables._choices import (
    MOST_ALTERNATIVES,
    alternative_column,
    choice_columns,
    equal_blocks,
    named_rows,
    task_numbers,
    yes_or_no,
)
from core.tables._column import FEW_VALUES, KINDS, Column, Kind, has_unit
from core.tables._export import to_csv, to_excel
from core.tables._labels import as_labels, label_key, name_words, spelled_out, spelling
from core.tables._meanings import Reading, append_rows, typed_like
from core.tables._numbers import as_numbers, holds_numbers, place, row_numbers
from core.tables._reading import (
    Loaded,
    checked,
    load_table,
    read_cells,
    read_table,
    stream_cells,
    without_totals,
)
from core.tables._review import copies_of, giveaways, review_table
from core.tables._roles import confirmed_kinds, row_counters, suggest_group, suggest_inputs, suggest_target
from core.tables._schema import Encoded, Schema, as_frame, find_column, find_columns
from core.tables._sources import ENCODINGS, MOST_BYTES, SEPARATORS, Layout, encoding_of
from core.tables._times import as_times
from core.tables._workbooks import sheet_names

__all__ = [
    "ENCODINGS",
    "FEW_VALUES",
    "KINDS",
    "MOST_ALTERNATIVES",
    "MOST_BYTES",
    "SEPARATORS",
    "Column",
    "Encoded",
    "Kind",
    "Layout",
    "Loaded",
    "Reading",
    "Schema",
    "alternative_column",
    "append_rows",
    "as_frame",
    "as_labels",
    "as_numbers",
    "as_times",
    "checked",
    "choice_columns",
    "confirmed_kinds",
    "copies_of",
    "encoding_of",
    "equal_blocks",
    "find_column",
    "find_columns",
    "giveaways",
    "has_unit",
    "holds_numbers",
    "label_key",
    "load_table",
    "name_words",
    "named_rows",
    "place",
    "read_cells",
    "read_table",
    "review_table",
    "row_counters",
    "row_numbers",
    "sheet_names",
    "spelled_out",
    "spelling",
    "stream_cells",
    "suggest_group",
    "suggest_inputs",
    "suggest_target",
    "task_numbers",
    "to_csv",
    "to_excel",
    "typed_like",
    "without_totals",
    "yes_or_no",
]
