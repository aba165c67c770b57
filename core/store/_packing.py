"""Turn a model into JSON plus plain arrays, and back. Only registered classes are ever built."""

import math
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from core.errors import InputError, Notice, quoted
from core.preprocessing import Neighbourhood
from core.prices import PriceList
from core.registry import CLASSES, NAMES, fields, stored
from core.rules import Rules
from core.store.migrations import MIGRATIONS, VERSION, Stored
from core.study import Validation
from core.tables import Column, Reading, Schema
from core.validation import Splitter

for _class in (Column, Neighbourhood, Notice, PriceList, Reading, Rules, Schema, Splitter, Validation):
    stored(_class.__name__.lower())(_class)


class Reference:
    """A value that is stored apart. The tree holds only its digest."""

    digest: str


class FieldError(TypeError):
    """An object's fields are not those that its class declares."""


def _check_fields(cls: type, given: Collection[str]) -> None:
    if missing := [name for name in fields(cls) if name not in given]:
        raise FieldError(f"'{NAMES[cls]}' lacks the field {quoted(missing)}")
    if unknown := [name for name in given if name not in fields(cls)]:
        raise FieldError(f"'{NAMES[cls]}' has the unknown field {quoted(unknown)}")


@contextmanager
def refusing_damage(what: str) -> Iterator[None]:
    """Whatever goes wrong in reading a stored value becomes one message."""
    remedy = "Use another copy, or fit the model again."
    try:
        yield
    except InputError:
        raise
    except FieldError as error:
        raise InputError(f"{what} is damaged: {error}. {remedy}") from error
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
        raise InputError(f"{what} is damaged or is not a Designwise model file. {remedy}") from error


def array_reader(archive: zipfile.ZipFile) -> Callable[[int], np.ndarray]:
    """Fetches an archive's arrays for `unpack`."""

    def array(position: int) -> np.ndarray:
        with archive.open(f"arrays/{position}.npy") as member:
            return np.lib.format.read_array(member, allow_pickle=False)

    return array


def pack(value: Any, attached: list[Any]) -> Any:
    """A JSON tree for `value`. Numeric arrays and references are appended to `attached`, for the caller to store."""

    def each(items: Any) -> list[Any]:
        return [pack(item, attached) for item in items]

    if isinstance(value, np.generic):
        value = value.item()
    match value:
        case float() if not math.isfinite(value):
            return {"float": str(value)}
        case None | bool() | int() | float() | str():
            return value
        case np.ndarray() if value.dtype.kind in "biufM":
            attached.append(value)
            return {"array": len(attached) - 1}
        case Reference():
            attached.append(value)
            return {"part": value.digest}
        case np.ndarray():
            cells = [None if pd.isna(cell) is True else cell for cell in value.ravel().tolist()]
            return {"cells": each(cells), "shape": value.shape, "fixed_width": value.dtype.kind == "U"}
        case pd.Index():
            levels = [value.get_level_values(level).to_numpy() for level in range(value.nlevels)]
            return {"index": each(levels), "names": each(value.names)}
        case pd.Series():
            return {"series": each([value.to_numpy(), value.index, value.name])}
        case pd.DataFrame():
            return {
                "frame": each([[cells.to_numpy() for _, cells in value.items()], value.index, value.columns])
            }
        case _ if type(value) in NAMES:
            cls: type = type(value)
            defaults = {name: getattr(value, name) for name in fields(cls) if hasattr(value, name)}
            state = defaults | {name: item for name, item in vars(value).items() if not name.startswith("_")}
            _check_fields(type(value), state)
            return {"class": NAMES[type(value)], "state": dict(zip(state, each(state.values()), strict=True))}
        case list():
            return each(value)
        case tuple():
            return {"tuple": each(value)}
        case dict():
            return {"dict": each(value), "values": each(value.values())}
    raise TypeError(f"A {type(value).__name__} cannot go into a model file; register it with @stored.")


def unpack(tree: Any, fetch: Callable[[Any], Any], version: int = VERSION) -> Any:
    """The value that `pack` described in this version of the format. `fetch` gets what was attached."""
    value = _decoded(tree, fetch)
    for older in range(version, VERSION):
        value = _each_object(value, partial(_migrated, older))
    return _each_object(value, _built)


def _migrated(version: int, old: Stored) -> Any:
    change = MIGRATIONS[version].get(old.name)
    return change(old) if change else old


def _built(kept: Stored) -> Any:
    cls = CLASSES[kept.name]
    _check_fields(cls, kept.fields)
    instance: Any = object.__new__(cls)
    vars(instance).update(kept.fields)
    if hasattr(cls, "_reopened"):
        instance._reopened()
    return instance


def _each_object(value: Any, change: Callable[[Stored], Any]) -> Any:
    """The value with every object in it changed, from the inside out."""
    match value:
        case Stored():
            return change(Stored(value.name, _each_object(value.fields, change)))
        case list() | tuple():
            return type(value)(_each_object(item, change) for item in value)
        case dict():
            return {key: _each_object(item, change) for key, item in value.items()}
    return value


def _decoded(tree: Any, fetch: Callable[[Any], Any]) -> Any:
    def each(items: list[Any]) -> list[Any]:
        return [_decoded(item, fetch) if isinstance(item, list | dict) else item for item in items]

    match tree:
        case list():
            return each(tree)
        case {"float": text}:
            return float(text)
        case {"array": key} | {"part": key}:
            return fetch(key)
        case {"cells": cells, "shape": shape, "fixed_width": fixed_width}:
            values = np.fromiter(each(cells), dtype=object, count=len(cells)).reshape(shape)
            return values.astype(str) if fixed_width else values
        case {"index": [level], "names": [name]}:
            return pd.Index(_decoded(level, fetch), name=_decoded(name, fetch))
        case {"index": levels, "names": names}:
            return pd.MultiIndex.from_arrays(each(levels), names=each(names))
        case {"series": parts}:
            values, index, name = each(parts)
            return pd.Series(values, index=index, name=name)
        case {"frame": parts}:
            values, index, columns = each(parts)
            return pd.DataFrame(dict(enumerate(values)), index=index).set_axis(columns, axis=1)
        case {"class": name, "state": state}:
            return Stored(name, dict(zip(state, each(list(state.values())), strict=True)))
        case {"tuple": items}:
            return tuple(each(items))
        case {"dict": keys, "values": values}:
            return dict(zip(each(keys), each(values), strict=True))
        case dict():
            raise ValueError("unknown kind of value")
    return tree
