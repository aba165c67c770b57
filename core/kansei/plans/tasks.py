"""Which products to offer side by side: choice tasks that are D-efficient for the logit."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import ceil, comb

import numpy as np
import pandas as pd
from scipy.linalg import block_diag
from scipy.special import expit

from core.errors import InputError, quoted
from core.kansei.forms.design import Design
from core.kansei.plans.planning import RESPONDENT, check_respondents
from core.kansei.plans.search import allowed_design, improve, orthonormal_coding, random_forms, tangled
from core.plans import d_efficiency
from core.rules import Forbidden
from core.study import Progress, silent

MOST_ALTERNATIVES, MOST_TASKS, MOST_VERSIONS = 8, 30, 50
VERSION, TASK, ALTERNATIVE, CHOSEN = "Version", "Task", "Alternative", "Chosen"
HEADINGS = (RESPONDENT, VERSION, TASK, ALTERNATIVE, CHOSEN)
# Of the levels that chance repeats within a task, this share stays. With none, a person who insists on one level
# never has to weigh the other elements.
_OVERLAP = 0.25
# Only differences within a task inform the logit. A little weight on the tasks' means makes levels equally frequent.
_BETWEEN_TASKS = 0.3
_TASTES = 1.5
"""The assumed standard deviation between people of the difference of two levels' part-worths."""
_GOOD_MARGIN = 0.05


@dataclass(frozen=True)
class Precision:
    """The 95% margin of the share that one of two products wins, if they differ in one level and are about even."""

    respondents: int
    margins: dict[str, float]
    """By element, for its least certain two levels."""
    needed: int
    """The respondents who bring every margin down to 5 points."""

    @property
    def text(self) -> str:
        worst = max(self.margins, key=self.margins.__getitem__)
        least, most = (f"±{100 * bound(self.margins.values()):.0f}" for bound in (min, max))
        margin = f"{most} points" if least == most else f"{least} points, or {most} for {worst}"
        people = f"{self.respondents:,} {'person' if self.respondents == 1 else 'people'}"
        more = f" For ±5, ask about {self.needed:,}." if self.needed > self.respondents else ""
        return f"With {people}, the share that prefers one level to another will be known to about {margin}.{more}"


