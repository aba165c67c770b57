"""From version 2 to 3: plans."""

from core.store.migrations._change import Changes

CHANGES: Changes = {}
