"""The results that the page and the report show, each as a table with its chart."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import betaincinv

from core.charts import (
    DASHES,
    LEGEND_BELOW,
    MAIN,
    MUTED,
    Trace,
    band,
    bars,
    by_iteration,
    colour,
    convergence,
    curve,
    distribution_section,
    faded,
    figure,
    heatmap,
    intervals,
    plain,
    room_for,
    rows,
    spans,
    words,
)
from core.errors import Notice, quoted
from core.network import validation
from core.network.answers import Advice
from core.network.inference.credible import credible_intervals
from core.network.inference.nodes import Evidence, scopes_of
from core.network.learning.parameters import MAX_ITERATIONS, count, normalised
from core.network.model import ProductNetwork
from core.network.orders.wording import product_labels, share_text, verdict
from core.study import Checks, Section, Validation

_METHODS = (validation.NETWORK, validation.PUBLISHED, validation.NEURAL, validation.NAIVE, validation.SELLER)
_MOST_BARS = 10
_MOST_INTERVALS = 500


def probabilities_table(network: ProductNetwork, evidence: Evidence) -> pd.DataFrame:
    """Every option's probability with its credible interval, and what it was before any answer."""
    options = [(node.name, str(state)) for node in network.nodes for state in node.states]
    table = pd.DataFrame(options, columns=["Node", "Option"])
    inference = network.inference
    table["Probability"], likelihood, _ = inference.posterior(evidence)
    if network.n_rows_ and len(options) <= _MOST_INTERVALS:
        events = np.full((len(network.nodes), len(options)), -1, np.int16)
        for at, node in enumerate(network.nodes):
            events[at, inference.spans[at]] = range(len(node.states))
        table[["Low", "High"]] = credible_intervals(inference, likelihood, events)
    return table.assign(Before=inference.prior)


def products_section(advice: Advice) -> Section:
    has_intervals = advice.similar_orders is not None
    title = "The likeliest products" + (", each with its likely range (95%)" if has_intervals else "")
    value, low, high = advice.probabilities.to_numpy().T
    digits = ".2~p" if value.max() >= 1e-6 else ".1e"
    reach = np.fmax(value, high)
    labels = product_labels(advice.products)
    shares = bars(
        value,
        [MAIN] + [faded(MAIN, 0.4)] * (len(value) - 1),
        error_x=spans(value, low, high, cap=4) | {"visible": has_intervals},
        hovertext=[plain(label) for label in labels],
        hoverinfo="text",
    )
    numbers = words(
        reach, np.arange(len(value)), [f"\u00a0\u00a0{share_text(share)}" for share in value], "right", 12
    )
    names = rows(labels, 46)
    chart = figure(
        [shares, numbers],
        title,
        "Probability",
        height=190,
        xaxis={"tickformat": digits, "range": [0, reach.max() * 1.3], "nticks": 6},
        yaxis=names | {"range": [4.5, -0.5]},
        fixed_margin={"l": room_for(names["ticktext"]), "t": 30, "b": 48},
        showlegend=False,
    )
    return Section(title, advice.table, chart)


def offer_section(advice: Advice) -> Section:
    """The recommendation with its caveats, for a reader who does not see the page."""
    offer, certainty = verdict(advice)
    conflicts = (Notice("conflict", conflict.text) for conflict in advice.conflicts)
    return replace(
        products_section(advice), title=offer, text=certainty, notices=(*advice.notices, *conflicts)
    )


def importance_section(network: ProductNetwork, evidence: Evidence) -> Section:
    title = "How much each component depends on each answer"
    tests = network.explain(evidence)
    tests = tests[tests["target"].isin(network.tiers["configuration"])].reset_index(drop=True)
    if tests.empty:
        return Section(
            title, text="Answer a question and leave a component open to see what depends on what."
        )
    answers, components = pd.unique(tests["evidence"]), pd.unique(tests["target"])
    grid = pd.DataFrame(
        tests["necessity"].to_numpy().reshape(len(answers), -1),
        pd.Index(answers, name="Answer"),
        pd.Index(components, name="Component"),
    )
    text = (
        "Necessity is how far a component's probabilities would move without the answer, measured against how far "
        "all answers moved them: 0 is not at all, and above 1 the answers partly cancel. The table adds "
        "sufficiency (1 if the answer alone gives the same result; it can be negative), kind and direction."
    )
    chart = heatmap(grid, title, "Necessity")
    # Where answers nearly cancel, necessity has no bound and would wash out every other cell.
    chart = chart.with_first_trace(zmin=0, zmax=1)
    return Section(title, tests, chart, text)


def cliques_section(network: ProductNetwork) -> Section:
    tree = network.inference.tree

    def named(members: tuple[int, ...]) -> str:
        return ", ".join(network.nodes[at].name for at in sorted(members))

    last = len(tree.cliques)
    rows = [
        (
            named(clique.members),
            "" if clique.parent is None else str(last - clique.parent),
            named(clique.separator),
            cells,
        )
        for clique, cells in zip(tree.cliques, tree.clique_cells, strict=True)
    ]
    table = pd.DataFrame(
        rows[::-1], pd.RangeIndex(1, last + 1, name="Clique"), ["Nodes", "Joined to", "Through", "Cells"]
    )
    text = f"{last:,} cliques with {tree.cells:,} cells in all. The time that an answer takes grows with the cells."
    return Section("Cliques of the junction tree", table, text=text, wide=True)


