"""The verdict on a design with its chart, and how readings bear the model out."""

import numpy as np
import pandas as pd

from core import charts
from core.errors import Notice
from core.performance import figures
from core.performance.answers import Judgement, judge
from core.performance.design.explore import profile_groups, profiles
from core.performance.design.responses import PerformanceModel
from core.study import Section
from core.validation import share_interval

_MOST_DRAWN = 300
_RECENT = 100
_REPORT_WIDTH = 650


def caveats(model: PerformanceModel, judgement: Judgement) -> tuple[Notice, ...]:
    """What must stand beside the verdict on one design."""
    return (*(Notice("extrapolation", text) for text in judgement.notices if text), *model.caveats)


def verdict_section(model: PerformanceModel, design: np.ndarray, response: str) -> Section:
    """For one design: the verdict over all responses as the title, a sentence for each, and the profiler."""
    judgement = judge(model, design)
    rows = {name: judgement.of(name).iloc[0] for name in judgement.responses}
    table = pd.DataFrame.from_dict(rows, "index").rename_axis("Response").assign(notices=judgement.notices[0])
    curves = profiles(model, design, profile_groups(model)[0])
    chart = figures.profiler_figure(curves, judgement.limits, judgement.verdicts(), _REPORT_WIDTH)
    return Section(
        judgement.title(response),
        table,
        chart,
        "\n".join(judgement.sentences()),
        caveats(model, judgement),
        wide=True,
    )


def reading_sections(model: PerformanceModel, rows: pd.DataFrame) -> list[Section]:
    """Per response: the latest readings against their intervals, and the share that the intervals have held."""
    judgement, sections = judge(model, model.encode(rows).values), []
    for name, measured in zip(judgement.responses, model.measured.encode(rows).values.T, strict=True):
        table = (
            judgement.of(name)
            .assign(measured=measured)
            .set_axis(pd.RangeIndex(1, len(rows) + 1, name="Reading"))
        )
        table = table.dropna(subset="measured")[["measured", "prediction", "low", "high", "extrapolation"]]
        if table.empty:
            sections.append(Section(name, text="No reading has measured it yet."))
            continue
        table["inside"] = table["measured"].between(table["low"], table["high"])
        held, recent = (
            share_interval(table["inside"]),
            share_interval(table["inside"].tail(_RECENT), level=0.99),
        )
        promised = f"{100 * model.level_:g}%"
        drift = f"The {promised} intervals held only {recent.value:.0%} of the latest readings of '{name}'. Fit again."
        notices = (Notice("drift", drift),) if recent.high < model.level_ else ()
        text = f"The {promised} intervals held {held.percent()} of {len(table):,} readings."
        chart = figures.readings_figure(table.tail(_MOST_DRAWN), name, model.level_)
        sections.append(Section(f"Measured {name} against its prediction", table, chart, text, notices))
        curve = pd.DataFrame({"So far": table["inside"].expanding().mean(), "Promised": model.level_})
        title, curve = f"Share of {name} inside its interval", curve.iloc[:: len(curve) // _MOST_DRAWN + 1]
        sections.append(
            Section(title, curve, charts.convergence(curve, title, "Readings inside", digits=".0%"))
        )
    return sections
