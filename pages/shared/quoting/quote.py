"""The Quote view: the sheet, what the salesperson adds to it, and the quotes issued so far."""

from collections.abc import Callable
from dataclasses import fields, replace
from datetime import datetime
from decimal import Decimal
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from core.brief import Brief
from core.errors import InputError
from core.quotes import Offer, Quote, check_discount, logo_png
from core.store import Part
from core.store.quotes import Issued
from pages import live
from pages.shared import files
from pages.shared.quoting.sheet import document, money, sheet
from pages.shared.view import View
from pages.shared.widgets import bind

# These are in `shown`, which saving leaves out: a model's other users do not start with this customer's name.
_CUSTOMER, _DISCOUNT, _OPEN, _SOUGHT = "quote for", "quote discount", "quote", "quote sought"
INSISTED = "insisted"
"""The blocked option that this customer wants."""
_THEIRS = (_CUSTOMER, _DISCOUNT, _OPEN, INSISTED)
_MOST_LISTED = 8
_MOST_NAME, _MOST_DETAILS = 120, 400


def for_next_customer(brief: Any) -> Any:
    """A selling page's brief with nothing left of the last customer."""
    shown = {name: cell for name, cell in brief.shown.items() if name not in _THEIRS}
    return replace(brief.next_customer(), shown=shown)


def _sale(brief: Any) -> dict[str, Any]:
    """The fields of a brief that are this customer's."""
    empty = brief.next_customer()
    names = [field.name for field in fields(brief) if field.name != "shown"]
    return {name: getattr(brief, name) for name in names if getattr(brief, name) != getattr(empty, name)}


def _customer(brief: Brief[Any]) -> str:
    return str(brief.shown.get(_CUSTOMER) or "")[:_MOST_NAME]


def _discount(brief: Brief[Any]) -> Decimal:
    percent = brief.shown.get(_DISCOUNT)
    return Decimal(str(percent)) if isinstance(percent, int | float) and 0 <= percent <= 100 else Decimal(0)


def _logo(view: View[Any, Any]) -> bytes | None:
    part = view.record.seller.logo
    return view.memo("logo", lambda: part.value if part else None, part)


def _draft(view: View[Any, Any], offer: Offer) -> Quote:
    seller, now = view.record.seller, datetime.now().astimezone().isoformat(timespec="seconds")
    return Quote(offer, now, seller.name, seller.details, _customer(view.brief), _discount(view.brief))


def opened(view: View[Any, Any]) -> Issued | None:
    """The issued quote that is on the screen. Any change for the customer makes it a draft again."""
    brief, number = view.brief, view.brief.shown.get(_OPEN)
    found = (
        view.source.book.find(int(number)) if isinstance(number, int | float) and 0 < number < 2**53 else None
    )
    if found is None:
        return None
    was = found.sale, found.quote.customer, found.quote.discount
    return found if was == (_sale(view.record.brief), _customer(brief), _discount(brief)) else None


def current(view: View[Any, Any], offer_of: Callable[[Any], Offer]) -> Quote:
    """The quote on the screen, issued or not."""
    issued = opened(view)
    return issued.quote if issued else _draft(view, offer_of(view))


def next_customer(view: View[Any, Any]) -> live.Node:
    """The button that clears the answers, the budget, the name and the discount."""
    return live.button("Next customer", partial(view.change, "Next customer", for_next_customer))


def _issue(view: View[Any, Any], offer_of: Callable[[Any], Offer]) -> None:
    # The click may arrive together with the name that was typed before it, or twice.
    view = view.fresh()
    if opened(view) is None:
        number = view.source.book.issue(_draft(view, offer_of(view)), _sale(view.record.brief), _logo(view))
        view.show(_OPEN, number)


def _reopen(view: View[Any, Any], issued: Issued) -> None:
    quote = issued.quote
    shown = {_OPEN: quote.number, _CUSTOMER: quote.customer, _DISCOUNT: float(quote.discount)}
    view.change(
        f"opening {quote.name}",
        lambda brief: replace(for_next_customer(brief), **issued.sale).put("shown", shown),
    )


def _set_discount(view: View[Any, Any], percent: float | None) -> None:
    check_discount(percent or 0)
    view.show(_DISCOUNT, percent)


def name_box(view: View[Any, Any]) -> live.Node:
    """Who the quote is for."""
    store = lambda text: view.show(_CUSTOMER, text.strip()[:_MOST_NAME])  # noqa: E731
    return live.text_box("customer", "Quote for", _customer(view.brief), store, placeholder="Customer's name")


