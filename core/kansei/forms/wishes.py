"""From wished feelings to the best forms, and what a designer should know about that answer."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import combinations
from numbers import Real

import numpy as np
import pandas as pd

from core.errors import InputError, Notice
from core.kansei.conjoint.prediction import Profiles, profiles
from core.kansei.conjoint.regression import Regression
from core.kansei.forms.numbers import beyond_the_survey
from core.kansei.forms.search import BUDGET, Space, nearest
from core.kansei.forms.space import space_of
from core.kansei.surveys.survey import Survey
from core.rules import Forbidden

MOST_FORMS = 1000
# A loss of this share of the scale is worth telling: half a point on a 7-point scale.
NOTICEABLE = 1 / 12
MOST_PAIRS_TRIED = 10

Wish = float | str | None
"""A rating, 'high', 'low', or None for a free word."""


def is_wish(wish: object) -> bool:
    """Whether this is a rating, 'high' or 'low'."""
    return wish in ("high", "low") or (isinstance(wish, Real) and abs(float(wish)) < 1e12)


@dataclass(frozen=True)
class Advice:
    """The best forms, best first."""

    forms: np.ndarray
    profiles: Profiles
    wished: dict[str, float]
    """The rating aimed at for each word that is not free."""
    distance: np.ndarray
    """The root mean square gap between each form's profile and the wish, in rating points."""
    separable: np.ndarray
    """Whether the survey shows that a form is further from the wish than the best one."""
    notices: tuple[Notice, ...]

    def table(self, survey: Survey) -> pd.DataFrame:
        """A row a form: its levels, its predicted ratings with their intervals, and how it ranks."""
        columns: dict[str, object] = dict(survey.design.named(self.forms))
        for at, word in enumerate(survey.words):
            columns[word] = self.profiles.estimate[:, at]
        added = {"distance": self.distance, "separable": self.separable}
        added["surveyed"] = np.array([*survey.products, ""], dtype=object)[self.profiles.surveyed]
        for at, word in enumerate(survey.words):
            added[f"{word} low"], added[f"{word} high"] = self.profiles.low[:, at], self.profiles.high[:, at]
        for name, values in added.items():
            columns[f"{name} (model)" if name in columns else name] = values
        return pd.DataFrame(columns, index=pd.RangeIndex(1, len(self.forms) + 1, name="rank"))


def _targets(survey: Survey, fit: Regression, wishes: Mapping[str, Wish]) -> dict[int, float]:
    """Each wished word's target. 'High' aims at the scale's end, or past it if some form is predicted there."""
    lowest, highest = space_of(survey, fit.unknown).reach(fit.worths)
    targets = {}
    for word, wish in wishes.items():
        at = survey.position(word)
        scale = survey.scales[at]
        if wish == "high":
            targets[at] = max(scale.high, highest[at])
        elif wish == "low":
            targets[at] = min(scale.low, lowest[at])
        elif wish is not None and is_wish(wish):
            targets[at] = float(wish)
        elif wish is not None:
            raise InputError(f"The wish for '{word}' must be a rating, 'high', 'low' or None, not '{wish}'.")
    if not targets:
        raise InputError("Every word is free. Wish a rating, 'high' or 'low' for at least one.")
    return targets


def _separable(fit: Regression, marks: np.ndarray, words: list[int], miss: np.ndarray) -> np.ndarray:
    """Whether each form's extra distance exceeds its own 95% interval, by the delta method."""
    length = np.linalg.norm(miss, axis=1)
    slope = np.zeros((len(marks), len(fit.worths)))
    slope[:, words] = miss / np.maximum(length, 1e-12)[:, None]
    contrasts = slope.T[:, :, None] * marks - slope[0][:, None, None] * marks[0]
    half = fit.half_widths(contrasts, departures=slope**2 + slope[0] ** 2)
    return length - length[0] > np.linalg.norm(half[:, words], axis=1) + 1e-9


