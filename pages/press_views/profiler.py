"""How the responses change around the design: as curves, as a surface, or in words."""

from functools import partial
from typing import Any

import numpy as np

from core.errors import InputError, quoted
from core.performance import design_rules, figures, profile_groups, profiles, shown, surface
from pages import live
from pages.press_views import View
from pages.press_views.verdict import judgement


@live.part
def profiler(view: View) -> live.Content:
    """The view to watch while dragging."""
    ways = {"Curves": _curves, "Surface": _surface, "In words": _rules}
    if len(view.model.free) < 2:
        del ways["Surface"]
    switch, way = live.choice(view, "profiler", "Show as", list(ways), "Curves", labelled=False)
    return ways[way](view, switch)


def _go_to(view: View, point: Any) -> None:
    """Move a slider to the point of a curve that was clicked."""
    try:
        at, value = int(point[0]), float(point[1])
    except (TypeError, ValueError, LookupError, OverflowError):
        at, value = -1, np.nan
    if at not in view.model.free or not np.isfinite(value):
        raise InputError("That point is no longer on the chart.")
    column = view.model.schema_.columns[at]
    view.move(column, min(column.stops, key=lambda stop: abs(stop - value)))


def _curves(view: View, switch: live.Node) -> live.Content:
    model, found = view.model, judgement(view)
    groups, first = {}, 1
    for group in profile_groups(model):
        last = first + len(group) - 1
        groups[f"Variables {first} to {last}" if last > first else f"Variable {first}"], first = (
            group,
            last + 1,
        )
    pager, chosen = live.choice(
        view, "variables", "Variables", list(groups), next(iter(groups)), labelled=False
    )
    curves = profiles(model, view.brief.values(model), groups[chosen])
    figure = figures.profiler_figure(curves, found.limits, found.verdicts())
    note = "Click a curve to move there."
    if idle := [model.schema_.names[at] for at in sorted({*model.free} - {*model.acting})]:
        note += f" No effect was found for {quoted(idle) if len(idle) < 3 else f'the last {len(idle)} variables'}."
    # Where the window is too narrow for the panels' names, they scroll sideways.
    least = max(figures.panels_across(curves) * 9 + 3, min(figures.panels_across(curves), 4) * 11.5 + 2)
    chart = live.chart(figure, partial(_go_to, view), key="profiler")
    return [
        live.node("div.sideways", chart, style=f"--least:{least}rem"),
        live.row(
            switch,
            pager if len(groups) > 1 else None,
            live.caption(note),
            live.download(curves.table, "profiles"),
        ),
    ]


def _surface(view: View, switch: live.Node) -> live.Content:
    model, name, design = view.model, view.brief.response(view.model), view.brief.values(view.model)
    free = {model.schema_.names[at]: at for at in model.free}
    across = view.shown("across", list(free), next(iter(free)))
    others = [other for other in free if other != across]
    up = view.shown("up", others, others[0])
    held = design[[at for at in model.free if at not in (free[across], free[up])]]
    grid = view.memo(
        "surface",
        partial(surface, model, name, design, free[across], free[up]),
        name,
        across,
        up,
        held.tobytes(),
    )
    axes = [
        live.select("across", "Across", list(free), across, partial(view.show, "across")),
        live.select("up", "Up", others, up, partial(view.show, "up")),
        live.caption(
            "The other variables stay as in this design. A dashed line is a limit. The data do not support blank cells."
        ),
    ]
    chart = live.chart(figures.surface_figure(grid, model.schema_, design, name, model.limits[name]))
    return [
        live.columns(chart, axes, widths=(20, 1)),
        live.row(switch, live.download(grid, "response surface")),
    ]


def _rules(view: View, switch: live.Node) -> live.Content:
    cards = []
    for at, (name, limits) in enumerate(view.model.limits.items()):
        higher = bool(np.isfinite(limits.low) or not limits.ends)
        rules = view.memo(f"rules {at}", partial(design_rules, view.model, name, higher), higher)
        lines, verb = [], "adds" if higher else "takes off"
        for rule, start, end, gain, consistent in rules.itertuples(index=False):
            size = f" Going from {start} to {end} {verb} about {shown(gain, gain)}." if consistent else None
            lines.append([live.strong(f"{rule}."), size])
        body = live.listed(lines) if lines else live.text("No variable has a clear effect.")
        cards.append(live.card(live.heading(f"To {'raise' if higher else 'lower'} {name}"), body))
    note = "Averages over the designs in the data. They show association; an experiment shows cause."
    return [live.columns(*cards), live.row(switch, live.caption(note))]
