"""Honest measurement: splits that do not leak, methods run on the same splits, and scores with intervals."""

from core.validation._classes import class_scores, confusion, encode_classes, reliability
from core.validation._parallel import compare_methods, cross_validate, each_split
from core.validation._scores import (
    Estimate,
    clustered_error,
    mean_interval,
    rows_needed,
    score_table,
    share_interval,
)
from core.validation._splitter import Split, Splitter, suggest_grouping
from core.validation._threads import one_blas_thread

__all__ = [
    "Estimate",
    "Split",
    "Splitter",
    "class_scores",
    "clustered_error",
    "compare_methods",
    "confusion",
    "cross_validate",
    "each_split",
    "encode_classes",
    "mean_interval",
    "one_blas_thread",
    "reliability",
    "rows_needed",
    "score_table",
    "share_interval",
    "suggest_grouping",
]
