"""A model's results as titled tables with their charts, for the tabs and the report."""

from core.kansei.sections.fit import (
    IMPORTANCE,
    fit_section,
    importance_section,
    part_worth_section,
    validation_sections,
    worth_overview_section,
)
from core.kansei.sections.forms import (
    advice_table,
    answer_section,
    level_table,
    taste_section,
)
from core.kansei.sections.survey import (
    agreement_section,
    map_section,
    means_section,
    scales_section,
    suspicious_section,
)
from core.kansei.sections.swarm import (
    convergence_section,
    flight_section,
    paired_weight_section,
    stability_section,
)

__all__ = [
    "IMPORTANCE",
    "advice_table",
    "agreement_section",
    "answer_section",
    "convergence_section",
    "fit_section",
    "flight_section",
    "importance_section",
    "level_table",
    "map_section",
    "means_section",
    "paired_weight_section",
    "part_worth_section",
    "scales_section",
    "stability_section",
    "suspicious_section",
    "taste_section",
    "validation_sections",
    "worth_overview_section",
]
