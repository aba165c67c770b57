"""The loops that visit every rating."""

import numpy as np
from numba import njit


@njit(cache=True, nogil=True)
def form_totals(rating: np.ndarray, form: np.ndarray, forms: int) -> tuple[np.ndarray, np.ndarray]:
    """The number and the sum of each form's ratings."""
    counts, totals = np.zeros(forms), np.zeros(forms)
    for row in range(len(rating)):
        if not np.isnan(rating[row]):
            counts[form[row]] += 1
            totals[form[row]] += rating[row]
    return counts, totals


@njit(cache=True, nogil=True)
def respondent_sums(
    rating: np.ndarray,
    form: np.ndarray,
    edges: np.ndarray,
    coded: np.ndarray,
    means: np.ndarray,
    gap: np.ndarray,
    inflation: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Sums over one word's ratings, which are sorted by respondent and then by form.

    A deviation is a rating less its form's mean, and a residual is the deviation plus the form's `gap`. Returns
    each form's squared deviations, the same with one respondent's repeats summed first, and for each respondent
    who answered, the sums of coded form times residual and times inflated deviation.
    """
    forms, columns = coded.shape
    within, cell_squares = np.zeros(forms), np.zeros(forms)
    residuals, deviations = np.empty((len(edges), columns)), np.empty((len(edges), columns))
    # Unsigned indices spare the check for negative ones, which would cost as much as the arithmetic.
    seen, residual, inflated = np.empty(len(form), np.uint64), np.empty(len(form)), np.empty(len(form))
    people = 0
    for person in range(len(edges) - 1):
        cell, previous, given = 0.0, np.uint64(forms), np.uint64(0)
        for row in range(np.uint64(edges[person]), np.uint64(edges[person + 1])):
            if np.isnan(rating[row]):
                continue
            at = np.uint64(form[row])
            deviation, earlier = rating[row] - means[at], cell if at == previous else 0.0
            cell, previous = earlier + deviation, at
            within[at] += deviation**2
            cell_squares[at] += cell**2 - earlier**2
            seen[given], residual[given], inflated[given] = at, deviation + gap[at], deviation * inflation[at]
            given += np.uint64(1)
        for column in range(columns):
            first = second = 0.0
            for answer in range(given):
                first += residual[answer] * coded[seen[answer], column]
                second += inflated[answer] * coded[seen[answer], column]
            residuals[people, column], deviations[people, column] = first, second
        people += 1 if given else 0
    return within, cell_squares, residuals[:people], deviations[:people]


@njit(cache=True, nogil=True)
def answer_summaries(
    ratings: np.ndarray, respondent: np.ndarray, people: int, mixture: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Each respondent's number of answers, lowest and highest answer, and a sum that tells rows apart."""
    answers, lowest, highest = np.zeros(people), np.full(people, np.inf), np.full(people, -np.inf)
    mixed = np.empty(len(ratings))
    for row in range(len(ratings)):
        person = respondent[row]
        count, low, high, total = 0, lowest[person], highest[person], 0.0
        for word in range(ratings.shape[1]):
            value = ratings[row, word]
            if np.isnan(value):
                value = np.pi
            else:
                count, low, high = count + 1, min(low, value), max(high, value)
            total += mixture[word] * value
        answers[person] += count
        lowest[person], highest[person], mixed[row] = low, high, total
    return answers, lowest, highest, mixed
