"""The parts of the configurator's page."""

from core.configurator import Configurator, ConfiguratorBrief
from pages.shared import view

View = view.View[Configurator, ConfiguratorBrief]
