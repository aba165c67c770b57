"""The views of the recommended package and its alternatives."""

from functools import partial

import pandas as pd

from core import configurator
from core.configurator import Recommendation
from core.rules import because
from core.wording import percent
from pages import live
from pages.configurator_views import View
from pages.configurator_views.requirements import recommendation, stated

_MOST_MAPPED = 100


def _titles(view: View) -> list[str]:
    return view.memo("titles", partial(configurator.titles, view.model.catalogue_, view.model.class_names))


def _taken(view: View, found: Recommendation) -> int:
    """The place of the scheme that the quote is for."""
    return found.schemes.index(view.brief.chosen or found.schemes[0])


def _price(found: Recommendation, at: int, against: int) -> str:
    """A scheme's price, and what taking it would add."""
    price, other, show = found.prices[at], found.prices[against], found.price_list.show
    if price is None:
        return "no price" if found.price_list else ""
    return (
        show(price)
        if other is None or at == against
        else f"{show(price)} ({show(price - other, signed=True)})"
    )


def _over_budget(found: Recommendation, at: int) -> live.Content:
    price = found.prices[at]
    is_over = price is not None and found.budget is not None and price > found.budget
    return live.badge("over budget", "orange") if is_over else None


def _choose(view: View, found: Recommendation, at: int) -> live.Node:
    if at == _taken(view, found):
        return live.badge("On the quote" if at < found.valid else "Wanted", "blue")
    take = partial(view.edit, "the choice", chosen=found.schemes[at] if at or not found.valid else None)
    return live.button("Choose" if at < found.valid else "Insist", take, key=f"choose:{found.schemes[at]}")


def three_offers(view: View) -> live.Content:
    """A cheaper and a richer scheme beside the recommended one."""
    found, titles = recommendation(view), _titles(view)
    others, taken = found.alternatives, _taken(view, found)
    places = {"Cheaper": others.get("Cheaper"), "Recommended": 0, "Richer": others.get("Richer")}
    if taken < found.valid and taken not in places.values():
        places["Chosen"] = taken
    cards = [
        live.card(
            live.node(
                "div",
                live.caption(label, " ", _over_budget(found, at)),
                live.node("p.part", titles[found.ranking[at]]),
                live.text(_price(found, at, taken)),
            ),
            _choose(view, found, at),
        )
        for label, at in places.items()
        if at is not None
    ]
    return live.node("div.offers", cards) if len(cards) > 1 else None


def _modules(view: View, scheme: int) -> live.Content:
    """The parts as a list, by kind."""
    parts, kinds = view.model.options.parts[scheme], dict[str, list[live.Node]]()
    counted = any(part.quantity != 1 for part in parts)
    for part in parts:
        cells = [part.module, part.label, *([f"× {part.quantity:,.15g}"] if counted else [])]
        row = live.node("tr", [live.node("td", cell) for cell in cells])
        kinds.setdefault(part.kind or _titles(view)[scheme], []).append(row)
    groups: list[live.Content] = [
        [live.node("tr", live.node("th", kind, colspan=2 + counted)), rows] for kind, rows in kinds.items()
    ]
    return live.node("div.table.modules", live.node("table", live.node("tbody", groups)), tabindex=0)


@live.part
def package(view: View) -> live.Content:
    """The offers, the modules, each scheme's probability, and the customer among past orders."""
    model, found = view.model, recommendation(view)
    orders = view.memo("map", partial(configurator.order_map, model))
    # Plotly draws every point again with each move.
    orders = orders.iloc[:: -(-len(orders) // _MOST_MAPPED)]
    star = configurator.place_on_map(model, view.brief.customer(model))
    numbers = live.download(lambda: found.table, "probabilities")
    height = 340 if model.catalogue_ is None else 195
    charts = [
        live.chart(configurator.probability_bars(found, height)),
        live.chart(configurator.customer_map(orders, model.class_names, star, height)),
    ]
    if model.catalogue_ is None:
        return [three_offers(view), live.columns(*charts), numbers]
    modules = _modules(view, found.ranking[_taken(view, found)]) if found.valid else None
    return [three_offers(view), live.columns(modules, [charts, numbers])]


def _differences(view: View, found: Recommendation) -> live.Content:
    if view.model.catalogue_ is None:
        return live.caption(
            "Upload a catalogue with the orders to see each scheme's modules and how they differ."
        )
    other = _taken(view, found) or 1
    (first, second), best, rival = found.ranking[[0, other]], found.schemes[0], found.schemes[other]
    modules = configurator.side_by_side(view.model.options.parts[first], view.model.options.parts[second])
    label = "Chosen" if _taken(view, found) else "Runner-up"
    differing = pd.DataFrame(
        [row for row in modules if row[1] != row[2]],
        columns=["Module", f"Recommended: {best}", f"{label}: {rival}"],
    )
    return [
        live.heading(f"{rival} differs from {best} in {len(differing)} of {len(modules)} modules"),
        live.table(differing),
        live.download(differing, "runner-up"),
    ]


@live.part
def alternatives(view: View) -> live.Content:
    """Every scheme with what choosing it would add, or the rule that blocks it, and how the runner-up differs."""
    found, titles, rules, now = recommendation(view), _titles(view), view.model.terms.rules, stated(view)
    rows, taken = list[list[live.Content]](), _taken(view, found)
    for at, (number, name) in enumerate(zip(found.ranking, found.schemes, strict=True)):
        is_valid = at < found.valid
        note = _over_budget(found, at) if is_valid else live.caption(because(rules.against(now, name)))
        likely = percent(found.probabilities[at]) if is_valid else "ruled out"
        rows.append([[titles[number], " ", note], likely, _price(found, at, taken), _choose(view, found, at)])
    return [
        live.grid(["Scheme", "Likely", "Price" if found.price_list else "", ""], rows),
        _differences(view, found) if found.valid > 1 else None,
    ]
