"""Which options cannot be sold together."""

from dataclasses import replace
from functools import partial

from core.network import TIERS, NamedPair, pair_text
from pages import live
from pages.nursing_bed_views import View

_MOST_LISTED = 200


def _choice(
    view: View, node_label: str, option_label: str, names: list[str]
) -> tuple[live.Node, tuple[str, str]]:
    """Two lists, and the node and option that they stand on."""
    name = view.shown(node_label, names, names[0])
    states = list(map(str, view.model.inference.node(name).states))
    option = view.shown(option_label, states, states[0])
    lists = (
        live.select(label, label, offered, chosen, partial(view.show, label))
        for label, offered, chosen in ((node_label, names, name), (option_label, states, option))
    )
    return live.card(lists), (name, option)


def _forbid(view: View, pair: NamedPair) -> None:
    # This refuses a pair that would leave no product.
    view.model.with_forbidden([*view.brief.forbidden, pair])
    view.change("forbidding a pair", lambda brief: replace(brief, forbidden=(*brief.forbidden, pair)))


def _allow(view: View, pair: NamedPair) -> None:
    view.change(
        "allowing a pair",
        lambda brief: replace(brief, forbidden=tuple(other for other in brief.forbidden if other != pair)),
    )


@live.part
def forbidden(view: View) -> live.Content:
    """The forbidden pairs, and the means to add one."""
    tiers, pairs = view.model.tiers, view.brief.forbidden
    names = [name for tier in reversed(TIERS) for name in tiers[tier]]
    if len(names) < 2:
        return live.caption("A rule needs two columns, and this model has one.")
    left, first = _choice(view, "Column", "Option", names)
    right, second = _choice(
        view, "Other column", "Other option", [name for name in names if name != first[0]]
    )
    known = (first, second) in pairs or (second, first) in pairs
    rules = [
        live.row(
            live.text(pair_text(pair)),
            live.button("Allow again", partial(_allow, view, pair), key=f"allow:{pair_text(pair)}"),
        )
        for pair in dict.fromkeys(pairs[::-1][:_MOST_LISTED])
    ]
    return [
        live.caption("No offer contains a forbidden pair, and answers that need one are refused."),
        live.columns(left, right),
        live.button(
            "Forbid this pair", partial(_forbid, view, (first, second)), look="primary", disabled=known
        ),
        live.heading(f"Forbidden pairs: {len(pairs):,}") if pairs else live.text("No pair is forbidden."),
        rules,
        live.caption(f"These are the latest {_MOST_LISTED}.") if len(pairs) > _MOST_LISTED else None,
    ]
