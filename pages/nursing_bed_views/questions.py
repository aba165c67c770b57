"""The customer's form, and what follows from its answers."""

from functools import partial

import pandas as pd
import streamlit as st

from core.errors import InputError
from core.network import TIERS, Advice, Node, advise
from pages.shared import show
from pages.shared.show import literal
from pages.shared.view import View

UNKNOWN = "don't know"
_HEADINGS = dict(zip(TIERS, ("The customer", "What they need", "Parts already chosen"), strict=True))
_MOST_DRAWN = 48
_WORTH_ASKING_BITS = 0.001


def _choices(node: Node) -> list[str]:
    states = [str(state) for state in node.states]
    hedged = [f"probably {state}" for state in states if len(states) > 1]
    # Between two answers, 'not' only names the other; between two parts it is how customers speak.
    if len(states) > 2 or (len(states) == 2 and node.tier == TIERS[-1]):
        hedged += [f"not {state}" for state in states]
    return list(dict.fromkeys(states + hedged))


def _answer(view: View, node: Node) -> str:
    """A node's answer, empty if there is none."""

    def parse(text: str) -> str:
        if text not in _choices(node):
            return str(node.states[node.code(text)])
        return text

    return view.inputs.get(node.name, "", parse)


def evidence(view: View) -> dict[str, str]:
    return {node.name: answer for node in view.model.nodes if (answer := _answer(view, node))}


def advice(view: View, *, quiet: bool = False) -> Advice | None:
    """None if the answers are impossible together, which is shown unless `quiet`."""
    given = evidence(view)
    try:
        return view.memo("advice", partial(advise, view.model, given), given)
    except InputError as error:
        if not quiet:
            show.error(error)
        return None


def ranked(view: View) -> pd.DataFrame:
    given = evidence(view)
    return view.memo("questions", partial(view.model.next_questions, given), given)


def ask_next(view: View) -> None:
    best = ranked(view).head(1)
    if best.empty or best["bits"][0] < _WORTH_ASKING_BITS:
        text = "No open question would tell more about the components."
    else:
        text = f"Ask next: **{literal(best['question'][0])}**. It tells most about {literal(best['mostly about'][0])}."
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(text, width="stretch")
        view.offer_reset(
            dict.fromkeys(view.model.states, ""), lambda: view.space.choices.pop("kept-now", None)
        )


def _by_influence(view: View) -> list[Node]:
    """A short form keeps its author's order."""
    if len(view.model.nodes) <= 12:
        return list(view.model.nodes)
    place = {name: at for at, name in enumerate(view.model.next_questions({})["question"])}
    return sorted(view.model.nodes, key=lambda node: place.get(node.name, len(place)))


def _widget(view: View, node: Node) -> None:
    choices = _choices(node)
    unknown = UNKNOWN if UNKNOWN not in choices else "(no answer)"
    binding = view.inputs.bind(
        node.name, _answer(view, node) or unknown, lambda chosen: "" if chosen == unknown else chosen
    )
    st.selectbox(literal(node.name), [unknown, *choices], **binding)


def panel(view: View) -> None:
    """A list of answers for each node, by tier. Of very many, the rest can be added by name."""
    nodes = view.memo("form", partial(_by_influence, view))
    with st.container(height=400 if len(nodes) > 9 else "content", border=True, gap="xsmall", key="inputs"):
        if len(nodes) > _MOST_DRAWN:
            others = [node.name for node in nodes[_MOST_DRAWN:]]
            added = st.multiselect(
                f"Add any of {len(others):,} more questions", others, key=f"more-{view.stamp}"
            )
            nodes = [
                node for node in nodes if node.name not in others or node.name in added or _answer(view, node)
            ]
        for tier, heading in _HEADINGS.items():
            if own := [node for node in nodes if node.tier == tier]:
                st.markdown(f"**{heading}**")
                across = 3 if len(own) == 3 else 2
                columns = st.columns(across, gap="xsmall")
                for at, node in enumerate(own):
                    with columns[at % across]:
                        _widget(view, node)
