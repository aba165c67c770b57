"""Credible intervals for probabilities, from the Dirichlet posteriors of the tables.

One pass gives a query's derivative with respect to every table entry, and so its variance to first order.
A beta distribution with that variance gives the interval (Van Allen, Singh, Greiner and Hooper, 2008).
"""

import numpy as np
from scipy.special import betaincinv

from core.network.inference.compiled import Inference


def credible_intervals(
    inference: Inference, likelihood: np.ndarray, events: np.ndarray, level: float = 0.95
) -> np.ndarray:
    """Low and high for each event given the answers. `events` holds state codes, nodes by events, or -1."""
    tree, nodes = inference.tree, inference.nodes
    entries = np.concatenate([node.table.ravel() for node in nodes])
    support = np.concatenate([node.support.ravel() for node in nodes])
    widths = np.concatenate([np.full(node.support.size, len(node.states)) for node in nodes])
    rows = np.cumsum(widths) - widths
    inverse = np.divide(1.0, entries, out=np.zeros_like(entries), where=entries > 1e-300)

    _, beliefs, _, given = next(tree.calibrated(inference.potentials, likelihood[:, None]))
    baseline = tree.families @ beliefs
    mean, variance = np.empty((2, events.shape[1]))
    evidence = likelihood[:, None] * tree.indicators(events)
    for block, beliefs, _, log_mass in tree.calibrated(inference.potentials, evidence):
        mean[block] = np.minimum(np.exp(log_mass - given), 1.0)
        # Each entry times the derivative with respect to it.
        pull = (tree.families @ beliefs - baseline)[: len(entries)] * mean[block]
        spread = np.add.reduceat(pull**2 * inverse[:, None], rows) - np.add.reduceat(pull, rows) ** 2
        variance[block] = (1 / (1 + support)) @ spread
    limits = np.column_stack([mean, mean])
    unsure = (variance > 1e-24) & (mean > 0) & (mean < 1)
    mean = mean[unsure, None]
    weight = np.maximum(mean * (1 - mean) / variance[unsure, None] - 1, 0.01)
    bounds = betaincinv(mean * weight, (1 - mean) * weight, [(1 - level) / 2, (1 + level) / 2])
    # A very skewed beta can leave its own mean outside its quantiles.
    limits[unsure] = np.hstack([np.minimum(bounds[:, :1], mean), np.maximum(bounds[:, 1:], mean)])
    return limits
