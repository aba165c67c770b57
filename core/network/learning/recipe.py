"""From coded orders to nodes with parents and tables."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import prod

import numpy as np

from core.chunks import chunks
from core.errors import InputError, Notice, quoted
from core.network.inference.compiled import Inference
from core.network.inference.junction import JunctionTree
from core.network.inference.nodes import TIERS, Edge, Node, edges_of, parents_of, scopes_of
from core.network.learning.parameters import estimate, even_priors, normalised
from core.network.learning.structure import learn_parents
from core.store import stored
from core.study import Progress, part_of, silent

MAX_SEARCHED_NODES = 300


@stored("network.recipe")
@dataclass(frozen=True)
class Recipe:
    """How a network was learned, so that validation can repeat it. Without `edges`, they are searched for."""

    edges: tuple[Edge, ...] | None = None
    prior: float = 1.0
    random_state: int = 0


def _estimated(
    nodes: Sequence[Node],
    tree: JunctionTree,
    priors: Sequence[np.ndarray],
    codes: np.ndarray,
    progress: Progress,
) -> tuple[list[Node], list[float]]:
    result = estimate(tree, priors, codes, progress)
    parts = zip(nodes, result.tables, result.supports, strict=True)
    return [
        replace(node, table=table, support=np.asarray(support)) for node, table, support in parts
    ], result.history


def wired(nodes: Sequence[Node], parents: Sequence[tuple[int, ...]]) -> list[Node]:
    return [
        replace(node, parents=tuple(nodes[at].name for at in own))
        for node, own in zip(nodes, parents, strict=True)
    ]


def learn_nodes(
    nodes: Sequence[Node], codes: np.ndarray, recipe: Recipe, progress: Progress = silent
) -> tuple[list[Node], list[float]]:
    """The nodes with their parents and tables, and EM's history if any cell was empty."""
    sizes = [len(node.states) for node in nodes]
    if recipe.edges is not None:
        parents = parents_of(nodes, recipe.edges)
    elif len(nodes) > MAX_SEARCHED_NODES:
        raise InputError(
            f"Edges can be searched for among {MAX_SEARCHED_NODES} columns, and there are {len(nodes):,}. "
            "Leave columns out, or give the edges."
        )
    else:
        ranks = [TIERS.index(node.tier) for node in nodes]
        parents = learn_parents(codes, sizes, ranks, recipe.random_state, part_of(progress, 0, 0.6))
    nodes = wired(nodes, parents)
    tree = JunctionTree(sizes, scopes_of(nodes))
    return _estimated(
        nodes, tree, even_priors(sizes, tree.scopes, recipe.prior), codes, part_of(progress, 0.6, 1)
    )


def learning_notices(nodes: Sequence[Node], codes: np.ndarray, recipe: Recipe) -> list[Notice]:
    """What a user should know about nodes that were just learned."""
    notices = []
    if empty := int((codes < 0).sum()):
        text = f"{empty:,} empty cells were estimated by EM, as if missing at random."
        notices.append(Notice("empty_cells", text, "info"))
    linked = {name for node in nodes if node.parents for name in (node.name, *node.parents)}
    if recipe.edges is None and (
        alone := [n.name for n in nodes if len(n.states) > 1 and n.name not in linked]
    ):
        text = f"The orders show no link between {quoted(alone)} and any other column."
        notices.append(Notice("unlinked", f"{text} Leave out columns that are only bookkeeping."))
    return notices


def updated_nodes(
    nodes: Sequence[Node], codes: np.ndarray, prior: float, progress: Progress
) -> tuple[list[Node], list[float]]:
    """Learn from new orders with the present posterior as the prior. New states start from the even prior."""
    sizes = [len(node.states) for node in nodes]
    parents_of(nodes, edges_of(nodes))
    tree = JunctionTree(sizes, scopes_of(nodes))
    priors = even_priors(sizes, tree.scopes, prior)
    for node, counts in zip(nodes, priors, strict=True):
        counts[tuple(map(slice, node.table.shape))] = node.table * node.support[..., None]
    return _estimated(nodes, tree, priors, codes, progress)


def projected_nodes(nodes: Sequence[Node], edges: Sequence[Edge]) -> list[Node]:
    """New edges without orders to learn from: each table is what the present network implies for its family."""
    inference = Inference(nodes)
    tree, result = inference.tree, []
    for at, (node, parents) in enumerate(zip(nodes, parents_of(nodes, edges), strict=True)):
        names = tuple(nodes[parent].name for parent in parents)
        if set(names) == set(node.parents):
            result.append(node)
            continue
        shape = [tree.sizes[parent] for parent in parents]
        cases, rows = np.indices(shape).reshape(len(shape), prod(shape)), []
        for some in chunks(prod(shape), 1024):
            codes = tree.stating(parents, cases[:, some])
            rows.append(inference.marginals(tree.indicators(codes))[0][inference.spans[at]].T)
        table = normalised(np.vstack(rows)).reshape(*shape, -1)
        result.append(replace(node, parents=names, table=table, support=np.full(shape, node.support.mean())))
    return result
