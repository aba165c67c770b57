"""The parts of the Kansei page."""

from core.kansei import KanseiBrief, KanseiModel
from pages.shared.view import View

KanseiView = View[KanseiModel, KanseiBrief]
