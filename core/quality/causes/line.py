"""The causes of failure on the whole line, in its own words."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.errors import quoted
from core.quality.causes.rules import FEWEST_FAILURES, Rule, find_rules
from core.quality.model import FusionClassifier
from core.tables import Schema
from core.wording import percent

ASSOCIATION = "This is association, not proof: try a change on the line before you rely on it."
RATES = ("Rate", "Rate in other runs", "Confirming rate", "Confirming rate in other runs")


def sought_grades(model: FusionClassifier, names: Sequence[str] = ()) -> tuple[int, ...]:
    """The grades that count as failing: those named, or else the plain failures or the critical grades.

    Failing that, it is the rarer of two, the far end of a scale such as 1 to 5, or the last.
    """
    named, count = (
        tuple(grade for grade, name in enumerate(model.class_names) if name in names),
        len(model.classes_),
    )
    for grades in (named, model.grades.failures, model.policy_.critical):
        if 0 < len(grades) < count:
            return tuple(grades)
    if count == 2:
        return (int(model.y_.mean() <= 0.5),)
    is_scale = all(len(name) == 1 or name.isdecimal() for name in model.grades.names)
    return tuple(range(count - (count // 2 if is_scale else 1), count))


def outcome_name(model: FusionClassifier, grades: tuple[int, ...]) -> str:
    """'failure', or else 'grade 4 or 5'."""
    return (
        "failure"
        if grades == model.grades.failures
        else " or ".join(map(model.grades.label, grades)).replace(" or grade ", " or ")
    )


@dataclass(frozen=True)
class Causes:
    schema: Schema
    outcome: str
    runs: int
    failures: int
    rules: tuple[Rule, ...]

    @classmethod
    def of(cls, model: FusionClassifier, grades: tuple[int, ...]) -> "Causes":
        """From the training runs, less those that were picked out for review, which would distort every rate."""
        fair = np.flatnonzero(~model.chosen_)
        failed = np.isin(model.y_[fair], grades)
        rules = find_rules(model.schema_, model.X_[fair], failed, model.splitter_.take(fair))
        return cls(model.schema_, outcome_name(model, grades), len(fair), int(failed.sum()), tuple(rules))

    @property
    def _failures(self) -> str:
        return "failures" if self.outcome == "failure" else f"runs of {self.outcome}"

    @property
    def title(self) -> str:
        return (
            f"What goes with {self.outcome}" if self.rules else f"Nothing found that goes with {self.outcome}"
        )

    @property
    def caveat(self) -> str:
        if self.rules:
            overlap = " Rules overlap, so what they avoid does not add up." if len(self.rules) > 1 else ""
            return ASSOCIATION + overlap
        counts = f"{self.failures:,} {self._failures} among {self.runs:,}"
        if min(self.failures, self.runs - self.failures) < FEWEST_FAILURES:
            return (
                f"There are {counts}. Confirming a rule takes at least {FEWEST_FAILURES}, and as many others."
            )
        return (
            f"With {counts}, no rule that half of the runs suggested held on the other half. "
            "The cause may be weak, or something that is not measured."
        )

    def when(self, rule: Rule) -> str:
        return " and ".join(condition.words(self.schema) for condition in rule.conditions)

    def sentence(self, rule: Rule) -> str:
        """'Tool wear above 190: 23% fail, against 2%'."""
        verb, found = "fail" if self.outcome == "failure" else f"are {self.outcome}", rule.everywhere
        return f"{self.when(rule)}: {percent(found.rate)} {verb}, against {percent(found.other_rate)}"

    def detail(self, rule: Rule) -> str:
        """What acting on a rule would avoid, and how it was confirmed."""
        checked = rule.confirmation
        return (
            f"Acting on these {rule.everywhere.runs:,} runs would avoid about {rule.avoided:,.0f} of the "
            f"{self.failures:,} {self._failures}. Confirmed on {checked.runs + checked.other_runs:,} runs that did "
            f"not suggest it: {percent(checked.rate)} against {percent(checked.other_rate)}."
        )

    def together(self, rule: Rule) -> str:
        """The sensors that move with the rule's own."""
        groups: dict[tuple[str, bool], list[str]] = {}
        for each in rule.companions:
            groups.setdefault((self.schema.names[each.of], each.follows), []).append(
                self.schema.names[each.sensor]
            )
        sentences = []
        for (name, follows), others in groups.items():
            ending = "s" if len(others) == 1 else ""
            if follows:
                sentences.append(f"{quoted(others, 2)} only follow{ending} '{name}'.")
            else:
                sentences.append(
                    f"{quoted(others, 2)} move{ending} with '{name}', and these runs cannot tell which matters."
                )
        return " ".join(sentences)

    def table(self) -> pd.DataFrame:
        rows = [
            (
                rule.everywhere.runs,
                rule.everywhere.rate,
                rule.everywhere.other_rate,
                round(rule.avoided),
                rule.confirmation.rate,
                rule.confirmation.other_rate,
                ", ".join(self.schema.names[each.sensor] for each in rule.companions),
            )
            for rule in self.rules
        ]
        columns = ["Runs", *RATES[:2], "Avoided", *RATES[2:], "Moves with"]
        return pd.DataFrame(rows, pd.Index(map(self.when, self.rules), name="Rule"), columns)
