"""The controls of a plan: its kind, its size, and its bounds or factors."""

from dataclasses import replace
from functools import partial
from typing import Any

from core.performance import Factor, PerformanceBrief, free_factors
from pages import live
from pages.press_views import View
from pages.press_views.best import bound_boxes, question

_KINDS = {
    "Towards the goal": "goal",
    "Towards the goal, from a list": "list",
    "Fill the gaps in the data": "gaps",
    "Optimal plan within the limits": "optimal",
    "Full factorial": "factorial",
    "Fractional factorial": "fraction",
    "Central composite": "composite",
    "Box-Behnken": "box-behnken",
    "Latin hypercube": "hypercube",
}
_TERMS = {"Main effects": "linear", "With interactions": "interactions", "With curves too": "quadratic"}
_FACTORIALS = ("factorial", "fraction")
CLASSICAL = (*_FACTORIALS, "composite", "box-behnken", "hypercube")
_SIZES = {
    "runs": ("Runs", ("goal", "list", "gaps", "optimal", "fraction", "hypercube")),
    "replicates": ("Replicates", _FACTORIALS),
    "blocks": ("Blocks", (*_FACTORIALS, "composite")),
    "centre_points": ("Centre points", (*_FACTORIALS, "composite", "box-behnken")),
}


def _edit(view: View, **fields: Any) -> None:
    view.change("the plan", lambda brief: replace(brief, plan=replace(brief.plan, **fields)))


def _resize(view: View, field: str, value: float | None) -> None:
    usual = 1 if field in ("replicates", "blocks") else None
    _edit(view, **{field: usual if value is None else round(value)})


def controls(view: View) -> list[live.Content]:
    """The kind of plan, and the numbers that it takes."""
    plan = view.brief.plan
    chosen = next(label for label, kind in _KINDS.items() if kind == plan.kind)
    found: list[live.Content] = [
        live.select(
            "plan", "Plan", _KINDS, chosen, lambda kind: _edit(view, kind=kind, runs=None), labelled=False
        )
    ]
    for field, (label, kinds) in _SIZES.items():
        if plan.kind in kinds:
            value = (
                plan.count
                if field == "runs" and plan.kind not in ("optimal", "fraction")
                else getattr(plan, field)
            )
            found.append(live.number(field, label, value, partial(_resize, view, field), placeholder="usual"))
    if plan.kind == "optimal":
        terms = next(label for label, each in _TERMS.items() if each == plan.terms)
        found.append(
            live.select(
                "terms", "To estimate", _TERMS, terms, lambda new: _edit(view, terms=new), labelled=False
            )
        )
    return found


def _factors(view: View) -> tuple[Factor, ...]:
    """Those that the user listed or, until they do, the model's."""
    problem = view.brief.problem(view.model)
    return view.brief.plan.factors or view.memo("factors", partial(free_factors, problem), question(view))


def _change_factor(view: View, at: int, part: str, value: str) -> None:
    """The row after the last is a new factor, and no name removes one."""

    def make(brief: PerformanceBrief) -> PerformanceBrief:
        factors = list(brief.plan.factors or _factors(view))
        changed = replace(factors[at] if at < len(factors) else Factor(""), **{part: value.strip()})
        factors[at : at + 1] = [changed] if changed.name else []
        return replace(brief, plan=replace(brief.plan, factors=tuple(factors)))

    view.change("the plan", make)


def ranges(view: View) -> live.Content:
    """The factors of a classical plan, or else the bounds."""
    model = view.model
    if view.brief.plan.kind not in CLASSICAL:
        columns = (model.schema_.columns[at] for at in model.free)
        bounds = [[each.name, *bound_boxes(view, each)] for each in columns if not each.levels]
        note = live.caption(
            "Trials may go beyond the data if you set a bound there. Goal and limits are in Best design."
        )
        return live.more("Bounds", live.grid(["Variable", "Lowest", "Highest"], bounds), note)
    rows = []
    for at, factor in enumerate([*_factors(view), Factor("")]):
        change = partial(_change_factor, view, at)
        name = live.text_box(
            f"factor.{at}",
            f"Variable {at + 1}",
            factor.name,
            partial(change, "name"),
            placeholder="Add a variable",
            labelled=False,
        )
        levels = live.text_box(
            f"levels.{at}",
            f"Levels of {factor.name}",
            factor.levels,
            partial(change, "levels"),
            placeholder="10; 20",
            labelled=False,
        )
        rows.append([name, levels if factor.name else None])
    return [
        live.grid(["Variable", "Levels, with ; between"], rows),
        live.caption("Rename or add variables to plan for any product. An empty name removes one."),
    ]
