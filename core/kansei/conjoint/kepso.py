"""The paper's KE-PSO: a swarm fits the linear model, and the exact optimum shows how near it comes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.chunks import chunks
from core.kansei.forms.design import TOLERANCE, invert
from core.kansei.surveys.survey import Survey
from core.study import Progress, part_of, silent
from core.swarm import Search, minimise

PARTICLES, ITERATIONS, RUNS = 30, 450, 1000
SWARMS = {"Centroid PSO": "centroid", "Plain PSO": "pso"}
NEAR = 0.001
NUMBERS_AT_ONCE = 40_000


def unit_ratings(survey: Survey) -> np.ndarray:
    """The ratings with each scale's ends at 0 and 1."""
    low, span = np.array([(scale.low, scale.span) for scale in survey.scales]).T
    return (survey.ratings - low) / span


@dataclass(frozen=True)
class LinearProblem:
    """One word's squared error as a quadratic in the weights, so that its cost is free of the rows' number.

    Ratings are scaled to [0, 1], as in the paper. The weights are an intercept, the elements' effects, and
    optionally a slope for each other word.
    """

    gram: np.ndarray
    cross: np.ndarray
    total: float
    others: list[int]
    centre: np.ndarray
    """The other words' means."""

    @classmethod
    def of(cls, survey: Survey, word: str, other_words: bool) -> "LinearProblem":
        at = survey.position(word)
        others = [other for other in range(len(survey.words)) if other != at and other_words]
        given = ~np.isnan(survey.ratings[:, at])
        scaled, form = unit_ratings(survey)[given], survey.form[given]
        # Centring the other words leaves their slopes as they are, and a skipped answer becomes the mean.
        centre = pd.DataFrame(scaled[:, others]).mean().fillna(0).to_numpy()
        values = np.column_stack([np.nan_to_num(scaled[:, others] - centre), scaled[:, at]])
        coded = survey.design.coded(survey.forms)
        by_form = np.column_stack([np.bincount(form, column, len(coded)) for column in values.T])
        counts, mixed = np.bincount(form, minlength=len(coded)), coded.T @ by_form
        moments = np.block([[(coded.T * counts) @ coded, mixed], [mixed.T, values.T @ values]]) / len(form)
        return cls(moments[:-1, :-1], moments[:-1, -1], moments[-1, -1], others, centre)

    def error(self, weights: np.ndarray) -> np.ndarray:
        """The mean squared error of each row of weights."""
        return np.einsum("ij,ij->i", weights @ self.gram, weights) - weights @ (2 * self.cross) + self.total

    def predict(self, survey: Survey, weights: np.ndarray) -> np.ndarray:
        """The [0, 1] rating of each row of a survey of the same forms."""
        free = survey.design.parameters
        beside = np.nan_to_num(unit_ratings(survey)[:, self.others] - self.centre)
        return (survey.design.coded(survey.forms) @ weights[:free])[survey.form] + beside @ weights[free:]

    def swarm_optimum(self, random_state: int) -> np.ndarray:
        """The best weights of a few runs of centroid PSO."""
        search = self.search("centroid", 3, random_state)
        return search.best[search.best_value.argmin()]

    def optimum(self) -> np.ndarray:
        return invert(self.gram)[0] @ self.cross

    def least_error(self) -> float:
        return max(float(self.error(self.optimum()[None])[0]), 0.0)

    def search(self, method: str, runs: int, random_state: int, trace: bool = False) -> Search:
        # Effects on a [0, 1] rating lie within ±1, unless the products barely separate two elements.
        reach = max(1.0, np.ceil(np.abs(self.optimum()).max()))
        return minimise(
            self.error,
            [(-reach, reach)] * len(self.cross),
            method,
            particles=PARTICLES,
            iterations=ITERATIONS,
            runs=runs,
            trace=trace,
            random_state=random_state,
        )


def convergence(
    survey: Survey, word: str, other_words: bool, runs: int = 15, random_state: int = 0
) -> pd.DataFrame:
    """The median run's mean squared error by iteration, for both swarms and the exact optimum."""
    problem = LinearProblem.of(survey, word, other_words)
    curves = {
        name: np.median(problem.search(method, runs, random_state).history, axis=0)
        for name, method in SWARMS.items()
    }
    iterations = pd.RangeIndex(1, ITERATIONS + 1, name="Iteration")
    return pd.DataFrame(curves | {"Exact optimum": problem.least_error()}, iterations)


@dataclass(frozen=True)
class Flight:
    """One run of centroid PSO, seen along the two part-worths that are largest, in rating points."""

    names: list[str]
    places: np.ndarray
    """(steps, particles, 2). The steps thin out as the swarm slows down."""
    exact: np.ndarray


