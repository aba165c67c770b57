"""Control charts: a moving average, the band that it usually keeps to, and the stretches under an alarm."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from core import charts
from core.drift.alarms import Alarm
from core.drift.baseline import Channel
from core.study import Misses, Section

_MOST_DRAWN = 400
_SENSOR_WINDOW, _MISS_WINDOW = 20, 50


def sensor_section(
    channel: Channel, series: np.ndarray, numbers: np.ndarray, alarms: Sequence[Alarm]
) -> Section:
    """One channel's readings, under their `numbers`."""
    name = channel.column.name
    title = (
        name if channel.level is None else f"Share of runs with {name} {channel.column.levels[channel.level]}"
    )
    table = pd.DataFrame({"Value": series}, pd.Index(numbers, name="Reading")).dropna()
    if table.empty:
        return Section(title, text="No reading has it yet.")
    moving = table["Value"].rolling(_SENSOR_WINDOW, 1)
    reach = 3 * channel.deviation * np.sqrt((channel.memory / moving.count()).clip(upper=1))
    table = table.assign(Average=moving.mean(), Low=channel.mean - reach, High=channel.mean + reach)
    own = [alarm for alarm in alarms if alarm.channel and alarm.column == name]
    text = f"It averaged {channel.show(channel.mean)} in training."
    return _section(title, table, _SENSOR_WINDOW, numbers, own, text, shares=channel.level is not None)


def miss_section(misses: Misses, numbers: np.ndarray, alarms: Sequence[Alarm]) -> Section:
    """How often the model has missed lately, beside how often it expected to."""
    missed, expected = np.sum(list(misses.kinds.values()), axis=0), len(misses.kinds) * misses.expected
    table = pd.DataFrame({"Value": missed, "Expected": expected}, pd.Index(numbers, name="Reading")).dropna()
    if table.empty:
        return Section(misses.title, text=f"No reading has '{misses.column}' yet.")
    moving = table.assign(Variance=table["Expected"] * (1 - table["Expected"])).rolling(_MISS_WINDOW, 1)
    means = moving.mean()
    reach = 3 * np.sqrt(means["Variance"] / moving.count()["Value"])
    text = f"{table['Value'].mean():.1%} of {len(table):,} runs, against an expected {table['Expected'].mean():.1%}."
    table = table.assign(
        Average=means["Value"], Low=means["Expected"] - reach, High=means["Expected"] + reach
    )
    own = [alarm for alarm in alarms if not alarm.channel and alarm.column == misses.column]
    return _section(misses.title, table, _MISS_WINDOW, numbers, own, text, shares=True)


def _section(
    title: str,
    table: pd.DataFrame,
    window: int,
    numbers: np.ndarray,
    alarms: Sequence[Alarm],
    text: str,
    *,
    shares: bool,
) -> Section:
    if shares:
        table = table.clip(0, 1)
    drawn = table.iloc[np.unique(np.linspace(0, len(table) - 1, _MOST_DRAWN).astype(int))]
    # An average of the first few readings swings so widely that it would set the scale.
    settled = drawn[drawn.index >= table.index[min(window // 2, len(table) // 4)]]
    traces = [
        charts.band(settled.index, settled["Low"], settled["High"], name="Usual range of the average"),
        charts.curve(settled.index, settled["Average"], f"Average of the last {window}"),
    ]
    if not shares:
        traces.insert(
            0, charts.dots(drawn.index, drawn["Value"], "Readings", charts.faded(charts.MUTED, 0.5), 4)
        )
    shapes: list[dict[str, Any]] = [
        {
            "type": "rect",
            "x0": int(numbers[alarm.start]),
            "x1": int(numbers[-1 if alarm.end is None else alarm.end]),
            "yref": "paper",
            "y0": 0,
            "y1": 1,
            "fillcolor": charts.faded(charts.BAD, 0.12),
            "line": {"width": 0},
            "layer": "below",
        }
        for alarm in alarms
    ]
    if alarms:
        text += " An alarm covers the red stretch."
    axis = {"tickformat": ".0%", "rangemode": "tozero"} if shares else {}
    chart = charts.figure(traces, title, "Reading", height=250, shapes=shapes, yaxis=axis)
    return Section(title, table, chart, text)
