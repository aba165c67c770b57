"""Entering, uploading and removing the rules in `brief.rules`."""

import io
import json
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from core.errors import Notice
from core.rules import (
    Breaches,
    Choice,
    Rule,
    Rules,
    Variables,
    breaches,
    implied_rules,
    read_rules,
    still_new,
    validity_of,
)
from core.tables import read_cells
from pages import live
from pages.shared import files
from pages.shared.view import View

Check = Callable[[Rules], object]
"""Raises `InputError` for rules that a study cannot work under."""
_KINDS = {"requires": "requires", "excludes": "excludes", "is ruled out": "withdrawn"}
_MOST_TICKS = 12
_MOST_LISTED = 50
_MOST_SUGGESTED = 5


def add(view: View[Any, Any], rules: Iterable[Rule], check: Check) -> None:
    """Add rules, unless `check` refuses them."""
    new = list(rules)
    check(Rules.of([*view.fresh().brief.rules, *new]))
    view.change("adding a rule", lambda brief: replace(brief, rules=Rules.of([*brief.rules, *new])))


def remove(view: View[Any, Any], rule: Rule, variables: Variables) -> None:
    """Remove a rule as it is shown."""
    view.change("removing a rule", lambda brief: replace(brief, rules=brief.rules.without(rule, variables)))


def ruling_out(view: View[Any, Any], variables: Variables, label: str, kept: Collection[Choice]) -> live.Node:
    """A list from which one option is ruled out at a click. Those that are `kept` cannot be."""
    dead = validity_of(view.brief.rules, variables).dead
    offered = {": ".join(choice): choice for choice in variables.choices if choice not in dead}
    blocked = {text: "It is locked" for text, choice in offered.items() if choice in kept}

    def rule_out(choice: Choice) -> None:
        add(view, [Rule(*choice, "withdrawn")], partial(validity_of, variables=variables))

    return live.select("rule out", label, offered, None, rule_out, placeholder="Choose…", blocked=blocked)


def _side(
    view: View[Any, Any], side: str, label: str, variables: Variables, names: Sequence[str]
) -> tuple[live.Node, str, list[str]]:
    """A variable to choose and its options to tick, and how they stand."""
    name = view.shown(side, names, names[0])
    options, ticks = variables.options[name], f"{side} options"
    # A link may have put any text here, so it is searched and not parsed.
    text = str(view.brief.shown.get(ticks) or "")
    ticked = [option for option in options if json.dumps([name, option]) in text.split("\n")]

    def tick(option: str, is_on: bool = True) -> None:
        now = [own for own in ticked if own != option] + ([option] if is_on else [])
        view.show(ticks, "\n".join(json.dumps([name, own]) for own in now))

    is_short = len(options) <= _MOST_TICKS
    boxes = [
        live.checkbox(f"{side}={option}", option, option in ticked, partial(tick, option))
        for option in (options if is_short else ticked)
    ]
    adding = live.select(
        ticks, f"{label}: option", options, None, tick, placeholder="Add an option…", labelled=False
    )
    chooser = live.select(side, label, names, name, partial(view.show, side))
    return live.node("div.stack", chooser, live.row(boxes), None if is_short else adding), name, ticked


def _form(view: View[Any, Any], variables: Variables, names: Sequence[str], check: Check) -> live.Node:
    left, name, options = _side(view, "rule", "Any of these", variables, names)
    others = [other for other in names if other != name]
    offered = list(_KINDS) if others else ["is ruled out"]
    switch, word = live.choice(view, "rule kind", "Rule", offered, offered[0], labelled=False)
    kind: Any = _KINDS[word]
    right, other, ticked = None, "", list[str]()
    if kind != "withdrawn":
        label = "One of these" if kind == "requires" else "All of these"
        right, other, ticked = _side(view, "rule other", label, variables, others)
    new = [Rule(name, option, kind, other, tuple(ticked)) for option in options if ticked or not right]

    def accept() -> None:
        add(view, new, check)
        view.put("", "shown", {"rule options": None, "rule other options": None})

    hint = None if new else "Tick the options that the rule is about"
    button = live.button("Add the rule", accept, look="primary", disabled=not new, hint=hint)
    return live.card(left, switch, right, live.row(button))


