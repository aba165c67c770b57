"""A model's results as titled tables with their charts, for the tabs and the report."""

from core.kansei.sections.fit import IMPORTANCE, importance_section, part_worth_section
from core.kansei.sections.forms import advice_table, answer_section, level_table
from core.kansei.sections.segments import favourite_form, taste_section
from core.kansei.sections.swarm import (
    convergence_section,
    flight_section,
    paired_weight_section,
    stability_section,
)
from core.kansei.sections.tabs import data_sections, model_sections

__all__ = [
    "IMPORTANCE",
    "advice_table",
    "answer_section",
    "convergence_section",
    "data_sections",
    "favourite_form",
    "flight_section",
    "importance_section",
    "level_table",
    "model_sections",
    "paired_weight_section",
    "part_worth_section",
    "stability_section",
    "taste_section",
]
