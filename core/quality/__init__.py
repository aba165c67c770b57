"""Quality fusion: grade a production run from sources that differ, and say when a person should look."""

from core.quality.answers import fusion_steps, grade_chances, mass_table, review_queue, standouts, verdict
from core.quality.brief import QualityBrief
from core.quality.causes.figures import pushes_figure, pushes_note
from core.quality.causes.line import Causes, sought_grades
from core.quality.causes.run import Explainer
from core.quality.evidence.calculator import read_evidence
from core.quality.evidence.combination import Combination, combine
from core.quality.evidence.tables import (
    EVIDENCE_TITLES,
    OWN_TABLE,
    TypedEvidence,
    example_evidence,
    load_evidence,
)
from core.quality.figures import (
    chances_figure,
    cost_curve_figure,
    cost_figure,
    fate_figure,
    masses_figure,
    rules_figure,
    standouts_figure,
    trade_off_figure,
)
from core.quality.model import FusionClassifier, Runs
from core.quality.review.costs import Costs
from core.quality.review.open_run import OpenRun, least_sure, new_runs, training_runs
from core.quality.review.outcomes import Outcome
from core.quality.review.policy import PUBLISHED_THRESHOLDS, Thresholds
from core.quality.review.reviewing import Reviews, reading_of, worklist
from core.quality.review.trade_off import costs, fates, outcome, trade_off
from core.quality.study import NEW_RUNS, STUDY

__all__ = [
    "EVIDENCE_TITLES",
    "NEW_RUNS",
    "OWN_TABLE",
    "PUBLISHED_THRESHOLDS",
    "STUDY",
    "Causes",
    "Combination",
    "Costs",
    "Explainer",
    "FusionClassifier",
    "OpenRun",
    "Outcome",
    "QualityBrief",
    "Reviews",
    "Runs",
    "Thresholds",
    "TypedEvidence",
    "chances_figure",
    "combine",
    "cost_curve_figure",
    "cost_figure",
    "costs",
    "example_evidence",
    "fate_figure",
    "fates",
    "fusion_steps",
    "grade_chances",
    "least_sure",
    "load_evidence",
    "mass_table",
    "masses_figure",
    "new_runs",
    "outcome",
    "pushes_figure",
    "pushes_note",
    "read_evidence",
    "reading_of",
    "review_queue",
    "rules_figure",
    "sought_grades",
    "standouts",
    "standouts_figure",
    "trade_off",
    "trade_off_figure",
    "training_runs",
    "verdict",
    "worklist",
]
