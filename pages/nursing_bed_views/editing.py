"""The analyst's changes to a network. Each makes a private copy, in the background like any fit."""

from collections.abc import Callable
from functools import partial

import pandas as pd
import streamlit as st

from core.network import TIERS, ProductNetwork, edges_in, estimate_section
from core.study import Progress
from core.tables import read_cells
from pages.shared import files, show
from pages.shared.show import literal
from pages.shared.view import UPLOAD, View

_MOST_EDITED_ROWS = 2_000
_EXPORTS = {"BIF": "bif", "XMLBIF": "xmlbif", "XDSL (GeNIe)": "xdsl", "NET (Hugin)": "net"}


def _button(
    view: View, label: str, change: Callable[[Progress], ProductNetwork], key: str | None = None
) -> None:
    # Not a callback, which would see a table as it was before its last edit.
    if st.button(label, key=key):
        view.revise("edited", change)


def _edges(view: View) -> None:
    network = view.model
    st.caption("Edges run forward through the tiers. Add one in the last row; select a row to delete it.")
    names = st.column_config.SelectboxColumn(options=list(network.states), required=True)
    edited = st.data_editor(
        pd.DataFrame(network.edges, columns=["From", "To"], dtype="str"),
        key=f"edges-{view.stamp}",
        num_rows="dynamic",
        hide_index=True,
        column_config={"From": names, "To": names},
    )
    with st.container(horizontal=True):
        _button(view, "Use these edges", lambda progress: network.with_edges(edges_in(edited), progress))
        if network.recipe_:
            _button(view, "Learn the edges again", partial(network.with_edges, None))


def _tiers(view: View) -> None:
    network = view.model
    edited = st.data_editor(
        pd.DataFrame([(node.name, node.tier) for node in network.nodes], columns=["Node", "Tier"]),
        key=f"tiers-{view.stamp}",
        hide_index=True,
        disabled=["Node"],
        column_config={"Tier": st.column_config.SelectboxColumn(options=TIERS, required=True)},
    )
    tiers = dict(zip(edited["Node"], edited["Tier"], strict=True))
    with st.container(horizontal=True):
        _button(view, "Use these tiers", lambda _: network.with_tiers(tiers))
        if network.recipe_:
            relearn = partial(network.with_edges, None, tiers=tiers)
            _button(view, "Use them and learn the edges again", relearn)


def _tables(view: View) -> None:
    network = view.model
    name = st.selectbox("Node", list(network.states), key=f"node-{view.stamp}", width=340)
    table, parents = network.table(name), network.inference.node(name).parents
    if len(table) > _MOST_EDITED_ROWS:
        st.markdown(f"This table has {len(table):,} rows, too many to edit here. Use `with_table` in Python.")
        return
    # Columns go by position, because a parent and a state may have one name.
    cells = {f"if {at}": table.index.get_level_values(at).map(str) for at in range(len(parents))}
    shares = {f"then {at}": column for at, column in enumerate(table.to_numpy().T)}
    headings = dict(zip(cells, parents, strict=True)) | {
        key: st.column_config.NumberColumn(
            str(state), min_value=0.0, max_value=1.0, format="%.3f", required=True
        )
        for key, state in zip(shares, table.columns, strict=True)
    }
    st.caption("Each row's probabilities must sum to 1.")
    edited = st.data_editor(
        pd.DataFrame(cells | shares),
        key=f"table-{view.stamp}-{name}",
        hide_index=True,
        disabled=list(cells),
        column_config=headings,
    )
    _button(view, "Use this table", lambda _: network.with_table(name, edited[list(shares)]))
    if network.n_rows_:
        show.section(view.memo("estimate", partial(estimate_section, network, name), name), "estimate")


def _forbidden(view: View) -> None:
    network, pair = view.model, []
    st.caption("No recommendation contains a forbidden pair, and answers that need one are refused.")
    names = [*network.tiers[TIERS[-1]], *network.tiers[TIERS[1]], *network.tiers[TIERS[0]]]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        for at, labels in enumerate((("Node", "Option"), ("Other node", "Other option"))):
            name = st.selectbox(labels[0], names, min(at, len(names) - 1), key=f"forbid-{view.stamp}-{at}")
            pair.append((name, st.selectbox(labels[1], list(map(str, network.states[name])))))
        _button(view, "Forbid", lambda _: network.with_forbidden([*network.forbidden, tuple(pair)]))

    def without(allowed: object, progress: Progress) -> ProductNetwork:
        return network.with_forbidden([other for other in network.forbidden if other != allowed])

    for at, forbidden in enumerate(network.forbidden):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(" with ".join(f"**{literal(node)}: {literal(state)}**" for node, state in forbidden))
            _button(view, "Allow again", partial(without, forbidden), f"allow-{at}")


def _new_orders(view: View) -> None:
    st.caption("What the network has learned is the prior, and the new orders add to it. The edges stay.")
    if file := files.uploader(view.space, "orders", "New orders, with the model's columns"):
        loaded, _ = files.read(view.space, "orders", file, read_cells)
        show.notices(loaded.layout.notices)

        def update(progress: Progress) -> ProductNetwork:
            updated = view.model.update(loaded.table, progress)
            # The same orders must not be counted twice by a second click.
            view.space.files.pop("orders", None)
            return updated

        _button(view, f"Update with {len(loaded.table):,} orders", update)


def _export(view: View) -> None:
    st.caption("A network file holds nodes, edges and tables. Tiers and orders are kept only by Save.")
    name = f"network.{_EXPORTS[st.selectbox('Format', list(_EXPORTS), width=220)]}"
    if data := view.on_request("export", "Export", lambda _: view.model.export(name), name, at_once=True):
        st.download_button(f"Download {name}", data, name, on_click="ignore", icon=":material/download:")


def tab(view: View) -> None:
    parts = {
        "Edges": _edges,
        "Tiers": _tiers,
        "Probability tables": _tables,
        "Forbidden pairs": _forbidden,
        "New orders": _new_orders,
        "Export": _export,
    }
    # Not one of the inputs, which start afresh with each edited model.
    chosen = st.segmented_control(
        "What to change",
        list(parts),
        default="Edges",
        required=True,
        key="edit-part",
        label_visibility="collapsed",
    )
    if view.source != UPLOAD and chosen != "Export":
        st.caption("A change makes an unsaved copy of your own.")
    with st.container(width=900):
        parts[chosen](view)
