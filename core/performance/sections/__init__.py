"""The titled tables and charts of tabs and reports."""

from core.performance.sections.decisions import best_sections
from core.performance.sections.fit import data_sections, model_sections, removed_rows
from core.performance.sections.verdict import caveats, misses, reading_sections, verdict_section

__all__ = [
    "best_sections",
    "caveats",
    "data_sections",
    "misses",
    "model_sections",
    "reading_sections",
    "removed_rows",
    "verdict_section",
]
