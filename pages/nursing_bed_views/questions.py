"""The customer's form."""

from functools import partial
from typing import Any

from core.network import TIERS, Node
from core.wording import unique_name
from pages import live
from pages.nursing_bed_views import View, blocked
from pages.nursing_bed_views.advice import additions
from pages.selling.prices import budget_box
from pages.shared.quoting.quote import for_next_customer
from pages.shared.source import STORY

_UNKNOWN = "don't know"
_HEADINGS = dict(zip(TIERS, ("The customer", "What they need", "Parts already chosen"), strict=True))
_HEDGES = {"surely": "", "probably": "probably ", "not": "not "}
_MOST_IN_OWN_ORDER = 12
_MOST_DRAWN = 30
_FURTHER = "further question"


def give(view: View, name: str, answer: str | None) -> None:
    """Answer a question, or withdraw its answer."""
    view.change(name, lambda brief: brief.answering(name, answer))


def _split(node: Node, answer: str | None) -> tuple[str, str | None]:
    """An answer's hedge and its option."""
    if answer is None or answer in map(str, node.states):
        return "surely", answer
    hedge, _, option = answer.partition(" ")
    return hedge, option


def options(view: View, node: Node, key: str = "in") -> live.Content:
    """A question's options: buttons while they are few and short, or else a list."""
    hedge, chosen = _split(node, view.brief.answers.get(node.name))
    states, key = list(map(str, node.states)), f"{key}.{node.name}"

    def choose(option: str | None) -> None:
        give(view, node.name, None if option is None else _HEDGES[hedge] + option)

    barred = {} if hedge == "not" else blocked.reasons(view, node.name)
    marks: dict[str, Any] = {"blocked": barred, "notes": additions(view, node.name)}
    if len(states) <= 5 and sum(map(len, states)) <= 40:
        control = live.options(key, node.name, states, chosen, choose, labelled=False, **marks)
    else:
        unknown = unique_name(_UNKNOWN, states)
        offered = {unknown: None, **{state: state for state in states}}
        control = live.select(key, node.name, offered, chosen or unknown, choose, labelled=False, **marks)
    return [control, blocked.explained(view, node.name, barred, key)]


def _question(view: View, node: Node) -> live.Node:
    hedge, chosen = _split(node, view.brief.answers.get(node.name))
    tools = []
    if chosen is not None:
        hedges = {word: prefix + chosen for word, prefix in _HEDGES.items()}
        tools = [
            live.select(
                f"hedge.{node.name}",
                f"{node.name}: how sure",
                hedges,
                hedge,
                partial(give, view, node.name),
                labelled=False,
            ),
            live.node(
                "button.clear",
                "×",
                type="button",
                key=f"clear.{node.name}",
                handler=lambda _: give(view, node.name, None),
                aria_label=f"{node.name}: {_UNKNOWN}",
                title=_UNKNOWN.capitalize(),
            ),
        ]
    label = live.node("div.line", live.node("span", node.name), tools)
    return live.node(
        "div.question",
        label,
        options(view, node),
        key=f"question.{node.name}",
        data_hedge=hedge if chosen else None,
    )


def _by_influence(view: View) -> list[Node]:
    """A short form keeps its author's order."""
    network = view.opened.fitted
    if len(network.nodes) <= _MOST_IN_OWN_ORDER:
        return list(network.nodes)
    place = {name: at for at, name in enumerate(network.next_questions({})["question"])}
    return sorted(network.nodes, key=lambda node: place.get(node.name, len(place)))


@live.part
def inputs(view: View) -> live.Content:
    """The questions by tier. Of very many, the rest are offered in a list; one with an answer is always drawn."""
    nodes = view.memo("form", partial(_by_influence, view))
    wanted = {
        *view.brief.answers,
        view.brief.shown.get(_FURTHER),
        *(node.name for node in nodes[:_MOST_DRAWN]),
    }
    reset = None
    if view.source.name != STORY:
        start_again = partial(view.change, "Reset", for_next_customer)
        reset = live.button(
            "Reset", start_again, look="quiet", hint="Clear the answers for the next customer"
        )
    form: list[live.Content] = []
    for tier, heading in _HEADINGS.items():
        if own := [_question(view, node) for node in nodes if node.tier == tier and node.name in wanted]:
            form += [
                live.node("div.tier", live.heading(heading), None if form else reset),
                None if form else budget_box(view),
                own,
            ]
    if others := [node.name for node in nodes if node.name not in wanted]:
        label = f"Add one of {len(others):,} more questions"
        form.append(live.select("further", label, others, None, partial(view.show, _FURTHER)))
    return form
