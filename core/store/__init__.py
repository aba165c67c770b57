"""Records, model files, drafts and the library. Knows no study: each registers its own classes with `stored`."""

from core.registry import stored
from core.store._archive import Header, read_header, read_record, record_bytes
from core.store._database import transaction
from core.store._files import check_writable, write_atomically
from core.store._known import known_rows, known_units, twin_rows
from core.store._parts import Part, parts_in

__all__ = [
    "Header",
    "Part",
    "check_writable",
    "known_rows",
    "known_units",
    "parts_in",
    "read_header",
    "read_record",
    "record_bytes",
    "stored",
    "transaction",
    "twin_rows",
    "write_atomically",
]
