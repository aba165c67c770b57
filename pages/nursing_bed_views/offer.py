"""What to offer the customer, and why."""

from functools import partial

import numpy as np

from core import network
from core.network import Advice, Alternative
from pages import live
from pages.nursing_bed_views import View, blocked, conflicts, questions
from pages.nursing_bed_views.advice import additions, advice_of, memo

_MOST_CARDS = 6
_MOST_OPTIONS = 5
_MOST_REASONS = 6
_MOST_CHANGES = 4
_WORTH_ASKING_BITS = 0.001
# Each reply takes a pass through the network, and in a large catalogue most are as rare as this.
_RARE_REPLY = 0.005
_SHARES = ("Probability", "Low", "High", "Before")
_NO_PRODUCT = live.caption("Change or withdraw one of the answers that clash.")


@live.part
def answer(view: View) -> live.Content:
    """The product in a sentence."""
    if isinstance(advice := advice_of(view), str):
        return [
            live.headline("No product fits these answers"),
            live.node("p.error", advice, role="alert"),
            blocked.way_out(view),
        ]
    offer, certainty = network.verdict(advice)
    return [
        live.headline(offer),
        live.text(certainty),
        live.notices(advice.notices),
        blocked.way_out(view) or conflicts.dilemma(view, advice),
    ]


def _bar(label: str, amount: str, length: float, *, offered: bool) -> live.Node:
    """A bar behind its own words, which wrap where a chart's would be cut."""
    words = [live.node("span", label), live.node("span", amount)]
    return live.node("div.share.offered" if offered else "div.share", words, style=f"--share:{length:.1%}")


def _component(view: View, advice: Advice, name: str, offered: str) -> live.Node:
    inference = view.model.inference
    at, code = inference.locate(name, offered)
    shares, bars = advice.posterior[inference.spans[at]], []
    added = additions(view, name)
    # The offered option is always named, even where it is not among the likeliest on its own.
    weights = shares + (np.arange(len(shares)) == code)
    for label, codes in network.option_groups(inference.nodes[at], weights, _MOST_OPTIONS):
        share = shares[codes].sum()
        adds = added.get(label) if len(codes) == 1 else None
        bars.append(
            _bar(f"{label} ({adds})" if adds else label, f"{share:.0%}", share, offered=codes == [code])
        )
    return live.card(
        live.node("div", live.caption(name), live.node("p.part", offered)), live.node("div", bars)
    )


def _rivals(advice: Advice) -> live.Node:
    shares = advice.probabilities["Probability"].tolist()
    labels = [
        label if total is None else f"{label} · {advice.price_list.show(total)}"
        for label, total in zip(network.product_labels(advice.products), advice.totals, strict=True)
    ]
    lines = zip(labels, network.product_shares(advice), shares, strict=True)
    bars = [
        _bar(label, text, share / shares[0], offered=at == 0) for at, (label, text, share) in enumerate(lines)
    ]
    return live.card(
        live.node(
            "div.tier",
            live.heading("The likeliest products"),
            live.download(lambda: advice.table, "products"),
        ),
        live.node("div", bars),
        None if advice.similar_orders is None else live.caption("A range in brackets is a 95% interval."),
    )


def _choose(view: View, advice: Advice, other: Alternative) -> None:
    """Answer with the parts that differ, or with all of them where the others would not stay as they are."""
    product = advice.product | other.changes
    after = network.advise(view.model, view.brief.answers | other.changes, view.brief.budget)
    blocked.settle(view, "the alternative", other.changes if after.product == product else product)


def _alternative(view: View, advice: Advice, title: str, other: Alternative | None) -> live.Content:
    if other is None or advice.price is None:
        return None
    show, changes = advice.price_list.show, [f"{name}: {option}" for name, option in other.changes.items()]
    if len(changes) > _MOST_CHANGES:
        changes[_MOST_CHANGES - 1 :] = [f"{len(changes) - _MOST_CHANGES + 1} more changes"]
    over = other.price - advice.budget if advice.budget is not None else None
    words = [
        live.text(
            live.strong(f"{title}: {show(other.price)}"),
            f" ({show(other.price - advice.price, signed=True)})",
        ),
        live.caption(", ".join(changes), f". {show(over)} over the budget." if over and over > 0 else None),
    ]
    choose = live.button("Choose", partial(_choose, view, advice, other), key=f"choose-{title}")
    return live.node("div.card.alternative", live.node("div", words), choose)


