"""Asking people: a plan as a questionnaire behind a link, and what its answers say so far."""

from core.kansei.questionnaires.opening import (
    MOST_INTRODUCTION,
    MOST_TITLE,
    frozen_brief,
    open_questionnaire,
    questions_of,
)
from core.kansei.questionnaires.responses import choices_table, flags_of, people_table, ratings_table, task_of
from core.kansei.questionnaires.settling import FEWEST_TO_TELL, Outlook, outlooks

__all__ = [
    "FEWEST_TO_TELL",
    "MOST_INTRODUCTION",
    "MOST_TITLE",
    "Outlook",
    "choices_table",
    "flags_of",
    "frozen_brief",
    "open_questionnaire",
    "outlooks",
    "people_table",
    "questions_of",
    "ratings_table",
    "task_of",
]
