"""The Market view: our product among its rivals, and its share and profit against its price."""

import io
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from core.brief import Cell, cell_of, spelled, values_of
from core.errors import InputError
from core.kansei import ChoiceModel, KanseiBrief, choices_of, market, ratings_of
from core.prices import COST_HEADINGS
from core.tables import Column, read_cells
from core.wording import unique_name
from pages import live
from pages.kansei_views import KanseiView
from pages.kansei_views.forms import on_show
from pages.selling import prices
from pages.shared import files

Rivals = dict[str, market.Product]
_CHART_HEIGHT = 215


def choices_in(view: KanseiView) -> ChoiceModel:
    """The model of choices, without which the Market view is left out."""
    if (choices := choices_of(view.model)) is None:
        raise InputError("Shares need a choice survey, and this model has none.")
    return choices


def our_product(view: KanseiView) -> market.Product:
    """The form on show or, while nothing is wished for, the one that was last picked."""
    return view.brief.design | on_show(view).design


def _standing(view: KanseiView) -> market.Standing:
    return on_show(view).standing or market.standing(choices_in(view), view.brief.market, our_product(view))


def _with(brief: KanseiBrief, **fields: Any) -> KanseiBrief:
    return replace(brief, market=replace(brief.market, **fields))


def edit(view: KanseiView, what: str, field: str, value: object) -> None:
    """Change one setting of the market."""
    view.change(what, lambda brief: _with(brief, **{field: value}))


def _change_rivals(view: KanseiView, what: str, make: Callable[[Rivals], Rivals]) -> None:
    def changed(brief: KanseiBrief) -> KanseiBrief:
        # The whole brief also has what this version has set aside. The first edit makes the examples the user's own.
        rivals = view.brief.market.rivals if brief.market.rivals is None else brief.market.rivals
        return _with(brief, rivals=make(rivals or {}))

    view.change(what, changed)


def _rename(view: KanseiView, name: str, typed: str) -> None:
    def renamed(rivals: Rivals) -> Rivals:
        if not (new := typed.strip()[:60]) or (new != name and new in rivals):
            raise InputError(f"The rival '{name}' needs a name that no other rival has.")
        return {new if own == name else own: product for own, product in rivals.items()}

    _change_rivals(view, f"the name of {name}", renamed)


def _set(view: KanseiView, name: str, element: str, cell: Cell) -> None:
    _change_rivals(
        view,
        f"{element} of {name}",
        lambda rivals: {own: each | {element: cell} if own == name else each for own, each in rivals.items()},
    )


def _remove(view: KanseiView, name: str) -> None:
    _change_rivals(
        view, f"removing {name}", lambda rivals: {own: rivals[own] for own in rivals if own != name}
    )


def _add(view: KanseiView) -> None:
    schema = choices_in(view).schema_
    ours = {name: cell for name, cell in our_product(view).items() if name in schema.names}
    _change_rivals(view, "adding a rival", lambda rivals: rivals | {unique_name("New rival", rivals): ours})


def _cell(view: KanseiView, at: int, name: str, column: Column, cell: Cell) -> live.Node:
    key, label = f"rival {at}: {column.name}", f"{column.name} of {name}"
    change = partial(_set, view, name, column.name)
    if column.levels:
        chosen = cell if isinstance(cell, str) else None
        return live.select(key, label, column.levels, chosen, change, placeholder="Choose…", labelled=False)
    return live.number_box(key, label, cell if isinstance(cell, float) else None, change, "")


def _bar(share: market.Estimate | None, *, ours: bool = False) -> live.Content:
    if share is None:
        return ""
    tag = "div.share.offered" if ours else "div.share"
    return live.node(tag, market.with_interval(share), style=f"--share:{share.value:.1%}")


def _products(view: KanseiView, told: market.Standing, product: market.Product) -> live.Node:
    """A row for our product, one to edit for each rival, and one for buying nothing."""
    choices = choices_in(view)
    columns, shares = choices.schema_.columns, dict(zip(told.rivals.names, told.shares[1:], strict=False))
    own = [spelled(product.get(column.name)) for column in columns]
    rows: list[list[live.Content]] = [
        [live.strong(market.OURS), _bar(told.shares[0] if told.shares else None, ours=True), *own, ""]
    ]
    for at, (name, rival) in enumerate((view.brief.market.rivals or {}).items()):
        naming = live.text_box(
            f"rival {at}", f"Name of {name}", name, partial(_rename, view, name), labelled=False
        )
        remove = live.button(
            "×", partial(_remove, view, name), key=f"remove {name}", look="quiet", hint=f"Remove {name}"
        )
        cells = [_cell(view, at, name, column, rival.get(column.name)) for column in columns]
        rows.append([naming, _bar(shares.get(name)), *cells, remove])
    if told.shares and choices.coding_.offers_none:
        rows.append([market.NONE, _bar(told.shares[-1]), *[""] * (len(columns) + 1)])
    return live.node(
        "div.market", live.grid(["Product", "Share (95% interval)", *choices.schema_.names, ""], rows)
    )


