"""The charts of the causes, and what a report says of them."""

import numpy as np
import pandas as pd

from core import charts
from core.figure import Figure
from core.quality.causes.line import RATES, Causes
from core.quality.causes.run import Explainer
from core.quality.model import FusionClassifier, Runs
from core.study import Section
from core.wording import percent

_NOTICEABLE = 0.02


def _beside(others: str) -> str:
    if not others:
        return ""
    return f", with {others}" if len(others) <= 14 else ", with others"


def pushes_figure(pushes: pd.DataFrame, outcome: str) -> Figure:
    """A bar for each reading: how far the run's chance would drop if it were as usual."""
    names = [
        f"{name}: {reading}{_beside(others) if len(name) <= 26 else ''}"
        for name, reading, others in zip(pushes.index, pushes["Reading"], pushes["With"], strict=True)
    ]
    points = 100 * pushes["Push"].to_numpy(dtype=float)
    reach = 1.15 * max(np.abs(points).max(initial=0), 5)
    hover = [
        f"At the usual {charts.plain(usual, 30)}: {percent(chance)}"
        for usual, chance in zip(pushes["Usual"], pushes["Chance if usual"], strict=True)
    ]
    shades = [charts.BAD if push > 0 else charts.MAIN for push in points]
    axis = charts.rows(names) | charts.ticks(names, 26, 2)
    return charts.figure(
        [charts.bars(points, shades, hovertext=hover, hoverinfo="text")],
        f"What pushes this run towards {outcome}",
        "Points of chance",
        height=84 + 36 * max(len(names), 2),
        fixed_margin={"l": charts.room_for(axis["ticktext"]), "r": 10, "b": 44},
        xaxis={
            "range": [-reach if points.min(initial=0) < -0.1 * reach else -0.1 * reach, reach],
            "nticks": 5,
        },
        yaxis=axis,
        showlegend=False,
    )


def pushes_note(chance: float, run: Runs, grades: tuple[int, ...]) -> str:
    """How to read the bars, and why they start from another `chance` than a training run's headline."""
    note, headline = (
        "Each bar compares a reading with that of a usual good run.",
        run.masses[0, list(grades)].sum(),
    )
    if abs(chance - headline) <= _NOTICEABLE:
        return note
    return (
        f"{note} They start from {percent(chance)}, by the final model, which trained on this run; "
        f"the answer at the top is by sources that did not, and they give {percent(headline)}."
    )


def report_sections(
    model: FusionClassifier, grades: tuple[int, ...], run: Runs, adjustable: tuple[str, ...]
) -> list[Section]:
    """The line's rules, then the open run."""
    causes, explainer = Causes.of(model, grades), Explainer(model, grades)
    lines = [
        f"{causes.sentence(rule)}. {causes.detail(rule)} {causes.together(rule)}" for rule in causes.rules
    ]
    table = causes.table()[["Runs", *RATES[:2], "Avoided"]] if causes.rules else None
    chance, pushes = explainer.pushes(model, run.readings[0])
    chart = pushes_figure(pushes, causes.outcome)
    notes = [pushes_note(chance, run, grades)]
    if adjustable:
        notes.append(explainer.remedy(model, run.readings[0], adjustable).text)
    return [
        Section(causes.title, table, text="\n".join([*lines, causes.caveat]), shares=RATES),
        Section("What pushes this run", pushes, chart, "\n".join(notes), shares=("Chance if usual", "Push")),
    ]
