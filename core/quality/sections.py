"""The Data and Model tabs."""

import numpy as np
import pandas as pd

from core import charts
from core.quality import answers, figures
from core.quality.answers import FUSED
from core.quality.fusion.sources import PUBLISHED_COST, PUBLISHED_GAMMA, Source
from core.quality.fusion.trees import TREES_A_ROUND, Trees
from core.quality.model import FusionClassifier, Runs
from core.quality.review import trade_off
from core.quality.review.outcomes import tested_runs
from core.study import Checks, Section, Validation
from core.validation import class_scores, confusion, reliability

_PROFILED_SENSORS = 12
_MOST_ROWS = 20_000
_SHARES = ("Accuracy", "Low", "High", "Mean confidence", "Share accepted", "Accuracy when accepted")


def run_section(model: FusionClassifier, run: Runs) -> Section:
    """The verdict on one run, with its chances and the masses behind them."""
    verdict, masses = answers.verdict(model, run), answers.mass_table(model, run)
    text = f"{verdict.status}. {verdict.text}"
    chart = figures.chances_figure(answers.grade_chances(model, run))
    return Section(verdict.title, masses, chart, text, verdict.notices)


def data_sections(model: FusionClassifier) -> list[Section]:
    order = model.novelty_.by_influence
    schema = model.schema_.select(np.array(model.schema_.names, dtype=object)[order])
    readings, features = model.X_[:, order], model.ensemble_.features
    return [
        _profile(model),
        charts.distribution_section(readings, schema),
        charts.correlation_section(readings, schema),
        charts.scree_section(features.variance_shares, features.projection.shape[1]),
    ]


def model_sections(model: FusionClassifier, checks: Checks) -> list[Section]:
    sections = _per_grade(model, checks.validation) + _costs(model, checks.validation)
    if checks.validation is not None:
        sections += _validation_sections(model, checks.validation)
    sections += [_convergence(model), *_growth(model), _settings(model)]
    if checks.comparison is not None:
        table, title = checks.comparison.tables["scores"], "The default against the paper's settings"
        chart = charts.intervals(table, title, "Accuracy", digits=".0%")
        sections += [
            Section(title, table, chart, "Mean accuracy over the same splits, with 95% intervals."),
            Section("What each claims and accepts", table.drop(columns=["Low", "High"]), shares=_SHARES),
        ]
    return sections


