"""The quote, and what a customer sees."""

from functools import partial

from core import network
from core.errors import InputError
from core.quotes import Offer
from pages import live
from pages.nursing_bed_views import View, blocked, offer
from pages.nursing_bed_views.advice import advice_of
from pages.shared.quoting import counter, quote


def _offer(view: View) -> Offer:
    if isinstance(advice := advice_of(view), str):
        raise InputError(advice)
    return network.itemised(view.model, view.brief.answers, advice.product)


@live.part
def _quote(view: View) -> live.Content:
    return quote.content(view, _offer)


quote_view = partial(quote.tab, _quote)


@live.part
def customer_headline(view: View) -> live.Content:
    """The product and its price."""
    return [counter.headline(view, _offer), blocked.way_out(view)]


@live.part
def customer_product(view: View) -> live.Content:
    """The quote, beside a cheaper and a richer product."""
    advice = advice_of(view)
    return counter.product(
        view, _offer, None if isinstance(advice, str) else offer.alternatives(view, advice)
    )
