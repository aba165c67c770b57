"""The designer's inputs: a wish for each word, locked levels and forbidden pairs."""

from functools import partial

import numpy as np
import streamlit as st

from core.kansei import Design, Scale, Wish, opening_wishes
from core.rules import Choice, Pair
from pages.shared import look
from pages.shared.show import literal
from pages.shared.view import View

FREE = "no wish"
PANEL_HEIGHT = 420


def _parse_wish(text: str) -> Wish:
    if text in (FREE, "low", "high"):
        return None if text == FREE else text
    if not abs(float(text)) < 1e9:
        raise ValueError(text)
    return float(text)


def _spell_wish(wish: Wish) -> str:
    return FREE if wish is None else wish if isinstance(wish, str) else f"{wish:.6g}"


def wishes(view: View) -> dict[str, Wish]:
    """Each word's wish as it stands."""
    survey = view.model.survey_
    start = opening_wishes(survey)
    return {
        word: view.inputs.get(f"wish.{word}", start.get(word), _parse_wish, _spell_wish)
        for word in survey.words
    }


def _stops(scale: Scale, wish: Wish) -> dict[str, Wish]:
    step = 0.5 if 3 <= scale.span <= 10 else 1 if 10 < scale.span <= 20 else scale.span / 20
    values = {
        *np.arange(scale.low, scale.high + step / 2, step).tolist(),
        *([wish] if isinstance(wish, float) else []),
    }
    return {
        FREE: None,
        f"◂ {literal(scale.extreme(False)[:30])}": "low",
        **{_spell_wish(value): value for value in sorted(values)},
        f"{literal(scale.extreme(True)[:30])} ▸": "high",
    }


def sliders(view: View, typed: bool) -> None:
    """A slider for each word: free, as low as possible, a rating, or as high as possible."""
    survey, wished = view.model.survey_, wishes(view)
    with st.container(
        height=PANEL_HEIGHT if len(wished) > 5 else "content", border=True, gap="xsmall", key="inputs"
    ):
        for (word, wish), scale in zip(wished.items(), survey.scales, strict=True):
            name, label = f"wish.{word}", literal(word)
            if not all(end in word for end in scale.ends) and not scale.low_word.startswith("Low "):
                label += f" ({literal(scale.describe())})"
            stops = _stops(scale, wish)
            shown = next(stop for stop, value in stops.items() if _spell_wish(value) == _spell_wish(wish))
            if typed:
                binding = view.inputs.bind(name, wish if isinstance(wish, float) else None, kind="typed")
                hint = scale.extreme(wish == "high") if isinstance(wish, str) else FREE
                st.number_input(label, value=None, step=0.1, format="%g", placeholder=hint, **binding)
            else:
                st.select_slider(label, list(stops), **view.inputs.bind(name, shown, stops.__getitem__))


def all_levels(design: Design) -> list[Choice]:
    return [(element, level) for element, levels in design.levels.items() for level in levels]


def _rules(view: View, name: str, width: int) -> list[tuple[int, ...]]:
    """Rules of `width` levels each. The address spells a level by its position, as in '0-5,2-7'."""
    count = len(all_levels(view.model.survey_.design))

    def parse(text: str) -> list[tuple[int, ...]]:
        rules = [tuple(map(int, rule.split("-"))) for rule in text.split(",")]
        if any(len(rule) != width or max(rule) >= count for rule in rules):
            raise ValueError(text)
        return list(dict.fromkeys(rules))

    return view.inputs.get(
        name, [], parse, lambda rules: ",".join("-".join(map(str, rule)) for rule in rules)
    )


def constraints(view: View) -> tuple[dict[str, object], list[Pair]]:
    """The locked levels and the forbidden pairs."""
    levels = all_levels(view.model.survey_.design)
    locked = dict(levels[at] for (at,) in _rules(view, "locked", 1))
    return locked, [(levels[first], levels[second]) for first, second in _rules(view, "forbidden", 2)]


def rule_editor(view: View) -> None:
    """Lock levels, and forbid pairs of them."""
    levels, locked, forbidden = (
        all_levels(view.model.survey_.design),
        _rules(view, "locked", 1),
        _rules(view, "forbidden", 2),
    )

    editor, is_open = look.menu("Rules", "kansei-rules", 380)
    if not is_open:
        return
    names = [f"{element}: {level}" for element, level in levels]

    def lock(chosen: list[str]) -> list[tuple[int]]:
        # A second level of an element takes the place of the first.
        return list({levels[at][0]: (at,) for at in map(names.index, chosen)}.values())

    with editor:
        st.multiselect(
            "Lock levels", names, **view.inputs.bind("locked", [names[at] for (at,) in locked], lock)
        )
        first = st.selectbox("Never combine", names, None, key=f"first-{view.stamp}")
        others = [
            name
            for name, level in zip(names, levels, strict=True)
            if first and level[0] != levels[names.index(first)][0]
        ]
        second = st.selectbox("with", others, None, key=f"second-{view.stamp}")
        pair = tuple(sorted(names.index(name) for name in (first, second) if name))
        add = partial(view.inputs.set, {"forbidden": [*forbidden, pair]})
        st.button("Forbid this pair", on_click=add, disabled=len(pair) < 2 or pair in forbidden)
        for rule in forbidden:
            st.button(
                literal(" + ".join(names[at] for at in rule)),
                icon=":material/close:",
                type="tertiary",
                help="Allow this pair again",
                on_click=partial(
                    view.inputs.set, {"forbidden": [other for other in forbidden if other != rule]}
                ),
            )
