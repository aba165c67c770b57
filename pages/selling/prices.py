"""Entering and uploading the price list in `brief.prices`, and the customer's `brief.budget`.

A list of costs is edited in the same way, through its own `Ledger`.
"""

import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import partial
from typing import Any

from core.errors import InputError, quoted
from core.prices import PRICE_HEADINGS, Headings, PriceLine, PriceList, money, negative_total, read_prices
from core.rules import Choice, Variables
from core.tables import read_cells
from pages import live
from pages.shared import files
from pages.shared.view import View

_MOST_LINES = 24
_MOST_OF_ONE = 200


@dataclass(frozen=True)
class Ledger:
    """Where a brief holds a list, and in which words."""

    headings: Headings
    get: Callable[[Any], PriceList]
    put: Callable[[Any, PriceList], Any]
    when_missing: str

    @property
    def noun(self) -> str:
        """What an amount is called."""
        return self.headings[2].lower()


_PRICES = Ledger(
    PRICE_HEADINGS,
    lambda brief: brief.prices,
    lambda brief, prices: replace(brief, prices=prices),
    "A product with one of these has no total.",
)


def _change(view: View[Any, Any], ledger: Ledger, what: str, make: Callable[[PriceList], PriceList]) -> None:
    def changed(brief: Any) -> Any:
        prices = make(ledger.get(brief))
        if line := prices.negative_line():
            raise InputError(negative_total(prices, line, ledger.noun))
        return ledger.put(brief, prices)

    view.change(what, changed)


def _set_price(view: View[Any, Any], ledger: Ledger, choice: Choice, amount: float | None) -> None:
    def priced(prices: PriceList) -> PriceList:
        old = prices.lines.get(choice)
        if amount is None:
            return prices.with_lines(line for line in prices if line is not old)
        new = PriceLine(*choice, money(amount, f"A {ledger.noun}"), old.quantity if old else Decimal(1))
        return prices.with_lines([*prices, new])

    _change(view, ledger, f"the {ledger.noun} of {choice[1]}", priced)


def _set_quantity(view: View[Any, Any], ledger: Ledger, choice: Choice, count: float | None) -> None:
    quantity = money(1 if count is None else count, "A quantity")
    if quantity <= 0:
        raise InputError(f"A quantity must be above 0, not {count:g}.")

    def counted(prices: PriceList) -> PriceList:
        old = prices.lines.get(choice)
        return prices.with_lines([*prices, replace(old, quantity=quantity)]) if old else prices

    _change(view, ledger, f"the quantity of {choice[1]}", counted)


def _row(view: View[Any, Any], ledger: Ledger, choice: Choice, *, with_quantity: bool) -> list[live.Content]:
    line, label = ledger.get(view.brief).lines.get(choice), ": ".join(filter(None, choice))
    amount = float(line.price) if line else None
    cells: list[live.Content] = [
        [label, " ", live.badge("estimate", "orange") if line and line.estimated else None],
        live.number_box(
            f"price:{label}",
            f"{ledger.headings[2]} of {label}",
            amount,
            partial(_set_price, view, ledger, choice),
            "none",
        ),
    ]
    if with_quantity:
        change = partial(_set_quantity, view, ledger, choice)
        key, name = f"quantity:{label}", f"Quantity of {label}"
        cells.append(live.number_box(key, name, float(line.quantity), change, "1") if line else None)
    return cells


