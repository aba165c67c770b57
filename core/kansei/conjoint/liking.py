"""The word that says how much a product is wanted, and draws of its part-worths for a willingness to pay."""

import re

import numpy as np
import pandas as pd
from scipy.special import ndtri

from core.errors import InputError, quoted
from core.kansei.conjoint.regression import Regression
from core.kansei.surveys.scales import Scale
from core.kansei.surveys.survey import Survey

_WANTED = re.compile(
    r"\b(lik(e|ing)|prefer|purchas|buy|overall|appeal|attractive|desirab|satisf|recommend|intent)"
    r"|^(rating|score|utility|answer|response)s?$",
    re.IGNORECASE,
)
_UNWANTED = re.compile(r"\b(dis|un|not |worst|last rank)", re.IGNORECASE)
_DRAWS = 10_000


def _tells_liking(word: str, scale: Scale) -> bool:
    named = word.replace("_", " ")
    return scale.ranks or (not scale.paired and any(map(_WANTED.search, (named, *scale.ends))))


def liking_word(survey: Survey) -> str:
    """The first word that is a liking, a preference or an intent to buy, rather than a feeling."""
    for word, scale in zip(survey.words, survey.scales, strict=True):
        if _tells_liking(word, scale):
            return word
    raise InputError(
        "The survey cannot give a willingness to pay: that needs a word such as Liking or Would buy, and it has "
        f"{quoted(survey.words, 6)}."
    )


def worth_draws(survey: Survey, fit: Regression, word: str, level: float) -> pd.DataFrame:
    """Normal draws of a word's part-worths and slopes, whose limits at this level are the regression's own.

    More is better in them. Confounded elements are left out.
    """
    design, at = survey.design, survey.position(word)
    squared, allowance = (each[at] for each in fit.margins(level))
    doubt = (squared * fit.covariance[at] + allowance * fit.exposure[at]) / ndtri((1 + level) / 2) ** 2
    if np.isnan(doubt).any():
        raise InputError(
            "The survey cannot give a willingness to pay: it has too few ratings for an interval."
        )
    random = np.random.default_rng(0)
    errors = random.multivariate_normal(
        np.zeros(len(doubt)), doubt, _DRAWS, method="eigh", check_valid="ignore"
    ).T
    # Mirrored draws make the median of a ratio the ratio of the estimates.
    draws = fit.worths[at, :, None] + np.hstack([errors, -errors])
    scale = survey.scales[at]
    if _UNWANTED.search(scale.high_word) and not _UNWANTED.search(scale.low_word):
        draws = -draws
    tangled, rows = design.tangled(fit.unknown), {}
    for place, (element, levels) in enumerate(design.levels.items()):
        own, column = draws[design.slots(place)], design.numbers.get(element)
        if tangled[place]:
            continue
        if column:
            rows[element, "per unit"] = (own[1] - own[0]) / (column.high - column.low)
        else:
            rows |= {(element, name): each for name, each in zip(levels, own, strict=True)}
    return pd.DataFrame(
        np.array(list(rows.values())), pd.MultiIndex.from_tuples(rows, names=["element", "level"])
    )
