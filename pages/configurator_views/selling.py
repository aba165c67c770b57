"""Rules and prices, the quote, and what a customer sees."""

from functools import partial

import numpy as np
import streamlit as st

from core import configurator
from core.configurator import Configurator
from core.prices import PriceList
from core.quotes import Offer
from core.rules import Rules
from pages import live
from pages.configurator_views import View
from pages.configurator_views.package import three_offers
from pages.configurator_views.requirements import recommendation, way_out
from pages.selling import prices, rules
from pages.shared.quoting import counter, quote


def _offer(view: View) -> Offer:
    return configurator.offer(
        view.model, view.brief.customer(view.model), recommendation(view), view.brief.chosen
    )


@live.part
def _quote(view: View) -> live.Content:
    return quote.content(view, _offer)


quote_view = partial(quote.tab, _quote)


@live.part
def customer_headline(view: View) -> live.Content:
    """The product and its price."""
    return [counter.headline(view, _offer), way_out(view)]


@live.part
def customer_product(view: View) -> live.Content:
    """The quote, beside a cheaper and a richer scheme."""
    return counter.product(view, _offer, three_offers(view))


def _check_rules(view: View, wanted: Rules) -> None:
    view.model.with_terms(wanted, PriceList())


def _check_prices(view: View, wanted: PriceList) -> None:
    view.model.with_terms(Rules(), wanted)


def _order_codes(model: Configurator) -> np.ndarray:
    """The scheme and the requirements of past orders. Parts go with their scheme, so they suggest nothing new."""
    options = model.options
    places = options.for_rules.positions
    codes = np.full((len(places), len(model.y_)), -1, np.int16)
    codes[places[options.node]] = model.y_
    for name in options.requirements:
        codes[places[name]] = np.nan_to_num(model.values_[:, model.schema_.names.index(name)], nan=-1)
    return codes


@live.part
def _rules(view: View) -> live.Content:
    model, options, in_force = view.model, view.model.options, view.model.terms.rules
    broken = view.memo("breaches", partial(in_force.breaches, model.values_, model.y_), view.brief.rules)
    return rules.editor(
        view,
        options.for_rules,
        orders=view.memo("order codes", partial(_order_codes, model)),
        parts=[options.node, *options.requirements],
        check=partial(_check_rules, view),
        effects=(in_force.notices(), broken),
    )


@live.part
def _prices(view: View) -> live.Content:
    model, variables = view.model, view.model.options.for_prices
    # Prices for whole modules come only from a file, and are shown once there are some.
    priced = {line.node for line in view.brief.prices}
    names = sorted(
        (name for name in variables.options if name or name in priced), key=lambda name: name not in priced
    )
    return prices.editor(view, variables, names, model.estimates_, missing=model.terms.unpriced)


def terms(view: View) -> None:
    """The firm's rules and prices, typed or uploaded."""
    left, right = st.columns(2, gap="medium")
    with left:
        _rules(view)
        rules.uploader(view, view.model.options.for_rules, partial(_check_rules, view))
    with right:
        _prices(view)
        prices.uploader(view, view.model.options.for_prices, partial(_check_prices, view))
