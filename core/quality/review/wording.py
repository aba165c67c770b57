"""A policy in words: why a run goes to review, and what the training runs cannot promise."""

import numpy as np

from core.errors import Notice, quoted
from core.quality.fusion.held_out import HeldOut
from core.quality.review.grades import Grades
from core.quality.review.policy import Policy
from core.validation import rows_needed

PROMISE_NOTICES = {"accuracy_out_of_reach", "grade_too_rare", "over_budget"}


def settings_text(policy: Policy, grades: Grades) -> str:
    """Such as "90% accuracy asked, with '5' critical from 5%". Two policies of one model differ only if this does."""
    limits = policy.thresholds
    text = f"thresholds {limits.lead:g}, {limits.rest:g} and {limits.confidence:g}"
    if policy.accuracy is not None:
        text = f"{100 * policy.accuracy:g}% accuracy asked"
    if policy.costs:
        costs = (
            f"'{name}' {cost:g}" for name, cost in zip(grades.names, policy.costs, strict=True) if cost != 1
        )
        text = f"a miss costs: {', '.join(costs) or '1'}"
    if policy.budget is not None:
        text = f"budget of {100 * policy.budget:g}% of runs; {text}"
    if policy.critical:
        critical = quoted((grades.names[grade] for grade in policy.critical), len(policy.critical))
        text += f", with {critical} critical from {100 * policy.critical_chance:g}%"
    return text


def reasons(policy: Policy, grades: Grades, masses: np.ndarray) -> dict[str, str | np.ndarray]:
    """For each test, what to say of a run that fails it: one text, or one for each run."""
    limits, critical = policy.thresholds, quoted(grades.names[grade] for grade in policy.critical)
    texts: dict[str, str | np.ndarray] = {
        "unread": "Too many readings are missing.",
        "unusual": "The run is unlike every training run.",
        "critical": f"A critical grade ({critical}) is at least {100 * policy.critical_chance:g}% likely.",
        "rival": "",
        "risk": "",
        "confidence": f"The model must be over {limits.confidence:.1%} sure to grade a run unreviewed.",
        "lead": f"The best two grades are too close: the lead must exceed {limits.lead:.0%}.",
        "rest": f"Too many grades are possible: beyond the best two, they must stay under {limits.rest:.0%}.",
    }
    if policy.costs:
        stakes = masses * policy.costs
        stakes[np.arange(len(masses)), masses.argmax(axis=1)] = -1
        why = "that risk costs more than a review"
        if policy.budget is not None:
            why = f"it is among the riskiest {100 * policy.budget:g}% of runs"
        risk = [f"It could be {grades.label(grade)}, and {why}." for grade in range(len(policy.costs))]
        return texts | {"risk": np.array(risk, dtype=object)[stakes.argmax(axis=1)]}
    if policy.accuracy is None:
        return texts
    if policy.out_of_reach:
        unreached = f"The training runs cannot promise {100 * policy.accuracy:g}% accuracy."
        return texts | {"rival": unreached, "confidence": unreached}
    rival = [
        f"It could be {grades.label(grade)}, which is ruled out only below {_small_percent(limit)}."
        for grade, limit in enumerate(policy.limits)
    ]
    likeliest = np.where(policy.rivals(masses), masses, -1).argmax(axis=1)
    return texts | {"rival": np.array(rival, dtype=object)[likeliest]}


def promise_notices(policy: Policy, grades: Grades, held: HeldOut) -> list[Notice]:
    """Warnings if the budget or the accuracy asked for is out of reach, and of grades too rare to vouch for."""
    if policy.budget is not None:
        critical = policy.failures(held.masses[held.typical])["critical"].mean()
        if critical > policy.budget:
            text = (
                f"The critical grades alone send {critical:.0%} of runs to review, which is over the budget. "
                "Raise the budget, or the chance from which they are reviewed."
            )
            return [Notice("over_budget", text)]
    if policy.accuracy is None:
        return []
    asked, notices = f"{100 * policy.accuracy:g}%", []
    if policy.out_of_reach:
        text = f"These data cannot promise {asked} accuracy, so every run goes to review."
        if len(curve := policy.curve(held)):
            best = curve.loc[curve["floor"].idxmax()]
            most = np.floor(100 * best["floor"])
            text += f" The most they can promise is {most:.0f}%, on {best['share']:.0%} of runs."
        notices.append(Notice("accuracy_out_of_reach", f"{text} Ask for less, or add graded runs."))
    if rare := [grade for grade in policy.too_rare if policy.limits[grade] <= 1]:
        needed = rows_needed(policy.accuracy)
        share = policy.rivals(held.masses[held.typical])[:, rare].any(axis=1).mean()
        text = (
            f"Too rare to vouch for at {asked}: {quoted(grades.names[grade] for grade in rare)}. That takes "
            f"{needed} independent held-out runs of a grade. The most cautious threshold that the runs allow is used "
            f"instead, and sends {share:.0%} of all runs to review. Add such runs, or merge the grade with another."
        )
        notices.append(Notice("grade_too_rare", text))
    if single := [grade for grade in policy.too_rare if policy.limits[grade] > 1]:
        text = (
            f"Too rare to vouch for: {quoted(grades.names[grade] for grade in single)}. A single run sets no "
            "threshold, so others like it will not be caught. Add such runs, or correct the grade if it is a slip."
        )
        notices.append(Notice("grade_too_rare", text))
    return notices


def _small_percent(mass: float) -> str:
    return np.format_float_positional(100 * mass, precision=2, fractional=False, trim="-") + "%"
