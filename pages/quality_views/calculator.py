"""The evidence calculator, for people who have masses from inspectors or gauges."""

from dataclasses import replace
from functools import partial

import streamlit as st

from core import quality
from core.quality import EVIDENCE_TITLES, OWN_TABLE, TypedEvidence
from pages import live
from pages.quality_views import View
from pages.shared import files, look, show, widgets

_TABLE = "evidence"


def _chosen(view: View) -> tuple[str, TypedEvidence]:
    typed_in = (title for title in view.brief.evidence if title in EVIDENCE_TITLES)
    title = view.shown(_TABLE, EVIDENCE_TITLES, next(typed_in, EVIDENCE_TITLES[0]))
    return title, view.brief.evidence.get(title) or quality.example_evidence(title)


def _keep(view: View, title: str, table: TypedEvidence) -> None:
    view.show(_TABLE, title)
    view.put("the evidence", "evidence", {title: table})


@live.part
def tables(view: View) -> live.Content:
    """The examples and the user's own table. Each keeps what was typed in it."""
    show_table = partial(view.show, _TABLE)
    return live.options("table", "Evidence", EVIDENCE_TITLES, _chosen(view)[0], show_table, labelled=False)


@live.part
def sets(view: View) -> live.Content:
    """The means to add and remove the table's columns."""
    title, table = _chosen(view)

    def with_sets(names: list[str]) -> None:
        _keep(view, title, table.with_sets(names))

    def add(typed: str) -> None:
        if name := " ".join(typed.split()):
            with_sets([*table.sets, name])

    def start_again() -> None:
        view.show(_TABLE, title)
        others = {other: kept for other, kept in view.brief.evidence.items() if other != title}
        view.change("starting again", lambda brief: replace(brief, evidence=others))

    present = table.sets
    without = {name: [other for other in present if other != name] for name in present}
    return [
        live.row(
            live.text_box("add", "Add a grade or set", "", add, placeholder="such as 2 or 3"),
            live.select("remove", "Remove one", without, None, with_sets, placeholder="Choose"),
            live.button("Start again", start_again, look="quiet", disabled=title not in view.brief.evidence),
            live.download(table.frame, "evidence", "This table"),
        ),
        live.checkbox(
            "rest",
            "What a row leaves over is “don't know”",
            view.brief.rest_unknown,
            lambda on: view.edit("the mass left over", rest_unknown=on),
        ),
        live.caption(
            "Each source spreads a mass of 1 over grades and sets; a set named “any” means it does not know. "
            "A reliability under 1 discounts it. Belief is the support that a grade surely has, plausibility the "
            "most it could have; they are equal when all mass lies on single grades."
        ),
    ]


@live.part
def combined(view: View) -> live.Content:
    """The three rules side by side."""
    table, rest_unknown = _chosen(view)[1], view.brief.rest_unknown
    frame = table.frame()
    if frame[table.sets].isna().to_numpy().all():
        return live.caption("Type each source's masses in the table, or load a file.")
    evidence = view.memo(
        "evidence", lambda: quality.read_evidence(frame, rest_unknown=rest_unknown), table, rest_unknown
    )
    cases = list(evidence.cases)
    control, case = live.choice(view, "case", "Case", cases, cases[0], labelled=False)
    sentence, notices = evidence.verdict(case)
    return [
        control if len(cases) > 1 else None,
        live.text(live.strong(sentence)),
        live.notices(notices),
        live.chart(quality.rules_figure(evidence.intervals(case))),
        live.table(masses := evidence.fused_masses(case), shares=masses.columns),
        live.download(evidence.summary, "combined evidence", "Numbers, for every case"),
    ]


def draw(view: View) -> None:
    """The table of masses, and what the rules make of it."""
    title, table = _chosen(view)
    with st.container(horizontal=True, vertical_alignment="center"):
        tables(view, width="content")
        if not view.presenting:
            with look.menu("Load a file", "load-evidence", 480, ":material/upload:")[0]:
                files.uploader(
                    view.source,
                    _TABLE,
                    "A row a source, and a column a grade or set. It takes the place of your own table.",
                    lambda _, data: _keep(view, OWN_TABLE, quality.load_evidence(data)),
                )
                example = quality.example_evidence(EVIDENCE_TITLES[2]).frame()
                show.download(example, "evidence example", "evidence-example", "An example")
    # Also the room for the editor's toolbar, which would cover the buttons above.
    st.markdown("**Each source's masses**")
    frame, share = table.frame(), st.column_config.NumberColumn(format="%.3g", step=1e-6)
    widgets.editor(
        view.key(f"evidence-{title}"),
        frame,
        lambda edited: _keep(view, title, TypedEvidence.of(edited)),
        num_rows="dynamic",
        column_config=dict.fromkeys(frame.select_dtypes("number"), share),
        row_height=28,
        height=min(28 * len(frame) + 66, 205),
    )
    left, right = st.columns([2, 3], gap="medium")
    with left:
        sets(view)
    with right:
        combined(view)
