"""Guided selling: a Bayesian network that configures a product from incomplete answers."""

from core.network.answers import Advice, Alternative, Conflict, advise
from core.network.brief import NetworkBrief, under_rules
from core.network.figures import network_figure
from core.network.inference.importance import next_questions
from core.network.inference.nodes import TIERS, Node
from core.network.learning.edits import HandTable
from core.network.model import ProductNetwork
from core.network.orders import tally
from core.network.orders.offers import Choices, choices, fewest_changes
from core.network.orders.quoting import itemised
from core.network.orders.wording import option_groups, product_labels, product_shares, reasons, verdict
from core.network.sections import estimate_section, importance_section, probabilities_table
from core.network.study import STUDY, edits_of

__all__ = [
    "STUDY",
    "TIERS",
    "Advice",
    "Alternative",
    "Choices",
    "Conflict",
    "HandTable",
    "NetworkBrief",
    "Node",
    "ProductNetwork",
    "advise",
    "choices",
    "edits_of",
    "estimate_section",
    "fewest_changes",
    "importance_section",
    "itemised",
    "network_figure",
    "next_questions",
    "option_groups",
    "probabilities_table",
    "product_labels",
    "product_shares",
    "reasons",
    "tally",
    "under_rules",
    "verdict",
]
