"""From version 1 to 2: the classes that studies share."""

from core.store.migrations._change import Changes

CHANGES: Changes = {}
