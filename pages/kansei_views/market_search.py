"""The Market view's search for the form, or the line of forms, with the most share or profit."""

from functools import partial

from core.brief import spelled
from core.errors import InputError
from core.kansei import market, ratings_of, spell_lock
from core.wording import counted
from pages import live
from pages.kansei_views import KanseiView
from pages.kansei_views.forms import on_show
from pages.kansei_views.market import choices_in, edit, our_product, show
from pages.kansei_views.pictures import portrait


def _question(view: KanseiView) -> market.Question:
    brief = view.brief
    wishes = brief.stated if ratings_of(view.model) else {}
    return market.Question.of(
        choices_in(view), brief.market, our_product(view), wishes, brief.rules, brief.locked
    )


def _kept(view: KanseiView, question: market.Question) -> list[market.Line]:
    """Holds the answer to this question, once the search has ended. A move must not wait for one."""
    return view.memo("best line", list, question)


def _limits(view: KanseiView) -> live.Content:
    """The elements that the search must leave as they are, and a reminder of the locks and rules."""
    brief, kept, ours = view.brief, view.brief.market.kept, our_product(view)

    def keep(names: tuple[str, ...]) -> None:
        edit(view, "the elements to keep", "kept", names)

    free = {name: (*kept, name) for name in choices_in(view).schema_.names if name not in kept}
    chips = [
        live.button(
            f"× {name} stays {spelled(ours.get(name))}",
            partial(keep, tuple(other for other in kept if other != name)),
            key=f"free {name}",
        )
        for name in kept
    ]
    others = [spell_lock(lock) for lock in brief.locked.items() if lock[0] not in kept]
    others += [counted(len(brief.rules), "rule")] if brief.rules else []
    label = "Leave an element as it is…"
    return (
        live.select("kept", label, free, None, keep, placeholder=label, labelled=False),
        chips,
        live.caption(f"Also in force: {'; '.join(others)}.") if others else None,
    )


@live.part
def goal(view: KanseiView) -> live.Content:
    """What to search for."""
    stated = view.brief.market
    goals = market.goals(stated.pricing(choices_in(view)), dict.fromkeys([*view.brief.locked, *stated.kept]))
    offered = {label: name for name, label in goals.items()}
    sizes = {
        "One form" if count == 1 else f"Line of {count}": count for count in range(1, market.MOST_FORMS + 1)
    }
    chosen, size = goals.get(stated.goal, next(iter(offered))), list(sizes)[stated.forms - 1]
    asked = live.row(
        live.options(
            "goal", "Goal", offered, chosen, partial(edit, view, "the goal", "goal"), labelled=False
        ),
        live.options(
            "forms", "Forms", sizes, size, partial(edit, view, "the line's length", "forms"), labelled=False
        ),
        _limits(view),
    )
    if not (ratings_of(view.model) and view.brief.stated):
        return asked
    near = partial(edit, view, "the feeling to keep", "near")
    keep = live.checkbox(
        "keep",
        f"Keep the wished feeling ({market.spell_wishes(view.brief.stated)})",
        stated.near is not None,
        lambda on: near(market.NEAR if on else None),
    )
    within = None
    if stated.near is not None:
        label = "Points further from the wish than the nearest form"
        within = live.node(
            "div.line",
            "within",
            live.number_box("near", label, stated.near, near, ""),
            "points of the best form for it",
        )
    return asked, live.row(keep, within)


@live.part
def found(view: KanseiView) -> live.Content:
    """The forms, and how far to trust them."""
    try:
        kept = _kept(view, _question(view))
    except InputError:
        kept = []  # Streamlit is about to run again, and will say why.
    if not kept:
        return None
    line, ours, cards = kept[0], our_product(view), []
    for at, offer in enumerate(line.offers):
        levels = [
            (name, spelled(cell) if cell == ours.get(name) else live.badge(spelled(cell), "blue"))
            for name, cell in offer.product.items()
        ]
        shown = offer.product.items() <= ours.items()
        button = live.button(
            "On show" if shown else "Show",
            partial(show, view, offer.product),
            key=f"show {at}",
            disabled=shown,
            hint="Make this the form on show",
        )
        cards.append(
            live.card(
                live.row(portrait(view, offer.product, 4), button),
                live.facts(levels),
                live.facts(offer.figures),
            )
        )
    # The headline carries the caveat, unless it has no share.
    told = (ours_now := on_show(view).standing) and ours_now.shares
    notes: list[live.Content] = [
        live.notices(line.notices),
        live.caption("Marked levels differ from the form on show. ", None if told else market.CAVEAT),
        live.download(line.table, "best line"),
    ]
    return live.heading(line.headline), live.columns(
        live.node("div.forms", cards), notes, widths=(len(cards) + 1, 2)
    )


def search(view: KanseiView) -> None:
    """Search again whenever the question changes."""
    goal(view)
    question = _question(view)
    line = view.on_request(
        "best line", "Search", partial(market.best_line, view.model, question), question, at_once=True
    )
    if line is not None:
        _kept(view, question)[:] = [line]
        found(view)
