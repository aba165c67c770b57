"""A tree of HTML elements. The browser builds it element by element, so text is never read as markup."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Union

Handler = Callable[[Any], object]
Content = Union["Node", str, None, Iterable["Content"]]
"""Nodes and plain text, nested in any way. None is left out."""


@dataclass(frozen=True, slots=True)
class Node:
    """An element. One with a `handler` has a `key` among its attributes, which is unique in its part."""

    tag: str
    attributes: dict[str, Any]
    children: tuple["Node | str", ...]
    handler: Handler | None = None


def node(tag: str, *children: Content, handler: Handler | None = None, **attributes: Any) -> Node:
    """`tag` may end in classes, as in 'p.caption'. Underscores in attributes become hyphens; None is left out."""
    tag, *classes = tag.split(".")
    named = {
        name.replace("_", "-"): value
        for name, value in attributes.items()
        if value is not None and value is not False
    }
    if classes:
        named["class"] = " ".join(classes)
    return Node(tag, named, tuple(_flat(children)), handler)


def _flat(content: Content) -> Iterator[Node | str]:
    if isinstance(content, (Node, str)):
        yield content
    elif content is not None:
        for each in content:
            yield from _flat(each)


def as_json(tree: Node | str, handlers: dict[str, Handler]) -> Any:
    """The tree as `[tag, attributes, children]`. Its handlers are put in `handlers` by their keys."""
    if isinstance(tree, str):
        return tree
    if tree.handler is not None:
        handlers[tree.attributes["key"]] = tree.handler
    return [tree.tag, tree.attributes, [as_json(child, handlers) for child in tree.children]]
