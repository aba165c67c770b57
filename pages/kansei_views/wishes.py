"""The designer's inputs: a wish for each word with the rules that a form must keep, or a form of their own."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, partial

import numpy as np

from core.brief import spelled, value_of
from core.kansei import (
    KanseiBrief,
    Level,
    Scale,
    Wish,
    choices_of,
    elements_of,
    noun_for,
    number_column,
    ratings_of,
    spell_lock,
    variables_of,
)
from core.rules import because, validity_of
from core.tables import Column, Schema
from pages import live
from pages.kansei_views import KanseiView
from pages.kansei_views.forms import on_show
from pages.selling import rules

_MOST_IN_SIGHT = 4


@live.part
def inputs(view: KanseiView) -> live.Content:
    """The inputs of the chosen direction: from wishes to a form, or back. Choices alone have only the second."""
    ratings, brief, elements = ratings_of(view.model), view.brief, _elements(view)
    if ratings is None:
        return _picker(view, elements.columns), _rules(view)
    survey = ratings.survey_
    modes = {f"Wish a {noun_for(survey)}": False, "Pick a form": True}
    switch = live.options(
        "mode", "Start from", modes, list(modes)[brief.picking], partial(_turn, view), labelled=False
    )
    if brief.picking:
        # The market's search keeps the rules, whichever form is on show.
        return switch, _picker(view, elements.columns), _rules(view) if choices_of(view.model) else None
    sliders = [_slider(view, *each) for each in zip(survey.words, survey.scales, strict=True)]
    reset = live.button("Reset", partial(_reset, view), look="quiet", hint="The first wishes, and no lock")
    numbers = [_number_lock(view, column) for column in ratings.schema_.columns if not column.levels]
    unrated = elements.columns[len(ratings.schema_.columns) :]
    picker = _picker(view, unrated) if unrated else None
    return switch, sliders, numbers, picker, _rules(view), None if view.presenting else reset


def _elements(view: KanseiView) -> Schema:
    """A quantity's slider also stops between the few values that a choice survey showed."""

    def with_steps(column: Column) -> Column:
        if column.levels or not column.stepped:
            return column
        return replace(column, stops=number_column(column.name, np.array(column.stops)).stops)

    return view.memo("elements", lambda: Schema(tuple(map(with_steps, elements_of(view.model).columns))))


def _picker(view: KanseiView, columns: Sequence[Column]) -> live.Content:
    """An input for some elements, without the levels that no valid form has, and the rules that the form breaks."""
    brief = view.brief
    validity = validity_of(brief.rules, variables := variables_of(view.model))
    lists = []
    for column in columns:
        dead = {
            level: because(why) for (element, level), why in validity.dead.items() if element == column.name
        }
        lists.append(
            live.column_input(view, column, value_of(column, brief.design[column.name]), blocked=dead)
        )
    form = brief.design if brief.picking else on_show(view).design
    broken = validity.against(
        {element: [str(form[element])] for element in variables.options if element in form}
    )
    return lists, live.node("p.warning", f"This form breaks a rule: {because(broken)}.") if broken else None


def _turn(view: KanseiView, picking: bool) -> None:
    def turned(brief: KanseiBrief) -> KanseiBrief:
        # Until a form has been picked, picking starts from the one on show.
        first = KanseiBrief.of(view.model).design
        if picking and all(view.brief.design[name] == first[name] for name in view.model.schema_.names):
            brief = brief.put("design", on_show(view).design)
        return replace(brief, picking=picking)

    view.change("the direction", turned)


def _reset(view: KanseiView) -> None:
    view.edit("Reset", wishes=KanseiBrief.of(view.model).wishes, locked={}, rank=1)


@lru_cache(maxsize=256)
def _stops(scale: Scale) -> live.Stops[Wish]:
    step = 0.25 if 3 <= scale.span <= 10 else 1 if 10 < scale.span <= 20 else scale.span / 20
    ratings = np.arange(scale.low, scale.high + step / 2, step).round(9).tolist()
    # Labels of one length keep the slider still while it is dragged.
    lowest, highest = ("◂ most", "most ▸") if scale.paired else ("lowest", "highest")
    labels = [lowest, *(f"{rating:g}" for rating in ratings), highest]
    return live.Stops(["low", *ratings, "high"], labels)


def _slider(view: KanseiView, word: str, scale: Scale) -> live.Node:
    def wished(wish: Wish) -> None:
        view.change(word, lambda brief: replace(brief.put("wishes", {word: wish}), rank=1))

    told = 0 <= word.find(scale.low_word) < word.rfind(scale.high_word) or scale.low_word.startswith("Low ")
    label, wish = word if told else f"{word} ({scale.describe()})", view.brief.wishes.get(word)
    return live.slider(f"wish.{word}", label, _stops(scale), wish, wished, typed=True, unset="no wish")


def _unlock(element: str, brief: KanseiBrief) -> KanseiBrief:
    return replace(brief, locked={name: level for name, level in brief.locked.items() if name != element})


def _number_lock(view: KanseiView, column: Column) -> live.Node:
    """The search is free to choose a continuous element, such as the price, until its slider is set."""

    def lock(value: float | None) -> None:
        if value is None:
            view.change(column.name, partial(_unlock, column.name))
        else:
            view.put(column.name, "locked", {column.name: spelled(value)})

    stops = live.Stops(column.stops, list(map(column.show, column.stops)))
    value = float(text) if (text := view.brief.locked.get(column.name)) else None
    return live.slider(f"lock.{column.name}", column.name, stops, value, lock, typed=True, unset="any")


def _rules(view: KanseiView) -> live.Content:
    """The locks and the first few rules, which are always in sight, and the means to add one."""
    brief, variables = view.brief, variables_of(view.model)
    if not variables.options:
        return None
    ratings = ratings_of(view.model)
    levels = {
        ": ".join(level): level for level in (ratings.survey_.design.variables.choices if ratings else ())
    }
    locks = {element: [level] for element, level in brief.locked.items() if element in variables.options}
    outlook = validity_of(brief.rules, variables).outlook(locks)
    blocked = {
        label: because(outlook.blocked[level]) for label, level in levels.items() if level in outlook.blocked
    }

    def lock(level: Level) -> None:
        view.put(f"the lock on {level[0]}", "locked", dict([level]))

    removals = {
        spell_lock(level): partial(view.change, "the lock's removal", partial(_unlock, level[0]))
        for level in brief.locked.items()
        if level[0] in locks
    }
    removals |= {
        rule.text: partial(rules.remove, view, rule, variables) for rule in list(brief.rules)[:_MOST_IN_SIGHT]
    }
    in_force = [
        live.button(f"× {text}", remove, hint="Remove this rule") for text, remove in removals.items()
    ]
    further = len(brief.rules) - _MOST_IN_SIGHT
    locking = live.select("lock", "Lock a level", levels, None, lock, placeholder="Choose…", blocked=blocked)
    return [
        live.more(
            "Rules: lock or rule out a level" if levels else "Rules: rule out a level",
            locking if levels else None,
            rules.ruling_out(view, variables, "Rule out a level", brief.locked.items()),
            rules.editor(view, variables),
            live.caption("Data > Rules takes a table of them."),
        ),
        live.row(in_force, live.caption(f"and {further:,} more") if further > 0 else None)
        if in_force
        else None,
    ]
