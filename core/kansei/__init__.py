"""Kansei engineering: from a survey of feelings to the form that evokes them."""

from core.kansei import sections
from core.kansei.answers import (
    Answer,
    Recommendation,
    describe_rules,
    form_answer,
    opening_wishes,
    recommendation,
)
from core.kansei.conjoint.kepso import RUNS
from core.kansei.conjoint.panel import most_segments
from core.kansei.forms.design import Design
from core.kansei.forms.phone import PHONE_LEVELS, is_phone, phone_svg
from core.kansei.forms.wishes import Wish
from core.kansei.model import KanseiModel
from core.kansei.plans.planning import MOST_PRODUCTS, Plan, parse_elements, plan_survey, spell_elements
from core.kansei.study import STUDY
from core.kansei.surveys.rankings import ranked_words
from core.kansei.surveys.scales import Scale, parse_range
from core.kansei.surveys.survey import Survey

__all__ = [
    "MOST_PRODUCTS",
    "PHONE_LEVELS",
    "RUNS",
    "STUDY",
    "Answer",
    "Design",
    "KanseiModel",
    "Plan",
    "Recommendation",
    "Scale",
    "Survey",
    "Wish",
    "describe_rules",
    "form_answer",
    "is_phone",
    "most_segments",
    "opening_wishes",
    "parse_elements",
    "parse_range",
    "phone_svg",
    "plan_survey",
    "ranked_words",
    "recommendation",
    "sections",
    "spell_elements",
]
