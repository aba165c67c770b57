"""Hand a tree to the script in the browser, through a Streamlit component."""

import hashlib
from functools import cache
from pathlib import Path
from typing import Any

import orjson
import streamlit as st

from pages.live.nodes import Content, as_json, node

SCRIPT = Path(__file__).with_name("workbench.js")


@cache
def _loader() -> str:
    # The digest lets the browser keep the script, and Plotly with it, until either changes.
    from plotly import __version__

    digest = hashlib.sha256(SCRIPT.read_bytes() + __version__.encode()).hexdigest()[:12]
    # Streamlit runs this from a blob, against which a path cannot be resolved.
    script = f'location.origin + "/live/workbench.js?v={digest}"'
    return f"const {{ mount }} = await import({script});\nexport default mount;"


def mount(key: str, message: dict[str, Any], width: Any = "stretch") -> None:
    """Draw one component. `workbench.js` describes the message."""
    # Registered each time, because the registry belongs to the running server or test.
    component = st.components.v2.component("workbench", js=_loader(), isolate_styles=False)
    text = orjson.dumps(message).decode()
    component(key=key.replace("__", "_-"), data=text, width=width, on_moved_change=lambda: None)


def still(content: Content, key: str, *, playing: bool = False) -> None:
    """Draw nodes that have no handlers, and change only when Streamlit draws the page again."""
    mount(key, {"tree": as_json(node("div.stack", content), {}), "playing": playing})
