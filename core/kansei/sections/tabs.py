"""What the Data and the Model tab show, for each survey that a model has."""

from core.kansei.choices import sections as of_choices
from core.kansei.model import AnyModel, choices_of, ratings_of
from core.kansei.sections import fit, survey, swarm
from core.kansei.validation import parted
from core.kansei.willingness import willingness_sections
from core.study import Checks, Section


def data_sections(model: AnyModel) -> list[Section]:
    ratings, choices, found = ratings_of(model), choices_of(model), []
    if ratings:
        found += [
            survey.means_section(ratings),
            survey.map_section(ratings),
            survey.scales_section(ratings),
            survey.agreement_section(ratings),
            survey.suspicious_section(ratings),
        ]
    return found + (of_choices.data_sections(choices) if choices else [])


def model_sections(model: AnyModel, checks: Checks) -> list[Section]:
    ratings, choices, found = ratings_of(model), choices_of(model), []
    rated = chosen = checks
    if ratings and choices:
        rated, chosen = map(Checks, parted(checks.validation), parted(checks.comparison))
    if ratings:
        words = ratings.survey_.words
        found += [
            fit.worth_overview_section(ratings),
            fit.importance_section(ratings),
            *willingness_sections(ratings),
            fit.fit_section(ratings),
            *fit.validation_sections(ratings, rated),
            swarm.convergence_section(ratings, words[0], len(words) > 1),
        ]
    return found + (of_choices.model_sections(choices, chosen) if choices else [])
