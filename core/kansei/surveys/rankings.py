"""Words that hold ranks, whose best end only the user knows."""

from dataclasses import replace

import numpy as np

from core.errors import InputError, Notice, quoted
from core.kansei.surveys.exports import RANK, is_named
from core.kansei.surveys.scales import RANK_ENDS, Scale
from core.kansei.surveys.survey import Survey

FEWEST_RANKED = 4


def _holds_ranks(survey: Survey, answers: np.ndarray) -> bool:
    """Whether nearly every respondent used each of 1, 2, ... n once. Of people who are not named, all together."""
    if not survey.identified:
        forms = len(survey.forms)
        if forms < FEWEST_RANKED or answers.max() != forms:
            return False
        return np.array_equal(np.sort(answers), np.repeat(np.arange(1, forms + 1), len(answers) // forms))
    # The first respondents settle the matter, however large the survey.
    some = survey.respondent < 200
    ranks, person = answers[some], survey.respondent[some]
    counts, order = np.bincount(person), np.lexsort((ranks, person))
    expected = np.arange(len(ranks)) - np.repeat(np.cumsum(counts) - counts, counts) + 1
    exact = np.bincount(person[order], ranks[order] != expected) == 0
    return bool(np.mean(exact & (counts >= FEWEST_RANKED)) >= 0.8)


def with_ranks(survey: Survey, best_rank: str | None) -> tuple[Survey, list[Notice]]:
    """The survey with a best and a worst end for its rankings."""
    if best_rank not in RANK_ENDS:
        raise InputError(f"The best rank must be 'lowest' or 'highest', not '{best_rank}'.")
    # Ties, gaps and mean ranks show only in the heading.
    columns, scales = zip(survey.words, survey.ratings.T, strict=True), list(survey.scales)
    ranked = [word for word, answers in columns if is_named(word, RANK) or _holds_ranks(survey, answers)]
    if best_rank and not ranked:
        # The user knows of ranks that neither the answers nor the headings show.
        ranked = [word for word, scale in zip(survey.words, scales, strict=True) if not scale.paired]
    for at in map(survey.words.index, ranked):
        first = min(float(np.nanmin(survey.ratings[:, at])), 1.0)
        scales[at] = Scale(
            first, max(float(np.nanmax(survey.ratings[:, at])), first + 1), *RANK_ENDS[best_rank]
        )
    text = f"{quoted(ranked)} holds rankings. Say whether the lowest or the highest number is the best."
    return replace(survey, scales=scales), [Notice("ranking", text)] if ranked and not best_rank else []


def best_rank_of(survey: Survey) -> str | None:
    """The number that marks the best in a survey's rankings, if it has any."""
    return next(
        ("lowest" if scale.lower_is_better else "highest" for scale in survey.scales if scale.ranks), None
    )
