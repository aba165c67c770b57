"""The parts of the guided-selling page."""

from core.network import NetworkBrief, ProductNetwork
from pages.shared import view

View = view.View[ProductNetwork, NetworkBrief]
