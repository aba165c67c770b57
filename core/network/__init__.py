"""Nursing bed: a Bayesian network that configures a product from incomplete answers."""

from core.network.answers import RECOMMENDED, Advice, advise, product_labels, reasons, verdict
from core.network.figures import SMALL_NETWORK, network_figure
from core.network.inference.nodes import TIERS, Node
from core.network.model import ProductNetwork
from core.network.orders import tally
from core.network.sections import (
    estimate_section,
    importance_section,
    offer_section,
    probabilities_table,
    products_section,
    questions_section,
)
from core.network.study import STUDY, edges_in

__all__ = [
    "RECOMMENDED",
    "SMALL_NETWORK",
    "STUDY",
    "TIERS",
    "Advice",
    "Node",
    "ProductNetwork",
    "advise",
    "edges_in",
    "estimate_section",
    "importance_section",
    "network_figure",
    "offer_section",
    "probabilities_table",
    "product_labels",
    "products_section",
    "questions_section",
    "reasons",
    "tally",
    "verdict",
]
