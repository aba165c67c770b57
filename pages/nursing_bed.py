"""Nursing bed: the customer told us little. What do we offer, and what do we ask next?"""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.network import (
    RECOMMENDED,
    SMALL_NETWORK,
    Advice,
    importance_section,
    network_figure,
    offer_section,
    probabilities_table,
    product_labels,
    products_section,
    questions_section,
    reasons,
    verdict,
)
from core.study import Section
from pages.nursing_bed_views import conflicts, editing, questions
from pages.shared import frame, show
from pages.shared.show import literal
from pages.shared.story import Step
from pages.shared.view import View

_MOST_REASONS = 8


def recommendation(view: View, advice: Advice) -> tuple[DeltaGenerator, DeltaGenerator]:
    """Draw the sentence and the top five. Returns the places kept for a conflict and for the network's drawing."""
    offer, certainty = verdict(advice)
    show.headline(offer)
    if product_labels(advice.products)[0] == RECOMMENDED:
        best = advice.products.head(1).astype(str).iloc[0]
        with st.container(height=105 if len(best) > 20 else "content", border=False):
            st.markdown(
                " · ".join(f"{literal(name)}:&nbsp;**{literal(state)}**" for name, state in best.items())
            )
    st.markdown(certainty)
    dilemma = st.container()
    with dilemma:
        show.notices(advice.notices)
    # Under a story there is room for one chart, and the drawing tells more.
    upper, lower = st.container(), st.container()
    with lower if view.presenting else upper:
        show.chart(products_section(advice).figure, "products")
    return dilemma, upper if view.presenting else lower


def answer(view: View) -> None:
    """Questions on the left, the recommendation on the right."""
    left, right = st.columns([2, 3], gap="medium")
    # The answer goes first, because that is what the customer is waiting for.
    with right:
        advice = questions.advice(view)
        if advice is not None:
            dilemma, place = recommendation(view, advice)
    with left:
        questions.panel(view)
    if advice is None:
        return
    with dilemma:
        conflicts.offer(view, advice)
    with left:
        questions.ask_next(view)
    if len(view.model.nodes) > SMALL_NETWORK:
        place = st.container(height=560 if len(view.model.nodes) > 60 else "content", border=True)
    # Last, so that the sentence and the top five do not wait for it.
    view.inputs.let_answer_paint()
    with place:
        show.chart(network_figure(view.model, advice), "network")


def why(view: View) -> None:
    """Which answers matter, which pull against each other, and what to ask next."""
    advice, evidence = questions.advice(view, quiet=True), questions.evidence(view)
    if advice is None:
        st.markdown("Change one of the answers that clash to see an explanation.")
        return
    sentences = [
        *reasons(view.model, evidence, advice)[:_MOST_REASONS],
        *(one.text for one in advice.conflicts),
    ]
    if advice.answered and advice.similar_orders is not None:
        sentences.append(f"Past orders with the same firm answers: {advice.similar_orders:,}.")
    listed = "\n".join(f"- {literal(sentence)}" for sentence in sentences)
    left, right = st.columns(2, border=True)
    left.markdown(listed or "Answer a question to see what it changes.")
    with right:
        if len(ranked := questions.ranked(view)):
            show.section(questions_section(ranked), "questions")


def importance(view: View) -> None:
    """What each answer does to each component."""
    result = importance_section(view.model, questions.evidence(view))
    left, right = st.columns(2, border=True)
    with left:
        show.section(result, "importance")
    if result.table is not None:
        with right:
            show.table(
                result.table.rename(columns={"evidence": "answer", "target": "component"}).rename(
                    columns=str.capitalize
                )
            )


def products(view: View) -> None:
    """The numbers behind the two charts."""
    if advice := questions.advice(view, quiet=True):
        for name, table in (
            ("top products", products_section(advice).table),
            ("probabilities", probabilities_table(view.model, questions.evidence(view))),
        ):
            show.table(table, shares=("Probability", "Low", "High", "Before"))
            show.download(table, name, f"numbers-{name}")


def present(view: View) -> Section:
    """The recommendation as it stands."""
    advice = questions.advice(view, quiet=True)
    if advice is None:
        return Section("No product fits these answers", text="They are impossible together.")
    return offer_section(advice, questions.evidence(view))


_BOTH = {"Upper limb dysfunction": "yes", "Lower limb dysfunction": "yes"}
STORY = [
    Step(
        "Problem",
        "A family needs a nursing bed and knows nothing of push rods or boards. "
        "With no answers, we can only offer the best seller and choose a good first question.",
    ),
    Step(
        "Data",
        "A thousand synthetic orders record each patient's needs and the bed that was bought. "
        "The network learns its arrows and probabilities from them.",
        tab="Data",
        only=("values are spread",),
    ),
    Step(
        "Method",
        "Two facts about the patient flow along the arrows to functions and components. "
        "Each bar moves away from its mark, and one bed pulls ahead.",
        _BOTH,
    ),
    Step(
        "Answer",
        "The recommendation comes with its reasons: which answer matters for which part. "
        "It also says what is most worth asking next.",
        _BOTH,
        tab="Why",
        answered=True,
    ),
    Step(
        "Limits",
        "These wishes pull against each other, and few past customers had them. "
        "The page says so, and the customer withdraws one or keeps both.",
        _BOTH | {"Side-turning stability": "weak", "Incline angle": "large"},
    ),
]

tabs = {"Why": why, "Importance": importance, "Probabilities": products, "Kept conflicts": conflicts.tab}
frame.render(
    "network",
    answer,
    tabs,
    expert={"Edit": editing.tab},
    story=STORY,
    present=present,
)