def _profile(model: FusionClassifier) -> Section:
    scaling, step = model.ensemble_.features.scaling, -(-model.n_rows_ // _MOST_ROWS)
    inputs = pd.DataFrame(scaling.deviations(model.X_[::step]))
    means = inputs.groupby(model.y_[::step]).mean().reindex(range(len(model.classes_))).T
    shown = np.argsort(-model.novelty_.influence[scaling.columns], kind="stable")[:_PROFILED_SENSORS]
    columns = [model.schema_.columns[at] for at in scaling.columns[shown]]
    names = [
        column.name if level < 0 else f"{column.name}: {column.levels[level]}"
        for column, level in zip(columns, scaling.levels[shown], strict=True)
    ]
    table = pd.DataFrame(means.to_numpy()[shown], pd.Index(names), pd.Index(model.class_names, name="Grade"))
    title = "The most telling sensors, by grade"
    counts = ", ".join(
        f"{name} ({count:,} runs)"
        for name, count in zip(model.class_names, np.bincount(model.y_), strict=True)
    )
    chart = charts.heatmap(table, title, "Deviations", diverging=True, digits=".1f")
    return Section(
        title,
        table.rename_axis("Sensor"),
        chart,
        f"Each grade's mean, in standard deviations from typical. Grades: {counts}.",
    )


def _convergence(model: FusionClassifier) -> Section:
    title = "The swarm's search for each SVM's settings"
    if model.preset == "published":
        return Section(
            title, text=f"No search: the paper fixes C = {PUBLISHED_COST} and γ = {PUBLISHED_GAMMA}."
        )
    curves = charts.by_iteration({svm.name: svm.history for svm in _svms(model)})
    text = (
        "The tuned SVM goes by the Brier score, and the paper's by log loss. "
        "These losses chose the settings, so they flatter a little. Judge the model by its held-out scores."
    )
    return Section(title, curves, charts.convergence(curves, title, "Lowest cross-validated loss"), text)


def _svms(model: FusionClassifier) -> list[Source]:
    return [source for source in model.ensemble_.tried if isinstance(source, Source)]


def _growth(model: FusionClassifier) -> list[Section]:
    title, sections = "The boosted trees as they grow", []
    for trees in model.ensemble_.sources:
        if isinstance(trees, Trees):
            counts = pd.Index(TREES_A_ROUND * np.arange(1, len(trees.history) + 1), name="Trees in each fold")
            losses = pd.DataFrame({trees.name: trees.history}, counts)
            chart = charts.convergence(losses, title, "Lowest cross-validated log loss")
            sections.append(Section(title, losses, chart, f"{len(trees.leaves):,} trees are kept in all."))
    return sections


def _settings(model: FusionClassifier) -> Section:
    ensemble, svms = model.ensemble_, _svms(model)
    table = pd.DataFrame(
        {
            "C": [svm.cost for svm in svms],
            "γ": [np.nan if svm.name == "Linear" else svm.classifier.svm.kernel.gamma for svm in svms],
            "Support vectors": [svm.support_vectors for svm in svms],
        },
        [svm.name for svm in svms],
    ).reindex(pd.Index([source.name for source in ensemble.tried], name="Source"))
    table["Exponent"] = np.r_[ensemble.exponents, np.zeros(len(ensemble.idle))]
    text = "".join(f"The tuned SVM chose: {svm.space.name}. " for svm in svms if svm.space) + (
        f"The paper's SVMs read {ensemble.features.projection.shape[1]} principal components of "
        f"{len(model.schema_.columns):,} sensors. Each source's masses are raised to its exponent before they are "
        "fused: 1 treats it as independent of the others, as plain Dempster does, and 0 leaves it out."
    )
    return Section("The fitted sources", table, text=text)


def _costs(model: FusionClassifier, validation: Validation | None) -> list[Section]:
    if (costs := trade_off.costs(model, validation)) is None:
        return []
    text = f"{costs.sentence()} To inspect none is to take every run for the commonest grade."
    return [Section("What the policy costs", costs.policies, figures.cost_figure(costs), text)]


def _validation_sections(model: FusionClassifier, validation: Validation) -> list[Section]:
    scores, runs = validation.tables["scores"], validation.tables["runs"]
    masses, y, units = (
        validation.tables["masses"].to_numpy(),
        runs["grade"].to_numpy(),
        runs["unit"].to_numpy(),
    )
    title = "Accuracy of each source, the baselines and the fusion"
    colours = [charts.MAIN if method == FUSED else charts.MUTED for method in scores.index]
    chart = charts.intervals(scores, title, "Accuracy", colours=colours, digits=".0%")
    gain, *warnings = validation.notices
    text = f"On {len(runs):,} runs that no step of the fit had seen, with 95% intervals. {gain.text}"
    return [
        Section(title, scores, chart, text, tuple(warnings)),
        Section(
            "Held-out scores (the paper's Table 10)",
            scores,
            text="Lower log loss means more useful confidence.",
            shares=_SHARES,
            wide=True,
        ),
        charts.confusion_section(confusion(y, masses.argmax(axis=1), model.class_names)),
        charts.reliability_section(reliability(masses.max(axis=1), masses.argmax(axis=1) == y, units)),
    ]


def _per_grade(model: FusionClassifier, validation: Validation | None) -> list[Section]:
    outcome, title = trade_off.outcome(model, validation), "What becomes of each grade's runs"
    table, fates = outcome.by_grade, trade_off.fates(model, outcome)
    text = "These runs set the thresholds. Score on held-out rows to test them on others."
    if validation is not None:
        runs = tested_runs(validation.tables)
        scores = class_scores(runs["grade"].to_numpy(), runs["predicted"].to_numpy(), model.class_names)
        table = table.assign(Recall=scores["Recall"].to_numpy())
        text = "Low and High bound the share caught. Recall is the share whose likeliest grade is their own."
    return [
        Section(title, fates, figures.fate_figure(fates, title), f"{outcome.headline()}. {outcome.detail()}"),
        Section("Caught and missed, by grade", table, text=text, shares=("Caught", "Low", "High", "Recall")),
    ]
