"""Design to a limit: will this design meet its limits?"""

from pages.press_views.page import PAGE
from pages.shared import frame

frame.render(PAGE)
