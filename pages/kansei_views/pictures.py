"""The picture of a form, and the step of a survey's plan in which pictures are uploaded."""

from collections.abc import Mapping

from pages import live
from pages.kansei_views import KanseiView


def portrait(view: KanseiView, form: Mapping[str, object], height: float) -> live.Node | None:
    """A form's picture, so many rem high, if it has one."""
    drawing = view.brief.pictures.of(form)
    return drawing and live.picture(view, drawing, ", ".join(map(str, form.values())), height)
