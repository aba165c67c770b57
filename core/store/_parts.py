"""The large pieces of a record. Each is written once, known by its digest, and opened only when it is used."""

import hashlib
import io
import json
import threading
import zipfile
from collections.abc import Callable
from functools import partial
from typing import Any, Generic, TypeVar
from weakref import WeakValueDictionary

import numpy as np
import pandas as pd
import pyarrow as pa

from core.errors import InputError
from core.store._packing import Reference, array_reader, pack, refusing_damage, unpack
from core.store.migrations import VERSION

MOST_UNPACKED_BYTES = 4 * 2**30
Value = TypeVar("Value", covariant=True)
_PIECE = 16 * 2**20


class _Opened:
    """A part's value, shared by all records that hold the part, and freed with the last of them."""

    def __init__(self) -> None:
        self.value: Any = None
        self.lock = threading.Lock()


_opened: WeakValueDictionary[str, _Opened] = WeakValueDictionary()
_lock = threading.Lock()


class Part(Reference, Generic[Value]):
    """A file's bytes, a table, an estimator or a validation. It never changes."""

    def __init__(self, digest: str, sealed: Callable[[], bytes]) -> None:
        self.digest, self.sealed = digest, sealed
        with _lock:
            self._opened = _opened.setdefault(digest, _Opened())

    @staticmethod
    def of(value: Any) -> "Part[Any]":
        """A part that holds this value."""
        sealed = _seal(value)
        part: Part[Any] = Part(digest_of(sealed), lambda: sealed)
        part._remember(value)
        return part

    @property
    def value(self) -> Value:
        """What the part holds."""
        with self._opened.lock:
            if self._opened.value is not None:
                return self._opened.value
            with refusing_damage("The stored model or table"):
                return self._remember(_unseal(self.sealed()))

    def _remember(self, value: Any) -> Any:
        # A file's bytes are read once, into a table, so keeping them would only double its memory.
        if not isinstance(value, bytes):
            self._opened.value = value
        return value

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process gets the sealed bytes, and opens them only if it uses them."""
        return Part, (self.digest, partial(bytes, self.sealed()))

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: Any) -> Any:
        """Links read a brief's fields with pydantic. No text of theirs becomes a part."""
        return {"type": "is-instance", "cls": cls}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Part) and self.digest == other.digest

    def __hash__(self) -> int:
        return hash(self.digest)

    def __repr__(self) -> str:
        return f"Part({self.digest[:8]})"


def parts_in(value: Any) -> set[Part[Any]]:
    """The parts that a stored value names."""
    attached: list[Any] = []
    pack(value, attached)
    return {each for each in attached if isinstance(each, Part)}


def digest_of(sealed: bytes) -> str:
    """The name of a part."""
    return hashlib.sha256(sealed).hexdigest()


def _seal(value: Any) -> bytes:
    """A ZIP archive inside a Zstandard frame, which packs several times as fast as ZIP's own compression."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:

        def member(name: str) -> Any:
            # A ZipInfo of its own has no time of day, so equal values get equal digests.
            return archive.open(zipfile.ZipInfo(name), "w", force_zip64=True)

        if isinstance(value, bytes):
            with member("file") as stream:
                stream.write(value)
        elif isinstance(value, pd.DataFrame):
            with member("table.parquet") as stream:
                stream.write(value.astype(dict.fromkeys(_mixed_columns(value), "str")).to_parquet())
        else:
            arrays: list[np.ndarray] = []
            with member("value.json") as stream:
                stream.write(json.dumps({"version": VERSION, "value": pack(value, arrays)}).encode())
            for position, values in enumerate(arrays):
                with member(f"arrays/{position}.npy") as stream:
                    np.save(stream, values, allow_pickle=False)
    return pa.compress(file.getbuffer(), "zstd", asbytes=True)


def _mixed_columns(table: pd.DataFrame) -> list[str]:
    return [name for name, dtype in table.dtypes.items() if dtype == np.dtype(object)]


def _unseal(sealed: bytes) -> Any:
    file = io.BytesIO()
    with pa.input_stream(pa.py_buffer(sealed), compression="zstd") as stream:
        while file.write(stream.read(_PIECE)):
            check_size(file.tell())
    with zipfile.ZipFile(file) as archive:
        check_size(sum(member.file_size for member in archive.infolist()))
        names = archive.namelist()
        if names == ["file"]:
            return archive.read("file")
        if names == ["table.parquet"]:
            return pd.read_parquet(io.BytesIO(archive.read("table.parquet")))
        content = json.loads(archive.read("value.json"))
        return unpack(content["value"], array_reader(archive), content["version"])


def check_size(unpacked: int) -> None:
    """Refuse what would fill the memory."""
    if unpacked > MOST_UNPACKED_BYTES:
        raise InputError(f"The model file unpacks to more than {MOST_UNPACKED_BYTES // 2**30} GB, the limit.")
