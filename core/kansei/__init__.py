"""Kansei engineering: from a survey of feelings to the form that evokes them."""

from core.kansei import sections
from core.kansei.answers import (
    Answer,
    Recommendation,
    answer_to,
    form_answer,
    recommendation,
)
from core.kansei.brief import KanseiBrief
from core.kansei.conjoint.kepso import RUNS
from core.kansei.conjoint.panel import most_segments
from core.kansei.forms.design import Design
from core.kansei.forms.phone import PHONE_LEVELS, is_phone, phone_svg
from core.kansei.forms.wishes import Wish
from core.kansei.model import KanseiModel
from core.kansei.plans.draft import DraftPlan
from core.kansei.plans.planning import MOST_PRODUCTS, Plan, parse_elements, plan_survey, spell_elements
from core.kansei.study import STUDY
from core.kansei.surveys.scales import Scale, parse_range
from core.kansei.surveys.survey import Survey

__all__ = [
    "MOST_PRODUCTS",
    "PHONE_LEVELS",
    "RUNS",
    "STUDY",
    "Answer",
    "Design",
    "DraftPlan",
    "KanseiBrief",
    "KanseiModel",
    "Plan",
    "Recommendation",
    "Scale",
    "Survey",
    "Wish",
    "answer_to",
    "form_answer",
    "is_phone",
    "most_segments",
    "parse_elements",
    "parse_range",
    "phone_svg",
    "plan_survey",
    "recommendation",
    "sections",
    "spell_elements",
]
