"""The tab that plans a survey."""

from functools import partial

import streamlit as st

from core.kansei import MOST_PRODUCTS, PHONE_LEVELS, Plan, parse_elements, plan_survey, spell_elements
from core.rules import pairs_in_text
from core.tables import to_excel
from pages.shared import show
from pages.shared.view import View


def _lines(view: View, name: str, label: str, default: str, height: int, placeholder: str = "") -> str:
    text = view.inputs.get(f"tab.{name}", default)
    st.text_area(label, height=height, placeholder=placeholder, **view.inputs.bind(f"tab.{name}", text))
    return text


def _result(plan: Plan, words: list[str], respondents: int) -> None:
    kind = (
        "a balanced orthogonal array"
        if plan.orthogonal
        else f"a design of {plan.efficiency:.0%} D-efficiency"
    )
    st.markdown(f"**Show these {len(plan.products)} products: {kind}**")
    show.table(plan.products, height="content" if len(plan.products) <= 12 else 450)
    show.notices(plan.notices)
    blank = plan.questionnaire(words, respondents)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.download_button(
            "Blank questionnaire (Excel)",
            partial(to_excel, blank),
            "questionnaire.xlsx",
            on_click="ignore",
            type="primary",
        )
        show.download(blank, "questionnaire", "questionnaire", "As CSV")
        show.download(
            plan.wide_questionnaire(words), "form headings", "headings", "Headings for an online form"
        )
        show.download(plan.products, "products", "products", "Product table")
    st.caption(
        "Upload the filled questionnaire as it is. An online form's export needs the product table beside it."
    )


def planner(view: View) -> None:
    """From elements and levels to the products to show, and a questionnaire that the upload reads back."""
    survey = view.model.survey_
    start = (
        PHONE_LEVELS
        if view.is_sample
        else {name: each for name, each in survey.design.levels.items() if len(each) > 1}
    )
    left, right = st.columns([2, 4], gap="medium")
    with left:
        elements = _lines(
            view, "elements", "Elements and their levels, one a line", spell_elements(start), 170
        )
        words = _lines(view, "words", "Word pairs, one a line", "\n".join(survey.words), 150)
        pairs = _lines(
            view,
            "pairs",
            "Never combine, one pair a line",
            "",
            68,
            placeholder="Keys: Regular + Top shape: Arc",
        )
        with st.container(horizontal=True):
            count = view.inputs.number(
                "tab.products", "Products", None, 2.0, float(MOST_PRODUCTS), step=1.0, placeholder="Fewest"
            )
            respondents = view.inputs.number("tab.respondents", "Respondents", 30.0, 1.0, 5000.0, step=1.0)
    with right:
        plan = view.on_request(
            "plan",
            "Plan the survey",
            lambda progress: plan_survey(
                parse_elements(elements),
                products=round(count) if count else None,
                forbidden=pairs_in_text(pairs),
            ),
            elements,
            pairs,
            count,
            at_once=True,
        )
        if plan is not None:
            _result(
                plan, [word.strip() for word in words.splitlines() if word.strip()], round(respondents or 1)
            )
