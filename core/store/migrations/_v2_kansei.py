"""From version 2 to 3: the classes of `core.kansei`."""

from core.prices import PriceList
from core.store.migrations._change import Changes, Stored

_NO_MARKET = Stored(
    "kansei.market",
    {
        "rivals": None,
        "costs": PriceList(),
        "price": None,
        "size": 1000.0,
        "goal": "profit",
        "forms": 1,
        "kept": (),
        "near": None,
    },
)
_NO_PICTURES = Stored("kansei.pictures", {"contents": (), "listing": None, "elements": ()})
_RATINGS_ONLY = {
    "asks": "ratings",
    "points": 7,
    "choice_elements": "",
    "alternatives": 3,
    "tasks_each": 10,
    "versions": 10,
    "none": False,
    "tasks": None,
    "title": "",
    "introduction": "",
}

CHANGES: Changes = {
    "kansei.brief": lambda old: old.changed(add={"market": _NO_MARKET, "pictures": _NO_PICTURES}),
    "kansei.design": lambda old: old.changed(add={"numbers": {}}),
    "kansei.model": lambda old: old.changed(add={"choices_": None}),
    "kansei.plan": lambda old: old.changed(add=_RATINGS_ONLY),
}
