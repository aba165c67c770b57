"""The quote as a page of paper. The screen, the printer and the download all get this one tree."""

import base64
import html
from decimal import Decimal
from pathlib import Path

from core.quotes import Line, Offer, Quote
from core.tables import spelled_out
from pages.live.nodes import Node, node

_STYLE = Path(__file__).with_name("sheet.css").read_text("utf-8")
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
# How many rows of full-sized type fit on A4 or Letter, and how many letters fit in a row.
_ROWS_ON_A_PAGE, _LETTERS_IN_A_ROW = 27, 55


def money(amount: Decimal, currency: str = "") -> str:
    """With two decimals at least, as on an invoice."""
    digits = max(2, -int(amount.normalize().as_tuple().exponent))
    sign, number = "−" if amount < 0 else "", f"{abs(amount):,.{digits}f}"
    if len(currency) == 1 and not currency.isalpha():
        return sign + currency + number
    return f"{sign}{number} {currency}".strip()


def _row(offer: Offer, line: Line) -> Node:
    amount, mark = offer.amount(line), "*" if line.estimated else ""
    if line.included:
        prices = ["", "included"]
    elif amount is None or line.unit is None:
        prices = ["", "no price"]
    else:
        prices = [money(line.unit), money(amount) + mark]
    cells = [node("td.sum", text) for text in (f"{line.quantity.normalize():,f}", *prices)]
    return node("tr", node("td", node("b", line.item), " ", line.choice), cells)


def _sums(quote: Quote) -> list[Node]:
    price, total, currency = quote.offer.price, quote.total, quote.offer.currency
    if price is None or total is None:
        return [node("div.total", node("span", "Total"), node("span", "on request"))]
    before = {"Subtotal": price, f"Discount, {quote.discount.normalize():f}%": -quote.reduction}
    return [
        *(
            node("div", node("span", label), node("span", money(amount)))
            for label, amount in (before.items() if quote.discount else ())
        ),
        node("div.total", node("span", "Total"), node("span", money(total, currency))),
    ]


def _fit(quote: Quote) -> float:
    """The size of the printed type, as a share of the usual, at which everything stays on one page."""
    offer = quote.offer
    rows = sum(1 + len(line.item + line.choice) // _LETTERS_IN_A_ROW for line in offer.lines)
    rows += sum(len(label + text) + 6 for label, text in offer.needs) // 90
    rows += quote.details.count("\n") + len(quote.details) // 50
    return min(1, (_ROWS_ON_A_PAGE + 14) / (rows + 14))


def sheet(quote: Quote, logo: bytes | None) -> Node:
    """Seller, customer, needs, lines and total."""
    offer = quote.offer
    picture = logo and node("img", src=f"data:image/png;base64,{base64.b64encode(logo).decode()}", alt="Logo")
    seller = node("div", picture or None, node("p.seller", quote.seller), node("p.details", quote.details))
    facts = node("div.about", node("p.kind", "Quote"), node("p", quote.name), node("p", quote.date[:10]))
    needs = [node("span", f"{label}: ", node("b", text)) for label, text in offer.needs]
    scale = spelled_out(text for _, text in offer.needs)
    key = node("p.details", scale) if scale else None
    total = None if quote.total is None else money(quote.total, offer.currency)
    headings = [node("th", "Item"), *(node("th.sum", name) for name in ("Qty", "Each", "Amount"))]
    return node(
        "article.sheet",
        node("header", seller, facts),
        node("p", "For ", node("b", quote.customer)) if quote.customer else None,
        node("p.product", node("span", offer.title), node("span", total)),
        node("div", node("p.label", "Your needs"), node("p.needs", needs), key) if needs else None,
        node(
            "table",
            node("thead", node("tr", headings)),
            node("tbody", [_row(offer, line) for line in offer.lines]),
        ),
        node("div.sums", _sums(quote)),
        node("p.details", "* An estimate.") if any(line.estimated for line in offer.lines) else None,
        style=f"--fit:{_fit(quote):.3f}",
    )


def _markup(tree: Node | str) -> str:
    if isinstance(tree, str):
        return html.escape(tree)
    attributes = "".join(f' {name}="{html.escape(str(value))}"' for name, value in tree.attributes.items())
    end = "" if tree.tag in ("img", "meta") else f"</{tree.tag}>"
    return f"<{tree.tag}{attributes}>{''.join(map(_markup, tree.children))}{end}"


def document(quote: Quote, logo: bytes | None) -> bytes:
    """A file that needs no other, and runs and fetches nothing."""
    head = [
        node("meta", charset="utf-8"),
        node("meta", name="viewport", content="width=device-width"),
        node("meta", http_equiv="Content-Security-Policy", content=_POLICY),
        node("title", f"Quote {quote.name}"),
    ]
    return (
        f'<!doctype html><html lang="en"><head>{"".join(map(_markup, head))}<style>{_STYLE}</style></head>'
        f"<body>{_markup(sheet(quote, logo))}</body></html>"
    ).encode()
