"""Will a design meet its limit? Gaussian process regression with intervals that hold."""

from core.performance import figures
from core.performance.answers import Judgement, judge, shown
from core.performance.brief import Aim, Bounds, Candidate, PerformanceBrief, Plan, candidates_of
from core.performance.design.candidates import MOST_CANDIDATES, read_candidates
from core.performance.design.explore import (
    design_rules,
    out_of_specification,
    profile,
    profile_groups,
    profiles,
    surface,
)
from core.performance.design.limits import CANNOT_TELL, FAILS, MEETS, Limits
from core.performance.design.responses import PerformanceModel
from core.performance.design.search import BestDesign, Goal, best_design
from core.performance.experiments.analysis import TermTest
from core.performance.experiments.editing import toggled_terms
from core.performance.experiments.planning import MOST_RUNS, fill_gaps, plan_experiments
from core.performance.experiments.plans import (
    box_behnken_plan,
    central_composite_plan,
    factorial_plan,
    optimal_plan,
)
from core.performance.model import IntervalRegressor
from core.performance.sections import caveats, removed_rows
from core.performance.sections.experiment import p_text
from core.performance.study import STUDY

__all__ = [
    "CANNOT_TELL",
    "FAILS",
    "MEETS",
    "MOST_CANDIDATES",
    "MOST_RUNS",
    "STUDY",
    "Aim",
    "BestDesign",
    "Bounds",
    "Candidate",
    "Goal",
    "IntervalRegressor",
    "Judgement",
    "Limits",
    "PerformanceBrief",
    "PerformanceModel",
    "Plan",
    "TermTest",
    "best_design",
    "box_behnken_plan",
    "candidates_of",
    "caveats",
    "central_composite_plan",
    "design_rules",
    "factorial_plan",
    "figures",
    "fill_gaps",
    "judge",
    "optimal_plan",
    "out_of_specification",
    "p_text",
    "plan_experiments",
    "profile",
    "profile_groups",
    "profiles",
    "read_candidates",
    "removed_rows",
    "shown",
    "surface",
    "toggled_terms",
]
