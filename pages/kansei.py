"""Shape a product: which form makes people feel this?"""

from pages.kansei_views.page import PAGE
from pages.shared import frame

frame.render(PAGE)
