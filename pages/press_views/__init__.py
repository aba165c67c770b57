"""The parts of the page that designs to a limit."""

from core.performance import PerformanceBrief, PerformanceModel
from pages.shared import view

View = view.View[PerformanceModel, PerformanceBrief]
