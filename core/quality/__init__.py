"""Quality fusion: grade a production run from three SVMs, and say when a person should look."""

from core.quality.answers import (
    fusion_steps,
    least_sure,
    mass_table,
    new_runs,
    review_queue,
    standouts,
    trade_off,
    training_runs,
    verdict,
)
from core.quality.evidence.calculator import (
    EVIDENCE_EXAMPLES,
    editable_evidence,
    example_evidence,
    load_evidence,
    read_evidence,
)
from core.quality.evidence.combination import Combination, combine
from core.quality.figures import masses_figure, rules_figure, standouts_figure, trade_off_figure
from core.quality.model import FusionClassifier, Runs
from core.quality.review.policy import PUBLISHED_THRESHOLDS, Thresholds
from core.quality.sections import run_section
from core.quality.study import NEW_RUNS, STUDY

__all__ = [
    "EVIDENCE_EXAMPLES",
    "NEW_RUNS",
    "PUBLISHED_THRESHOLDS",
    "STUDY",
    "Combination",
    "FusionClassifier",
    "Runs",
    "Thresholds",
    "combine",
    "editable_evidence",
    "example_evidence",
    "fusion_steps",
    "least_sure",
    "load_evidence",
    "mass_table",
    "masses_figure",
    "new_runs",
    "read_evidence",
    "review_queue",
    "rules_figure",
    "run_section",
    "standouts",
    "standouts_figure",
    "trade_off",
    "trade_off_figure",
    "training_runs",
    "verdict",
]
