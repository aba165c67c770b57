"""The view that plans a survey."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from core.errors import InputError
from core.kansei import MOST_PRODUCTS, DraftPlan, KanseiBrief, Plan
from core.tables import to_excel
from pages import live
from pages.kansei_views import KanseiView
from pages.shared.widgets import bind


def _edit(view: KanseiView, name: str, value: Any) -> None:
    def edited(brief: KanseiBrief) -> KanseiBrief:
        plan = replace(brief.plan_for(view.model), **{name: value})
        # Any number of products answers to an empty size, but emptying it asks for the fewest.
        return replace(brief, plan=replace(plan, products={}) if name == "size" and value is None else plan)

    view.change(f"the plan's {name}", edited)


def planner(view: KanseiView) -> None:
    """From elements and levels to the products to show, and a questionnaire that the upload reads back."""
    draft = view.brief.plan_for(view.model)

    def bound(name: str) -> dict[str, Any]:
        return bind(view.key(f"plan-{name}"), getattr(draft, name), partial(_edit, view, name))

    left, right = st.columns([2, 3], gap="medium")
    with left:
        st.text_area("Elements and their levels, one a line", height=175, **bound("elements"))
        st.text_area("Word pairs, one a line", height=150, **bound("words"))
        example = "Shape: Round + Lid: Cork"
        st.text_area("Never combine, one pair a line", height=68, placeholder=example, **bound("forbidden"))
        with st.container(horizontal=True):
            st.number_input("Products", 2, MOST_PRODUCTS, None, placeholder="Fewest", **bound("size"))
            st.number_input("Respondents", 1, 5000, **bound("respondents"))
    with right:
        if _is_outdated(draft):
            planned = view.on_request(
                "plan", "Plan the survey", lambda _: draft.planned(), draft, at_once=True
            )
            if planned is None:
                return
            view.change("", partial(_with_products, view, draft, planned))
            st.rerun()
        products(view)


def _is_outdated(draft: DraftPlan) -> bool:
    try:
        return draft.outdated
    except InputError:
        # Nothing can be planned, and `products` says why.
        return False


def _with_products(view: KanseiView, draft: DraftPlan, planned: DraftPlan, brief: KanseiBrief) -> KanseiBrief:
    """Another browser tab may have changed the plan meanwhile."""
    return replace(brief, plan=planned) if brief.plan_for(view.model) == draft else brief


def _verdict(plan: Plan) -> str:
    kind = (
        "a balanced orthogonal array"
        if plan.orthogonal
        else f"a design of {plan.efficiency:.0%} D-efficiency"
    )
    return f"Show these {len(plan.products)} products: {kind}"


@live.part
def products(view: KanseiView) -> live.Content:
    """The plan's products, and the files with which to ask about them."""
    draft = view.brief.plan_for(view.model)
    if (plan := view.memo("standing", draft.standing, draft)) is None:
        return None
    blank = view.memo("blank", partial(plan.questionnaire, draft.word_list, draft.respondents), draft)
    files = live.row(
        live.file_button(
            "Blank questionnaire (Excel)", "questionnaire.xlsx", partial(to_excel, blank), primary=True
        ),
        live.download(blank, "questionnaire", "As CSV"),
        live.download(
            partial(plan.wide_questionnaire, draft.word_list), "form headings", "Headings for an online form"
        ),
        live.download(plan.products, "products", "Product table"),
    )
    hint = "Upload the filled questionnaire, or an online form's export, as it is. This plan goes with it."
    return (
        live.heading(_verdict(plan)),
        live.table(plan.products),
        live.notices(plan.notices),
        files,
        live.caption(hint),
    )
