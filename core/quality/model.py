"""`FusionClassifier`: a grade for each run, and whether to accept it without a person's look."""

import copy
from collections.abc import Iterable, Mapping
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

from core.errors import InputError, quoted
from core.estimator import Labelled, TableClassifier
from core.quality.fusion.ensemble import Ensemble, Recipe, dempster, fuse
from core.quality.fusion.held_out import HeldOut
from core.quality.review.costs import cost_of
from core.quality.review.grades import Grades
from core.quality.review.novelty import NoveltyCheck
from core.quality.review.policy import PUBLISHED_THRESHOLDS, Policy, Thresholds
from core.quality.review.runs import Runs, run_names
from core.quality.review.wording import PROMISE_NOTICES, promise_notices, reasons
from core.store import stored
from core.study import PRESET, Progress, silent
from core.tables import Kind, as_frame, label_key
from core.validation import Splitter

FEWEST_RUNS, MOST_GRADES = 10, 30
_REVIEW_SETTINGS = {"accuracy", "thresholds", "costs", "budget", "critical", "critical_chance"}


@stored("quality")
class FusionClassifier(TableClassifier):
    """A tuned SVM, boosted trees, and those of the paper's SVMs that earn a weight, fused by Dempster's rule.

    By default a grade is accepted so that `accuracy` of the accepted grades are right, with 95% certainty, and
    at most the rest of any one grade's runs are accepted as another. `thresholds` sets the tests by hand
    instead; 'auto' is the paper's under its preset, and None otherwise. A run with `critical_chance` or more of a
    `critical` grade always goes to review.

    `costs` takes the place of both: by grade, the reviews that it costs to accept a run of it as another, or 1 if it
    is not named. With a `budget`, that share of the runs is reviewed, the dearest risks first.
    """

    splitter_: Splitter
    X_: np.ndarray
    y_: np.ndarray
    chosen_: np.ndarray
    """Marks the training runs that were graded because they went to review."""
    ensemble_: Ensemble
    held_out_: HeldOut
    held_out_names_: np.ndarray
    novelty_: NoveltyCheck
    policy_: Policy
    grade_column_: str
    name_column_: str | None

    def __init__(
        self,
        *,
        preset: str = "default",
        polynomial: bool = False,
        accuracy: float = 0.9,
        thresholds: Thresholds | Literal["auto"] | None = "auto",
        costs: Mapping[Any, float] | None = None,
        budget: float | None = None,
        critical: Any = (),
        critical_chance: float = 0.05,
        particles: int = 6,
        iterations: int = 5,
        random_state: int | None = 0,
    ) -> None:
        self.preset = preset
        self.polynomial = polynomial
        self.accuracy = accuracy
        self.thresholds = thresholds
        self.costs = costs
        self.budget = budget
        self.critical = critical
        self.critical_chance = critical_chance
        self.particles = particles
        self.iterations = iterations
        self.random_state = random_state

    @classmethod
    def as_published(cls, **settings: Any) -> Self:
        """The paper's C and γ, plain Dempster and its three thresholds."""
        if "accuracy" in settings:
            settings.setdefault("thresholds", None)
        return cls(preset="published", **settings)

    def fit(
        self,
        X: Any,
        y: Any,
        *,
        groups: Any = None,
        times: Any = None,
        names: pd.Series | None = None,
        chosen: Any = None,
        kinds: Mapping[str, Kind] | None = None,
        progress: Progress = silent,
    ) -> Self:
        """Learn from graded runs. Runs of one of `groups` are never split; `times` orders validation.

        `names` labels the runs in the review queue. `chosen` marks runs that have a grade only because they went to
        review: they are learned from, but are no fair sample, so they set no threshold and count in no score.
        """
        table, recipe = as_frame(X), self.recipe()
        data = Labelled.of(table, y, groups, times, kinds, "grade")
        self.classes_, graded = data.classes, data.rows
        if len(graded) < FEWEST_RUNS:
            raise InputError(
                f"Only {len(graded)} runs have a grade; at least {FEWEST_RUNS} are needed. Add runs."
            )
        if len(self.classes_) > MOST_GRADES:
            raise InputError(
                f"There are {len(self.classes_)} grades; the limit is {MOST_GRADES}. Merge rare ones."
            )
        self._requested_policy()  # A mistyped grade should not wait for the fit.

        self._note_columns(table.columns)
        self.schema_, self.splitter_ = data.schema, data.splitter
        self.X_, self.y_, self.n_rows_ = data.values, data.y, len(graded)
        self.chosen_ = (
            np.zeros(len(graded), dtype=bool) if chosen is None else np.asarray(chosen, bool)[graded]
        )
        if np.sum(~self.chosen_) < FEWEST_RUNS:
            raise InputError(
                f"Fewer than {FEWEST_RUNS} runs were graded without being chosen for review. Add ordinary runs."
            )
        self.ensemble_, held_out = Ensemble.fit(
            self.X_, self.schema_, self.y_, self.splitter_, recipe, progress
        )
        self.held_out_ = held_out.among(~self.chosen_, self.y_)
        self.novelty_ = NoveltyCheck.fit(self.X_, self.y_, self.ensemble_.features.scaling)
        self.notices_ = data.notices
        self.grade_column_ = str(getattr(y, "name", None) or "Grade")
        self.name_column_ = None if names is None else names.name
        self.held_out_names_ = run_names(table, names).to_numpy()[graded[self.held_out_.rows]]
        self._settle_policy()
        return self

    def recipe(self) -> Recipe:
        PRESET.check(self.preset)
        published = self.preset == "published"
        return Recipe(published, self.polynomial, self.particles, self.iterations, self.random_state)

    def with_review(self, **settings: Any) -> Self:
        """A copy with other `accuracy`, `thresholds`, `costs`, `budget`, `critical` or `critical_chance`.

        Nothing is refitted. Naming an accuracy or thresholds sets aside what would overrule it.
        """
        if others := set(settings) - _REVIEW_SETTINGS:
            raise InputError(f"Changing {quoted(others)} needs a new fit. Use `set_params` and `fit`.")
        changed = copy.copy(self)
        if "accuracy" in settings:
            changed.set_params(thresholds=None)
        if "accuracy" in settings or "thresholds" in settings:
            changed.set_params(costs=None, budget=None)
        changed.set_params(**settings)
        changed._settle_policy()
        return changed

    @property
    def grades(self) -> Grades:
        return Grades([name.strip() for name in self.class_names], self.grade_column_)

    def policy_for(self, held_out: HeldOut) -> Policy:
        """The review settings, with the thresholds chosen on these runs unless they are set by hand."""
        policy = self._requested_policy()
        if self.budget is not None:
            return policy.within(self.budget, held_out)
        if policy.costs or self._by_hand() is not None:
            return policy
        # No source can both learn a single run and be tested on it, so its limit would send every run to review.
        # That is right only if the grade is the one that the model is there to find.
        sought = {0, 1} if len(self.classes_) == 2 else {*self.grades.failures, *policy.critical}
        unguarded = [
            grade for grade, runs in enumerate(held_out.counts) if runs < (1 if grade in sought else 2)
        ]
        return policy.reaching(self.accuracy, held_out, unguarded)

    def _by_hand(self) -> Thresholds | None:
        if self.thresholds == "auto":
            return PUBLISHED_THRESHOLDS if self.preset == "published" else None
        return self.thresholds

    def _settle_policy(self) -> None:
        self.policy_ = self.policy_for(self.held_out_)
        others = (notice for notice in self.notices_ if notice.name not in PROMISE_NOTICES)
        self.notices_ = (*promise_notices(self.policy_, self.grades, self.held_out_), *others)

    def _reopened(self) -> None:
        """A file of version 1 has no limits per grade, but it has the held-out masses that set them."""
        if self.policy_ is None:
            self._settle_policy()

    def predict_proba(self, X: Any) -> np.ndarray:
        """The fused masses, a column for each of `classes_`."""
        readings = self._encoded(X)
        return fuse(self.ensemble_.source_masses(readings), self.ensemble_.exponents)

    def decide(self, X: Any) -> pd.DataFrame:
        """For each run: `grade`, `accepted`, `decision`, `reason`, `confidence`, `runner_up`, `conflict`, `notices`.

        `decision` is the grade's name or 'uncertain'. `conflict` is Dempster's, among the sources' own masses.
        """
        return self.judge(self.observe(X))

    def observe(self, X: Any) -> Runs:
        """Everything about some runs that the review settings do not change, each source's masses included."""
        rows = self._frame(X)
        encoded = self.schema_.encode(rows)
        return self.runs_from(rows.index, encoded.values, notices=encoded.notices)

    def runs_from(
        self,
        names: pd.Index,
        readings: np.ndarray,
        source_masses: np.ndarray | None = None,
        notices: np.ndarray | str = "",
    ) -> Runs:
        """`observe` for encoded readings, whose masses may be known already."""
        if source_masses is None:
            source_masses = self.ensemble_.source_masses(readings)
        doubts, texts = (
            self.novelty_.failures(readings),
            notices + self.novelty_.notices(readings, self.schema_),
        )
        if self.preset == "published":  # The paper has no such tests, so they only warn.
            texts[doubts["unusual"]] += "Unlike every training run."
            doubts = {}
        masses, conflict = fuse(source_masses, self.ensemble_.exponents), dempster(source_masses).conflict
        return Runs(names, readings, source_masses, masses, conflict, doubts, texts)

    def judge(self, runs: Runs) -> pd.DataFrame:
        """`decide` for runs already observed."""
        masses = runs.masses
        ranked = np.argsort(-masses, axis=1, kind="stable")
        failures = runs.doubts | self.policy_.failures(masses)
        wording = reasons(self.policy_, self.grades, masses)
        texts = [np.asarray(wording[test], dtype=object) for test in failures]
        accepted = ~np.any(list(failures.values()), axis=0)
        names = np.array(self.class_names, dtype=object)
        return pd.DataFrame(
            {
                "grade": self.classes_[ranked[:, 0]],
                "accepted": accepted,
                "decision": np.where(accepted, names[ranked[:, 0]], "uncertain"),
                "reason": np.select(list(failures.values()), texts, ""),
                "confidence": masses.max(axis=1),
                "runner_up": self.classes_[ranked[:, 1]],
                "conflict": runs.conflict,
                "notices": pd.Series(runs.notices, dtype="str").str.strip().array,
            },
            runs.names,
        )

    def _requested_policy(self) -> Policy:
        for name in ("accuracy", "critical_chance"):
            if not 0 < getattr(self, name) < 1:
                raise InputError(
                    f"`{name}` must lie between 0 and 1, such as 0.9, not {getattr(self, name)}."
                )
        several = isinstance(self.critical, Iterable) and not isinstance(self.critical, str)
        critical = list(self.critical) if several else [self.critical]
        marked = tuple(sorted(set(self._numbers(critical, "The critical grade"))))
        if self.budget is not None and not 0 <= self.budget <= 1:
            raise InputError(f"`budget` is a share of the runs from 0 to 1, such as 0.1, not {self.budget}.")
        if self.costs is not None and not isinstance(self.costs, Mapping):
            raise InputError(f"`costs` gives a cost by grade, such as {{'fail': 20}}, not {self.costs!r}.")
        if not self.costs and self.budget is None:
            return Policy(self._by_hand() or Thresholds(), marked, self.critical_chance)
        given, costs = self.costs or {}, [1.0] * len(self.classes_)
        for number, (grade, cost) in zip(
            self._numbers(given, "The costed grade"), given.items(), strict=True
        ):
            costs[number] = cost_of(grade, cost)
        return Policy(Thresholds(), marked, self.critical_chance, costs=tuple(costs))

    def _numbers(self, grades: Iterable[Any], what: str) -> list[int]:
        numbers = {label_key(name): number for number, name in enumerate(self.class_names)}
        if unknown := [grade for grade in grades if label_key(grade) not in numbers]:
            raise InputError(
                f"{what} {quoted(unknown)} is not in the data. Choose among {quoted(self.class_names, 30)}."
            )
        return [numbers[label_key(grade)] for grade in grades]
