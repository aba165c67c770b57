"""Recommend a package: which one fits this customer?"""

from pages.configurator_views.page import PAGE
from pages.shared import frame

frame.render(PAGE)