@dataclass(frozen=True)
class ChoicePlan:
    """The tasks of a choice survey. Each person answers one version."""

    design: Design
    forms: np.ndarray
    """(versions, tasks, alternatives, elements)"""
    none: bool = False
    """Whether each task also offers "none of these"."""

    @property
    def versions(self) -> int:
        return len(self.forms)

    @property
    def elements(self) -> list[str]:
        return self.design.elements

    @property
    def tasks(self) -> pd.DataFrame:
        """A row an alternative, under its version and task."""
        places = np.indices(self.forms.shape[:3]).reshape(3, -1) + 1
        levels = self.design.named(self.forms.reshape(-1, self.forms.shape[-1]))
        return pd.DataFrame(dict(zip((VERSION, TASK, ALTERNATIVE), places, strict=True)) | levels)

    def tasks_of(self, version: int) -> list[list[dict[str, str]]]:
        """Each task's forms in one version, counted from 0."""
        levels = self.design.levels.items()
        return [
            [{name: each[at] for (name, each), at in zip(levels, form, strict=True)} for form in task]
            for task in self.forms[version].tolist()
        ]

    @property
    def efficiency(self) -> float:
        """D-efficiency for the logit with equal part-worths, against tasks with the least overlap that can be."""
        count, sizes = self.forms.shape[2], self.design.sizes
        coded = _centred(self._coded(orthonormal_coding(self.design))[..., 1:])
        times, extra = np.divmod(count, sizes)
        alike = (extra * (times + 1) ** 2 + (sizes - extra) * times**2) / count**2
        best = np.repeat(sizes * (1 - alike), sizes - 1) / np.repeat(sizes - 1, sizes - 1)
        return d_efficiency(coded.reshape(-1, len(best)) / np.sqrt(best))

    def _coded(self, coding: np.ndarray) -> np.ndarray:
        """(versions, tasks, alternatives, the coding's columns)"""
        marks = self.design.indicators(self.forms.reshape(-1, self.forms.shape[-1]))
        return (marks @ coding).reshape(*self.forms.shape[:3], -1)

    def precision(self, respondents: int) -> Precision:
        """What so many people will tell, from the logit's information and a usual spread of tastes."""
        coding = orthonormal_coding(self.design)[:, 0 if self.none else 1 :]
        coded = _centred(np.pad(self._coded(coding), ((0, 0), (0, 0), (0, int(self.none)), (0, 0))))
        rows = coded.reshape(-1, coding.shape[1])
        # Clear favourites make real tasks about half as telling as tasks between equals. They tell less still where
        # a person makes fewer comparisons than there are part-worths. Both factors come from simulated surveys.
        _, tasks, alternatives, _ = self.forms.shape
        loss = 2 * max(1, (self.design.parameters - 1) / (tasks * (alternatives - 1))) ** 2
        one_person = rows.T @ rows / (loss * self.versions * coded.shape[2])
        covariance = coding @ np.linalg.inv(one_person) @ coding.T
        own = covariance.diagonal()
        differences = own[:, None] + own - 2 * covariance + _TASTES**2
        # Tastes that differ also flatten a share's response to the mean part-worth.
        slope = 1 / np.sqrt(1 + np.pi * _TASTES**2 / 8)
        spread = {
            name: 1.96 * slope * np.sqrt(differences[self.design.slots(at), self.design.slots(at)].max())
            for at, name in enumerate(self.elements)
            if self.design.sizes[at] > 1
        }
        margins = {name: float(expit(each / np.sqrt(respondents)) - 0.5) for name, each in spread.items()}
        needed = (max(spread.values()) / (4 * _GOOD_MARGIN)) ** 2
        return Precision(respondents, margins, 10 * ceil(needed / 10))

    def questionnaire(self, respondents: int = 30) -> pd.DataFrame:
        """A blank table with a row an alternative. Respondents take the versions in turn."""
        _, tasks, alternatives, _ = self.forms.shape
        offered = alternatives + self.none
        check_respondents(respondents, tasks * offered)
        person, task, alternative = np.indices((respondents, tasks, offered)).reshape(3, -1)
        forms = self.forms[person % self.versions, task, np.minimum(alternative, alternatives - 1)]
        levels = pd.DataFrame(self.design.named(forms))
        levels[alternative == alternatives] = None
        places = pd.DataFrame({RESPONDENT: person + 1, TASK: task + 1, ALTERNATIVE: alternative + 1})
        return places.join(levels).assign(**{CHOSEN: np.nan})


def _centred(coded: np.ndarray) -> np.ndarray:
    return coded - coded.mean(axis=-2, keepdims=True)


