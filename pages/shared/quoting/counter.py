"""The customer view, for the shop counter: questions, the product and its price. No tabs, and no past orders."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic

import streamlit as st

from core import prices
from core.errors import InputError
from core.quotes import Offer
from core.study import B, M
from pages import live
from pages.shared.quoting import quote
from pages.shared.quoting.sheet import money
from pages.shared.view import View
from pages.shared.widgets import bind

_SHOWN, _CUSTOMER = "for", "customer"
# The navigation leads to every model and its rows.
_STYLE = """<style>
[data-testid="stHeader"], .st-key-present-switch { display: none; }
[data-testid="stMainBlockContainer"] { padding-top: 1rem; }
</style>"""


@dataclass(frozen=True)
class Counter(Generic[M, B]):
    """A selling page's two parts for the customer. They return `headline` and `product`."""

    headline: live.Part[M, B]
    product: live.Part[M, B]


def is_on(brief: Any) -> bool:
    """Whether a customer is looking."""
    return bool(brief and brief.shown.get(_SHOWN) == _CUSTOMER)


def switch(view: View[Any, Any]) -> None:
    """Draw the switch to and from the customer view."""
    on = is_on(view.brief)
    store = lambda wanted: view.show(_SHOWN, _CUSTOMER if wanted else None)  # noqa: E731
    st.toggle("Customer view", **bind(view.key("customer-view"), on, store))
    if on:
        st.html(_STYLE)


def headline(view: View[Any, Any], offer_of: Callable[[Any], Offer]) -> live.Content:
    """The product and its price, and the way to the next customer."""
    try:
        shown = quote.current(view, offer_of)
    except InputError:
        return live.node("div.counter", live.headline("Nothing fits yet"), quote.next_customer(view))
    offer, total, budget = shown.offer, shown.total, view.brief.budget
    price, over = "Price on request", None
    if total is not None:
        about = "About " if any(line.estimated for line in offer.lines) else ""
        price = about + money(total, offer.currency)
        if budget is not None and (excess := total - prices.money(budget)) > 0:
            over = live.badge(f"{money(excess, offer.currency)} over the budget", "orange")
    said = live.node("div", live.headline(offer.title), live.row(live.node("p.price", price), over))
    return live.node("div.counter", said, quote.next_customer(view))


def product(view: View[Any, Any], offer_of: Callable[[Any], Offer], *choices: live.Content) -> live.Content:
    """The quote as it stands, beside the page's own `choices`, such as a cheaper product."""
    page, buttons = quote.paper(view, offer_of)
    beside = live.node("div.stack", live.card(quote.name_box(view), buttons), choices)
    return live.node("div.quoting", live.node("div.stack", page), beside)
