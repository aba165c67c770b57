"""A Parquet file's rows as text cells. The file knows its header, and holds nothing but data."""

from collections.abc import Iterator

import pandas as pd
import pyarrow as pa

from core.errors import InputError
from core.tables._header import column_names
from core.tables._sources import Layout, check_width

PARQUET_SIGNATURE = b"PAR1"
_CELLS_AT_ONCE = 2_000_000


def _as_text(name: str, column: pa.Array) -> pa.Array:
    if pa.types.is_nested(column.type):
        raise InputError(f"Column '{name}' holds lists or records. Save one value in each cell.")
    if pa.types.is_duration(column.type):
        column = pa.array(column.to_pandas().dt.total_seconds())
    return column.cast(pa.large_string()).fill_null("")


def parquet_rows(file: pa.NativeFile, layout: Layout) -> Iterator[pd.DataFrame]:
    """The rows in pieces, counted from 1. The layout's orders are complete after the last piece."""
    import pyarrow.parquet

    try:
        parquet = pyarrow.parquet.ParquetFile(file, pre_buffer=False)
        # pandas stores an index that has no name under such a one.
        stored = [name for name in parquet.schema_arrow.names if not name.startswith("__index_level_")]
        check_width(len(stored))
        if not stored or not parquet.metadata.num_rows:
            raise InputError("The file is empty. It needs a named column and at least one row of data.")
        names, last = column_names(stored), 0
        for batch in parquet.iter_batches(_CELLS_AT_ONCE // len(names), columns=stored, use_threads=False):
            columns = dict(zip(names, batch.columns, strict=True))
            for name, column in columns.items():
                if pa.types.is_dictionary(column.type) and column.type.ordered:
                    levels = _as_text(name, column.dictionary).to_pylist()
                    layout.orders[name] = list(dict.fromkeys([*layout.orders.get(name, ()), *levels]))
            cells = pa.table({name: _as_text(name, column) for name, column in columns.items()}).to_pandas()
            cells.index = pd.RangeIndex(last + 1, last + 1 + len(cells), name="row")
            last += len(cells)
            text = [name for name, column in columns.items() if "string" in str(column.type)]
            cells.attrs = {"decimal": ".", "separator": None, "text": text}
            yield cells
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise InputError("The Parquet file is damaged, or holds binary cells. Save it again.") from error