def alternatives(view: View, advice: Advice) -> live.Content:
    """A cheaper and a richer product, to choose in place of the one on offer."""
    cheaper = _alternative(view, advice, "Cheaper", advice.cheaper)
    richer = _alternative(view, advice, "Richer", advice.richer)
    return live.node("div.parts", cheaper, richer) if cheaper or richer else None


def _ask_next(view: View) -> live.Content:
    rank = partial(network.next_questions, view.model.inference, rare=_RARE_REPLY)
    ranked = memo(view, "questions", rank).head(3).to_numpy().tolist()
    useful = [(name, about) for name, bits, about in ranked if bits >= _WORTH_ASKING_BITS]
    if not useful:
        return live.caption("No open question would tell more about the components.")
    (name, about), *later = useful
    then = ", ".join(other for other, _ in later)
    return [
        live.node("p.part", name),
        questions.options(view, view.model.inference.node(name), "next"),
        live.caption(f"It tells most about {about}.", f" After that: {then}." if then else None),
    ]


@live.part
def products(view: View) -> live.Content:
    """The product part by part, its rivals, and the next question."""
    if isinstance(advice := advice_of(view), str):
        return _NO_PRODUCT
    best = advice.product
    if len(best) <= _MOST_CARDS:
        parts = live.node(
            "div.parts", [_component(view, advice, name, option) for name, option in best.items()]
        )
    else:
        parts = live.node("div.card.many-parts", live.facts(best.items()), tabindex=0)
    asking = live.card(live.heading("Ask next"), _ask_next(view))
    return [parts, alternatives(view, advice), live.columns(_rivals(advice), asking, widths=(12, 1))]


@live.part
def why(view: View) -> live.Content:
    """How the answers flow to the components, and which of them matter."""
    if isinstance(advice := advice_of(view), str):
        return _NO_PRODUCT
    sentences = network.reasons(view.model, view.brief.answers, advice)[:_MOST_REASONS]
    sentences += [conflict.text for conflict in advice.conflicts[:_MOST_REASONS]]
    if advice.answered and advice.similar_orders is not None:
        sentences.append(f"Past orders with the same firm answers: {advice.similar_orders:,}.")
    drawing = network.network_figure(view.model, advice)
    # Each column of cards needs room for its words, so a narrow window scrolls.
    columns = drawing.layout["xaxis"]["range"][1]
    width = f"min-width:{columns * (13.5 if columns <= 3 else 10.5)}rem"
    said = live.listed(sentences) if sentences else live.caption("Answer a question to see what it changes.")
    drawn = live.node("div.sideways", live.node("div", live.chart(drawing), style=width), tabindex=0)
    numbers = live.download(
        partial(network.probabilities_table, view.model, view.brief.answers), "probabilities"
    )
    # A tall drawing would push the reasons out of sight.
    return [drawn, said, numbers] if drawing.layout["height"] < 360 else [said, drawn, numbers]


@live.part
def importance(view: View) -> live.Content:
    """What each answer does to each component."""
    if isinstance(advice_of(view), str):
        return _NO_PRODUCT
    result = network.importance_section(view.model, view.brief.answers)
    if result.table is None:
        return live.caption(result.text)
    tests = result.table.rename(columns={"evidence": "answer", "target": "component"})
    return [live.section(result), live.table(tests.rename(columns=str.capitalize))]


@live.part
def probabilities(view: View) -> live.Content:
    """The numbers behind the charts."""
    if isinstance(advice := advice_of(view), str):
        return _NO_PRODUCT
    tables = {
        "The likeliest products": advice.table,
        "Each option": network.probabilities_table(view.model, view.brief.answers),
    }
    return [
        [live.heading(title), live.table(table, shares=_SHARES), live.download(table, title)]
        for title, table in tables.items()
    ]