def plan_choices(
    elements: Mapping[str, Sequence[object]],
    *,
    alternatives: int = 3,
    tasks: int = 10,
    versions: int = 10,
    none: bool = False,
    forbidden: Iterable[Forbidden] = (),
    random_state: int = 0,
    progress: Progress = silent,
) -> ChoicePlan:
    """Choose `tasks` tasks for each person. Each version makes up for what those before it tell least about."""
    for name, value, least, most in (
        ("Products a task", alternatives, 2, MOST_ALTERNATIVES),
        ("Tasks a person", tasks, 1, MOST_TASKS),
        ("Versions", versions, 1, MOST_VERSIONS),
    ):
        if not least <= value <= most:
            raise InputError(f"{name}: expected {least} to {most}, found {value}.")
    design, clash = allowed_design(elements, forbidden, HEADINGS)
    random, free = np.random.default_rng(random_state), design.parameters - 1
    if (comparisons := versions * tasks * (alternatives - 1)) < free:
        raise InputError(
            f"These elements have {free} part-worths to estimate, but the tasks make only {comparisons} "
            "comparisons. Add tasks or versions."
        )
    pool = random_forms(design, 500, clash, random)
    if (possible := comb(len(pool), alternatives)) < tasks:
        raise InputError(
            f"The {len(pool)} possible forms make only {possible} different tasks of {alternatives} products, "
            f"not {tasks}. Ask for fewer tasks or fewer products a task, or add a level."
        )
    coding = orthonormal_coding(design)
    known, planned = np.zeros((design.parameters,) * 2), []
    # Where few versions must do, the best of several starts is worth its time.
    tries = 1 if free > 60 else ceil(8 / versions)
    for at in range(versions):
        progress(at / versions, f"Planning version {at + 1}")
        # A small plan has no information to spare for overlap.
        overlap = _OVERLAP if comparisons >= 2 * free else 0
        starts = (_random_tasks(pool, tasks, alternatives, random) for _ in range(tries))
        found = [_improved(design, start, clash, known, overlap, random) for start in starts]
        totals = [known + _information(design, each, coding) for each in found]
        best = int(np.argmax([np.linalg.slogdet(each + 1e-4 * np.eye(len(each)))[1] for each in totals]))
        known = totals[best]
        planned.append(random.permutation(np.array([random.permutation(task) for task in found[best]])))
    plan = ChoicePlan(design, np.array(planned), none)
    if plan.efficiency == 0:
        coded = _centred(plan._coded(design.expansion())).reshape(-1, design.parameters)
        coded[:, 0] = 1
        remedy = (
            "Allow a pair, or merge those elements into one." if clash.any() else "Add tasks or versions."
        )
        raise InputError(
            f"These tasks cannot tell the effects of {quoted(tangled(design, coded))} apart. {remedy}"
        )
    return plan


def _random_tasks(pool: np.ndarray, tasks: int, alternatives: int, random: np.random.Generator) -> np.ndarray:
    drawn: dict[frozenset[int], np.ndarray] = {}
    while len(drawn) < tasks:
        picked = random.choice(len(pool), alternatives, replace=False)
        drawn[frozenset(picked.tolist())] = pool[picked]
    return np.array(list(drawn.values()))


def _information(design: Design, tasks: np.ndarray, coding: np.ndarray) -> np.ndarray:
    """What the search counts of some tasks: X'X, with the tasks' own effects taken out."""
    rows = design.indicators(tasks.reshape(-1, tasks.shape[-1])) @ coding
    sums = rows.reshape(*tasks.shape[:2], -1).sum(axis=1)
    return rows.T @ rows - sums.T @ sums / (tasks.shape[1] + _BETWEEN_TASKS)


def _improved(
    design: Design,
    tasks: np.ndarray,
    clash: np.ndarray,
    known: np.ndarray,
    overlap: float,
    random: np.random.Generator,
) -> np.ndarray:
    """With equal part-worths, the logit's information is that of a linear model with an effect for each task."""
    count, alternatives, elements = tasks.shape
    forms = tasks.reshape(-1, elements).copy()
    tasks = forms.reshape(tasks.shape)

    def overlaps(task: np.ndarray) -> np.ndarray:
        return (np.diff(np.sort(task, axis=-2), axis=-2) == 0).any(axis=-2)

    def members(task: np.ndarray) -> frozenset[bytes]:
        return frozenset(form.tobytes() for form in task)

    kept = overlaps(tasks) & (random.random((count, elements)) < overlap)
    taken = [members(task) for task in tasks]

    def allows(row: int, form: np.ndarray) -> bool:
        at, place = divmod(row, alternatives)
        task = tasks[at].copy()
        task[place] = form
        new = members(task)
        if len(new) < alternatives or new in taken or (kept[at] & ~overlaps(task)).any():
            return False
        taken[at] = new
        return True

    blocks = np.repeat(np.eye(count), alternatives, axis=0)
    passes = 30 if design.parameters <= 60 else 8
    improve(design, forms, clash, allows, passes, blocks, block_diag(known, _BETWEEN_TASKS * np.eye(count)))
    return tasks
