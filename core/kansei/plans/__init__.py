"""Which products a survey should show."""

from core.kansei.plans.draft import LEAST_POINTS, MOST_POINTS
from core.kansei.plans.planning import MOST_PRODUCTS
from core.kansei.plans.tasks import ALTERNATIVE, MOST_ALTERNATIVES, MOST_TASKS, MOST_VERSIONS

__all__ = [
    "ALTERNATIVE",
    "LEAST_POINTS",
    "MOST_ALTERNATIVES",
    "MOST_POINTS",
    "MOST_PRODUCTS",
    "MOST_TASKS",
    "MOST_VERSIONS",
]
