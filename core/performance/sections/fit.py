"""The Data and Model tabs: the rows of a fit, and how the model did on held-out rows."""

from dataclasses import replace

import numpy as np
import pandas as pd

from core import charts
from core.charts import BAD, LEGEND_BELOW, MAIN, MUTED, dots, faded, guide, spans
from core.performance.design.responses import PerformanceModel
from core.performance.sections.experiment import experiment_sections
from core.performance.sections.steps import step_sections
from core.study import Checks, Section, Validation
from core.tables import Schema


def removed_rows(model: PerformanceModel) -> pd.DataFrame:
    """Each removed row under its number in the file, with the response that it was removed from and why."""
    tables = [
        pd.DataFrame(
            {"Response": name, "Reason": each.removed_["reason"].to_numpy()},
            model.row_numbers_[each.removed_.index],
        )
        for name, each in model.regressors_.items()
    ]
    table = pd.concat(tables).sort_index().rename_axis("Row")
    return table if len(tables) > 1 else table[["Reason"]]


def data_sections(model: PerformanceModel) -> list[Section]:
    order, regressors = np.argsort(-model.influence, kind="stable"), model.regressors_.values()
    values = np.column_stack(
        [*(each.rows_.response for each in regressors), model.first.rows_.values[:, order]]
    )
    values = np.delete(values, [at for each in regressors for at in each.removed_.index], axis=0)
    schema = Schema(model.measured.columns + tuple(model.schema_.columns[at] for at in order))
    sections = [charts.distribution_section(values, schema), charts.correlation_section(values, schema)]
    if len(removed := removed_rows(model)):
        sections.insert(
            0, Section("Removed rows", removed, text="The model and the charts leave these rows out.")
        )
    return sections


def model_sections(model: PerformanceModel, checks: Checks) -> list[Section]:
    sections = []
    for name, regressor in model.regressors_.items():
        own = (
            experiment_sections(regressor.analysis_, name, model.row_numbers_) if regressor.analysis_ else []
        )
        own += _held_out(checks.validation, name) + _comparison(checks.comparison, name)
        own += step_sections(model, regressor)
        settings = {"Interval": regressor.interval_kind_} | regressor.steps_.settings
        own.append(
            Section("The fitted model", pd.Series(settings, name="Value").rename_axis("Setting").to_frame())
        )
        several = len(model.regressors_) > 1
        sections += [
            replace(section, title=f"{name}: {section.title}") if several else section for section in own
        ]
    return sections


def _held_out(validation: Validation | None, name: str) -> list[Section]:
    if validation is None or f"scores/{name}" not in validation.tables:
        return []
    scores, coverage, held = (
        validation.tables[f"{part}/{name}"] for part in ("scores", "coverage", "predictions")
    )
    sound = held[~held["gross"].astype(bool)]
    inside, ends = (
        sound["actual"].between(sound["low"], sound["high"]),
        [sound["actual"].min(), sound["actual"].max()],
    )
    traces = [
        dots(
            rows["actual"],
            rows["predicted"],
            label,
            shade,
            6 if symbol == "circle" else 9,
            symbol,
            error_y=spans(rows["predicted"], rows["low"], rows["high"], faded(MUTED, 0.6), 1),
        )
        for rows, label, shade, symbol in (
            (sound[inside], "Inside its interval", MAIN, "circle"),
            (sound[~inside], "Missed", BAD, "x"),
        )
    ]
    title = "Held-out rows: predicted against actual, with 95% intervals"
    against = charts.figure(
        [*traces, guide(ends, ends, "Exact")],
        title,
        f"Actual {name}",
        f"Predicted {name}",
        height=380,
        legend=LEGEND_BELOW,
    )
    aside = "The gross errors are in the table but not drawn." if len(sound) < len(held) else ""

    achieved = dots(coverage.index, coverage["Achieved"], "Achieved", error_y=spans(*coverage.to_numpy().T))
    share, promise = {"tickformat": ".0%"}, "Nominal against achieved coverage"
    traces = [achieved, guide([0.5, 1], [0.5, 1], "As promised")]
    curve = charts.figure(
        traces,
        promise,
        "Nominal level",
        "Held-out rows inside",
        height=380,
        xaxis=share,
        yaxis=share,
        legend=LEGEND_BELOW,
    )
    method = "Every step is fitted again on each split's training rows. No test row is removed"
    method += (
        "; the first line sets aside those that the default method calls gross errors."
        if len(scores) > 1
        else "."
    )
    return [
        Section(
            "Scores on held-out rows", scores.iloc[::-1], text=f"{validation.headline}. {method}", wide=True
        ),
        Section(title, held, against, aside),
        Section(
            promise,
            coverage,
            curve,
            "Bars show the sampling error." + (" Gross errors are set aside." if aside else ""),
        ),
    ]


def _comparison(comparison: Validation | None, name: str) -> list[Section]:
    if comparison is None or f"comparison/{name}" not in comparison.tables:
        return []
    table, title = comparison.tables[f"comparison/{name}"], "Against SVR, kriging and a neural network"
    text = (
        "The paper's Table 4 on these data, with the same splits for all and gross errors set aside. The three "
        "baselines get the variables that the MI threshold keeps and the rows that the default keeps."
    )
    return [
        Section(title, table, charts.intervals(table, title, f"Held-out RMSE of {name}"), text),
        Section("Scores of every method", table.drop(columns=["Low", "High"]), wide=True),
    ]
