"""From version 2 to 3: the classes of `core.kansei`."""

from core.store.migrations import _v2_market, _v2_pictures
from core.store.migrations._change import Changes

CHANGES: Changes = {
    "kansei.model": lambda old: old.changed(add={"choices_": None}),
    "kansei.brief": lambda old: old.changed(add={"market": _v2_market.EMPTY, "pictures": _v2_pictures.EMPTY}),
}
