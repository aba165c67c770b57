"""From version 1 to 2: the classes of `core.quality`."""

from core.store.migrations._change import Changes

CHANGES: Changes = {}
