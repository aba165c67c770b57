"""The questions that a survey raises before it can be fitted."""

from typing import Any

import pandas as pd
import streamlit as st

from core.errors import quoted
from core.kansei.study import STUDY
from core.kansei.surveys.survey import ranked_words
from core.study import Task
from pages.shared import show, visitor, work

_BEST_RANKS = {"1 is the best": "lowest", "1 is the worst": "highest"}


def confirm(task: Task) -> dict[str, Any]:
    """Show how the survey was read, and ask what the ends of its scales mean."""
    space = visitor.workspace(STUDY.key)
    stamps = [file.stamp for slot, file in space.files.items() if slot != "batch"]
    read_as = (stamps, space.choices["table"], task.roles, dict(task.options))
    survey, notices = work.memo(space, "survey", read_as, lambda: STUDY.read(task))
    show.notices(notice for notice in notices if notice.name != "ranking")
    if space.choices.get("ends", [None])[0] != stamps:
        space.choices.update(ends=(stamps, {}), best_rank=None)
    corrected, options, ranked = space.choices["ends"][1], {}, ranked_words(survey)

    if ranked and task.options["best_rank"] == "ask":
        key = f"best-rank-{stamps}"
        st.session_state.setdefault(key, space.choices["best_rank"])
        question = show.literal(f"{quoted(ranked)} holds rankings. Which end is best?")
        space.choices["best_rank"] = st.radio(question, list(_BEST_RANKS), None, key=key, horizontal=True)
        options["best_rank"] = _BEST_RANKS.get(space.choices["best_rank"], "ask")

    rated = {
        word: scale for word, scale in zip(survey.words, survey.scales, strict=True) if word not in ranked
    }
    ends = {word: corrected.get(word, scale.ends) for word, scale in rated.items()}
    if rated:
        st.markdown("**Confirm what each end of a scale means.** Edit a cell, or tick to swap the two.")
        rows = [
            (word, f"{scale.low:g} to {scale.high:g}", *ends[word], False) for word, scale in rated.items()
        ]
        key = f"ends-{hash(str(rows))}-{space.choices.get('ends_edits', 0)}"

        def keep_edits() -> None:
            for at, edit in st.session_state[key]["edited_rows"].items():
                word, _, low, high, _ = rows[int(at)]
                pair = (edit.get("Low end means") or low, edit.get("High end means") or high)
                corrected[word] = pair[::-1] if edit.get("Swap") else pair
            space.choices["ends_edits"] = space.choices.get("ends_edits", 0) + 1

        st.data_editor(
            pd.DataFrame(rows, columns=["Word", "Scale", "Low end means", "High end means", "Swap"]),
            key=key,
            on_change=keep_edits,
            disabled=["Word", "Scale"],
            hide_index=True,
            width=760,
        )
    return options | {"ends": ends}
