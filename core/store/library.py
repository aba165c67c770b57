"""The folder of saved models."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from core.errors import InputError
from core.paths import home
from core.store import readings
from core.store._archive import Header, read_header
from core.store._files import write_atomically

# No separators and no leading dot, so a name cannot leave the folder; nothing that Windows refuses, either.
_NAME = re.compile(
    r"(?!(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$))\w(?:[\w .()+-]{0,58}[\w)+-])?", re.IGNORECASE
)


class NameTakenError(InputError):
    """A saved model already has this name."""


class NoSuchModelError(InputError):
    """No saved model has this name."""


@dataclass(frozen=True)
class Entry:
    """A saved model, or with `problem` a file in its place that cannot be read."""

    name: str
    header: Header | None
    problem: str = ""


def _path(name: str) -> Path:
    name = unicodedata.normalize("NFC", name)
    if not _NAME.fullmatch(name):
        raise InputError(
            "A model's name has up to 60 letters, digits, spaces and . ( ) + - _, and starts with a letter or digit."
        )
    return home() / "models" / f"{name}.dwm"


def locate(name: str) -> Path:
    """The file of a saved model."""
    if not _NAME.fullmatch(unicodedata.normalize("NFC", name)) or not _path(name).is_file():
        raise NoSuchModelError(f"No saved model is named '{name[:80]}'. It may have been renamed or deleted.")
    return _path(name)


def file_stamp(path: Path) -> tuple[int, ...]:
    """Changes whenever a file is replaced."""
    status = path.stat()
    return status.st_ino, status.st_mtime_ns, status.st_size


@lru_cache(maxsize=1024)
def _header(path: Path, stamp: tuple[int, ...]) -> Header:
    return read_header(path)


def entries() -> list[Entry]:
    """Every saved model, by name."""
    found = []
    for path in sorted((home() / "models").glob("*.dwm"), key=lambda path: path.name.casefold()):
        if _NAME.fullmatch(path.stem):
            try:
                found.append(Entry(path.stem, _header(path, file_stamp(path))))
            except FileNotFoundError:
                continue
            except InputError as error:
                found.append(Entry(path.stem, None, str(error)))
    return found


def add(name: str, data: bytes, *, replace: bool = False) -> None:
    """Save a model file's bytes under a name."""
    path = _path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with write_atomically(path, replace=replace) as file:
            file.write(data)
    except FileExistsError as error:
        raise NameTakenError(f"A model named '{name}' already exists.") from error


def rename(name: str, new_name: str) -> None:
    """Give a model a name that no other has."""
    old = locate(name)
    try:
        # Unlike a rename, a link refuses to replace what another writer has just saved.
        _path(new_name).hardlink_to(old)
    except FileExistsError as error:
        raise NameTakenError(f"A model named '{new_name}' already exists. Choose another name.") from error
    readings.move(old.stem, _path(new_name).stem)
    old.unlink()


def delete(name: str) -> None:
    """Remove a saved model and its readings."""
    path = locate(name)
    readings.move(path.stem, None)
    path.unlink()
