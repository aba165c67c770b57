"""What can be sold together, and at what price."""

from functools import partial

import streamlit as st

from core.errors import Notice, quoted
from core.network import TIERS, under_rules
from pages import live
from pages.nursing_bed_views import View
from pages.selling import prices, rules


@live.part
def editors(view: View) -> live.Content:
    """The rules beside the price list."""
    model, tiers = view.model, view.model.tiers
    names, parts = [name for tier in reversed(TIERS) for name in tiers[tier]], tiers[TIERS[-1]]
    check = partial(under_rules, view.opened.fitted)
    orders = model.orders_ if model.n_rows_ else None
    notices = []
    if others := sorted({node for node, _ in model.prices.lines} - set(parts)):
        text = f"Only components count towards the price, so those of {quoted(others)} do not. Change their tier."
        notices.append(Notice("prices_not_counted", text))
    return live.columns(
        rules.editor(view, model.variables, names, orders=orders, parts=parts, check=check),
        [prices.editor(view, model.variables, parts, model.estimates_), live.notices(notices)],
    )


def tab(view: View) -> None:
    """The editors, and a place to upload each table."""
    editors(view)
    left, right = st.columns(2)
    with left:
        rules.uploader(view, view.model.variables, partial(under_rules, view.opened.fitted))
    with right:
        prices.uploader(view, view.model.variables)
