"""The configurator as a study."""

from dataclasses import replace
from typing import Any

import pandas as pd

from core.configurator import sections, validation
from core.configurator.answers import CASE, answer_table, takes_budget
from core.configurator.brief import ConfiguratorBrief
from core.configurator.model import Configurator
from core.configurator.schemes.catalogue import as_table
from core.errors import Notice
from core.estimator import class_losses, decoded_task, review_inputs, with_target_named
from core.prices import BUDGET, PRICE_ROLE, PRICES_TABLE, find_total
from core.rules import RULES_TABLE
from core.study import (
    GROUP,
    PRESET,
    SEED,
    TIME,
    Checks,
    ExtraTable,
    Option,
    Progress,
    Role,
    Roles,
    Section,
    Study,
    Tab,
    Task,
    Validation,
    silent,
)
from core.tables import Schema, read_cells, read_table, suggest_group, suggest_inputs, suggest_target


class ConfiguratorStudy(Study[Configurator, ConfiguratorBrief]):
    """Orders in, schemes out."""

    key = "configurator"
    title = "Recommend a package"
    sample_name = "Air conditioning"
    brief = ConfiguratorBrief
    roles = (
        Role(
            "target",
            "Scheme",
            "Choose the column that says which package each customer ordered.",
            required=True,
        ),
        Role(
            "inputs", "Requirement", "Choose the columns known before the choice.", many=True, required=True
        ),
        GROUP,
        TIME,
        PRICE_ROLE,
    )
    options = (
        PRESET,
        Option(
            "search", "Search", "qpso", "How C and σ are searched.", ("qpso", "pso", "centroid", "ga", "grid")
        ),
        Option(
            "components", "Principal components", 0, "0 leaves the number to the method.", low=0, high=500
        ),
        SEED,
    )
    extras = (
        ExtraTable(
            "catalogue",
            "Catalogue",
            "A row per scheme and a column per module, or a row per part with its quantity.",
            headings=("Scheme", "Module", "Code", "Name", "Quantity"),
            as_written=True,
        ),
        RULES_TABLE,
        PRICES_TABLE,
    )
    method = """
A support vector machine (SVM) learns which scheme past customers chose, and a quantum-behaved particle swarm (QPSO)
tunes its penalty C and kernel width σ.

**As published**, the requirements are cut to two principal components, the kernel is Gaussian, and 50 particles
search for 50 iterations on 2-fold accuracy.

**The default** lets cross-validation choose the number of components and the kernel: Gaussian or Laplacian, on
standardised values or ranks, with or without importance weights. It tunes for good probabilities rather than accuracy
alone. A sigmoid per pair of schemes, fitted on held-out rows, turns the SVM's margins into those probabilities.

**Unstated requirements** are averaged over the values of the most similar past orders. **Scores** come from rows that
neither the search nor the fit saw; the paper reports its best of 20 runs, so its figures are not comparable.

The sample is synthetic: the paper's ten printed orders and ninety generated around them. Its prices and rules are
made up.

Source: *Product Service System Configuration Based on a PCA-QPSO-SVM Model*.
"""

    def sample(self) -> Task:
        orders = read_table(CASE / "synthetic_orders.csv")
        roles = self.suggest_roles(orders, Schema.infer(orders), {})
        extras = {name: read_cells(CASE / f"synthetic_{name}.csv").table for name in ("rules", "prices")}
        return Task(orders, roles, extras=extras | {"catalogue": read_table(CASE / "catalogue.csv")})

    def suggest_roles(self, table: pd.DataFrame, schema: Schema, given: Roles) -> Roles:
        roles = dict(given)
        roles.setdefault("group", suggest_group(table, schema.without(roles)))
        # A firm with two schemes may have only two totals.
        total = find_total(table, schema.without(roles).names, fewest=2)
        roles.setdefault(PRICE_ROLE.name, [total] if total else [])
        roles.setdefault("target", suggest_target(schema.without(roles), classes=True))
        roles.setdefault("inputs", suggest_inputs(table, schema, roles))
        return roles

    def review(self, task: Task) -> list[Notice]:
        return review_inputs(task)

    def fit(self, task: Task, progress: Progress = silent) -> Configurator:
        settings = self.settings(task)
        model = Configurator(
            preset=settings["preset"],
            search=settings["search"],
            components=settings["components"] or "auto",
            random_state=settings["seed"],
        )
        inputs, first = task.table[task.roles["inputs"]], task.table.iloc[:, :2]
        if Schema.infer(first, task.kinds).columns[0].kind == "id":
            inputs = inputs.set_axis(pd.Index(first.iloc[:, 0], name="order"))
        model.fit(
            inputs,
            task.values("target"),
            groups=task.values("group"),
            times=task.values("time"),
            catalogue=task.extras.get("catalogue"),
            totals=task.values(PRICE_ROLE.name),
            kinds=task.kinds,
            progress=progress,
        )
        if "rules" in task.extras:
            model = model.with_rules(task.extras["rules"])
        return model.with_prices(task.extras["prices"]) if "prices" in task.extras else model

    def validate(self, model: Configurator, progress: Progress = silent) -> Validation:
        return validation.validate(model, progress)

    def compare(self, model: Configurator, progress: Progress = silent) -> Validation:
        return validation.compare(model, progress)

    def answer(self, model: Configurator, rows: pd.DataFrame) -> pd.DataFrame:
        return answer_table(model, rows)

    def also_reads(self, model: Configurator) -> list[str]:
        return [BUDGET] if takes_budget(model) else []

    def highlight(self, model: Configurator, brief: ConfiguratorBrief) -> Section:
        return sections.answer_section(model, brief)

    def task_of(self, model: Configurator) -> Task:
        task = decoded_task(
            model.schema_, model.values_, model.splitter_, {model.target_: model.classes_[model.y_]}, "target"
        )
        components = model.components if isinstance(model.components, int) else 0
        options = {"preset": model.preset, "search": model.search, "components": components}
        extras = (
            {} if model.catalogue_ is None else {"catalogue": as_table(model.catalogue_, model.class_names)}
        )
        return replace(task, options=options | {"seed": model.random_state or 0}, extras=extras)

    def appended(self, task: Task, cells: pd.DataFrame) -> pd.DataFrame:
        return super().appended(task, with_target_named(task, cells))

    def losses(self, model: Configurator, task: Task) -> pd.DataFrame:
        return class_losses(model, task)

    def settings_of(self, model: Configurator) -> dict[str, Any]:
        used = model.search_settings()
        sizes = {name: getattr(used, name) for name in ("components", "particles", "iterations", "folds")}
        return model.get_params() | sizes

    def sections(self, model: Configurator, tab: Tab, checks: Checks) -> list[Section]:
        return sections.data_sections(model) if tab == "data" else sections.model_sections(model, checks)


STUDY = ConfiguratorStudy()