def _line(text: str, note: str | None, button: live.Node) -> live.Node:
    return live.node("div.rule", live.node("div", live.text(text), note and live.caption(note)), button)


def _suggested(
    view: View[Any, Any], variables: Variables, orders: np.ndarray, among: Sequence[str], check: Check
) -> live.Content:
    found = view.memo("implied rules", partial(implied_rules, variables, orders, set(among)))
    rules = view.brief.rules
    new = view.memo("suggested rules", partial(still_new, found, rules, variables, _MOST_SUGGESTED), rules)
    lines = [
        _line(
            one.rule.text,
            f"All {one.orders:,} such orders keep it. By chance, about {one.expected:,.0f} would not.",
            live.button("Accept", partial(add, view, [one.rule], check), key=f"accept:{one.rule.text}"),
        )
        for one in new
    ]
    return [live.heading("Suggested by past orders"), lines] if lines else None


def editor(
    view: View[Any, Any],
    variables: Variables,
    names: Sequence[str] | None = None,
    *,
    orders: np.ndarray | None = None,
    parts: Sequence[str] = (),
    check: Check | None = None,
    effects: tuple[list[Notice], Breaches] | None = None,
) -> live.Content:
    """The rules in force with what they do, and a form for another about the variables in `names`.

    With past `orders` as codes, those that break a rule are counted, and rules between `parts` are suggested. A study
    whose products are not one option of each variable gives the `effects` of the rules itself.
    """
    if not variables.options:
        return live.text("Rules are about levels, and this model has only numbers.")
    rules: Rules = view.brief.rules
    names, check = names or list(variables.options), check or partial(validity_of, variables=variables)
    found, broken = effects or (validity_of(rules, variables).notices(), Breaches({}, 0))
    if orders is not None and effects is None:
        broken = view.memo("breaches", partial(breaches, rules, variables, orders), rules)
    found, counts = [*found, *broken.notices()], broken.by_rule
    sought = str(view.brief.shown.get("rule search") or "")
    listed = [rule for rule in rules if sought.casefold() in rule.text.casefold()][::-1]
    lines = [
        _line(
            rule.text,
            f"Past orders that break it: {counts[rule]:,}" if counts.get(rule) else None,
            live.button(
                "Remove", partial(remove, view, rule, variables), key=f"remove:{rule.text}", look="quiet"
            ),
        )
        for rule in listed[:_MOST_LISTED]
    ]
    search = live.text_box("rule search", "Find a rule", sought, partial(view.show, "rule search"))
    clear = live.button("Remove all", partial(view.edit, "removing the rules", rules=Rules()), look="quiet")
    return [
        live.node(
            "div.tier",
            live.heading(f"Rules: {len(rules):,}" if rules else "No rules yet"),
            live.row(clear, live.download(rules.table, "rules", "Rules")) if rules else None,
        ),
        live.notices(found),
        search if sought or len(rules) > _MOST_LISTED else None,
        live.node("div.rules", lines) if lines else None,
        live.caption(f"The latest {_MOST_LISTED} are listed.") if len(listed) > _MOST_LISTED else None,
        _form(view, variables, names, check),
        None if orders is None else _suggested(view, variables, orders, parts, check),
    ]


def uploader(view: View[Any, Any], variables: Variables, check: Check | None = None) -> None:
    """Streamlit's place for a table of rules, which are added to those in force."""

    def take(_: str, content: bytes) -> None:
        rules = read_rules(read_cells(io.BytesIO(content)).table, variables)
        add(view, rules, check or partial(validity_of, variables=variables))

    label = "Add rules from a table with the columns Node, Option, Rule, Other node and Other option"
    files.uploader(view.source, "rules", label, take)
