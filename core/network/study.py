"""The nursing-bed study, as the pages, the command line and the service see it."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from core.errors import InputError, Notice
from core.network import sections, validation
from core.network.answers import advise, answer_rows
from core.network.brief import NetworkBrief
from core.network.files import formats
from core.network.inference.nodes import TIERS, Edge
from core.network.learning.edits import applicable_edges
from core.network.model import ProductNetwork
from core.network.orders.pricing import takes_budget
from core.network.orders.tasks import bands_of, decoded_orders, in_bands, with_band_names
from core.network.orders.updating import check_header, read_new_orders
from core.paths import SAMPLES
from core.prices import BUDGET, PRICE_ROLE, PRICES_TABLE, estimate_prices, find_total
from core.rules import RULES_TABLE, Rules, read_rules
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
from core.tables import Schema, as_frame, find_column, name_words, read_table, suggest_group, suggest_inputs

_METHOD = """
A Bayesian network joins what is known of the **customer**, the **functions** they need and the
**components** they buy. Its edges are found by hill climbing and run only forward through these tiers. Its
tables are counted from past orders, with a weak Dirichlet prior so that what was never sold stays possible,
and with EM where cells are empty.

A junction tree gives exact probabilities for any set of answers. Products are ranked as wholes, because the
likeliest options of single components need not fit together. An answer is *necessary* for a component if
the result changes without it, and *sufficient* if it alone gives the same result.

The published preset uses maximum likelihood. The paper's formulas for the two tests are reconstructed from
its prose, and its data are not public: the sample is synthetic.

