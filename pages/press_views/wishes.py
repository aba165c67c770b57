"""Formulas, limits and goals, typed in the user's words."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from core.errors import InputError
from core.formulas import FUNCTIONS, written
from core.performance import Bounds, PerformanceBrief
from pages import live
from pages.press_views import View

_MOST_NAMES, _MOST_LETTERS = 300, 20_000
Change = Callable[[PerformanceBrief, str], PerformanceBrief]


def _enter(view: View, key: str, what: str, change: Change, text: str) -> None:
    """Text that cannot be read stays in its box to be mended, with the reason below it."""
    try:
        change(view.brief, text)
        view.change(what, lambda brief: change(brief, text))
        view.space.memos.pop("misread", None)
    except InputError as error:
        view.space.memos["misread"] = (view.key(key), (text, str(error)))


def _box(view: View, key: str, label: str, text: str, change: Change, hint: str = "") -> live.Content:
    """With `text`, it shows a clause that exists, which an empty box or the cross removes."""
    where, misread = view.space.memos.get("misread", (None, None))
    typed, reason = misread if where == view.key(key) else (text, "")
    enter = partial(_enter, view, key, f"the {key.partition('.')[0]}", change)
    box = live.node(
        "textarea",
        key=key,
        value=typed,
        placeholder=hint,
        rows=1,
        spellcheck="false",
        aria_label=label,
        handler=lambda new: enter(str(new)[:_MOST_LETTERS]),
    )
    cross = live.node(
        "button.clear",
        "×",
        type="button",
        key=f"remove.{key}",
        handler=lambda _: enter(""),
        aria_label=f"Remove {text or label}",
        disabled=not (text or reason),
    )
    return [
        live.node("div.line", box, cross, key=f"line-{key}"),
        live.node("p.error", reason, role="alert") if reason else None,
    ]


def _formula(view: View, old: str, brief: PerformanceBrief, text: str) -> PerformanceBrief:
    said = view.model.requirements
    changed = brief.defining(said, text)
    if old and text.partition("=")[0].strip(" `") != old:
        changed = replace(
            changed, formulas={name: each for name, each in changed.formulas.items() if name != old}
        )
        fitted = view.opened.fitted
        if lost := [
            each for each in changed.applicable(fitted)[1] if each not in brief.applicable(fitted)[1]
        ]:
            raise InputError(f"'{old}' is used by {lost[0]}. Change that first.")
    return changed


def _limit(view: View, old: str, response: str, brief: PerformanceBrief, text: str) -> PerformanceBrief:
    brief = replace(brief, conditions=tuple(each for each in brief.conditions if each != old))
    if response:
        brief = brief.put("limits", {response: Bounds()})
    return brief.limiting(view.model.requirements, text)


def _goal(view: View, brief: PerformanceBrief, text: str) -> PerformanceBrief:
    return replace(brief, goals=view.model.requirements.aims(text))


def _ends(name: str, ends: Bounds) -> str:
    signs = ((">=", ends.low), ("<=", ends.high))
    return "; ".join(f"{name} {sign} {end:.12g}" for sign, end in signs if end is not None)


def editor(view: View) -> live.Node:
    """The whole brief in one card, with the names that it can use."""
    model, brief = view.model, view.brief
    response, numbers = (
        next(iter(model.regressors_)),
        [each.name for each in model.schema_.columns if not each.levels],
    )
    formulas = [
        _box(view, f"formula.{name}", f"Formula {name}", f"{name} = {text}", partial(_formula, view, name))
        for name, text in brief.formulas.items()
    ]
    example = f"cost = 2*{written(numbers[0]) if numbers else 'a'} + …"
    formulas.append(_box(view, "formula", "New formula", "", partial(_formula, view, ""), example))
    limits = [
        _box(
            view, f"limit.of.{name}", f"Limits of {name}", _ends(name, ends), partial(_limit, view, "", name)
        )
        for name, ends in brief.limits.items()
    ]
    limits += [
        _box(view, f"limit.is.{text}", f"Limit {text}", text, partial(_limit, view, text, ""))
        for text in brief.conditions
    ]
    limits.append(
        _box(
            view,
            "limit",
            "New limit",
            "",
            partial(_limit, view, "", ""),
            "a/b <= 0.5; a + b = 100; n is whole",
        )
    )
    goals = "; ".join("safest" if aim.goal == "safest" else str(aim) for aim in brief.goals)
    goal = _box(view, "goal", "Goal", goals, partial(_goal, view), str(brief.aimed(model)[0]))
    names = [*brief.formulas, *model.regressors_, *model.schema_.names][:_MOST_NAMES]
    offered = [live.node("span", name, data_insert=written(name), title="Click to insert") for name in names]
    examples = [
        f"Goals: lowest cost; highest {response}; gap near 5; safest. Join several with ';'.",
        "Limits: a <= 5; 2 <= a/b <= 3; a + b + c = 100; ribs is whole; gap in steps of 0.5; size in (4, 6, 8); "
        "wood = oak; wood not in (ash, fir).",
        f"Formulas: + - * / ^, {', '.join(FUNCTIONS)}, and '5 if wood = oak else 3'.",
        "A word that only one name holds is enough for that name.",
    ]
    return live.card(
        live.node("div.clauses", live.heading("Goal"), goal),
        live.node("div.clauses", live.heading("Limits"), limits),
        live.node("div.clauses", live.heading("Formulas"), formulas),
        live.node("div.names", offered),
        live.more("What can be written", [live.caption(line) for line in examples]),
    )
