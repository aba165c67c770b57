"""The limits on a choice survey, and what a user should know about its fit."""

import numpy as np

from core.errors import InputError, Notice, quoted
from core.kansei.choices.coding import Coding
from core.kansei.choices.posterior import Posterior, convergence, has_converged
from core.kansei.choices.tasks import Choices

MOST_WEIGHTS, MOST_CELLS, MOST_TASTES = 150, 50_000_000, 1_000_000
_FEW_PEOPLE = 20


def check_size(choices: Choices) -> None:
    """Refuse a survey that would take too long or too much memory."""
    width = Coding.of(choices).width
    # A short task takes the room of the longest.
    rows = len(choices.sizes) * int(choices.sizes.max())
    for count, most, what in (
        (width, MOST_WEIGHTS, "free part-worths"),
        (rows * width, MOST_CELLS, "alternatives times part-worths"),
        (choices.respondents * width, MOST_TASTES, "respondents times part-worths"),
    ):
        if count > most:
            raise InputError(
                f"The survey has {count:,} {what}; the limit is {most:,}. Group similar levels, or leave some out."
            )


def notices_about(choices: Choices, coding: Coding, posterior: Posterior) -> list[Notice]:
    """Confounded elements, numbers that bend, too few people, and chains that have not settled."""
    notices, names = [], choices.schema.names
    unknown = np.abs(posterior.unknown).sum(axis=1) > 1e-6
    if tangled := [name for name, own in zip(names, coding.slices, strict=True) if unknown[own].any()]:
        text = (
            f"The tasks cannot tell apart the effects of {quoted(tangled, 8)}, which never vary alone. Their "
            "part-worths mean little, and shares hold only for combinations of them that were shown."
        )
        notices.append(Notice("confounded", text))
    if bent := [
        name for name, knots in zip(names, coding.knots, strict=True) if knots is not None and len(knots) > 2
    ]:
        text = f"The worth of {quoted(bent)} is clearly no straight line, so it bends at the surveyed values."
        notices.append(Notice("bent_numbers", text, "info"))
    if not posterior.iterations:
        text = (
            "The table does not show several people with several tasks each, so everyone gets the same part-worths. "
            "If the tasks came from different people, name the respondent column; the intervals are too narrow without."
        )
        notices.append(Notice("one_taste", text))
    elif choices.respondents < _FEW_PEOPLE:
        text = f"With only {choices.respondents} respondents, the intervals themselves are rough."
        notices.append(Notice("few_respondents", text))
    if posterior.iterations and not has_converged(posterior.sampled_means):
        r_hat, effective = convergence(posterior.sampled_means)
        text = (
            f"The sampler has not settled after {posterior.iterations:,} iterations (R-hat {r_hat.max():.2f}, "
            f"{effective.min():.0f} effective draws), so the intervals are rough. A level that is always or never "
            "chosen can cause this."
        )
        notices.append(Notice("not_converged", text))
    return notices