Yang, Li, Jiao, Zhang, Chang and Wei (2019), *Bayesian Network Approach to Customer Requirements to Customized
Product Model*, Discrete Dynamics in Nature and Society, article 9687236.
"""

# Words in a column's name that suggest its tier. The user confirms the suggestion.
_HINTS = {
    "customer": r"\b(customer|client|user|patient|age|gender|sex|income|region|country|segment|budget|dysfunction)\b",
    "function": r"\b(function|need|requirement|required|stability|safety|comfort|angle|performance|speed|capacity)\b",
}
_BOOKKEEPING = ("fold", "split")


def _edges_in(table: pd.DataFrame) -> list[Edge]:
    """An edge from each row of a table with the columns From and To."""
    found = [find_column(name, table.columns) for name in ("From", "To")]
    if None in found:
        raise InputError("The table of edges needs the columns From, To. Rename its columns.")
    return list(table[found].dropna(how="all").itertuples(index=False, name=None))


def _unruled(network: ProductNetwork) -> ProductNetwork:
    """Rules say what may be sold from now on, so past orders are scored without them."""
    return network.with_rules(Rules()) if network.rules else network


def edits_of(network: ProductNetwork) -> dict[str, Any]:
    """The options by which a later fit repeats what was set by hand. A table is only right under its own edges."""
    are_fixed = network.edited_ or network.recipe_ is None or network.recipe_.edges is not None
    return {"edges": tuple(network.edges) if are_fixed else None, "tables": network.hand_tables}


class NetworkStudy(Study[ProductNetwork, NetworkBrief]):
    """Besides its declared options, a task may have those of `edits_of`, and the `bands` of its numbers."""

    key = "network"
    title = "Guided selling"
    sample_name = "Nursing-bed orders"
    method = _METHOD
    brief = NetworkBrief
    roles = (
        Role(
            "configuration",
            "Components",
            "The parts and options to recommend.",
            many=True,
            required=True,
            optional_later=True,
        ),
        Role("customer", "Customer", "Facts about the customer.", many=True, optional_later=True),
        Role("function", "Functions", "What the product must do.", many=True, optional_later=True),
        PRICE_ROLE,
        GROUP,
        TIME,
    )
    options = (
        PRESET,
        Option(
            "prior",
            "Prior orders",
            1.0,
            "Imaginary orders spread evenly over each table.",
            low=0.001,
            high=1000,
        ),
        Option("bins", "Bands", 4, "How many bands a measured number is cut into.", low=2, high=20),
        SEED,
    )
    extras = (
        ExtraTable(
            "edges",
            "Edges",
            "A row is an edge, with columns From and To. Without it, the edges are learned.",
            headings=("From", "To"),
        ),
        RULES_TABLE,
        PRICES_TABLE,
        ExtraTable(
            "forbidden",
            "Forbidden pairs",
            "A row is a pair of options that cannot be built together.",
            in_brief=True,
            as_written=True,
            headings=("Node", "Option", "Other node", "Other option"),
        ),
    )
    model_suffixes = tuple(formats.FORMATS)

    def sample(self) -> Task:
        table = read_table(SAMPLES / "nursing_bed" / "synthetic_orders.csv")
        names = table.columns.tolist()
        roles = {"customer": names[:2], "function": names[2:5], "configuration": names[5:]}
        extras = {
            name: read_table(SAMPLES / "nursing_bed" / f"synthetic_{name}.csv")
            for name in ("rules", "prices")
        }
        return Task(table, roles, extras=extras)

    def suggest_roles(self, table: pd.DataFrame, schema: Schema, given: Roles) -> Roles:
        if "group" not in given and (group := suggest_group(table, schema.without(given))):
            given = given | {"group": group}
        if (
            "price" not in given
            and (total := find_total(table, schema.without(given).names))
            and table.shape[1] > 1
        ):
            given = given | {"price": [total]}
        inputs = suggest_inputs(table, schema, given)
        free = [
            column.name
            for column in schema.without(given).columns
            if column.name in inputs or column.kind == "constant"
        ]
        roles: Roles = {tier: [] for tier in TIERS if tier not in given}
        for name in free:
            words = name_words(name)
            if words in _BOOKKEEPING:
                continue
            hinted = [tier for tier, pattern in _HINTS.items() if re.search(pattern, words)]
            # Once the components are named, whatever else is known is a question.
            tier = next((tier for tier in (*hinted, "configuration", *TIERS) if tier in roles), None)
            if tier:
                roles[tier].append(name)
        if roles.get("configuration") == [] and free:
            roles = {tier: [name for name in names if name != free[-1]] for tier, names in roles.items()}
            roles["configuration"] = free[-1:]
        return roles | given

    def fit(self, task: Task, progress: Progress = silent) -> ProductNetwork:
        settings = self.settings(task)
        tiers = {name: tier for tier in TIERS for name in task.roles.get(tier, [])}
        edges, notices = None, list[Notice]()
        if "edges" in task.extras:
            edges = _edges_in(task.extras["edges"])
        elif task.options.get("edges") is not None:
            edges, notices = applicable_edges(task.options["edges"], tiers)
        network = ProductNetwork.learn(
            task.table.drop(
                columns=[name for role in ("price", "group", "time") for name in task.roles.get(role, [])]
            ),
            tiers=tiers,
            edges=edges,
            preset=settings["preset"],
            prior=settings["prior"],
            bins=settings["bins"],
            bands=task.options.get("bands"),
            kinds=task.kinds,
            groups=task.values("group"),
            times=task.values("time"),
            random_state=settings["seed"],
            progress=progress,
        ).with_hand_tables(task.options.get("tables", {}), *notices)
        if (totals := task.values("price")) is not None:
            estimates = estimate_prices(network.variables, network.orders_, totals, network.tiers[TIERS[-1]])
            network = replace(network, prices=estimates, estimates_=estimates)
        return self.with_extras(network, task.extras)

    def with_extras(self, model: ProductNetwork, extras: Mapping[str, pd.DataFrame]) -> ProductNetwork:
        if tables := [extras[name] for name in ("rules", "forbidden") if name in extras]:
            model = model.with_rules(
                Rules.of(rule for table in tables for rule in read_rules(table, model.variables))
            )
        return model.with_prices(extras["prices"]) if "prices" in extras else model

    def also_reads(self, model: ProductNetwork) -> list[str]:
        return [BUDGET] if takes_budget(model) else []

    def task_of(self, model: ProductNetwork) -> Task:
        options = edits_of(model) | {"bands": bands_of(model.nodes)}
        if recipe := model.recipe_:
            options |= {"prior": recipe.prior} if recipe.prior else {"preset": "published"}
            options["seed"] = recipe.random_state
        return replace(decoded_orders(model.nodes, model.orders_, model.groups_), options=options)

    def appended(self, task: Task, cells: pd.DataFrame) -> pd.DataFrame:
        check_header([name for tier in TIERS for name in task.roles.get(tier, [])], cells.columns)
        return super().appended(task, in_bands(cells, task.table, task.options.get("bands", {})))

    def updated(
        self, model: ProductNetwork, task: Task, added: int, progress: Progress = silent
    ) -> ProductNetwork:
        new = task.table[model.schema_.names].tail(added).dropna(axis=1, how="all")
        if model.recipe_ is None:
            # What a file has learned is in its tables alone, so the orders add to those.
            return model.update(with_band_names(new, model.nodes), progress).with_hand_tables(
                model.hand_tables
            )
        _, _, notices = read_new_orders(model.nodes, model.orders_[:, :0], new)
        # The bands stay, because answers, rules, prices and tables name them.
        refitted = self.fit(replace(task, options={**task.options, "bands": bands_of(model.nodes)}), progress)
        return replace(refitted, notices_=(*refitted.notices_, *notices))

    def losses(self, model: ProductNetwork, task: Task) -> pd.DataFrame:
        return validation.losses(_unruled(model), with_band_names(task.table, model.nodes))

    def review(self, task: Task) -> list[Notice]:
        if task.roles.get("customer") or task.roles.get("function"):
            return []
        text = (
            "All columns are components. Move what describes the customer, or their needs, to its own tier."
        )
        return [Notice("components_only", text, "info")]

    def read_model(self, data: bytes, name: str) -> ProductNetwork:
        return ProductNetwork.from_bytes(data, name)

    def validate(self, model: ProductNetwork, progress: Progress = silent) -> Validation:
        return validation.validate(_unruled(model), progress)

    def compare(self, model: ProductNetwork, progress: Progress = silent) -> Validation:
        return validation.compare(model, progress)

    def answer(self, model: ProductNetwork, rows: pd.DataFrame) -> pd.DataFrame:
        return answer_rows(model, as_frame(rows))

    def settings_of(self, model: ProductNetwork) -> dict[str, Any]:
        if (recipe := model.recipe_) is None:
            return {}
        return {
            "preset": "default" if recipe.prior else "published",
            "prior": recipe.prior,
            "edges": "learned" if recipe.edges is None else "given",
            "random_state": recipe.random_state,
        }

    def highlight(self, model: ProductNetwork, brief: NetworkBrief) -> Section:
        return sections.offer_section(advise(model, brief.answers, brief.budget))

    def sections(self, model: ProductNetwork, tab: Tab, checks: Checks) -> list[Section]:
        return sections.data_sections(model) if tab == "data" else sections.model_sections(model, checks)


STUDY = NetworkStudy()
