"""The respondents: their own part-worths, their agreement, their segments and their careless answers.

Respondents appear by number, in the order of the file. Their names never reach this module.
"""

import numpy as np
import pandas as pd
from scipy import sparse

from core.errors import InputError
from core.kansei.conjoint.kernels import answer_summaries
from core.kansei.conjoint.regression import Regression
from core.kansei.forms.design import invert
from core.kansei.surveys.survey import Survey

MOST_SEGMENTS = 6
SMALLEST_SEGMENT = 5
MOST_CLUSTERED = 2000
FEWEST_FOR_STRAIGHT_LINE = 6
FEWEST_FOR_DUPLICATE = 12


def individual_worths(survey: Survey, fit: Regression, word: int) -> tuple[np.ndarray, np.ndarray]:
    """(respondents, slots) of each one's own least-squares model, and who rated enough products for it.

    Whatever a respondent's answers leave open takes the panel's value.
    """
    design = survey.design
    if not survey.identified:
        return fit.worths[:0], np.zeros(0, dtype=bool)
    coded, expansion = design.coded(survey.forms), design.expansion()
    given = ~np.isnan(survey.ratings[:, word])
    where = (survey.respondent[given], survey.form[given])
    shape = (survey.respondents, len(coded))
    residual = survey.ratings[given, word] - (design.indicators(survey.forms) @ fit.worths[word])[where[1]]
    scores = sparse.csr_array((residual, where), shape=shape) @ coded
    counts = sparse.csr_array((np.ones(len(residual)), where), shape=shape)

    # Respondents who rated the same products share one inverse, and most surveys have few such patterns.
    fingerprint = counts @ np.random.default_rng(0).random(len(coded))
    own, complete = np.zeros_like(scores), np.zeros(len(scores), dtype=bool)
    for members in pd.Series(fingerprint).groupby(fingerprint).indices.values():
        cells = slice(*counts.indptr[members[0] : members[0] + 2])
        seen = coded[counts.indices[cells]]
        if len(seen):
            inverse, unknown = invert((seen.T * counts.data[cells]) @ seen)
            own[members], complete[members] = (
                scores[members] @ inverse,
                unknown.shape[1] == fit.unknown.shape[1],
            )
    return fit.worths[word] + own @ expansion.T, complete


def agreement(survey: Survey) -> pd.DataFrame:
    """Intraclass correlations for consistency: of one respondent with another, and of the panel's means.

    These are Shrout and Fleiss's ICC(3,1) and ICC(3,k), which ignore how generous each respondent is. Gaps in the
    table of respondents and products are handled by fitting both effects in turn.
    """
    rows = []
    for word, column in zip(survey.words, survey.ratings.T, strict=True):
        given = ~np.isnan(column)
        person, form = pd.factorize(survey.respondent[given])[0], pd.factorize(survey.form[given])[0]
        per_person, per_form, residual = np.bincount(person), np.bincount(form), column[given].copy()
        residual -= (np.bincount(person, residual) / per_person)[person]
        within_people = residual @ residual
        for _ in range(50):
            residual -= (np.bincount(form, residual) / per_form)[form]
            residual -= (shift := np.bincount(person, residual) / per_person)[person]
            if np.abs(shift).max() < 1e-8:
                break
        between_freedom = len(per_form) - 1
        freedom = len(residual) - len(per_person) - between_freedom
        single = panel = np.nan
        if min(freedom, between_freedom) > 0 and within_people > 1e-12:
            noise = residual @ residual / freedom
            between = (within_people - residual @ residual) / between_freedom
            raters = (len(residual) - len(per_person)) / between_freedom
            single = (between - noise) / (between + (raters - 1) * noise)
            panel = max(1 - noise / max(between, 1e-12), 0)
        rows.append({"word": word, "single": single, "panel": panel})
    return pd.DataFrame(rows)


