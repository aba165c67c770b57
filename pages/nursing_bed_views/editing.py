"""The analyst's changes to a network. What is typed waits in the brief, and applying it makes a version."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from itertools import product

import pandas as pd
import streamlit as st

from core import records
from core.errors import InputError, quoted
from core.network import TIERS, HandTable, NetworkBrief, ProductNetwork, edits_of, estimate_section
from core.rules import Rules
from core.store.record import Version
from core.study import Progress
from pages.nursing_bed_views import View
from pages.shared import fits, show, widgets
from pages.shared.show import literal

_MOST_EDITED_ROWS = 2_000
_EXPORTS = {"BIF": "bif", "XMLBIF": "xmlbif", "XDSL (GeNIe)": "xdsl", "NET (Hugin)": "net"}


def _pressed(view: View, label: str, *, primary: bool = False) -> bool:
    # Not a callback, which would see a table as it was before its last edit.
    return st.button(label, type="primary" if primary else "secondary", disabled=fits.running(view.source))


def _revise(
    view: View,
    change: str,
    make: Callable[[Progress], ProductNetwork],
    tiers: Mapping[str, str] | None = None,
) -> None:
    """Start a version whose data repeats the change at any later fit. Tiers are roles, and edges replace their file."""
    opened, data = view.opened, view.version.data
    extras = {name: table for name, table in data.extras.items() if name != "edges"}
    data = replace(data, roles=data.roles | dict(tiers or {}), extras=extras)

    def revised(progress: Progress) -> Version:
        network = make(progress)
        version = records.revise(opened, change, network, edits_of(network))
        return replace(version, data=replace(data, options=version.data.options))

    fits.start(view.source, revised)


def _discard(view: View, without: Callable[[NetworkBrief], NetworkBrief]) -> None:
    st.button(
        "Discard what I typed", type="tertiary", on_click=view.change, args=("discarding the edit", without)
    )


def _edges(view: View) -> None:
    network, typed = view.opened.fitted, view.brief.typed_edges
    listed = network.edges if typed is None else typed

    def store(edited: pd.DataFrame) -> None:
        view.edit("the typed edges", typed_edges=tuple(map(tuple, edited.fillna("").to_numpy().tolist())))

    st.caption("Edges run forward through the tiers. Add one in the last row; select a row to delete it.")
    names = st.column_config.SelectboxColumn(options=list(network.states))
    table = pd.DataFrame(
        [[name or None for name in edge] for edge in listed], columns=["From", "To"], dtype=object
    )
    widgets.editor(
        view.key("edges"),
        table,
        store,
        num_rows="dynamic",
        height=280,
        column_config={"From": names, "To": names},
    )
    edges = [edge for edge in listed if any(edge)]
    lost = [
        name
        for name, hand in network.hand_tables.items()
        if hand.without_other_parents([start for start, end in edges if end == name]) is None
    ]
    if lost:
        st.warning(
            literal(f"The table set by hand for {quoted(lost)} depends on an edge that you have removed.")
        )
    with st.container(horizontal=True):
        label = "Use these edges and give up that table" if lost else "Use these edges"
        applied = _pressed(view, label, primary=True)
        _learn_again(view, "Learn the edges again", {})
        if typed is not None:
            _discard(view, lambda brief: replace(brief, typed_edges=None))
    if applied:
        if not all(map(all, edges)):
            raise InputError("An edge lacks its From or its To. Fill it in, or delete its row.")
        _revise(view, "Edges set by hand", partial(network.with_edges, edges))


def _learn_again(view: View, label: str, tiers: dict[str, str]) -> None:
    network = view.opened.fitted
    if network.recipe_ is None:
        return
    if network.edited_:
        with st.popover(label):
            st.warning(
                literal(f"The table set by hand for {quoted(network.edited_)} is lost if a parent goes.")
            )
            asked = _pressed(view, "Learn them anyway")
    else:
        asked = _pressed(view, label)
    if asked:
        _revise(view, "Edges learned again", partial(network.with_edges, None, tiers=tiers), tiers)


def _tiers(view: View) -> None:
    network, typed = view.opened.fitted, view.brief.typed_tiers
    present = {node.name: node.tier for node in network.nodes}

    def store(edited: pd.DataFrame) -> None:
        moved = {
            name: tier for name, tier in edited.to_numpy().tolist() if tier in TIERS and tier != present[name]
        }
        view.edit("the typed tiers", typed_tiers=moved)

    widgets.editor(
        view.key("tiers"),
        pd.DataFrame((present | typed).items(), columns=["Node", "Tier"]),
        store,
        disabled=["Node"],
        height=320,
        column_config={"Tier": st.column_config.SelectboxColumn(options=TIERS, required=True)},
    )
    with st.container(horizontal=True):
        if _pressed(view, "Use these tiers", primary=True):
            _revise(view, "Tiers set by hand", lambda _: network.with_tiers(typed), typed)
        _learn_again(view, "Use them and learn the edges again", typed)
        if typed:
            _discard(view, lambda brief: replace(brief, typed_tiers={}))


def _shown(view: View, widget: Callable[..., object], label: str, offered: list[str], **more: object) -> str:
    chosen = view.shown(label, offered, offered[0])
    widget(label, offered, **widgets.bind(view.key(label), chosen, partial(view.show, label)), **more)
    return chosen


def _tables(view: View) -> None:
    network = view.opened.fitted
    name = _shown(view, st.selectbox, "Node", list(network.states), width=340)
    node = network.inference.node(name)
    if (count := node.table.size // len(node.states)) > _MOST_EDITED_ROWS:
        st.markdown(f"This table has {count:,} rows, too many to edit here. Use `with_table` in Python.")
        return
    hand = view.brief.typed_tables.get(name) or HandTable.of(node, network.nodes)
    # Columns go by position, because a parent and a state may have one name.
    parents = {f"if {at}": parent for at, parent in enumerate(hand.parents)}
    shares = {
        f"then {at}": st.column_config.NumberColumn(state, min_value=0.0, max_value=1.0, format="%.3f")
        for at, state in enumerate(hand.labels[-1])
    }
    cases = pd.DataFrame(list(product(*hand.labels[:-1])), columns=list(parents))

    def store(edited: pd.DataFrame) -> None:
        cells = edited[list(shares)].to_numpy().tolist()
        rows = tuple(tuple(None if pd.isna(cell) else cell for cell in row) for row in cells)
        view.put(f"the typed table of {name}", "typed_tables", {name: replace(hand, rows=rows)})

    def without(brief: NetworkBrief) -> NetworkBrief:
        return replace(
            brief, typed_tables={key: own for key, own in brief.typed_tables.items() if key != name}
        )

    st.caption(
        "Each row must sum to 1. A table set by hand, and the edges, stay as they are when you fit or update."
    )
    table = cases.join(pd.DataFrame(list(hand.rows), columns=list(shares), dtype=float))
    widgets.editor(
        view.key(f"table-{name}"), table, store, disabled=list(parents), column_config=parents | shares
    )
    with st.container(horizontal=True):
        applied = _pressed(view, "Use this table", primary=True)
        if name in network.edited_ and network.recipe_ and _pressed(view, "Learn it from the orders again"):
            others = replace(network, edited_=tuple(other for other in network.edited_ if other != name))
            _revise(view, f"Table of {name} learned again", partial(others.with_edges, network.edges))
        if name in view.brief.typed_tables:
            _discard(view, without)
    if applied:
        if (checked := hand.checked(name)).without_other_parents(node.parents) is None:
            raise InputError(
                "This table was typed under an edge that has gone since. Discard it, and type it again."
            )
        tables = network.hand_tables | {name: checked}
        _revise(view, f"Table of {name} set by hand", lambda _: network.with_hand_tables(tables))
    if network.n_rows_:
        show.section(view.memo("estimate", partial(estimate_section, network, name), name), "estimate")


def _export(view: View) -> None:
    st.caption(
        "A network file holds nodes, edges and tables. Tiers, orders, rules and prices are kept only by Save."
    )
    network, name = (
        view.model,
        f"network.{_EXPORTS[_shown(view, st.selectbox, 'Format', list(_EXPORTS), width=220)]}",
    )
    if data := view.on_request(
        "export", "Export", lambda _: network.with_rules(Rules()).export(name), name, at_once=True
    ):
        st.download_button(f"Download {name}", data, name, on_click="ignore", icon=":material/download:")


def tab(view: View) -> None:
    """Edges, tiers, tables, and the network as a file."""
    parts = {"Edges": _edges, "Tiers": _tiers, "Probability tables": _tables, "Export": _export}
    chosen = _shown(
        view, st.segmented_control, "What to change", list(parts), required=True, label_visibility="collapsed"
    )
    parts[chosen](view)
