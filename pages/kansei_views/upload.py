"""The questions that a survey raises before it can be fitted."""

from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from core.errors import quoted
from core.kansei import STUDY, Survey, parse_range, ranked_words
from core.study import Task
from pages.shared import show, visitor, work

_BEST_RANKS = {"1 is the best": "lowest", "1 is the worst": "highest"}


def confirm(task: Task) -> dict[str, Any]:
    """Show how the survey was read, and take corrections to its product table, its ranks and its scales."""
    space = visitor.workspace(STUDY.key)
    stamps = [file.stamp for slot, file in space.files.items() if slot != "batch"]
    if space.choices.get("survey", {}).get("files") != stamps:
        space.choices["survey"] = {"files": stamps, "words": {}, "edits": 0}
    said = space.choices["survey"]

    options = _product_elements(task, said)
    task = replace(task, options={**task.options, **options})
    read_as = (stamps, space.choices["table"], task.roles, dict(task.options))
    survey, notices = work.memo(space, "survey", read_as, lambda: STUDY.read(task))
    show.notices(notice for notice in notices if notice.name != "ranking")
    ranked = ranked_words(survey)
    if ranked and task.options["best_rank"] == "ask":
        options["best_rank"] = _best_rank(ranked, said)
    return options | _scales(survey, said)


def _product_elements(task: Task, said: dict[str, Any]) -> dict[str, Any]:
    products = STUDY.product_table(task)
    if products is None:
        return {}
    forms = products.forms(task.table)[0]
    offered = [name for name in products.table.columns if name != forms.index.name]
    key = f"product-elements-{said['files']}-{list(forms)}-{offered}"
    st.session_state.setdefault(key, said.get(key, list(forms)))
    said[key] = st.multiselect("Form elements in the product table", offered, key=key, width=760)
    return {"product_elements": said[key]}


def _best_rank(ranked: list[str], said: dict[str, Any]) -> str:
    key = f"best-rank-{said['files']}"
    st.session_state.setdefault(key, said.get(key))
    question = show.literal(f"{quoted(ranked)} holds rankings. Which end is best?")
    said[key] = st.radio(question, list(_BEST_RANKS), None, key=key, horizontal=True)
    return _BEST_RANKS.get(said[key], "ask")


def _scales(survey: Survey, said: dict[str, Any]) -> dict[str, Any]:
    """Each rated word's scale and the meaning of its ends, as read or as corrected."""
    ranked, rows = ranked_words(survey), {}
    for word, scale in zip(survey.words, survey.scales, strict=True):
        if word not in ranked:
            read = {
                "Scale": f"{scale.low:g} to {scale.high:g}",
                "Low end means": scale.low_word,
                "High end means": scale.high_word,
            }
            rows[word] = read | said["words"].get(word, {})
    if not rows:
        return {}
    key = f"ends-{hash(str(rows))}-{said['edits']}"

    def keep_edits() -> None:
        for at, edit in st.session_state[key]["edited_rows"].items():
            word = list(rows)[int(at)]
            row = rows[word] | {column: cell for column, cell in edit.items() if cell}
            if row.pop("Swap", False):
                row["Low end means"], row["High end means"] = row["High end means"], row["Low end means"]
            said["words"][word] = row
        said["edits"] += 1

    st.markdown("**Confirm what each end of a scale means.** Edit a cell, or tick to swap the two.")
    table = pd.DataFrame([{"Word": word, **row, "Swap": False} for word, row in rows.items()])
    st.data_editor(table, key=key, on_change=keep_edits, disabled=["Word"], hide_index=True, width=760)
    return {
        "scale": {word: parse_range(row["Scale"]) for word, row in rows.items()},
        "ends": {word: (row["Low end means"], row["High end means"]) for word, row in rows.items()},
    }
