"""Records and models to and from .dwm files."""

import copy
import os
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import IO, Any
from weakref import WeakKeyDictionary

from core import studies
from core.records.fitting import adopt, using
from core.records.opening import Opened, open_record
from core.store import library, read_header, read_record, record_bytes, write_atomically
from core.store.record import Record, Version, as_json
from core.study import Model

Source = str | os.PathLike[str] | IO[bytes]

# So that a model that is loaded and saved again unchanged keeps its history, notes and scores.
_loaded: WeakKeyDictionary[Model, tuple[Record, dict[str, Any]]] = WeakKeyDictionary()


def load_record(source: Source) -> Record:
    """The record in a .dwm file."""
    studies.study(read_header(source).study)
    return _with_brief(read_record(source))


def _with_brief(record: Record) -> Record:
    """A file of version 1 has its settings in the estimator."""
    return record if record.brief else using(record, record.current)


def imported(file: IO[bytes]) -> Record:
    """`load_record` for a file that is about to be kept, which must be whole in every part."""
    record = load_record(file)
    for part in as_json(record)[1]:
        part.sealed()
    open_record(record)
    return record


def save_record(record: Record, path: str | os.PathLike[str]) -> None:
    """Publish a record as a file. An existing file is replaced only by a complete one."""
    data = record_bytes(record)
    with write_atomically(path) as file:
        file.write(data)


def record_of(model: Model, change: str = "Fitted in Python") -> Record:
    """A record for a model that was fitted without one."""
    if isinstance(model, Model) and model in _loaded:
        record, state = _loaded[model]
        if all(getattr(model, name, None) is value for name, value in state.items()):
            return record
    return adopt(Record(studies.study_of(model).key), Version.of(model, change))


def save_model(model: Any, path: str | os.PathLike[str]) -> None:
    """Write a fitted model of any study to a .dwm file. An existing file is replaced only by a complete one."""
    save_record(record_of(model), path)


def load_model(path: Source) -> Any:
    """The model in a .dwm file, under its saved settings. The file holds data only, so no code from it runs."""
    opened: Opened[Any, Any] = open_record(load_record(path))
    as_fitted = opened.brief.settings() == opened.study.brief.of(opened.fitted).settings()
    # A copy, because a caller may fit it again, and every record of this file shares the original.
    model = copy.copy(opened.version.estimator.value if as_fitted else opened.model)
    _loaded[model] = opened.record, {name: value for name, value in vars(model).items() if name[0] != "_"}
    return model


def saved(name: str) -> Opened[Any, Any]:
    """A model of the library. Its file is read again only when it has changed."""
    path = library.locate(name)
    try:
        return _open_once(path, library.file_stamp(path))
    except FileNotFoundError as error:
        raise library.NoSuchModelError(f"'{name}' has just been renamed or deleted.") from error


@lru_cache(maxsize=16)
def _open_once(path: Path, stamp: tuple[int, ...]) -> Opened[Any, Any]:
    return open_record(load_record(path))


def keep_checks(version: Version) -> None:
    """Give a version's validation and comparison to every saved model that holds that version."""
    for entry in library.entries():
        if entry.header and version.id in entry.header.fits:
            with suppress(library.NoSuchModelError):
                library.amend(entry.name, lambda record: _with_brief(record).with_checks_of(version))


def forget_saved() -> None:
    """Free the memory of the library's models. Each is read again when it is next used."""
    _open_once.cache_clear()
