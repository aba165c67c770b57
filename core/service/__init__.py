"""The HTTP API, the respondents' pages, and the checks on who may reach the dashboard's port."""

from core.service._access import MOVED_COOKIE, VISITOR_COOKIE, Gate, access_token, visitor_of
from core.service._links import Link, address_in, link_to
from core.service._mount import ROUTES, load_api

__all__ = [
    "MOVED_COOKIE",
    "ROUTES",
    "VISITOR_COOKIE",
    "Gate",
    "Link",
    "access_token",
    "address_in",
    "link_to",
    "load_api",
    "visitor_of",
]
