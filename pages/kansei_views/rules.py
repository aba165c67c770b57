"""Which levels can be built together."""

from core.kansei import variables_of
from pages import live
from pages.kansei_views import KanseiView
from pages.selling import rules


@live.part
def editor(view: KanseiView) -> live.Content:
    """The rules that every form must keep."""
    return rules.editor(view, variables_of(view.model))


def tab(view: KanseiView) -> None:
    """The editor, and a place to upload rules."""
    editor(view)
    rules.uploader(view, variables_of(view.model))
