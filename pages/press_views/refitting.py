"""What needs a fit: putting rows back, and the other preset."""

import streamlit as st

from core.performance import removed_rows
from pages.press_views import View


def put_back(view: View) -> None:
    """Choose removed rows to keep after all."""
    model = view.model
    options = sorted({*removed_rows(model).index.tolist(), *model.kept_rows})
    if options:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            label, key = "Put removed rows back", view.key(f"put-back-{view.version.id}")
            keep = sorted(
                st.multiselect(label, options, model.kept_rows, key=key, placeholder="Row numbers", width=400)
            )
            if keep != model.kept_rows:
                rows = ", ".join(map(str, keep))
                change = f"Rows put back: {rows or 'none'}"
                st.button(
                    "Fit again",
                    key=view.key("put-back"),
                    on_click=view.refit,
                    args=(change,),
                    kwargs={"keep_rows": rows},
                )


def other_preset(view: View) -> None:
    """Switch between the default and the paper's method, each of which shows its own steps."""
    if view.model.first.is_small_experiment:
        return
    preset, label, change = "default", "Fit by the default method", "Fitted by the default method"
    if view.model.first.preset == "default":
        preset, label, change = (
            "published",
            "Fit as published, to see each of the paper's steps",
            "Fitted as published",
        )
    st.button(label, on_click=view.refit, args=(change,), kwargs={"preset": preset})
