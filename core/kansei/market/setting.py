"""What the user states about the market."""

from dataclasses import dataclass, field

from core.brief import Cell
from core.store import stored


@stored("kansei.market")
@dataclass(frozen=True)
class Market:
    """Our own product is the form on show."""

    rivals: dict[str, dict[str, Cell]] = field(default_factory=dict)
    """Each rival's level or number for each element, by its name."""