def suspicious_responses(survey: Survey) -> pd.DataFrame:
    """Respondents who gave one answer throughout, or the very answers of an earlier respondent."""
    found: list[tuple[np.integer, str]] = []
    if survey.identified:
        person, people = survey.respondent, survey.respondents
        mixture = np.random.default_rng(0).random(len(survey.words))
        answers, lowest, highest, mixed = answer_summaries(survey.ratings, person, people, mixture)
        straight = (lowest == highest) & (answers >= FEWEST_FOR_STRAIGHT_LINE)
        found += [(at, f"Answered {lowest[at]:g} throughout") for at in np.flatnonzero(straight)]

        # Summed hashes of (product, answers) ignore the order in which a respondent met the products.
        hashes = pd.util.hash_array(pd.util.hash_array(mixed) + survey.form.astype(np.uint64))
        prints = np.zeros(people, dtype=np.uint64)
        np.add.at(prints, person, hashes)
        _, first, which = np.unique(prints, return_index=True, return_inverse=True)
        copied = (first[which] != np.arange(people)) & ~straight & (answers >= FEWEST_FOR_DUPLICATE)
        found += [(at, f"Same answers as respondent {first[which[at]] + 1}") for at in np.flatnonzero(copied)]
    found.sort()
    return pd.DataFrame(
        [(at + 1, survey.first_rows[at], finding) for at, finding in found],
        columns=["respondent", "first_row", "finding"],
    )


def most_clusters(people: int) -> int:
    """How many segments so many people are enough for."""
    return int(np.clip(people // SMALLEST_SEGMENT, 1, MOST_SEGMENTS))


def most_segments(survey: Survey) -> int:
    return most_clusters(survey.respondents if survey.identified else 1)


def segments(survey: Survey, fit: Regression, count: int | None = None, random_state: int = 0) -> np.ndarray:
    """Each respondent's segment, by their own part-worths on all the words."""
    if not survey.identified:
        return clusters(np.zeros((1, 1)), count).repeat(survey.respondents)
    own = [
        individual_worths(survey, fit, at)[0][:, 1:] / scale.span for at, scale in enumerate(survey.scales)
    ]
    return clusters(np.hstack(own), count, random_state)


def clusters(tastes: np.ndarray, count: int | None = None, random_state: int = 0) -> np.ndarray:
    """Each person's segment, the largest being 0, from a Gaussian mixture over (people, part-worths).

    Without `count`, BIC chooses. Tastes that merely vary about one centre then stay one segment, where k-means
    would always split them.
    """
    from sklearn.mixture import GaussianMixture

    most = most_clusters(len(tastes))
    if count is not None and not 1 <= count <= most:
        raise InputError(f"This survey's respondents allow 1 to {most} segments, not {count}.")
    labels = np.zeros(len(tastes), dtype=int)
    if most < 2 or count == 1:
        return labels
    tastes = tastes - tastes.mean(axis=0)
    some = np.random.default_rng(random_state).permutation(len(tastes))[:MOST_CLUSTERED]
    _, singular, axes = np.linalg.svd(tastes[some], full_matrices=False)
    if singular[0] < 1e-9:
        return labels
    scores = tastes @ axes[: most - 1].T / (singular[0] / np.sqrt(len(some)))

    def mixture(size: int) -> GaussianMixture:
        settings = {"covariance_type": "tied", "n_init": 3, "reg_covar": 1e-3, "random_state": random_state}
        return GaussianMixture(size, **settings).fit(scores[some])

    distinct = len(np.unique(scores[some].round(6), axis=0))
    candidates = [mixture(min(size, distinct)) for size in ([count] if count else range(1, most + 1))]
    sizeable = [
        each for each in candidates if np.bincount(each.predict(scores)).min() >= SMALLEST_SEGMENT or count
    ]
    labels = min(sizeable, key=lambda each: each.bic(scores[some])).predict(scores)
    return np.argsort(np.argsort(-np.bincount(labels), kind="stable"))[labels]
