"""Guided selling: the customer told us little. What do we offer, and what do we ask next?"""

from pages.nursing_bed_views.page import PAGE
from pages.shared import frame

frame.render(PAGE)
