"""Nursing bed: a Bayesian network that configures a product from incomplete answers."""

from core.network.answers import RECOMMENDED, Advice, advise, product_labels, reasons, verdict
from core.network.brief import NetworkBrief, pair_text
from core.network.figures import SMALL_NETWORK, network_figure
from core.network.inference.nodes import TIERS, Node
from core.network.learning.edits import HandTable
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
from core.network.study import STUDY, edits_of

__all__ = [
    "RECOMMENDED",
    "SMALL_NETWORK",
    "STUDY",
    "TIERS",
    "Advice",
    "HandTable",
    "NetworkBrief",
    "Node",
    "ProductNetwork",
    "advise",
    "edits_of",
    "estimate_section",
    "importance_section",
    "network_figure",
    "offer_section",
    "pair_text",
    "probabilities_table",
    "product_labels",
    "products_section",
    "questions_section",
    "reasons",
    "tally",
    "verdict",
]
