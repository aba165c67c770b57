"""The designer's inputs: a wish for each word with the rules that a form must keep, or a form of their own."""

import json
from dataclasses import replace
from functools import lru_cache, partial

import numpy as np

from core.brief import values_of
from core.kansei import KanseiBrief, Level, Scale, Wish, answer_to, spell_lock, spell_pair
from pages import live
from pages.kansei_views import KanseiView

_MODES = {"Wish a feeling": False, "Pick a form": True}
_HALF_PAIR = "never combine"


@live.part
def inputs(view: KanseiView) -> live.Content:
    """The inputs of the chosen direction: from feelings to a form, or back."""
    model, brief = view.model, view.brief
    mode = list(_MODES)[brief.picking]
    switch = live.options("mode", "Start from", _MODES, mode, partial(_turn, view), labelled=False)
    if brief.picking:
        form = zip(model.schema_.columns, values_of(model.schema_, brief.design), strict=True)
        return switch, [live.column_input(view, column, value) for column, value in form]
    sliders = [_slider(view, *each) for each in zip(model.survey_.words, model.survey_.scales, strict=True)]
    reset = live.button("Reset", partial(_reset, view), look="quiet", hint="The first wishes, and no rule")
    return switch, sliders, _rules(view), None if view.presenting else reset


def _turn(view: KanseiView, picking: bool) -> None:
    def turned(brief: KanseiBrief) -> KanseiBrief:
        # Until a form has been picked, picking starts from the one on show.
        if picking and view.brief.design == KanseiBrief.of(view.model).design:
            brief = brief.put("design", answer_to(view.model, view.brief).levels)
        return replace(brief, picking=picking)

    view.change("the direction", turned)


def _reset(view: KanseiView) -> None:
    view.edit("Reset", wishes=KanseiBrief.of(view.model).wishes, locked={}, forbidden=(), rank=1)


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


def _rules(view: KanseiView) -> live.Content:
    """The rules in force, which are always in sight, and the means to add one."""
    brief, design = view.brief, view.model.survey_.design
    levels = {
        f"{element}: {level}": (element, level) for element, names in design.levels.items() for level in names
    }
    first = levels.get(label := view.shown(_HALF_PAIR, list(levels), ""))

    def lock(level: Level) -> None:
        view.put(f"the lock on {level[0]}", "locked", dict([level]))

    def unlock(element: str, brief: KanseiBrief) -> KanseiBrief:
        return replace(brief, locked={name: level for name, level in brief.locked.items() if name != element})

    def forbid(second: Level) -> None:
        assert first
        pair = (min(first, second), max(first, second))

        def added(brief: KanseiBrief) -> KanseiBrief:
            forbidden = tuple(dict.fromkeys((*brief.forbidden, pair)))
            return replace(brief.put("shown", {_HALF_PAIR: None}), forbidden=forbidden)

        view.change("the forbidden pair", added)

    def allow(pair: tuple[Level, Level], brief: KanseiBrief) -> KanseiBrief:
        return replace(brief, forbidden=tuple(other for other in brief.forbidden if other != pair))

    rules = [(spell_lock(level), level, partial(unlock, level[0])) for level in brief.locked.items()]
    pairs = [(spell_pair(pair), pair, partial(allow, pair)) for pair in brief.forbidden]
    in_force = [
        live.button(
            f"× {text}",
            partial(view.change, "the rule's removal", remove),
            key=f"rule {json.dumps(rule)}",
            hint="Remove this rule",
        )
        for text, rule, remove in (*rules, *pairs)
    ]
    adding = [
        live.select("lock", "Lock a level", levels, None, lock, placeholder="Choose…"),
        live.select(
            "first",
            "Never combine",
            list(levels),
            label,
            partial(view.show, _HALF_PAIR),
            placeholder="Choose…",
        ),
    ]
    if first:
        others = {name: level for name, level in levels.items() if level[0] != first[0]}
        adding.append(live.select("second", "with", others, None, forbid, placeholder="Choose…"))
    return live.more("Rules", adding), live.row(in_force) if in_force else None
