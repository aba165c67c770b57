"""From version 1 to 2: the classes of `core.kansei`."""

from core.store.migrations._change import Changes, Stored

_PRESETS = {"exact": "default", "swarm": "published"}

CHANGES: Changes = {
    "kansei.model": lambda old: old.changed(
        drop=["solver"], add={"preset": _PRESETS[old["solver"]], "rules_": Stored("rules", {"json": "[]"})}
    ),
}
