"""From version 2 to 3: plans."""

from core.store.migrations._change import Changes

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
CHANGES: Changes = {"kansei.plan": lambda old: old.changed(add=_RATINGS_ONLY)}
