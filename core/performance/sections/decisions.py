"""Best designs and trials as tables and sentences, the same for the page, the report and the command line."""

import html
from collections.abc import Sequence

import numpy as np
import pandas as pd

from core.errors import InputError, Notice
from core.performance import figures
from core.performance.answers import judge, setting
from core.performance.design.acquisition import Suggestion
from core.performance.design.best import BestDesigns, best_designs
from core.performance.design.problem import Problem
from core.performance.design.responses import PerformanceModel
from core.study import Section
from core.wording import percent, rounded

_PRINT_STYLE = (
    "@page{size:landscape}body{font:11pt sans-serif}table{border-collapse:collapse;width:100%}"
    "th,td{border:1px solid #777;padding:.7em .5em;text-align:right;overflow-wrap:anywhere}tr{break-inside:avoid}"
)


def designs_table(model: PerformanceModel, designs: np.ndarray) -> pd.DataFrame:
    """Designs followed by what `predict` says of them."""
    answers = judge(model, designs).table(pd.RangeIndex(len(designs)))
    cells = model.schema_.decode(designs).rename(
        columns=lambda name: f"{name} (input)" if name in answers else name
    )
    return pd.concat([cells, answers], axis=1)


def goal_values(problem: Problem, designs: np.ndarray) -> list[pd.DataFrame]:
    """For each goal, each design's `prediction`, `low` and `high`. Its columns are named for the goal."""
    judgement, said = judge(problem.model, designs), problem.model.requirements
    return [
        pd.DataFrame(judgement.estimate(said.quantity(aim))).rename_axis(columns=aim.of)
        for aim in problem.aims
        if aim.goal != "safest"
    ]


def cost_of_caution(problem: Problem, found: BestDesigns) -> str:
    """How the sure design compares with the bolder one, for a single goal."""
    aim = problem.aims[0]
    if not len(found.sure):
        return "No design is sure to meet every limit. The bolder one is predicted to, and a trial could confirm it."
    if len(problem.aims) > 1 or aim.goal == "safest":
        return ""
    sure, bolder = goal_values(problem, np.vstack([found.sure, found.bolder]))[0]["prediction"]
    price = float(aim.loss(sure) - aim.loss(bolder))
    if price <= 1e-3 * abs(sure):
        return "Caution costs nothing here: no bolder design is predicted to do better."
    share = f", or {price / abs(bolder):.1%}" if aim.goal != "near" and price < abs(bolder) else ""
    both = f"{rounded(sure)} against the bolder design's {rounded(bolder)}"
    return f"Caution costs {rounded(price, 3)} in {aim.of}{share}: {both}."


def doubts(model: PerformanceModel, found: BestDesigns) -> list[Notice]:
    """What the best designs must be read with, each notice once."""
    return [
        Notice("best_design", f"{kind} design: {text}")
        for kind, designs in found.kinds.items()
        for text in dict.fromkeys(judge(model, designs).notices)
        if text
    ]


def best_sections(problem: Problem) -> list[Section]:
    """The sure and the bolder design side by side or, for several goals, their trade-off with a row a design."""
    model, title = problem.model, "Best design"
    try:
        found = best_designs(problem)
    except InputError as error:
        return [Section(title, notices=(Notice("no_design", str(error)),))]
    rows = {
        kind if len(problem.aims) == 1 else f"{kind} {at + 1}": _in_words(model, design)
        for kind, designs in found.kinds.items()
        for at, design in enumerate(designs)
    }
    table, chart = pd.DataFrame(rows), None
    fronts = {kind: goal_values(problem, designs) for kind, designs in found.kinds.items()}
    if len(fronts["Bolder"]) > 1:
        chart = figures.trade_off_figure(fronts)
    text = (
        f"Goal: {'; '.join(map(str, problem.aims))}. A sure design is judged by the bad end of its "
        f"{100 * model.level_:g}% intervals, and a bolder one by its predictions. {cost_of_caution(problem, found)}"
    )
    table = table.rename_axis("Design") if len(problem.aims) == 1 else table.T.rename_axis("Design")
    return [Section(title, table, chart, text.strip(), tuple(doubts(model, found)), wide=True)]


def _in_words(model: PerformanceModel, design: np.ndarray) -> dict[str, str]:
    judged = judge(model, design)
    responses = {name: "{} ({} to {})".format(*judged.numbers(name)) for name in judged.responses}
    settings = {
        column.name: setting(column, value)
        for column, value in zip(model.schema_.columns, design, strict=True)
    }
    return judged.formulas() | responses | settings


def outlook(suggestion: Suggestion) -> str:
    """Whether more trials are likely to pay."""
    chance = (
        f"The chance that one of these trials clearly beats the best so far is {percent(suggestion.chance)}."
    )
    if suggestion.worth_trying:
        return f"More trials are likely to pay. {chance}"
    return f"More trials are unlikely to pay. {chance} Stop here, or widen the limits and bounds."


def run_sheet(model: PerformanceModel, designs: np.ndarray) -> pd.DataFrame:
    """Trials with an empty column for each response, which an update takes once they are filled in."""
    return model.schema_.decode(designs).assign(**dict.fromkeys(model.regressors_, np.nan))


def printable(sheet: pd.DataFrame, title: str, lines: Sequence[str] = ()) -> bytes:
    """A run sheet as a page to print, with room to write in."""
    table = sheet.reset_index(allow_duplicates=True).to_html(
        index=False, na_rep="", float_format="{:.10g}".format
    )
    words = "".join(
        f"<p>{html.escape(line)}</p>" for line in (*lines, "Run by: ____________    Date: ____________")
    )
    head = f'<meta charset="utf-8"><title>{html.escape(title)}</title><style>{_PRINT_STYLE}</style>'
    return f'<!doctype html><html lang="en">{head}<h1>{html.escape(title)}</h1>{words}{table}</html>'.encode()
