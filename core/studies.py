"""The five studies, imported on demand."""

from __future__ import annotations

import sys
import threading
from contextlib import nullcontext
from importlib import import_module
from typing import TYPE_CHECKING, Any

from core.errors import InputError, quoted
from core.study import Progress, Study, silent

if TYPE_CHECKING:
    import pandas as pd

KEYS = ("configurator", "quality", "network", "performance", "kansei")
_IMPORTING = threading.RLock()
_ROWS_AT_ONCE = 10_000


def study(key: str) -> Study[Any, Any]:
    """The study with this key."""
    if key not in KEYS:
        raise InputError(f"There is no study '{key}'. Choose one of {quoted(KEYS)}.")
    # The package, as the pages import it: starting at a module inside takes the import locks in the other order.
    name = f"core.{key}"
    # Two threads that import overlapping packages at once can each be handed a half-made module.
    with nullcontext() if hasattr(sys.modules.get(name), "STUDY") else _IMPORTING:
        return import_module(name).STUDY


def study_of(model: Any) -> Study[Any, Any]:
    """The study that a fitted model belongs to."""
    packages = [cls.__module__.removeprefix("core.").partition(".")[0] for cls in type(model).__mro__]
    key = next((package for package in packages if package in KEYS), None)
    if key is None or not hasattr(model, "schema_"):
        raise InputError(f"This {type(model).__name__} is not a fitted Designwise model. Fit one first.")
    return study(key)


def score(model: Any, cells: pd.DataFrame, progress: Progress = silent) -> pd.DataFrame:
    """The rows as they came, followed by the model's answers. An input column never hides an answer."""
    import pandas as pd
    from joblib import delayed

    from core.chunks import chunks
    from core.tables import find_column
    from core.validation import each_split

    pieces = (cells.iloc[rows] for rows in chunks(len(cells), _ROWS_AT_ONCE))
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
