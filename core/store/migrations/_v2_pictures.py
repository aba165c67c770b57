"""The pictures of a brief that had none."""

from core.store.migrations._change import Stored

EMPTY = Stored("kansei.pictures", {"contents": (), "listing": None, "elements": ()})
