"""Will a design meet its limit? Gaussian process regression with intervals that hold."""

from core.performance import figures
from core.performance.answers import Judgement, judge, setting, shown
from core.performance.brief import Bounds, Candidate, PerformanceBrief, Trial, candidates_of
from core.performance.design.acquisition import Suggestion
from core.performance.design.best import BestDesign, BestDesigns, best_design, best_designs
from core.performance.design.candidates import read_candidates, read_designs
from core.performance.design.conditions import Aim, Goal
from core.performance.design.explore import (
    design_rules,
    out_of_specification,
    profile,
    profile_groups,
    profiles,
    surface,
)
from core.performance.design.from_results import next_runs
from core.performance.design.limits import CANNOT_TELL, FAILS, MEETS, Limits
from core.performance.design.loop import best_so_far, suggest
from core.performance.design.plans import Factor, Plan, broken_by, free_factors, planned
from core.performance.design.problem import Problem
from core.performance.design.responses import PerformanceModel
from core.performance.experiments.analysis import TermTest
from core.performance.experiments.editing import toggled_terms
from core.performance.experiments.planning import fill_gaps, plan_experiments
from core.performance.experiments.plans import (
    box_behnken_plan,
    central_composite_plan,
    factorial_plan,
    numbered,
    optimal_plan,
)
from core.performance.model import IntervalRegressor
from core.performance.sections import caveats, removed_rows
from core.performance.sections.decisions import (
    cost_of_caution,
    designs_table,
    doubts,
    goal_values,
    outlook,
    printable,
    run_sheet,
)
from core.performance.sections.experiment import p_text
from core.performance.study import STUDY

__all__ = [
    "CANNOT_TELL",
    "FAILS",
    "MEETS",
    "STUDY",
    "Aim",
    "BestDesign",
    "BestDesigns",
    "Bounds",
    "Candidate",
    "Factor",
    "Goal",
    "IntervalRegressor",
    "Judgement",
    "Limits",
    "PerformanceBrief",
    "PerformanceModel",
    "Plan",
    "Problem",
    "Suggestion",
    "TermTest",
    "Trial",
    "best_design",
    "best_designs",
    "best_so_far",
    "box_behnken_plan",
    "broken_by",
    "candidates_of",
    "caveats",
    "central_composite_plan",
    "cost_of_caution",
    "design_rules",
    "designs_table",
    "doubts",
    "factorial_plan",
    "figures",
    "fill_gaps",
    "free_factors",
    "goal_values",
    "judge",
    "next_runs",
    "numbered",
    "optimal_plan",
    "out_of_specification",
    "outlook",
    "p_text",
    "plan_experiments",
    "planned",
    "printable",
    "profile",
    "profile_groups",
    "profiles",
    "read_candidates",
    "read_designs",
    "removed_rows",
    "run_sheet",
    "setting",
    "shown",
    "suggest",
    "surface",
    "toggled_terms",
]
