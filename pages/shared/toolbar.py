"""The list of sources, Undo, and what is said about a source that others have changed."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from core.store import drafts, library
from core.wording import unique_name
from pages import live
from pages.shared import show
from pages.shared.source import SAMPLE, SAVED, UPLOAD, Source, choose
from pages.shared.view import View


def picker(source: Source) -> None:
    """The select box that names the source in use."""
    study, labels = source.study, {}
    labels[SAMPLE] = f"Sample: {study.sample_name} (synthetic)"
    labels[
        source.name if source.is_own and not source.state.undo and not source.record.data.table else UPLOAD
    ] = "Upload your own file…"
    for name, label in drafts.listed(source.space.visitor, study.key).items():
        if name.startswith(drafts.OWN):
            labels[name] = unique_name(f"Yours, unsaved: {label or 'a model'}", labels.values())
    for entry in library.entries():
        if entry.header and entry.header.study == study.key:
            labels[SAVED + entry.name] = f"Saved: {entry.name}"
    labels.setdefault(source.name, source.label)
    names, key = {label: name for name, label in labels.items()}, f"picker-{study.key}"
    st.session_state[key] = labels[source.name]
    st.selectbox(
        "Source",
        list(names),
        key=key,
        # A browser that has just reconnected can send a label that is no longer on offer.
        on_change=lambda: choose(study.key, names.get(st.session_state[key], source.name)),
        label_visibility="collapsed",
        width=300,
    )


@live.part
def undo(view: View[Any, Any]) -> live.Content:
    """The buttons that take a change back and make it again."""
    source = view.source

    def button(sign: str, verb: str, change: str, move: Callable[[], None]) -> live.Node:
        hint = f"{verb} {change}" if change else None
        act = partial(source.attempt, move)
        return live.button(
            f"{sign} {verb}", act, key=verb, look="quiet", disabled=not change, hint=hint, rerun=True
        )

    return live.row(
        live.badge("Not saved") if source.edited and not source.is_sample else None,
        button("↶", "Undo", source.state.undo, source.draft.undo),
        button("↷", "Redo", source.state.redo, source.draft.redo) if source.state.redo else None,
    )


def outdated(source: Source) -> None:
    """Say so when the visitor's edits are to a saved model that has been replaced since."""
    if source.overtaken:
        with st.container(horizontal=True, vertical_alignment="center"):
            text = f"'{source.label}' has been saved again since you began to edit it. This is your own copy."
            st.warning(show.literal(text))
            st.button("Open the saved one", on_click=source.go_back_to_base)


def upload_button(source: Source) -> None:
    """A new draft from the visitor's own file is always one click away."""
    st.button("Upload", icon=":material/upload:", on_click=choose, args=(source.study.key, UPLOAD))
