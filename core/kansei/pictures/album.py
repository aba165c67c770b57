"""The pictures that a user has uploaded."""

from dataclasses import dataclass

from core.store import stored


@stored("kansei.pictures")
@dataclass(frozen=True)
class Pictures:
    """Pictures of whole products, and layers of single levels."""
