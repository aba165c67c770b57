"""Kansei engineering: from a survey of feelings to the form that evokes them."""

from core.kansei import market, pictures, plans, questionnaires, sections
from core.kansei.answers import Answer, Recommendation, answer_to, recommendation, segments_of
from core.kansei.brief import KanseiBrief, Level, spell_lock
from core.kansei.choices.estimator import ChoiceModel
from core.kansei.conjoint.kepso import RUNS
from core.kansei.conjoint.panel import most_segments
from core.kansei.forms.phone import is_phone, phone_svg
from core.kansei.forms.wishes import Wish
from core.kansei.model import AnyModel, KanseiModel, choices_of, elements_of, ratings_of, variables_of
from core.kansei.plans.draft import DraftPlan
from core.kansei.plans.planning import Plan, plan_survey
from core.kansei.plans.tasks import ChoicePlan, plan_choices
from core.kansei.study import STUDY
from core.kansei.surveys.scales import Scale, parse_range
from core.kansei.surveys.survey import Survey

__all__ = [
    "RUNS",
    "STUDY",
    "Answer",
    "AnyModel",
    "ChoiceModel",
    "ChoicePlan",
    "DraftPlan",
    "KanseiBrief",
    "KanseiModel",
    "Level",
    "Plan",
    "Recommendation",
    "Scale",
    "Survey",
    "Wish",
    "answer_to",
    "choices_of",
    "elements_of",
    "is_phone",
    "market",
    "most_segments",
    "parse_range",
    "phone_svg",
    "pictures",
    "plan_choices",
    "plan_survey",
    "plans",
    "questionnaires",
    "ratings_of",
    "recommendation",
    "sections",
    "segments_of",
    "spell_lock",
    "variables_of",
]
