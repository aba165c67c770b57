"""The verdict on a design with its chart, and how readings bear the model out."""

import numpy as np
import pandas as pd

from core.errors import Notice
from core.performance import figures
from core.performance.answers import Judgement, judge
from core.performance.design.explore import profile_groups, profiles
from core.performance.design.responses import PerformanceModel
from core.study import Misses, Section
from core.validation import share_interval

_MOST_DRAWN = 300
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
        table = judgement.of(name).assign(measured=measured).set_axis(rows.index.rename("Reading"))
        table = table.dropna(subset="measured")[["measured", "prediction", "low", "high", "extrapolation"]]
        if table.empty:
            sections.append(Section(name, text="No reading has measured it yet."))
            continue
        table["inside"] = table["measured"].between(table["low"], table["high"])
        held = share_interval(table["inside"])
        text = f"The {100 * model.level_:g}% intervals held {held.percent()} of {len(table):,} readings."
        chart = figures.readings_figure(table.tail(_MOST_DRAWN), name, model.level_)
        sections.append(Section(f"Measured {name} against its prediction", table, chart, text))
    return sections


def misses(model: PerformanceModel, rows: pd.DataFrame) -> list[Misses]:
    """Per response: the readings that lie above their intervals, and those below."""
    judgement, found = judge(model, model.encode(rows).values), []
    expected = np.full(len(rows), (1 - model.level_) / 2)
    for name, measured in zip(judgement.responses, model.measured.encode(rows).values.T, strict=True):
        low, high = judgement.of(name)[["low", "high"]].to_numpy(dtype=float).T
        sides = {"was above its interval": measured > high, "was below its interval": measured < low}
        kinds = {kind: np.where(np.isnan(measured), np.nan, missed) for kind, missed in sides.items()}
        found.append(Misses(name, f"Readings of {name} outside its interval", kinds, expected))
    return found
