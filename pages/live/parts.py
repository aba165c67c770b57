"""A function of the view that is drawn by Streamlit first, and called again after every move."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic

from core.errors import InputError
from core.study import B, M
from pages.live.mount import mount
from pages.live.nodes import Content, Handler, as_json, node

if TYPE_CHECKING:
    from pages.shared.view import View

PARTS: dict[str, "Part[Any, Any]"] = {}


@dataclass(frozen=True)
class Part(Generic[M, B]):
    """Calling it draws it. `make` must not use Streamlit, since a move runs no script."""

    name: str
    make: Callable[["View[M, B]"], Content]

    def __call__(self, view: "View[M, B]", width: str = "stretch") -> None:
        message = {"part": self.name, "revision": view.source.read_at, "tree": self.tree(view)}
        mount(self.name, message | {"playing": view.presenting}, width)

    def tree(self, view: "View[M, B]") -> Any:
        """The part as the browser takes it. Its handlers are kept for the next move."""
        try:
            made = node("div.stack", self.make(view))
        except InputError as error:
            made = node("div.stack", node("p.error", str(error), role="alert"))
        handlers: dict[str, Handler] = {}
        tree = as_json(made, handlers)
        view.space.memos[f"handlers-{self.name}"] = (view.source.name, handlers)
        return tree


def part(make: Callable[["View[M, B]"], Content]) -> Part[M, B]:
    """Make a function a part. It must stand at the top level of a module under `pages`."""
    name = f"{make.__module__}.{make.__name__}"
    PARTS[name] = made = Part(name, make)
    return made
