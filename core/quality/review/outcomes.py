"""What becomes of graded runs under a policy: the one count of failures caught and missed."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.errors import Notice
from core.quality.review.grades import Grades
from core.quality.review.policy import Policy
from core.quality.review.wording import settings_text
from core.study import Validation
from core.validation import Estimate, share_interval
from core.wording import percent

FATES = "Graded rightly", "Reviewed", "Graded wrongly"
_ABOUT_THE_POLICY = {"accuracy_not_met", "grade_not_protected", "settings_changed"}


@dataclass(frozen=True)
class Outcome:
    """A run is caught if it gets its own grade or goes to a person, and missed if it is accepted as another."""

    by_grade: pd.DataFrame
    """A row a grade: its runs, their `FATES`, and the share caught with a 95% interval."""
    subject: str
    """What `caught` and `missed` count: the critical grades, the failures, or else the grade worst served."""
    caught: int
    missed: int
    accuracy: Estimate
    """Of the accepted runs."""
    caught_share: Estimate
    reviewed_share: Estimate

    @classmethod
    def of(
        cls, grades: Grades, policy: Policy, runs: pd.DataFrame, typical: np.ndarray | bool = True
    ) -> "Outcome":
        """`runs` has the columns `grade`, `predicted`, `accepted` and `unit`. Shares of all runs count `typical`."""
        y, predicted, accepted, units = (
            runs[name].to_numpy() for name in ("grade", "predicted", "accepted", "unit")
        )
        right = predicted == y
        wrong, rows = accepted & ~right, []
        for grade in range(len(grades.names)):
            own = y == grade
            fates = [np.sum(own & fate) for fate in (accepted & right, ~accepted, wrong)]
            rows.append((own.sum(), *fates, *share_interval(~wrong[own], units[own])))
        columns = ["Runs", *FATES, "Caught", "Low", "High"]
        by_grade = pd.DataFrame(rows, pd.Index(grades.names, name="Grade"), columns)
        subject, counted = _subject(grades, policy, by_grade)
        # One kind of failure that is graded as another is still not taken for a good run.
        own = np.isin(y, counted)
        passed = (accepted & ~np.isin(predicted, counted))[own]
        kept, typical = accepted & typical, np.broadcast_to(typical, y.shape)
        reviewed = share_interval(~accepted[typical], units[typical])
        accuracy = share_interval(right[kept], units[kept])
        caught = share_interval(~passed, units[own])
        return cls(by_grade, subject, int(np.sum(~passed)), int(passed.sum()), accuracy, caught, reviewed)

    @property
    def reviewed(self) -> float:
        return self.reviewed_share.value

    def headline(self) -> str:
        """Such as 'Failures: 91 of 100 caught, 9 missed; 24% of runs reviewed'."""
        reviewed = {0.0: "no", 1.0: "all"}.get(self.reviewed, f"{percent(self.reviewed)} of")
        return (
            f"{self.subject}: {self.caught:,} of {self.caught + self.missed:,} caught, {self.missed:,} missed; "
            f"{reviewed} runs reviewed"
        )

    def detail(self) -> str:
        text = "Caught means graded rightly or sent to a person."
        if self.reviewed < 1:
            text += f" Of the grades given without review, {self.accuracy.percent()} are right."
        return text

    def shortfalls(self, policy: Policy) -> list[Notice]:
        """Warnings for each part of the promise that these runs clearly break."""
        if policy.accuracy is None:
            return []
        asked, notices = f"{100 * policy.accuracy:g}%", []
        remedy = "The line may drift, or differ between groups: refit on recent runs, or ask for more."
        if self.accuracy.high < policy.accuracy:
            text = f"Of the grades given without review, {self.accuracy.percent()} are right, not {asked}."
            notices.append(Notice("accuracy_not_met", f"{text} {remedy}"))
        short = self.by_grade["Caught"][self.by_grade["High"] < policy.accuracy]
        if len(short):
            shares = ", ".join(f"{share:.0%} of '{name}'" for name, share in short.items())
            text = f"Under {asked} of a grade's runs are caught: {shares}."
            notices.append(Notice("grade_not_protected", f"{text} {remedy}"))
        return notices


def _subject(grades: Grades, policy: Policy, by_grade: pd.DataFrame) -> tuple[str, tuple[int, ...]]:
    runs = by_grade["Runs"].to_numpy()
    if runs[list(policy.critical)].any():
        return "Critical runs", policy.critical
    if runs[list(grades.failures)].any():
        return "Failures", grades.failures
    if len(runs) == 2 and runs.all():
        return f"{grades.heading(rarer := int(runs.argmin()))} (the rarer)", (rarer,)
    worst = int(np.lexsort((runs, by_grade["Caught"]))[0])
    return f"{grades.heading(worst)} (worst served)", (worst,)


def tested_runs(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """A validation's runs, as `Outcome.of` takes them."""
    return tables["runs"].assign(predicted=tables["masses"].to_numpy().argmax(axis=1))


def stated(
    grades: Grades, policy: Policy, tables: dict[str, pd.DataFrame], notices: tuple[Notice, ...]
) -> Validation:
    """A validation, with the headline and the warnings that its decisions give. The headline names its settings."""
    runs = tested_runs(tables)
    outcome = Outcome.of(grades, policy, runs)
    accuracy = share_interval(runs["predicted"] == runs["grade"], runs["unit"].to_numpy())
    settings = settings_text(policy, grades)
    headline = f"{outcome.headline()} ({settings}); accuracy {accuracy.percent()}"
    tables = tables | {"settings": pd.DataFrame({"settings": [settings]})}
    return Validation(headline, tables, (*notices, *outcome.shortfalls(policy)))


def _tests(grades: Grades, policy: Policy, validation: Validation) -> bool:
    """Whether a validation was made under this policy. One from a file of version 1 never was."""
    settings = validation.tables.get("settings")
    return settings is not None and settings.iloc[0, 0] == settings_text(policy, grades)


def tested_under(grades: Grades, policy: Policy, validation: Validation) -> pd.DataFrame:
    """`tested_runs` with this policy's decisions."""
    runs = tested_runs(validation.tables)
    if _tests(grades, policy, validation):
        return runs
    return runs.assign(accepted=policy.accepts(validation.tables["masses"].to_numpy()) & ~runs["doubted"])


def restated(grades: Grades, policy: Policy, validation: Validation) -> Validation:
    """A validation's masses under the policy in force, which may not be the one that it tested."""
    if _tests(grades, policy, validation):
        return validation
    runs = tested_under(grades, policy, validation).drop(columns="predicted")
    kept = (notice for notice in validation.notices if notice.name not in _ABOUT_THE_POLICY)
    text = "The review thresholds were set after this validation, and are applied to its masses."
    notices = (*kept, Notice("settings_changed", text, "info"))
    return stated(grades, policy, validation.tables | {"runs": runs}, notices)
