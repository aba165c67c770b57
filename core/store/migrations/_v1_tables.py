"""From version 1 to 2: the classes of `core.tables`."""

from core.store.migrations._change import Changes

CHANGES: Changes = {"column": lambda old: old.changed(add={"missing": (), "decimal": "."})}
