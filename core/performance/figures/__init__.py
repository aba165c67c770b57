"""Charts of a design and its surroundings. Each takes an answer and only draws it."""

from core.performance.figures.decisions import progress_figure, trade_off_figure
from core.performance.figures.designs import (
    plan_figure,
    readings_figure,
    scatter_figure,
    surface_figure,
    verdict_figure,
)
from core.performance.figures.profiler import panels_across, profiler_figure

__all__ = [
    "panels_across",
    "plan_figure",
    "profiler_figure",
    "progress_figure",
    "readings_figure",
    "scatter_figure",
    "surface_figure",
    "trade_off_figure",
    "verdict_figure",
]
