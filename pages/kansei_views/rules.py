"""Which levels can be built together."""

from pages import live
from pages.kansei_views import KanseiView
from pages.selling import rules


@live.part
def editor(view: KanseiView) -> live.Content:
    """The rules that every form must keep."""
    return rules.editor(view, view.model.survey_.design.variables)


def tab(view: KanseiView) -> None:
    """The editor, and a place to upload rules."""
    editor(view)
    rules.uploader(view, view.model.survey_.design.variables)
