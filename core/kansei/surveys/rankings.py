"""Words that hold ranks, whose best end only the user knows."""

from dataclasses import replace

import numpy as np

from core.errors import InputError, Notice, quoted
from core.kansei.surveys.exports import RANK, is_named
from core.kansei.surveys.scales import RANK_ENDS, Scale
from core.kansei.surveys.survey import Survey

FEWEST_RANKED = 4


def _orders_all_forms(column: np.ndarray, forms: int) -> bool:
    """Whether each of 1, 2, ... `forms` occurs equally often, as in the rankings of people who are not named."""
    if forms < FEWEST_RANKED or len(column) % forms or column.max() != forms:
        return False
    return np.array_equal(np.sort(column), np.repeat(np.arange(1, forms + 1), len(column) // forms))


def _uses_each_rank_once(ranks: np.ndarray, person: np.ndarray) -> bool:
    """Whether nearly every respondent used each of 1, 2, ... n exactly once."""
    counts = np.bincount(person)
    if np.sum(ranks == 1) < 0.5 * len(counts):
        return False
    order = np.lexsort((ranks, person))
    expected = np.arange(len(ranks)) - np.repeat(np.cumsum(counts) - counts, counts) + 1
    exact = np.bincount(person[order], ranks[order] != expected) == 0
    return bool(np.mean(exact & (counts >= FEWEST_RANKED)) >= 0.8)


def _ranked_words(survey: Survey) -> list[str]:
    """The words that hold rankings. Ties, gaps and mean ranks show only in the heading."""
    # The first respondents settle the matter, however large the survey.
    some = np.flatnonzero(survey.respondent < 200)

    def holds_ranks(column: np.ndarray) -> bool:
        if survey.identified:
            return _uses_each_rank_once(column[some], survey.respondent[some])
        return _orders_all_forms(column, len(survey.forms))

    columns = zip(survey.words, survey.ratings.T, strict=True)
    return [word for word, column in columns if is_named(word, RANK) or holds_ranks(column)]


def with_ranks(survey: Survey, best_rank: str | None) -> tuple[Survey, list[Notice]]:
    """The survey with a best and a worst end for its rankings."""
    if best_rank not in RANK_ENDS:
        raise InputError(f"The best rank must be 'lowest' or 'highest', not '{best_rank}'.")
    ranked, scales = _ranked_words(survey), list(survey.scales)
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
