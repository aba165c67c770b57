"""The Data and Model tabs."""

import numpy as np
import pandas as pd

from core import charts
from core.quality import figures
from core.quality.answers import FUSED
from core.quality.fusion.sources import PUBLISHED_COST, PUBLISHED_GAMMA
from core.quality.model import FusionClassifier
from core.quality.validation import review_settings
from core.study import Section, Validation
from core.validation import class_scores, confusion, reliability, share_interval

_PROFILED_SENSORS = 12
_MOST_ROWS = 20_000
_SHARES = ("Accuracy", "Low", "High", "Recall", "Mean confidence", "Share accepted", "Accuracy when accepted")


def data_sections(model: FusionClassifier) -> list[Section]:
    order = np.argsort(-model.watch_.influence, kind="stable")
    schema = model.schema_.select(np.array(model.schema_.names, dtype=object)[order])
    readings, features = model.readings_[:, order], model.ensemble_.features
    return [
        _profile(model),
        charts.distribution_section(readings, schema),
        charts.correlation_section(readings, schema),
        charts.scree_section(features.variance_shares, features.projection.shape[1]),
    ]


def model_sections(model: FusionClassifier) -> list[Section]:
    sections = [] if model.validation_ is None else _validation_sections(model, model.validation_)
    sections += [_convergence(model), _settings(model)]
    if model.comparison_ is not None:
        table, title = model.comparison_.tables["scores"], "The default against the paper's settings"
        chart = charts.intervals(table, title, "Accuracy", digits=".0%")
        sections += [
            Section(title, table, chart, "Mean accuracy over the same splits, with 95% intervals."),
            Section("What each claims and accepts", table.drop(columns=["Low", "High"]), shares=_SHARES),
        ]
    return sections


def _profile(model: FusionClassifier) -> Section:
    scaling, step = model.ensemble_.features.scaling, -(-model.n_rows_ // _MOST_ROWS)
    inputs = pd.DataFrame(scaling.deviations(model.readings_[::step]))
    means = inputs.groupby(model.grades_[::step]).mean().reindex(range(len(model.classes_))).T
    shown = np.argsort(-model.watch_.influence[scaling.columns], kind="stable")[:_PROFILED_SENSORS]
    columns = [model.schema_.columns[at] for at in scaling.columns[shown]]
    names = [
        column.name if level < 0 else f"{column.name}: {column.levels[level]}"
        for column, level in zip(columns, scaling.levels[shown], strict=True)
    ]
    table = pd.DataFrame(means.to_numpy()[shown], pd.Index(names), pd.Index(model.class_names, name="Grade"))
    title = "The most telling sensors, by grade"
    counts = ", ".join(
        f"{name} ({count:,} runs)"
        for name, count in zip(model.class_names, np.bincount(model.grades_), strict=True)
    )
    chart = charts.heatmap(table, title, "Standard deviations from typical", diverging=True, digits=".1f")
    return Section(title, table.rename_axis("Sensor"), chart, f"Grades: {counts}.")


def _convergence(model: FusionClassifier) -> Section:
    title = "The swarm's search for each SVM's settings"
    if model.preset == "published":
        return Section(
            title, text=f"No search: the paper fixes C = {PUBLISHED_COST} and γ = {PUBLISHED_GAMMA}."
        )
    curves = charts.by_iteration({source.name: source.history for source in model.ensemble_.sources})
    text = (
        "These losses chose the settings, so they flatter a little. Judge the model by its held-out scores."
    )
    return Section(title, curves, charts.convergence(curves, title, "Lowest cross-validated log loss"), text)


def _settings(model: FusionClassifier) -> Section:
    sources = model.ensemble_.sources
    table = pd.DataFrame(
        {
            "C": [source.cost for source in sources],
            "γ": [np.nan if source.name == "Linear" else source.machine.kernel.gamma for source in sources],
            "Support vectors": [source.support_vectors for source in sources],
            "Exponent": model.ensemble_.exponents,
        },
        pd.Index(model.ensemble_.names, name="SVM"),
    )
    text = (
        f"{len(model.schema_.columns):,} sensors give {model.ensemble_.features.projection.shape[1]} principal "
        "components. Each SVM's masses are raised to its exponent before they are fused; 1 would treat it as "
        "independent of the others, as plain Dempster does."
    )
    return Section("The fitted SVMs", table, text=text)


def _validation_sections(model: FusionClassifier, validation: Validation) -> list[Section]:
    scores, runs = validation.tables["scores"], validation.tables["runs"]
    masses, grades = validation.tables["masses"].to_numpy(), runs["grade"].to_numpy()
    title = "Accuracy of each SVM, the baselines and the fusion"
    colours = [charts.MAIN if method == FUSED else charts.MUTED for method in scores.index]
    chart = charts.intervals(scores, title, "Accuracy", colours=colours, digits=".0%")
    gain, *warnings = validation.notices
    text = f"On {len(runs):,} runs that no step of the fit had seen, with 95% intervals. {gain.text}"
    accepted, settings_note = runs["accepted"].to_numpy(), "Each split chose its own threshold."
    if not np.array_equal(validation.tables["settings"], review_settings(model)):
        accepted = model.policy_.accepts(masses) & ~runs["doubted"].to_numpy()
        settings_note = "The review settings have changed since validation, and are applied to its masses."
    elif model.thresholds is not None:
        settings_note = "The thresholds are fixed."
    return [
        Section(title, scores, chart, text, tuple(warnings)),
        Section(
            "Held-out scores (the paper's Table 10)",
            scores,
            text="Lower log loss means more useful confidence.",
            shares=_SHARES,
        ),
        charts.confusion_section(confusion(grades, masses.argmax(axis=1), model.class_names)),
        charts.reliability_section(reliability(masses.max(axis=1), masses.argmax(axis=1) == grades)),
        *_per_grade(model, masses.argmax(axis=1), grades, accepted, settings_note),
    ]


def _per_grade(
    model: FusionClassifier, predicted: np.ndarray, grades: np.ndarray, accepted: np.ndarray, note: str
) -> list[Section]:
    recall = (
        class_scores(grades, predicted, model.class_names)
        .rename(columns={"Rows": "Runs"})
        .rename_axis("Grade")
    )
    right = predicted == grades
    kinds = {
        "Accepted rightly": accepted & right,
        "Reviewed": ~accepted,
        "Accepted wrongly": accepted & ~right,
    }
    fates = pd.DataFrame(
        {name: np.bincount(grades[runs], minlength=len(recall)) for name, runs in kinds.items()}, recall.index
    )
    title = "What becomes of each grade's runs"
    kept = f", with an accuracy of {share_interval(right[accepted]).percent()}" if accepted.any() else ""
    return [
        Section(
            title,
            fates,
            figures.fate_figure(fates, title),
            f"{accepted.mean():.0%} of runs are accepted{kept}. {note}",
        ),
        Section(
            "Recall and wrongly accepted runs per grade",
            recall.join(fates["Accepted wrongly"]),
            shares=_SHARES,
        ),
    ]
