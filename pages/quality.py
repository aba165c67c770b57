"""Grade production: what grade is this run, and should a person look?"""

from pages.quality_views.page import PAGE
from pages.shared import frame

frame.render(PAGE)
