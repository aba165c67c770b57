"""The folder of saved models, and those that were replaced or deleted lately."""

import re
import secrets
import shutil
import threading
import time
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from core.errors import InputError
from core.paths import home
from core.store import quotes, readings
from core.store._archive import Header, read_header, read_record, record_bytes
from core.store._database import lock
from core.store._files import duplicate, write_atomically
from core.store.record import Record

KEPT_DAYS = 30
# No separators and no leading dot, so a name cannot leave the folder; nothing that Windows refuses, either.
_NAME = re.compile(r'(?!(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$))\w[^/\\:*?"<>|]{0,59}(?<! )', re.IGNORECASE)
# Invisible, but part of the spelling of Persian and Indic words.
_JOINERS = re.compile("[\u200c\u200d]")
_THREADS = threading.Lock()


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


@dataclass(frozen=True)
class Earlier:
    """A model that was replaced or deleted, and can be restored."""

    path: Path
    when: float
    deleted: bool

    @property
    def name(self) -> str:
        """What it was called."""
        return self.path.stem

    @property
    def header(self) -> Header:
        """As for a saved model."""
        return _header(self.path, file_stamp(self.path))

    @property
    def readings(self) -> str:
        """Where its readings and quotes wait. No model can have this name."""
        return f"deleted/{self.path.parent.name}"


def _is_name(name: str) -> bool:
    return bool(_NAME.fullmatch(unicodedata.normalize("NFC", name))) and _JOINERS.sub("", name).isprintable()


def _path(name: str) -> Path:
    if not _is_name(name):
        raise InputError(
            "A model's name starts with a letter or digit and has up to 60 characters, none of them "
            '/ \\ : * ? " < > or |. Windows keeps names such as CON and NUL for itself.'
        )
    return home() / "models" / f"{unicodedata.normalize('NFC', name)}.dwm"


def locate(name: str) -> Path:
    """The file of a saved model."""
    if _is_name(name) and (path := _path(name)).is_file():
        return path
    raise NoSuchModelError(f"No saved model is named '{name[:80]}'. It may have been renamed or deleted.")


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
        try:
            found.append(Entry(locate(path.stem).stem, _header(path, file_stamp(path))))
        except (NoSuchModelError, FileNotFoundError):
            continue
        except InputError as error:
            found.append(Entry(path.stem, None, str(error)))
    return found


def saved_fits() -> set[str]:
    """The ids of the versions that saved models hold."""
    return {fit for entry in entries() if entry.header for fit in entry.header.fits}


@contextmanager
def _changing() -> Iterator[None]:
    """One change at a time, so that a model's file and its readings move together."""
    # Threads queue for the first lock. Processes poll for the second, which is slower.
    with _THREADS, lock("library.lock"):
        yield


def add(name: str, data: bytes, *, replace: bool = False) -> None:
    """Save a model file's bytes under a name. A model that they replace can be restored."""
    with _changing():
        _add(name, data, replace=replace)


def _add(name: str, data: bytes, *, replace: bool) -> None:
    path = _path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    if replace and path.is_file():
        _set_aside(path, deleted=False)
    try:
        with write_atomically(path, replace=replace) as file:
            file.write(data)
    except FileExistsError as error:
        raise NameTakenError(f"A model named '{name}' already exists.") from error


def amend(name: str, change: Callable[[Record], Record]) -> None:
    """Change a saved record in place, as a score does that arrives after saving. Its study must have been imported."""
    with _changing():
        path = locate(name)
        record = read_record(path)
        if (changed := change(record)) != record:
            data = record_bytes(changed, read_header(path).saved)
            with write_atomically(path) as file:
                file.write(data)


def add_readings(name: str, rows: list[dict[str, Any]], key: str | None = None) -> bool:
    """`readings.add`, unless the model has been renamed or deleted by now."""
    with _changing():
        return readings.add(locate(name).stem, rows, key)


def _move_rows(name: str, new_name: str | None) -> None:
    """A model's quotes and readings go where it goes."""
    quotes.move(name, new_name)
    try:
        readings.move(name, new_name)
    except (OSError, InputError):
        if new_name:
            quotes.move(new_name, name)
        raise


def amend_readings(name: str, withdrawn: Iterable[dict[str, Any]], rows: Iterable[dict[str, Any]]) -> None:
    """`readings.amend`, with the same care."""
    with _changing():
        readings.amend(locate(name).stem, withdrawn, rows)


def rename(name: str, new_name: str) -> None:
    """Give a model a name that no other has."""
    with _changing():
        old, new = locate(name), _path(new_name)
        # The model has both names while its readings move, so that a crash cannot part them from it.
        try:
            duplicate(old, new)
        except FileExistsError as error:
            raise NameTakenError(
                f"A model named '{new_name}' already exists. Choose another name."
            ) from error
        try:
            _move_rows(old.stem, new.stem)
        except (OSError, InputError):
            new.unlink()
            raise
        old.unlink()


def delete(name: str) -> None:
    """Take a saved model, its readings and its quotes out of use. They can be restored for `KEPT_DAYS`."""
    with _changing():
        path = locate(name)
        _move_rows(path.stem, _set_aside(path, deleted=True).readings)
        path.unlink()


def _set_aside(path: Path, *, deleted: bool) -> Earlier:
    now = time.time_ns()
    folder = path.parent / ".earlier" / f"{now}-{'deleted' if deleted else 'replaced'}-{secrets.token_hex(4)}"
    folder.mkdir(parents=True)
    duplicate(path.resolve(), folder / path.name)
    return Earlier(folder / path.name, now / 1e9, deleted)


def earlier() -> list[Earlier]:
    """The models that can be restored, latest first."""
    found = []
    for path in (home() / "models" / ".earlier").glob("*/*.dwm"):
        if match := re.fullmatch(r"(\d+)-(deleted|replaced)-\w+", path.parent.name):
            found.append(Earlier(path, int(match[1]) / 1e9, match[2] == "deleted"))
    return sorted(found, key=lambda model: -model.when)


def restore(model: Earlier) -> str:
    """Bring a model back, and return its name.

    A replaced one changes places with its successor. A deleted one whose name is in use again gets a number.
    """
    with _changing():
        if not model.path.is_file():
            raise NoSuchModelError(f"'{model.name}' has been restored already, or removed for good.")
        name, number = model.name, 1
        while model.deleted and _path(name).exists():
            number += 1
            name = f"{model.name[:54]} ({number})"
        _add(name, model.path.read_bytes(), replace=True)
        _move_rows(model.readings, name)
        shutil.rmtree(model.path.parent)
    return name


def purge(model: Earlier) -> None:
    """Remove a replaced or deleted model for good."""
    with _changing():
        _move_rows(model.readings, None)
        shutil.rmtree(model.path.parent, ignore_errors=True)


def tidy() -> None:
    """Remove the models that were replaced or deleted over `KEPT_DAYS` ago."""
    for model in earlier():
        if model.when < time.time() - KEPT_DAYS * 86_400:
            purge(model)
