"""Kansei engineering: from ratings and choices to the form to build, and its share."""

from core.kansei import market, pictures, plans, questionnaires, sections
from core.kansei.answers import Answer, Recommendation, answer_to, recommendation, with_share
from core.kansei.brief import KanseiBrief, Level, spell_lock
from core.kansei.choices.estimator import ChoiceModel
from core.kansei.conjoint.kepso import RUNS
from core.kansei.forms.numbers import number_column
from core.kansei.forms.wishes import Wish
from core.kansei.model import AnyModel, KanseiModel, choices_of, elements_of, ratings_of, variables_of
from core.kansei.plans.draft import DraftPlan
from core.kansei.plans.planning import Plan, plan_survey
from core.kansei.plans.tasks import ChoicePlan, plan_choices
from core.kansei.reading import Surveys, holds_choices, product_table, surveys_in
from core.kansei.segments import most_segments, people_in, segments_of
from core.kansei.sentences import noun_for
from core.kansei.study import STUDY
from core.kansei.surveys.scales import Scale, parse_range
from core.kansei.surveys.survey import Survey
from core.kansei.validation import validate_ratings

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
    "Surveys",
    "Wish",
    "answer_to",
    "choices_of",
    "elements_of",
    "holds_choices",
    "market",
    "most_segments",
    "noun_for",
    "number_column",
    "parse_range",
    "people_in",
    "pictures",
    "plan_choices",
    "plan_survey",
    "plans",
    "product_table",
    "questionnaires",
    "ratings_of",
    "recommendation",
    "sections",
    "segments_of",
    "spell_lock",
    "surveys_in",
    "validate_ratings",
    "variables_of",
    "with_share",
]
