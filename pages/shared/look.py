"""What every page does about its look: the style sheet, the presentation switch and the keyboard's focus."""

import json
from functools import partial
from pathlib import Path

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.shared.widgets import bind

_PAGES = Path(__file__).parents[1]
_SHEETS = ("shared/style.css", "live/workbench.css", "shared/quoting/sheet.css")
_STYLE = "".join((_PAGES / name).read_text("utf-8") for name in _SHEETS)
_LARGER_TYPE = "html { font-size: clamp(15.5px, min(1.12vw, 2vh), 24px) !important; }"


def presenting() -> bool:
    """Whether the presentation switch is on, which hides expert controls. A reload finds it in the address."""
    return bool(st.session_state.setdefault("presenting", st.query_params.get("present") == "true"))


def switch() -> None:
    """Draw the presentation switch, and style the page to suit."""
    on = presenting()
    st.toggle("Present", **bind("present", on, partial(st.session_state.__setitem__, "presenting")))
    if not on:
        st.query_params.pop("present", None)
    elif st.query_params.get("present") != "true":
        st.query_params["present"] = "true"
    st.html(f"<style>{_STYLE + _LARGER_TYPE if on else _STYLE}</style>")


def _focus(selector: str) -> None:
    """Move the keyboard's focus to an element, once the browser has drawn it."""
    script = (
        f"(function look(tries) {{ const it = document.querySelector({json.dumps(selector)});"
        " if (it) it.focus(); else if (tries) setTimeout(look, 100, tries - 1); })(100)"
    )
    hidden = st.container(key=f"script-{selector}", width="content")
    hidden.html(f"<script>{script}</script>", unsafe_allow_javascript=True)


def menu(label: str, key: str, width: int, icon: str | None = None) -> tuple[DeltaGenerator, bool]:
    """A button with a panel under it: the panel, and whether it is open. The keyboard's focus moves into it."""
    button = st.popover(label, icon=icon, key=key, on_change="rerun")
    panel = button.container(width=width, key=f"{key}-panel")
    if button.open:
        with button:
            _focus(f".st-key-{key}-panel :is(input:not([type=file]), button)")
    return panel, bool(button.open)