def _order_counts(total: int) -> np.ndarray:
    return np.unique(np.geomspace(min(5, total), total, 40).round().astype(int))


def estimate_section(network: ProductNetwork, name: str) -> Section:
    """The paper's Figure 10: a table's best-filled row as the orders come in."""
    at = network.inference.position(name)
    node, scope = network.nodes[at], list(scopes_of(network.nodes)[at])
    sizes = _order_counts(network.n_rows_)
    parts = np.split(network.orders_[scope], sizes[:-1], axis=1)
    totals = count(network.orders_[scope], node.table.shape)
    row = np.unravel_index(totals.sum(axis=-1).argmax(), node.table.shape[:-1])
    state = int(totals[row].argmax())
    counts = np.cumsum([count(part, node.table.shape)[row] for part in parts], axis=0)
    hits, misses = counts[:, state], counts.sum(axis=1) - counts[:, state]
    low, high = betaincinv(hits + 0.5, misses + 0.5, [[0.025], [0.975]])
    table = pd.DataFrame(
        {"Estimate": normalised(counts)[:, state], "Low": low, "High": high}, pd.Index(sizes, name="Orders")
    )
    given = ", ".join(
        f"{network.nodes[p].name}: {network.nodes[p].states[code]}"
        for p, code in zip(scope, row, strict=False)
    )
    title = f"The estimate of '{node.name}: {node.states[state]}' as orders come in"
    traces = [band(sizes, low, high), curve(sizes, table["Estimate"])]
    chart = figure(traces, title, "Orders", "Probability", yaxis={"tickformat": ".0%"}, showlegend=False)
    return Section(
        title, table, chart, "The band is a 95% interval." + (f" Among orders with {given}." if given else "")
    )


def em_section(history: Sequence[float]) -> Section:
    title = "EM's fit to the orders with empty cells"
    table = by_iteration({"Log posterior": history})
    text = "It stopped at its limit of iterations before settling." if len(history) == MAX_ITERATIONS else ""
    return Section(title, table, convergence(table, title, "Log posterior per order"), text)


def accuracy_section(result: Validation) -> Section:
    title, curves = "Held-out accuracy by the number of questions answered", result.tables["curves"]
    traces: list[Trace] = []
    for method, scores in curves.groupby("Method", sort=False):
        number = _METHODS.index(method)
        x, value, low, high = scores.iloc[:, 1:].to_numpy(dtype=float).T
        shade = MUTED if method == validation.SELLER else colour(number)
        errors = spans(value, low, high, shade, cap=4) | {"visible": not traces}
        traces.append(curve(x, value, method, shade, DASHES[number], error_y=errors))
    chart = figure(
        traces,
        title,
        "Questions answered",
        "Components guessed right",
        yaxis={"tickformat": ".0%"},
        legend=LEGEND_BELOW,
    )
    text = (
        f"{result.headline}. Each held-out customer answers in a random order, and every open component is guessed. "
        "The bars are 95% intervals."
    )
    return Section(title, curves.set_index("Method"), chart, text, result.notices)


def components_section(table: pd.DataFrame) -> Section:
    title = "Held-out accuracy of the hardest components"
    shown = table.dropna().sort_values("Accuracy").head(_MOST_BARS)
    return Section(title, table, intervals(shown, title, "Guessed right", digits=".0%"))


def dropping_section(table: pd.DataFrame) -> Section:
    title, spare = "Which questions could be dropped", table.index[table["Could be dropped"]]
    chart = intervals(
        table.tail(_MOST_BARS),
        title,
        "Customers for whom a component changes without it",
        marks=[validation.DROPPABLE_BELOW],
        digits=".0%",
    )
    text = "No question can safely go: each may change a component for one customer in twenty or more."
    if len(spare):
        text = (
            f"If all other questions are answered, any one of {quoted(spare)} could go. Drop one at a time, and "
            "keep a question that customers find easier than those which replace it."
        )
    return Section(title, table, chart, text)


def data_sections(network: ProductNetwork) -> list[Section]:
    rows = [(node.tier, len(node.states), ", ".join(node.parents)) for node in network.nodes]
    nodes = pd.DataFrame(
        rows, pd.Index(network.schema_.names, name="Node"), ["Tier", "Options", "Depends on"]
    )
    if not network.n_rows_:
        return [Section("Nodes", nodes, text="The network comes from a file, so it has no orders to show.")]
    nodes["Empty cells"] = (network.orders_ < 0).sum(axis=1)
    values = np.where(network.orders_ < 0, np.float32(np.nan), network.orders_).T
    return [distribution_section(values, network.schema_), Section("Nodes", nodes)]


def model_sections(network: ProductNetwork, checks: Checks) -> list[Section]:
    tables = checks.validation.tables if checks.validation else {}
    sections = []
    if (scores := checks.comparison or checks.validation) and "curves" in scores.tables:
        sections += [accuracy_section(scores), components_section(scores.tables["components"])]
    if "questions" in tables:
        sections.append(dropping_section(tables["questions"]))
    if network.n_rows_:
        # A root's estimate uses every order, and a near-constant one has nothing to converge to.
        node = min(network.nodes, key=lambda node: (node.table.max() > 0.99, bool(node.parents)))
        sections.append(estimate_section(network, node.name))
    if network.em_history_:
        sections.append(em_section(network.em_history_))
    return [*sections, cliques_section(network)]
