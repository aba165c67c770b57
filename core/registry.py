"""The classes that may go into a model file, and the fields that each declares."""

import inspect
from collections.abc import Callable
from functools import cache
from typing import TypeVar

Class = TypeVar("Class", bound=type)
CLASSES: dict[str, type] = {}
NAMES: dict[type, str] = {}


def stored(name: str) -> Callable[[Class], Class]:
    """Let a class's instances go into model files under this name.

    The name and the class's `fields` are part of the file format, so a change to either needs an entry in
    `core.store.migrations`. Values may be scalars, arrays, frames, series, lists, tuples, dicts and other stored
    objects. Loading skips `__init__`: keep caches in a `functools.cached_property` with a leading underscore.
    It then calls `_reopened()`, if the class has it, to work out what a migration had to leave open.
    """

    def register(cls: Class) -> Class:
        CLASSES[name], NAMES[cls] = cls, name
        return cls

    return register


@cache
def fields(cls: type) -> tuple[str, ...]:
    """The public names that a class and its bases annotate, and the parameters of a scikit-learn estimator."""
    names = [
        name
        for base in reversed(cls.__mro__)
        for name, annotation in inspect.get_annotations(base).items()
        if not name.startswith("_") and "ClassVar" not in str(annotation)
    ]
    if hasattr(cls, "get_params"):
        names += inspect.signature(cls).parameters
    return tuple(dict.fromkeys(names))
