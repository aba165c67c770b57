"""Model files and the library. Knows no study: each registers its own classes with `stored`."""

from core.registry import stored
from core.store._archive import Header, read_header, read_model, write_model
from core.store._database import transaction
from core.store._files import check_writable, write_atomically
from core.store._known import known_rows

__all__ = [
    "Header",
    "check_writable",
    "known_rows",
    "read_header",
    "read_model",
    "stored",
    "transaction",
    "write_atomically",
    "write_model",
]
