"""Which package fits this customer? An SVM over past orders, tuned by a particle swarm."""

from core.configurator.answers import Recommendation, example_customers, offer, recommend
from core.configurator.brief import ConfiguratorBrief
from core.configurator.figures import customer_map, probability_bars, push_bars
from core.configurator.model import Configurator
from core.configurator.orders.explanation import (
    by_influence,
    fewest_moves,
    order_map,
    place_on_map,
    pushes,
    similar_orders,
    worth_asking,
)
from core.configurator.schemes.catalogue import side_by_side, titles
from core.configurator.study import STUDY

__all__ = [
    "STUDY",
    "Configurator",
    "ConfiguratorBrief",
    "Recommendation",
    "by_influence",
    "customer_map",
    "example_customers",
    "fewest_moves",
    "offer",
    "order_map",
    "place_on_map",
    "probability_bars",
    "push_bars",
    "pushes",
    "recommend",
    "side_by_side",
    "similar_orders",
    "titles",
    "worth_asking",
]
