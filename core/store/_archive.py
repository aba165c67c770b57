"""The .dwm file: a ZIP archive of header.json, model.json and arrays/N.npy."""

import json
import os
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import IO, Any

import numpy as np

from core.errors import InputError
from core.store._packing import FieldError, pack, unpack
from core.store.migrations import VERSION
from core.study import Model

MOST_UNPACKED_BYTES = 4 * 2**30
Source = str | os.PathLike[str] | IO[bytes]


@dataclass(frozen=True)
class Header:
    """What can be told about a model without loading it."""

    version: int
    study: str
    saved: str
    rows: int
    columns: int
    score: str


def write_model(model: Model, study: str, file: IO[bytes]) -> None:
    """Write a fitted model of the named study."""
    arrays: list[np.ndarray] = []
    tree = pack(model, arrays)
    header = Header(
        version=VERSION,
        study=study,
        saved=datetime.now(UTC).isoformat(timespec="seconds"),
        rows=int(model.n_rows_),
        columns=len(model.schema_.columns),
        score=model.validation_.headline if model.validation_ else "",
    )
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("header.json", json.dumps(asdict(header)))
        archive.writestr("model.json", json.dumps(tree, allow_nan=False))
        for position, values in enumerate(arrays):
            with archive.open(f"arrays/{position}.npy", "w", force_zip64=True) as member:
                np.save(member, values, allow_pickle=False)


@contextmanager
def _opened(source: Source) -> Iterator[zipfile.ZipFile]:
    name = Path(
        source if isinstance(source, str | os.PathLike) else str(getattr(source, "name", "file"))
    ).name
    try:
        with zipfile.ZipFile(source) as archive:
            if sum(member.file_size for member in archive.infolist()) > MOST_UNPACKED_BYTES:
                raise InputError(
                    f"'{name}' unpacks to more than {MOST_UNPACKED_BYTES // 2**30} GB, the limit."
                )
            if json.loads(archive.read("header.json"))["version"] > VERSION:
                raise InputError(f"'{name}' was saved by a newer Designwise. Upgrade Designwise to open it.")
            yield archive
    except InputError:
        raise
    except FieldError as error:
        raise InputError(
            f"'{name}' is damaged: {error}. Use another copy, or fit the model again."
        ) from error
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise InputError(f"Cannot open '{source}': {error.strerror}.") from error
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        OSError,
        LookupError,
        ValueError,
        TypeError,
        RuntimeError,
    ) as error:
        raise InputError(
            f"'{name}' is damaged or is not a Designwise model file. Use another copy, or fit the model again."
        ) from error


def read_header(source: Source) -> Header:
    """The header of a model file."""
    with _opened(source) as archive:
        return Header(**json.loads(archive.read("header.json")))


def read_model(source: Source) -> Any:
    """The model in a file. Its study must have been imported, so that its classes are registered."""
    with _opened(source) as archive:

        def array(position: int) -> np.ndarray:
            with archive.open(f"arrays/{position}.npy") as member:
                return np.lib.format.read_array(member, allow_pickle=False)

        version = json.loads(archive.read("header.json"))["version"]
        model = unpack(json.loads(archive.read("model.json")), array, version)
        if not isinstance(model, Model):
            raise TypeError("the file holds no model")
        return model
