"""The limits and the design, which stay beside every view."""

from dataclasses import replace
from functools import partial

import numpy as np

from core.performance import Bounds
from core.tables import Column
from core.wording import round_step
from pages import live
from pages.press_views import View

_LEVELS = (0.8, 0.9, 0.95, 0.99)
ENDS = {"low": "At least", "high": "At most"}


def set_end(view: View, field: str, name: str, end: str, value: float | None) -> None:
    """Change one end of a response's `limits` or of a variable's `bounds`."""
    view.change(
        f"the {field} of {name}",
        lambda brief: brief.put(
            field, {name: replace(getattr(brief, field).get(name, Bounds()), **{end: value})}
        ),
    )


def load(view: View, design: np.ndarray) -> None:
    """Put an encoded design on the sliders. Where it is empty, they stay."""
    model = view.model
    view.change(
        "the design",
        lambda brief: brief.at(model, np.where(np.isnan(design), view.brief.values(model), design)),
    )


def _limit_stops(response: Column) -> live.Stops[float]:
    """Round steps over the response's range and a little beyond, since a limit may ask for more than was ever seen."""
    reach = response.high - response.low
    step = round_step(reach / 100)
    counts = range(int((response.low - reach / 10) // step), int((response.high + reach / 10) // step) + 2)
    values = [float(f"{count * step:.12g}") for count in counts]
    return live.Stops(values, [f"{value:,.12g}" for value in values])


def _limits(view: View) -> live.Content:
    model, brief = view.model, view.brief
    names, name = list(model.regressors_), brief.response(model)
    stops = view.memo("limit stops", partial(_limit_stops, model.measured[name]), name)
    ends = brief.limits.get(name, Bounds())
    if len(names) == 1:
        title: live.Content = live.heading(f"Limits of {name}")
    else:
        title = [
            live.heading("Limits"),
            live.choice(view, "response", "Response", names, name, labelled=False)[0],
        ]
    sliders = [
        live.slider(
            f"limit.{end}.{name}",
            label,
            stops,
            getattr(ends, end),
            partial(set_end, view, "limits", name, end),
            typed=True,
            unset="no limit",
        )
        for end, label in ENDS.items()
    ]
    return [title, sliders]


@live.part
def inputs(view: View) -> live.Content:
    """The variables that act come first, most influential on top."""
    model, brief = view.model, view.brief
    columns, design, free = model.schema_.columns, brief.values(model), model.free
    following = "; ".join(
        f"{columns[each.column].name} {columns[each.column].show(design[each.column])}"
        for each in model.dependents_
    )
    levels = {f"{100 * level:g}%": level for level in sorted({*_LEVELS, brief.level})}
    level = live.select(
        "level",
        "Interval",
        levels,
        f"{100 * brief.level:g}%",
        lambda new: view.edit("the level", level=new),
        labelled=False,
    )
    reset = live.button(
        "Back to typical",
        partial(load, view, model.start_),
        look="quiet",
        disabled=np.array_equal(design[free], model.start_[free]),
        hint="A typical design from the data",
    )
    sliders = live.design_inputs(view, [columns[at] for at in free], design[free], usual=model.start_[free])
    return [
        _limits(view),
        live.node("div.line", live.node("span", "Interval"), level),
        live.node("div.line", live.node("span", live.heading("Design")), reset),
        sliders,
        live.caption(f"Set by the others: {following}.") if following else None,
    ]
