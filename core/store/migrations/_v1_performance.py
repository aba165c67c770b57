"""From version 1 to 2: the classes of `core.performance`."""

from core.store.migrations._change import Changes

CHANGES: Changes = {}