def _tensions(
    survey: Survey,
    fit: Regression,
    space: Space,
    wishes: Mapping[str, Wish],
    targets: dict[int, float],
    miss: np.ndarray,
) -> list[Notice]:
    """Wishes that no form meets, and pairs that can each be met better alone than together."""

    def reached(*words: int) -> np.ndarray:
        worths, target = fit.worths[list(words)], np.array([targets[at] for at in words])
        if len(words) == 1 and not space.clash.any():
            (lowest,), (highest,) = space.reach(worths)
            if not lowest < target[0] < highest:
                return target.clip(lowest, highest)
        # These ratings are told to one decimal, so a form within a hundredth of the wish will do.
        return worths @ nearest(space, worths, target, 1, BUDGET // 200, enough=0.01)[0][0]

    def called(at: int) -> str:
        scale = survey.scales[at]
        ends = {"high": scale.high_word, "low": scale.low_word}
        wish = wishes[survey.words[at]]
        return f"'{ends[wish]}'" if isinstance(wish, str) else f"'{survey.words[at]}' at {wish:g}"

    noticeable = {at: NOTICEABLE * survey.scales[at].span for at in targets}
    alone = {at: reached(at)[0] for at in targets}
    gap = {at: abs(alone[at] - targets[at]) for at in targets}
    notices = [
        Notice("out_of_reach", f"No form reaches {called(at)}; the nearest is {alone[at]:.1f}.", "info")
        for at in targets
        if gap[at] > noticeable[at] and not isinstance(wishes[survey.words[at]], str)
    ]
    # Two wishes that the best form already serves cannot be in conflict.
    given_up = {at: (abs(each) - gap[at]) / noticeable[at] for at, each in zip(targets, miss, strict=True)}
    pairs = sorted(combinations(targets, 2), key=lambda pair: -given_up[pair[0]] - given_up[pair[1]])
    conflicts = []
    for first, second in pairs[:MOST_PAIRS_TRIED]:
        if given_up[first] + given_up[second] <= 1:
            break
        together = dict(zip((first, second), reached(first, second), strict=True))
        cost = sum((abs(together[at] - targets[at]) - gap[at]) / noticeable[at] for at in together)
        if cost > 1:
            text = (
                f"{called(first)} and {called(second)} pull against each other: alone they reach {alone[first]:.1f} "
                f"and {alone[second]:.1f}, together {together[first]:.1f} and {together[second]:.1f}."
            )
            conflicts.append((cost, Notice("wishes_conflict", text)))
    return [notice for _, notice in sorted(conflicts, key=lambda each: -each[0])] + notices


def advise(
    survey: Survey,
    fit: Regression,
    wishes: Mapping[str, Wish],
    count: int,
    locked: Mapping[str, object] | None,
    forbidden: Iterable[Forbidden],
) -> Advice:
    """The forms whose predicted profile has the least squared distance from the wishes."""
    if not 1 <= count <= MOST_FORMS:
        raise InputError(f"Ask for 1 to {MOST_FORMS:,} forms, not {count}.")
    design, targets = survey.design, _targets(survey, fit, wishes)
    space = space_of(survey, fit.unknown, forbidden, locked or {})
    words, target = list(targets), np.array(list(targets.values()))
    marks, finished = nearest(space, fit.worths[words], target, count)
    forms = design.forms_of(marks)
    predicted = profiles(survey, fit, forms)
    miss = predicted.estimate[:, words] - target
    separable = _separable(fit, marks, words, miss)

    notices = _tensions(survey, fit, space, wishes, targets, miss[0])
    if beyond := beyond_the_survey(design.schema, forms[:1])[0]:
        notices.insert(0, Notice("beyond_the_survey", beyond.strip()))
    if tied := (np.flatnonzero(~separable[1:]) + 2).tolist():
        others = (
            f"form {tied[0]}" if len(tied) == 1 else f"forms {', '.join(map(str, tied[:-1]))} and {tied[-1]}"
        )
        others = others if len(tied) <= 6 else f"{len(tied)} of the others"
        notices.append(
            Notice("not_separable", f"The survey cannot separate the best form from {others}.", "info")
        )
    if fit.unknown.size:
        text = "Elements that the survey confounds are offered only in the combinations that it showed."
        notices.append(Notice("confounded", text, "info"))
    if not finished:
        text = f"These are the best found among {design.combinations:.3g} forms; a slightly closer one may exist."
        notices.append(Notice("search_stopped", text, "info"))
    return Advice(
        forms=forms,
        profiles=predicted,
        wished={survey.words[at]: value for at, value in targets.items()},
        distance=np.sqrt((miss**2).mean(axis=1)),
        separable=separable,
        notices=tuple(notices),
    )
