"""HTML from the package's Jinja templates, in which users' text stays text."""

from collections.abc import Callable
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, Template


@cache
def template(path: str, **filters: Callable[..., Any]) -> Template:
    """The template at this path within `core`."""
    environment = Environment(
        loader=PackageLoader("core", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(filters)
    return environment.get_template(path)