def paper(view: View[Any, Any], offer_of: Callable[[Any], Offer]) -> tuple[live.Content, live.Content]:
    """The sheet, and the buttons that issue, print and download it."""
    if issued := opened(view):
        quote, logo = issued.quote, view.source.book.logo(issued.quote.number or 0)
        return sheet(quote, logo), live.row(
            live.node("button.primary", "Print", type="button", key="print", data_print=True),
            live.file_button("Download", f"{quote.name}.html", partial(document, quote, logo)),
        )
    try:
        quote = _draft(view, offer_of(view))
    except InputError as error:
        return live.node("p.warning", str(error), role="status"), None
    try:
        quote.check()
    except InputError as error:
        return sheet(quote, _logo(view)), live.node("p.warning", str(error), role="status")
    return sheet(quote, _logo(view)), live.button(
        "Issue the quote", partial(_issue, view, offer_of), look="primary"
    )


def _table(found: list[Issued]) -> pd.DataFrame:
    rows = [
        (
            quote.name,
            quote.date[:10],
            quote.customer,
            quote.offer.title,
            quote.total,
            quote.offer.currency,
            each.won,
        )
        for each in found
        for quote in [each.quote]
    ]
    table = pd.DataFrame(rows, columns=["Quote", "Date", "Customer", "Product", "Total", "Currency", "Won"])
    return table.astype({"Total": float})


def _kept(view: View[Any, Any]) -> live.Content:
    book, sought = view.source.book, str(view.brief.shown.get(_SOUGHT) or "")
    found = book.latest(_MOST_LISTED + 1, sought)
    if not (found or sought):
        return None
    entries = [
        live.node(
            "div.kept-quote",
            live.button(quote.name, partial(_reopen, view, each), look="quiet", hint="Open it again"),
            live.node("span", quote.customer or quote.date[:10]),
            live.badge("Won", "green") if each.won else None,
            live.node("span", money(quote.total or Decimal(0))),
        )
        for each in found[:_MOST_LISTED]
        for quote in [each.quote]
    ]
    search = None
    if sought or len(found) > _MOST_LISTED:
        find = partial(view.show, _SOUGHT)
        search = live.text_box("sought", "Find a quote", sought, find, placeholder="Number or customer")
    everything = live.download(lambda: _table(book.latest()), "quotes", "All")
    return live.card(live.node("div.tier", live.heading("Quotes"), everything), search, entries)


def content(view: View[Any, Any], offer_of: Callable[[Any], Offer]) -> live.Content:
    """What a page's part returns. `offer_of(view)` raises `InputError` where nothing can be offered."""
    page, buttons = paper(view, offer_of)
    issued, discount, later = opened(view), float(_discount(view.brief)) or None, []
    if issued:
        mark = partial(view.source.book.mark, issued.quote.number or 0)
        later = [
            live.checkbox("won", "Won: an order for the next Update", bool(issued.won), mark),
            live.row(
                live.button("Quote again", partial(view.show, _OPEN, None), hint="At today's prices"),
                next_customer(view),
            ),
        ]
    terms = live.card(
        name_box(view),
        live.number("discount", "Discount, %", discount, partial(_set_discount, view), placeholder="0"),
        buttons,
        later,
    )
    return live.node("div.quoting", live.node("div.stack", page), live.node("div.stack", terms, _kept(view)))


def tab(part: live.Part[Any, Any], view: View[Any, Any]) -> None:
    """The whole view: a page's part, which returns `content`, and the seller's letterhead."""
    part(view)
    source, seller = view.source, view.record.seller

    def change(**given: Any) -> None:
        source.change(
            "the letterhead", lambda record: replace(record, seller=replace(record.seller, **given))
        )

    def binding(field: str) -> dict[str, Any]:
        return bind(
            view.key(f"seller-{field}"), getattr(seller, field), lambda text: change(**{field: text.strip()})
        )

    if view.presenting:
        return
    with st.expander("Your name and logo", key=view.key("letterhead")):
        st.text_input("Seller's name", max_chars=_MOST_NAME, **binding("name"))
        st.text_area("Address and terms", max_chars=_MOST_DETAILS, height=80, **binding("details"))
        take = lambda name, data: change(logo=Part.of(logo_png(data, name)))  # noqa: E731
        files.uploader(source, "logo", "Logo: a PNG, JPEG, GIF or WebP picture", take)
        if seller.logo:
            st.button("Remove the logo", on_click=partial(change, logo=None))
