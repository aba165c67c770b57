"""A product as the lines of a quote, and as the order that it may become."""

from collections.abc import Mapping

from core.network.inference.nodes import Node
from core.network.model import ProductNetwork
from core.prices import BASE
from core.quotes import Line, Offer

_LONGEST_TITLE = 70


def _cell(node: Node, answer: str) -> str:
    """A hedged answer is no fact. A band becomes its middle, since the table may hold numbers."""
    states = list(map(str, node.states))
    if answer not in states:
        return ""
    if not (node.cuts and node.column):
        return answer
    ends = [min(node.column.low, node.cuts[0] - 1e-6), *node.cuts, max(node.column.high, node.cuts[-1])]
    at = states.index(answer)
    return f"{(ends[at] + ends[at + 1]) / 2:.15g}"


def itemised(model: ProductNetwork, answers: Mapping[str, str], product: Mapping[str, str]) -> Offer:
    """The answers that are not about parts are the customer's needs."""
    prices = model.prices
    lines = []
    for name, option in product.items():
        own = prices.lines.get((name, option))
        lines.append(
            Line(name, option, own.quantity, own.price, own.estimated) if own else Line(name, option)
        )
    if prices.base:
        lines.insert(0, Line(BASE, unit=prices.base, estimated=any(line.estimated for line in lines)))
    needs = {name: answer for name, answer in answers.items() if name not in product}
    order = {name: _cell(model.inference.node(name), answer) for name, answer in {**needs, **product}.items()}
    title = " · ".join(product.values())
    title = title if len(title) <= _LONGEST_TITLE else "Your configuration"
    return Offer(title, tuple(needs.items()), tuple(lines), prices.currency, order)
