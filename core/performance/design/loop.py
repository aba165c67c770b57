"""The loop of trials: the next ones from a model, and the best so far."""

import numpy as np
import pandas as pd

from core.performance.design.acquisition import Campaign, Suggestion
from core.performance.design.conditions import Aim
from core.performance.design.problem import Problem
from core.performance.design.space import Space, trial_reach
from core.study import Progress, silent
from core.validation import one_blas_thread


def trial_space(problem: Problem) -> Space:
    """Where a trial may lie."""
    model = problem.model
    exact = model.requirements.parted(problem.conditions)[0]
    reach = trial_reach(model.schema_, exact, problem.reach)
    return Space(model.schema_, model.designs, model.dependents_, exact, reach)


@one_blas_thread()
def suggest(
    problem: Problem,
    runs: int,
    pending: np.ndarray | None = None,
    candidates: np.ndarray | None = None,
    random_state: int = 0,
    progress: Progress = silent,
) -> Suggestion:
    """The next trials, from encoded `candidates` if given. Rows of the data that have no result count as under way."""
    progress(0, "Choosing trials")
    model, space = problem.model, trial_space(problem)
    waiting = np.isnan([each.rows_.response for each in model.regressors_.values()]).all(axis=0)
    under_way = model.first.rows_.values[waiting][-100:]
    campaign = Campaign(
        {name: each.latent for name, each in model.regressors_.items()},
        model.requirements,
        problem.aims,
        model.requirements.parted(problem.conditions)[1],
        space if candidates is None else space.as_stated(),
        model.designs,
        under_way if pending is None else np.vstack([under_way, pending]),
        random_state,
    )
    return campaign.anywhere(runs) if candidates is None else campaign.from_list(candidates, runs)


def best_so_far(problem: Problem) -> pd.DataFrame:
    """By row: the first goal's measured `value`, whether it `meets` every limit, and the `best` that has."""
    model, aim = problem.model, problem.aims[0]
    if aim.goal == "safest":
        aim = Aim(next(iter(model.regressors_)), "highest")
    values = dict(zip(model.schema_.names, model.first.rows_.values.T, strict=True))
    values |= {name: each.sound_responses for name, each in model.regressors_.items()}
    found = model.requirements.quantity(aim)(values)
    meets = np.all([np.isfinite(found), *(each.excess(values) <= 0 for each in problem.conditions)], axis=0)
    losses = np.where(meets, aim.loss(found), np.inf)
    record = losses < np.r_[np.inf, np.minimum.accumulate(losses)[:-1]]
    table = pd.DataFrame(
        {"value": found, "meets": meets, "best": pd.Series(np.where(record, found, np.nan)).ffill()}
    )
    return table.set_axis(pd.RangeIndex(1, len(table) + 1, name="Trial")).rename_axis(columns=aim.of)
