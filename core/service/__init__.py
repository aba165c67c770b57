"""The HTTP API and the checks on who may reach the dashboard's port."""

from core.service._access import VISITOR_COOKIE, Gate, access_token, visitor_of
from core.service._api import ROUTES

__all__ = ["ROUTES", "VISITOR_COOKIE", "Gate", "access_token", "visitor_of"]