def editor(
    view: View[Any, Any],
    variables: Variables,
    names: Sequence[str],
    estimates: PriceList | None = None,
    *,
    with_quantity: bool = True,
    missing: Sequence[str] | None = None,
    ledger: Ledger = _PRICES,
) -> live.Content:
    """The prices of the options of the variables in `names`. `estimates` are offered in their place.

    `missing` names what lacks a price, where not every option needs one.
    """
    prices, noun, title = ledger.get(view.brief), ledger.noun, ledger.headings[2]
    choices = [(name, option) for name in names for option in variables.options[name]]
    if missing is None:
        missing = [": ".join(filter(None, choice)) for choice in choices if choice not in prices.lines]
    chooser, search = None, None
    if len(choices) > _MOST_LINES and len(names) > 1:
        name = view.shown("priced", names, names[0])
        chooser = live.select("priced", f"{title}s of", names, name, partial(view.show, "priced"))
        choices = [choice for choice in choices if choice[0] == name]
    if len(choices) > _MOST_OF_ONE:
        sought = str(view.brief.shown.get("price search") or "")
        label = f"Find one of {len(choices):,} options"
        search = live.text_box("price search", label, sought, partial(view.show, "price search"))
        choices = [choice for choice in choices if sought.casefold() in choice[1].casefold()][:_MOST_OF_ONE]

    def set_base(amount: float | None) -> None:
        base = money(amount or 0, f"The base {noun}")
        _change(view, ledger, f"the base {noun}", lambda old: PriceList.of(old, base, old.currency))

    def set_currency(text: str) -> None:
        _change(view, ledger, "the currency", lambda old: PriceList.of(old, old.base, text[:12]))

    def use(what: str, label: str, other: PriceList, look: str) -> live.Node:
        return live.button(label, partial(_change, view, ledger, what, lambda _: other), look=look)

    def table() -> Any:
        return prices.table(
            [(name, option) for name in names for option in variables.options[name]], ledger.headings
        )

    about = None
    if any(line.estimated for line in prices):
        about = "Estimates come from past totals, and are on top of the base price. Type over them."
    warning = f"No {noun} yet for {quoted(missing, 4)}. {ledger.when_missing}"
    return [
        live.node(
            "div.tier",
            live.heading(f"{title}s" if prices else f"No {noun}s yet"),
            live.row(
                use(f"removing the {noun}s", f"Remove {noun}s", PriceList(), "quiet") if prices else None,
                live.download(table, f"{noun}s", f"{title} list"),
            ),
        ),
        live.node("p.warning", warning, role="status") if prices and missing else None,
        about and live.caption(about),
        live.row(use("the estimated prices", "Use prices estimated from past totals", estimates, "plain"))
        if estimates and estimates != prices
        else None,
        live.number("base price", f"Base {noun}", float(prices.base), set_base),
        live.text_box("currency", "Currency", prices.currency, set_currency, placeholder="€, $, CHF…"),
        chooser,
        search,
        live.grid(
            [ledger.headings[1], title, "Quantity"][: 2 + with_quantity],
            [_row(view, ledger, choice, with_quantity=with_quantity) for choice in choices],
        ),
    ]


def uploader(
    view: View[Any, Any],
    variables: Variables,
    check: Callable[[PriceList], object] | None = None,
    ledger: Ledger = _PRICES,
) -> None:
    """Streamlit's place for a price list, which replaces the present one unless `check` refuses it."""

    def take(_: str, content: bytes) -> None:
        prices = read_prices(read_cells(io.BytesIO(content)).table, variables, ledger.headings)
        if check:
            check(prices)
        _change(view, ledger, f"the {ledger.noun} list", lambda _: prices)

    columns = "Module and Price" if "" in variables.options else "{}, {} and {}".format(*ledger.headings)
    files.uploader(
        view.source, "prices", f"Replace the {ledger.noun}s by a table with the columns {columns}", take
    )


def budget_box(view: View[Any, Any]) -> live.Content:
    """The customer's budget, once there are prices."""

    def store(amount: float | None) -> None:
        if amount is not None and money(amount, "A budget") < 0:
            raise InputError(f"A budget must be 0 or more, not {amount:g}.")
        view.edit("the budget", budget=amount)

    prices: PriceList = view.brief.prices
    label = f"Budget ({prices.currency})" if prices.currency else "Budget"
    return live.number("budget", label, view.brief.budget, store, placeholder="no limit") if prices else None
