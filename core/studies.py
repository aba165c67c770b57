"""The five studies, imported on demand, and what can be done with a model of any of them."""

from __future__ import annotations

import hashlib
import io
import os
import sys
import threading
from collections.abc import Iterable
from contextlib import nullcontext
from functools import lru_cache
from importlib import import_module
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from core.errors import InputError, Notice, quoted
from core.study import Progress, Study, Task, silent

if TYPE_CHECKING:
    import pandas as pd

KEYS = ("configurator", "quality", "network", "performance", "kansei")
_IMPORTING = threading.RLock()
_ROWS_AT_ONCE = 10_000


def study(key: str) -> Study:
    """The study with this key."""
    if key not in KEYS:
        raise InputError(f"There is no study '{key}'. Choose one of {quoted(KEYS)}.")
    name = f"core.{key}.study"
    # Two threads that import overlapping packages at once can each be handed a half-made module.
    with nullcontext() if hasattr(sys.modules.get(name), "STUDY") else _IMPORTING:
        return import_module(name).STUDY


def study_of(model: Any) -> Study:
    """The study that a fitted model belongs to."""
    packages = [cls.__module__.removeprefix("core.").partition(".")[0] for cls in type(model).__mro__]
    key = next((package for package in packages if package in KEYS), None)
    if key is None or not hasattr(model, "schema_"):
        raise InputError(f"This {type(model).__name__} is not a fitted Designwise model. Fit one first.")
    return study(key)


def model_bytes(model: Any) -> bytes:
    """A fitted model as the contents of a .dwm file."""
    from core.store import write_model

    file = io.BytesIO()
    write_model(model, study_of(model).key, file)
    return file.getvalue()


def write_file(path: str | os.PathLike[str], data: bytes) -> None:
    """Write a file whole or not at all."""
    from core.store import write_atomically

    with write_atomically(path) as file:
        file.write(data)


def save_model(model: Any, path: str | os.PathLike[str]) -> None:
    """Write a fitted model of any study to a .dwm file. An existing file is replaced only by a complete one."""
    write_file(path, model_bytes(model))


def load_model(path: str | os.PathLike[str] | IO[bytes]) -> Any:
    """Read a .dwm file. It holds data only, so opening one runs no code from it."""
    from core.store import read_header, read_model

    study(read_header(path).study)
    return read_model(path)


def saved_model(name: str) -> tuple[Any, str]:
    """A model from the library and a short digest of its file, which is read again only when it has changed."""
    from core.store import library

    path = library.locate(name)
    return _load_once(path, library.file_stamp(path))


@lru_cache(maxsize=16)
def _load_once(path: Path, stamp: tuple[int, ...]) -> tuple[Any, str]:
    file = io.BytesIO(path.read_bytes())
    file.name = path.name
    return load_model(file), hashlib.sha256(file.getbuffer()).hexdigest()[:8]


def review(chosen: Study, task: Task) -> list[Notice]:
    """What to know before fitting a task. Roles or options that cannot be used raise `InputError`."""
    chosen.settings(task)
    return chosen.review(task)


def fit(chosen: Study, task: Task, about_file: Iterable[Notice], progress: Progress = silent) -> Any:
    """A model that also remembers what was noticed about its table, for its Data tab and report."""
    model = chosen.fit(task, progress)
    model.notices_ = tuple(dict.fromkeys((*about_file, *review(chosen, task), *model.notices_)))
    return model


def score(model: Any, cells: pd.DataFrame, progress: Progress = silent) -> pd.DataFrame:
    """The rows as they came, followed by the model's answers. An input column never hides an answer."""
    import pandas as pd
    from joblib import delayed

    from core.tables import find_column
    from core.validation import each_split

    pieces = (cells.iloc[start : start + _ROWS_AT_ONCE] for start in range(0, len(cells), _ROWS_AT_ONCE))
    answers = pd.concat(
        each_split([delayed(study_of(model).answer)(model, piece) for piece in pieces], progress, "Scoring")
    )
    names = {}
    for name in cells.columns.intersection(answers.columns):
        names[name] = f"{name} (input)"
        while names[name] in cells.columns or names[name] in answers.columns:
            names[name] += " (input)"
    scored = pd.concat([cells.rename(columns=names), answers], axis=1)
    # What a download needs to spell the answers as the file spells its cells, and to keep codes as text.
    numbers = [
        find_column(each.name, cells.columns) for each in model.schema_.columns if each.kind == "number"
    ]
    text = [*cells.attrs.get("text", ()), *answers.select_dtypes(exclude=["number", "bool"])]
    scored.attrs = {"separator": ","} | cells.attrs | {"numbers": list(filter(None, numbers)), "text": text}
    return scored
