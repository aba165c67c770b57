"""The evidence calculator, for people who have masses and no SVMs."""

import pandas as pd
import streamlit as st
from pages.shared.drafts import Draft

from core import quality
from core.errors import InputError
from core.quality import EVIDENCE_EXAMPLES
from pages.shared import files, show
from pages.shared.show import literal
from pages.shared.view import View

EVIDENCE, OWN = "tab.evidence", "Your own table"


def _draft(view: View) -> Draft | None:
    chosen = view.inputs.choice(
        EVIDENCE,
        "Evidence",
        [*EVIDENCE_EXAMPLES, OWN],
        next(iter(EVIDENCE_EXAMPLES)),
        st.segmented_control,
        label_visibility="collapsed",
    )
    file = None
    if chosen == OWN:
        file = files.uploader(
            view.space, "evidence", "A row a source, and a column a grade or set (CSV or Excel)"
        )
        if file is None:
            show.download(
                quality.example_evidence(list(EVIDENCE_EXAMPLES)[-1]),
                "evidence example",
                "evidence-example",
                "An example",
            )
            return None

    def table() -> pd.DataFrame:
        return quality.editable_evidence(
            quality.load_evidence(file.data) if file else quality.example_evidence(chosen)
        )

    return Draft.of(view, "evidence", table, file.stamp if file else chosen)


def _edit(draft: Draft) -> bool:
    """Draw the editor. Returns whether mass that a source leaves over means "don't know"."""
    share = st.column_config.NumberColumn(format="%.3g", step=1e-6)
    numbers = dict.fromkeys(draft.base.select_dtypes("number"), share)
    draft.edit(num_rows="dynamic", column_config=numbers, row_height=30)

    def add_set() -> None:
        name = " ".join(st.session_state["new-set"].split())
        if name and name not in draft.latest:
            draft.restart(draft.latest.assign(**{name: 0.0}))
        st.session_state["new-set"] = ""

    with st.container(horizontal=True, vertical_alignment="center"):
        st.text_input(
            "Add a set",
            key="new-set",
            on_change=add_set,
            placeholder="Add a set, such as 2 or 3",
            label_visibility="collapsed",
            width=230,
        )
        return st.toggle(
            "What a row leaves over is “don't know”", key="rest-unknown", persist_state="session"
        )


def tab(view: View) -> None:
    draft = _draft(view)
    if draft is None:
        return
    left, right = st.columns([6, 5], gap="medium")
    with left:
        rest_unknown = _edit(draft)
        st.caption(
            "Each source spreads a mass of 1 over grades and sets; a set named “any” means it does not know. "
            "A reliability under 1 discounts it. Belief is the support that a grade surely has, plausibility the "
            "most it could have; they are equal when all mass lies on single grades."
        )
        if not draft.latest.equals(draft.base) or draft.version:
            st.caption("Edits and uploads stay in this browser: a link does not carry them.")
        show.download(draft.latest, "evidence", "evidence-table", "This table")
    with right:
        try:
            evidence = quality.read_evidence(draft.latest, rest_unknown=rest_unknown)
        except InputError as error:
            show.error(error)
            return
        cases = list(evidence.cases)
        case = cases[0]
        if len(cases) > 1:
            case = view.inputs.choice("tab.case", "Case", cases, case, label_visibility="collapsed")
        sentence, notices = evidence.verdict(case)
        st.markdown(f"**{literal(sentence)}**")
        show.notices(notices)
        show.chart(quality.rules_figure(evidence.intervals(case)), "rules")
        show.table(evidence.fused_masses(case))
        st.download_button(
            "Numbers, for every case",
            lambda: show.csv_bytes(evidence.summary()),
            "combined-evidence.csv",
            "text/csv",
            on_click="ignore",
            type="tertiary",
            icon=":material/download:",
        )
