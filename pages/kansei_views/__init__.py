"""The parts of the Kansei page."""

from core.errors import InputError
from core.kansei import AnyModel, KanseiBrief, KanseiModel
from pages.shared.view import View

KanseiView = View[AnyModel, KanseiBrief]


def ratings_in(view: KanseiView) -> KanseiModel:
    """The model of the ratings, for a part that is left out where there are none."""
    if not isinstance(view.model, KanseiModel):
        raise InputError("This needs a survey of ratings, and the model has only choices.")
    return view.model