def _against_price(view: KanseiView, told: market.Standing, product: market.Product) -> live.Content:
    choices, stated = choices_in(view), view.brief.market
    if (pricing := stated.pricing(choices)) is None:
        hint = " If one is, choose it under Costs." if market.price_columns(choices.schema_) else ""
        return live.text(market.NO_PRICE + hint)
    values = values_of(choices.schema_, product)
    contest = view.memo("contest", partial(told.rivals.contest, choices), stated.rivals)
    # A drag of the price moves only the dots.
    asked = (product | {pricing.name: None}, stated.rivals, pricing, stated.size)
    try:
        curve = view.memo(
            "price curve", partial(market.price_curve, contest, pricing, stated.size, values), *asked
        )
    except InputError as error:
        return live.text(str(error))
    drawn = market.price_sections(curve, values, told.share, _CHART_HEIGHT)
    charts = [live.section(replace(each, notices=())) for each in drawn]
    if curve.best is not None:
        step = float(curve.steps[curve.best])
        ratings = ratings_of(view.model)
        # A price that was rated too is a part of the wished form, and so can only be set on a picked one.
        use = partial(view.move, pricing.column, step)
        if ratings and pricing.name in ratings.schema_.names:
            use = partial(show, view, product | {pricing.name: cell_of(pricing.column, step)})
        button = live.button(
            "Use the best price", use, look="quiet.link", disabled=step == float(values[pricing.at])
        )
        numbers = None if drawn[1].table is None else live.download(drawn[1].table, drawn[1].title)
        charts[1][-1] = live.row(live.caption(drawn[1].text), button, numbers)
    return live.notices(curve.notices), live.columns(*charts)


def show(view: KanseiView, product: market.Product) -> None:
    """Make a product the form on show."""
    view.change("the form on show", lambda brief: replace(brief.put("design", product), picking=True))


@live.part
def shares(view: KanseiView) -> live.Content:
    """Every product's share, the rivals to edit, and what another price would do."""
    choices, product = choices_in(view), our_product(view)
    told = _standing(view)
    in_headline = [notice for notice in on_show(view).notices if notice.severity == "warning"][:1]
    numbers = partial(market.shares_table, choices, told, product)
    return (
        _products(view, told, product),
        live.row(
            live.button(
                "+ Add a rival", partial(_add, view), look="quiet.link", hint="It starts as a copy of ours"
            ),
            live.caption("" if view.presenting else "Data > Rivals takes a table of them."),
            live.download(numbers, "shares") if told.shares else None,
        ),
        live.notices(notice for notice in told.notices if notice not in in_headline),
        _against_price(view, told, product) if told.shares else live.text(told.detail),
    )


@live.part
def rivals(view: KanseiView) -> live.Content:
    """The rivals to edit, and to download as a table that can be uploaded again."""
    choices, stated, product = choices_in(view), view.brief.market, our_product(view)
    listed = stated.rivals or {"Rival 1": product}
    return (
        _products(view, _standing(view), product),
        live.row(
            live.button("+ Add a rival", partial(_add, view), look="quiet.link"),
            live.download(
                partial(market.rivals_table, listed, choices.schema_),
                "rivals",
                "A template, with these rivals",
            ),
        ),
    )


def rivals_tab(view: KanseiView) -> None:
    """The rivals, and a place to upload them."""
    schema = choices_in(view).schema_

    def take(_: str, content: bytes) -> None:
        edit(view, "the rivals", "rivals", market.read_rivals(read_cells(io.BytesIO(content)).table, schema))

    rivals(view)
    files.uploader(
        view.source, "rivals", "Replace the rivals by a table: a name, then a column for each element", take
    )


_COSTS = prices.Ledger(
    COST_HEADINGS,
    lambda brief: brief.market.costs,
    lambda brief, costs: _with(brief, costs=costs),
    "There is no profit until each has one, which may be 0.",
)


@live.part
def selling(view: KanseiView) -> live.Content:
    """Which element is the price, and how many people choose."""
    choices, stated = choices_in(view), view.brief.market
    pricing, names = stated.pricing(choices), market.price_columns(choices.schema_)
    none = unique_name("None", names)
    offered = {name: name for name in names} | {none: ""}

    def resize(size: float | None) -> None:
        edit(view, "the market's size", "size", market.Market().size if size is None else size)

    return (
        live.select(
            "price element",
            "The element that is the price",
            offered,
            pricing.name if pricing else none,
            partial(edit, view, "the price element", "price"),
        ),
        live.number("market size", "People in the market", stated.size, resize),
        live.caption(
            "Profit is price less cost, times share, times these people. "
            "A form costs the base cost plus the costs of its levels. "
            "An element that is left empty costs nothing, and a number's cost runs straight between the values listed."
            if pricing
            else market.NO_PRICE
        ),
    )


@live.part
def cost_list(view: KanseiView) -> live.Content:
    """What each level costs us."""
    choices = choices_in(view)
    if (pricing := view.brief.market.pricing(choices)) is None:
        return None
    names = [name for name in choices.schema_.names if name != pricing.name]
    variables = market.cost_variables(choices.schema_)
    return prices.editor(view, variables, names, with_quantity=False, missing=pricing.missing, ledger=_COSTS)


def costs(view: KanseiView) -> None:
    """What profit is worked out from."""
    left, right = st.columns(2, gap="large")
    with left:
        selling(view)
        prices.uploader(view, market.cost_variables(choices_in(view).schema_), ledger=_COSTS)
    with right:
        cost_list(view)
