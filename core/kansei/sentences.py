"""Predicted ratings in words that suit their scales: a form feels Elegant, but scores 5.6 for liking."""

import re
from collections.abc import Sequence

import numpy as np

from core.kansei.conjoint.prediction import Profiles
from core.kansei.surveys.scales import Scale, feeling
from core.kansei.surveys.survey import Survey

_NO_TOPIC = re.compile(
    r"(overall |mean |average )?(rating|score|points|value|answer|response|y)s?", re.IGNORECASE
)


def has_feelings(survey: Survey) -> bool:
    """Whether people were asked how products feel, rather than only how much they like them."""
    return all(scale.paired for scale in survey.scales)


def noun_for(survey: Survey) -> str:
    """What a word of this survey measures."""
    return "feeling" if has_feelings(survey) else "rank" if survey.scales[0].ranks else "score"


def _topic(word: str, scale: Scale, alone: bool) -> str:
    """Such as ' for liking'. A lone heading such as 'Rating' adds nothing to a sentence."""
    if scale.paired:
        return f" on {word}"
    if alone and (scale.ranks or _NO_TOPIC.fullmatch(word)):
        return ""
    if re.fullmatch(r"[A-Za-z][a-z]+( [a-z]+)?", word):
        return f" for {word.lower()}"
    return f" for “{word}”" if " " in word else f" for {word}"


def lean(value: float, scale: Scale) -> float:
    """How far a rating lies from the middle of its scale, from -0.5 to 0.5."""
    return (value - scale.low) / scale.span - 0.5


def impression(survey: Survey, profile: Profiles, named: Sequence[int]) -> list[str]:
    """A clause for each verb, such as 'feels fairly Elegant (5.2)' and 'scores 4.1 for liking'."""
    clauses: dict[str, list[str]] = {"feels": [], "scores": [], "ranks": []}
    for at in named:
        scale, value = survey.scales[at], profile.estimate[0, at]
        if not scale.paired:
            top = "" if scale.high_word.startswith("High ") else f" ({scale.describe()})"
            topic = _topic(survey.words[at], scale, len(survey.words) == 1)
            clauses["ranks" if scale.ranks else "scores"].append(f"{value:.1f}{topic}{top}")
        elif abs(leaning := lean(value, scale)) < 0.04:
            clauses["feels"].append(f"neither {' nor '.join(map(feeling, scale.ends))} ({value:.1f})")
        else:
            degree = ("slightly", "fairly", "very")[np.digitize(abs(leaning), (0.15, 0.3))]
            clauses["feels"].append(f"{degree} {feeling(scale.ends[int(leaning > 0)])} ({value:.1f})")
    return [f"{verb} {', '.join(parts)}" for verb, parts in clauses.items() if parts]


def how_sure(survey: Survey, profile: Profiles, named: Sequence[int]) -> str:
    """The intervals of an `impression`."""
    low, high, alone = profile.low[0], profile.high[0], len(survey.words) == 1
    ranges = [
        f"{low[at]:.1f} to {high[at]:.1f}{_topic(survey.words[at], survey.scales[at], alone)}"
        for at in named
        if not np.isnan(low[at])
    ]
    if not ranges:
        return "The survey has too few ratings to say how sure this is."
    verb = "rank" if survey.scales[named[0]].ranks else "give"
    return f"People like those surveyed would on average {verb} it {', '.join(ranges)} (95% sure)."
