"""From version 2 to 3: ratings."""

from core.store.migrations._change import Changes

CHANGES: Changes = {"kansei.design": lambda old: old.changed(add={"numbers": {}})}