def flight(survey: Survey, word: str, other_words: bool, random_state: int = 0) -> Flight:
    problem, design = LinearProblem.of(survey, word, other_words), survey.design
    positions = problem.search("centroid", 1, random_state, trace=True).positions
    assert positions is not None
    points = design.expansion()[1:].T * survey.scales[survey.position(word)].span
    exact = problem.optimum()[: design.parameters] @ points
    # One level speaks for an element, unless there is no other element.
    tops = [
        start - 1 + exact[start - 1 : start - 1 + size].argmax()
        for start, size in zip(design.starts, design.sizes, strict=True)
    ]
    shown = [*sorted(tops, key=lambda at: -exact[at]), int(exact.argmin())][:2]
    # A swarm that has collapsed starts again elsewhere, which is another flight.
    places = positions[0, :, :, : design.parameters] @ points[:, shown]
    settled = int(np.abs(places - exact[shown]).max(axis=(1, 2)).argmin())
    steps = np.unique(np.geomspace(1, settled + 1, 30).round().astype(int)) - 1
    names = [f"{element}: {level}" for element, levels in design.levels.items() for level in levels]
    return Flight([names[at] for at in shown], places[steps], exact[shown])


@dataclass(frozen=True)
class Stability:
    """The final mean squared errors of many independent runs."""

    errors: np.ndarray
    least: float

    @property
    def variation(self) -> float:
        """The paper's measure: the errors' standard deviation over their mean."""
        return float(self.errors.std() / max(self.errors.mean(), 1e-12))

    @property
    def share_near(self) -> float:
        """The share of runs within 0.1% of least squares."""
        return float(np.mean(self.errors <= self.least * (1 + NEAR) + 1e-12))


def stability(
    survey: Survey,
    word: str,
    other_words: bool,
    method: str = "centroid",
    runs: int = RUNS,
    random_state: int = 0,
    progress: Progress = silent,
) -> Stability:
    """Repeat the search from independent starts."""
    problem = LinearProblem.of(survey, word, other_words)
    # Batches that fit the processor's cache run faster than all runs at once.
    batches = chunks(runs, NUMBERS_AT_ONCE // (PARTICLES * len(problem.cross)))
    seeds, errors = np.random.SeedSequence(random_state).generate_state(len(batches)), []
    for batch, seed in zip(batches, seeds, strict=True):
        progress(batch.start / runs, "Repeating the search")
        errors.append(problem.search(method, len(range(runs)[batch]), int(seed)).best_value)
    return Stability(np.concatenate(errors), problem.least_error())


def stability_table(
    survey: Survey, word: str, other_words: bool, random_state: int = 0, progress: Progress = silent
) -> pd.DataFrame:
    """A row for each kind of swarm."""
    rows = []
    for at, method in enumerate(SWARMS.values()):
        runs = stability(
            survey, word, other_words, method, RUNS, random_state, part_of(progress, at / 2, (at + 1) / 2)
        )
        rows.append((len(runs.errors), round(runs.share_near * len(runs.errors)), f"{runs.variation:.1e}"))
    columns = ["Runs", "Within 0.1% of the optimum", "Coefficient of variation"]
    return pd.DataFrame(rows, pd.Index(SWARMS, name="Search"), columns)


def swarm_weights(
    survey: Survey, other_words: bool, random_state: int = 0, progress: Progress = silent
) -> list[tuple[LinearProblem, np.ndarray]]:
    """Each word's problem, and the weights that centroid PSO finds for it."""
    found = []
    for at, word in enumerate(survey.words):
        progress(at / len(survey.words), "Flying the swarm")
        problem = LinearProblem.of(survey, word, other_words)
        found.append((problem, problem.swarm_optimum(random_state)))
    return found


def paired_weights(
    survey: Survey, other_words: bool = True, random_state: int = 0, progress: Progress = silent
) -> pd.DataFrame:
    """The paper's Table IV: a row an input, a column a target word, and weights that sum to one within a pair.

    Only the difference d within a pair is determined, so the pair is (1 - d) / 2 and (1 + d) / 2. An element
    with more levels gets each level's effect plus one half.
    """
    design = survey.design
    expansion, free = design.expansion(), design.parameters
    ends = [
        (word, end) for word, scale in zip(survey.words, survey.scales, strict=True) for end in scale.ends
    ]
    levels = [(element, level) for element, names in design.levels.items() for level in names]
    columns = []
    for problem, weights in swarm_weights(survey, other_words, random_state, progress):
        unknown = invert(problem.gram)[1]
        told = (np.abs(np.vstack([expansion @ unknown[:free], unknown[free:]])) < TOLERANCE).all(axis=1)
        effects = np.where(told, np.concatenate([expansion @ weights[:free], weights[free:]]), np.nan)
        slopes = np.full(len(survey.words), np.nan)
        slopes[problem.others] = effects[len(expansion) :]
        columns.append(
            0.5 + np.concatenate([np.outer(slopes, [-0.5, 0.5]).ravel(), effects[1 : len(expansion)]])
        )
    index = pd.MultiIndex.from_tuples(ends + levels, names=["input", "level"])
    table = pd.DataFrame(np.transpose(columns), index=index, columns=survey.words)
    return table if other_words and len(survey.words) > 1 else table.iloc[len(ends) :]
