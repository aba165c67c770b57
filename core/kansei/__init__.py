"""Kansei engineering: from a survey of feelings to the form that evokes them."""

from core.kansei.model import KanseiModel
from core.kansei.plans.planning import Plan, plan_survey

__all__ = ["KanseiModel", "Plan", "plan_survey"]
