"""The next trials straight from a frame of results, for which no model has been fitted."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from core.errors import InputError, quoted
from core.performance.design.acquisition import Campaign
from core.performance.design.conditions import Aim, Condition
from core.performance.design.dependents import find_dependents
from core.performance.design.requirements import Requirements
from core.performance.design.space import Space, trial_reach
from core.performance.regression.latent import Latent
from core.tables import Kind, Schema, as_frame, find_columns, row_counters
from core.validation import one_blas_thread


@one_blas_thread()
def next_runs(
    results: pd.DataFrame,
    goal: str,
    *,
    runs: int = 1,
    candidates: pd.DataFrame | None = None,
    limits: str = "",
    define: str = "",
    responses: Sequence[str] | None = None,
    random_state: int = 0,
) -> pd.DataFrame:
    """The trials to run next, with empty responses or, given `candidates`, as those of its rows.

    A row of `results` without a result is a trial under way. `goal`, `limits` and `define` read as on the command
    line. Unless `responses` names them, they are the columns that the candidates lack, or else the last ones,
    from the goal's on, with any limited ones before it that plainly depend on the variables.
    """
    table = as_frame(results)
    listed = None if candidates is None else as_frame(candidates)
    if listed is not None and listed.empty:
        raise InputError("The list of candidates is empty.")
    shared = (
        [] if listed is None else [name for name in table if name in listed and listed[name].notna().any()]
    )
    # The candidates have a say in the columns' ranges and options, of which a few results show only a part.
    both = table if listed is None else pd.concat([table, listed[shared]], ignore_index=True)
    kinds: dict[str, Kind] = {name: "number" for name, dtype in both.dtypes.items() if dtype.kind == "f"}
    schema = Schema.infer(both, kinds)
    if table.empty:
        raise InputError("Suggestions need at least 3 rows with a result. Start with a plan.")
    fixed = [column.name for column in schema.columns if column.kind == "constant"]
    numbers = [name for name in fixed if both[name].dtype.kind in "iu"]
    usable = (Schema.infer(both, kinds | dict.fromkeys(numbers, "number")) if numbers else schema).usable()
    said = Requirements.of(usable, ()).defining(define)
    aims, conditions = said.aims(goal), said.limits(limits)
    if not aims or any(aim.goal == "safest" for aim in aims):
        raise InputError("Give a goal: 'lowest X', 'highest X' or 'X near 5'.")
    named = [name for aim in aims for name in said.quantity(aim).columns]
    read = {*named, *(name for each in conditions for name in each.formula.columns)}
    if responses is not None:
        measured = find_columns([responses] if isinstance(responses, str) else responses, usable.names)
    elif listed is not None and read - {*shared}:
        measured = [name for name in usable.names if name not in shared]
    else:
        measured = _last_columns(usable.names, named, conditions, aims[0])
        measured = [*_limited_responses(usable, table, read, measured[0]), *measured]
    counters = [] if listed is not None else row_counters(table, usable, table[measured[0]])
    variables = usable.select(
        [name for name in usable.names if name not in measured and (name in read or name not in counters)]
    )
    if not variables.columns:
        raise InputError(
            f"Only the responses {quoted(measured)} can be used. A trial needs a variable to set."
        )
    values, outcomes = variables.encode(both).values, usable.select(measured).encode(table).values
    known, done = (
        values[: len(table)],
        ~np.isnan(outcomes[:, [name in read for name in measured]]).all(axis=1),
    )
    latents = {}
    for name, outcome in zip(measured, outcomes.T, strict=True):
        if name in read:
            if (count := np.isfinite(outcome).sum()) < 3:
                raise InputError(
                    f"Suggestions need at least 3 rows with a value of '{name}'; {count} have one."
                )
            if np.nanmin(outcome) == np.nanmax(outcome):
                # Equal results, such as no yield yet, favour no direction. A trace of noise lets the trials explore.
                noise = np.random.default_rng(random_state).standard_normal(len(outcome))
                outcome = outcome + 1e-6 * (np.abs(outcome) + 1) * noise
            latents[name] = Latent.fit(variables, known, outcome, random_state)
    said = replace(said, responses=tuple(measured))
    exact, uncertain = said.parted(conditions)
    dependents = find_dependents(variables, known) if listed is None else []
    space = Space(variables, values, dependents, exact, trial_reach(variables, exact, {}))
    campaign = Campaign(latents, said, aims, uncertain, space, known[done], known[~done], random_state)
    if listed is not None:
        chosen = campaign.first_of(values[len(table) :], runs)
        return (candidates if isinstance(candidates, pd.DataFrame) else listed).iloc[chosen]
    sheet = variables.decode(campaign.anywhere(runs).designs).reindex(columns=table.columns)
    for name in {*fixed} - {*usable.names}:
        sheet[name] = table[name].dropna().iloc[0]
    return sheet


def _limited_responses(schema: Schema, table: pd.DataFrame, read: set[str], first: str) -> list[str]:
    """Limited columns just before the first response that were measured too: they follow the variables on their left.

    One that follows them exactly, as a mixture's last part does, was set.
    """
    values, found = schema.encode(table).values, list[str]()
    for at in range(schema.names.index(first) - 1, 0, -1):
        column, rows = schema.columns[at], values[~np.isnan(values[:, : at + 1]).any(axis=1)]
        free = len(rows) - at - 1
        if column.name not in read or column.levels or free < 1 or np.ptp(rows[:, at]) == 0:
            break
        terms, y = np.c_[np.ones(len(rows)), rows[:, :at]], rows[:, at]
        unexplained = np.var(y - terms @ np.linalg.lstsq(terms, y)[0]) / np.var(y)
        if unexplained < 1e-5 or fdtrc(at, free, (1 / unexplained - 1) * free / at) > 0.01:
            break
        found.insert(0, column.name)
    return found


def _last_columns(
    names: list[str], of_goal: list[str], conditions: Sequence[Condition], aim: Aim
) -> list[str]:
    """The responses of a table that has its variables on the left, or else a single response first."""
    ranged = [each for each in conditions if each.low < each.high and not (each.among or each.step)]
    read = {*of_goal, *(each.formula.column for each in ranged)}
    last = first = max(at for at, name in enumerate(names) if name in read)
    while first > 1 and names[first - 1] in read:
        first -= 1
    start = next((at for at in range(first, last + 1) if names[at] in of_goal), last)
    # The lowest of the first column, with a limit on the last, is the least of an ingredient that will do.
    if of_goal == names[:1] and (names[-1] not in read or aim.goal != "lowest"):
        return names[:1]
    return names[start:]
