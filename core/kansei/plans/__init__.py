"""Which products a survey should show."""

from core.kansei.plans.draft import RANGES

__all__ = ["RANGES"]
