"""The parts of a page that follow a drag.

A part is a function from a view to a tree of nodes. Streamlit draws it first. After each move the browser sends the
value to `routes`, which runs the control's callback, calls the same function again, and returns the new tree.
"""

from pages.live.blocks import (
    badge,
    caption,
    card,
    columns,
    download,
    facts,
    file_button,
    grid,
    heading,
    headline,
    listed,
    more,
    notices,
    picture,
    row,
    section,
    strong,
    table,
    text,
)
from pages.live.charts import chart
from pages.live.controls import (
    Stops,
    button,
    checkbox,
    choice,
    column_input,
    design_inputs,
    number,
    number_box,
    options,
    select,
    slider,
    text_box,
)
from pages.live.nodes import Content, Node, node
from pages.live.parts import Part, part

__all__ = [
    "Content",
    "Node",
    "Part",
    "Stops",
    "badge",
    "button",
    "caption",
    "card",
    "chart",
    "checkbox",
    "choice",
    "column_input",
    "columns",
    "design_inputs",
    "download",
    "facts",
    "file_button",
    "grid",
    "heading",
    "headline",
    "listed",
    "more",
    "node",
    "notices",
    "number",
    "number_box",
    "options",
    "part",
    "picture",
    "row",
    "section",
    "select",
    "slider",
    "strong",
    "table",
    "text",
    "text_box",
]
