"""From version 1 to 2: the classes of `core.network`."""

from core.store.migrations._change import Changes

CHANGES: Changes = {"network.node": lambda old: old.changed(add={"column": None})}
