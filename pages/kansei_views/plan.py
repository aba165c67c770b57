"""The first step of a survey: what to ask, and about which products."""

from dataclasses import replace
from functools import partial
from typing import Any, Literal

import pandas as pd
import streamlit as st

from core.errors import InputError
from core.kansei import ChoicePlan, DraftPlan, KanseiBrief, Plan, pictures, plans
from core.tables import to_excel
from core.wording import counted
from pages import live
from pages.kansei_views import KanseiView
from pages.shared import show
from pages.shared.widgets import bind

_ASKS = ("ratings", "choices", "both")


def _edit(view: KanseiView, name: str, value: Any) -> None:
    def edited(brief: KanseiBrief) -> KanseiBrief:
        plan = replace(brief.plan_for(view.model), **{name: value})
        # Any number of products answers to an empty size, but emptying it asks for the fewest.
        if name == "size" and value is None:
            plan = replace(plan, products={})
        try:
            album = brief.pictures.arranged(plan)
        except InputError:
            album = brief.pictures  # What was mistyped is kept, and the view says what is wrong with it.
        return replace(brief, plan=plan, pictures=album)

    view.change(f"the plan's {name.replace('_', ' ')}", edited)


def bound(view: KanseiView, name: str) -> dict[str, Any]:
    """What ties a widget to a field of the plan."""
    shown = getattr(view.brief.plan_for(view.model), name)
    return bind(view.key(f"plan-{name}"), shown, partial(_edit, view, name))


def _number(view: KanseiView, label: str, name: str, **more: Any) -> None:
    least, most = plans.RANGES[name]
    st.number_input(label, least, most, **more, **bound(view, name))


def _lines(view: KanseiView, label: str, name: str, height: int, example: str = "") -> None:
    st.text_area(label, height=height, placeholder=example, **bound(view, name))


def planner(view: KanseiView) -> None:
    """From elements and levels to what people are shown, and a questionnaire that the upload reads back."""
    draft = view.brief.plan_for(view.model)
    left, right = (column.container(gap="xsmall") for column in st.columns([2, 3], gap="medium"))
    with left:
        with st.container(horizontal=True):
            st.segmented_control(
                "Ask for", _ASKS, format_func=str.capitalize, required=True, **bound(view, "asks")
            )
            _number(view, "Respondents", "respondents")
        _lines(view, "Elements and their levels, one a line", "elements", 160)
        if draft.chooses:
            label = "Elements of the choices only" if draft.rates else "Elements that pictures do not show"
            _lines(view, label, "choice_elements", 68, "Price: $10, $15, $20")
        reading(view)
        _lines(view, "Never show, a level or a pair a line", "forbidden", 68, "Shape: Round + Lid: Cork")
    rating = draft.rates
    if draft.rates and draft.chooses:
        tabs = right.tabs(["Products to rate", "Choice tasks"], key="plan-part", on_change="rerun")
        rating = bool(tabs[0].open)
        right = tabs[0 if rating else 1].container(gap="xsmall")
    with right:
        try:
            draft.levels(choices=True)
            (_ratings if rating else _choices)(view)
        except InputError as error:
            show.error(error)


def _ratings(view: KanseiView) -> None:
    words, numbers = st.columns([2, 1])
    with words:
        _lines(view, "Words or word pairs, one a line", "words", 140, "Plain–Elegant\nLiking")
    with numbers.container(gap="xsmall"):
        _number(view, "Points of the scale", "points")
        _number(view, "Products", "size", value=None, placeholder="Fewest")
    if up_to_date(view, "ratings"):
        products(view)


def _choices(view: KanseiView) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        _number(view, "Products a task", "alternatives")
        _number(view, "Tasks a person", "tasks_each")
        _number(view, "Versions", "versions")
        st.checkbox("Offer “none”", **bound(view, "none"))
    if up_to_date(view, "choices"):
        tasks(view)


def up_to_date(view: KanseiView, only: Literal["ratings", "choices"] | None = None) -> bool:
    """Whether the plan answers to what is typed. If not, it is made in the background and the page drawn again."""
    draft = view.brief.plan_for(view.model)
    asked = replace(draft, asks=only or draft.asks)
    if not view.memo("outdated", lambda: asked.outdated, asked):
        return True
    planned = view.on_request("plan", "Plan the survey", asked.planned, asked, at_once=True)
    if planned is not None:
        view.change("", partial(_with_plan, view, draft, replace(planned, asks=draft.asks)))
        st.rerun()
    return False


def _with_plan(view: KanseiView, draft: DraftPlan, planned: DraftPlan, brief: KanseiBrief) -> KanseiBrief:
    """Another browser tab may have changed the plan meanwhile."""
    return replace(brief, plan=planned) if brief.plan_for(view.model) == draft else brief


@live.part
def reading(view: KanseiView) -> live.Content:
    """The levels one by one, so that a comma that was misread is seen."""
    draft = view.brief.plan_for(view.model)
    try:
        elements = draft.levels(choices=draft.chooses)
    except InputError:
        return None  # The plan's place says why.
    lines = (live.node("span", name, map(live.badge, levels)) for name, levels in elements.items())
    return live.node("div.levels", live.strong("Read as"), lines)


def _files(
    view: KanseiView, draft: DraftPlan, name: str, blank: pd.DataFrame, *others: live.Node
) -> live.Node:
    return live.row(
        live.file_button(
            "Blank questionnaire (Excel)", f"{name}.xlsx", partial(to_excel, blank), primary=True
        ),
        live.download(blank, name, "As CSV"),
        live.file_button(
            "Cards to print", f"{name}.html", partial(pictures.cards, draft, view.brief.pictures)
        ),
        others,
    )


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
    draft = replace(view.brief.plan_for(view.model), asks="ratings")
    if (plan := view.memo("standing", draft.standing, draft)) is None:
        return None
    blank = view.memo("blank", partial(plan.questionnaire, draft.word_list, draft.respondents), draft)
    headings = partial(plan.wide_questionnaire, draft.word_list)
    others = (
        live.download(headings, "form headings", "Headings for an online form"),
        live.download(plan.products, "products", "Product table"),
    )
    return (
        live.heading(_verdict(plan)),
        live.node("div.planned", live.table(plan.products)),
        live.notices(plan.notices),
        _files(view, draft, "questionnaire", blank, *others),
        live.caption(
            "Upload the filled table, or an online form's export, as it is. This plan goes with it."
        ),
    )


def _summary(plan: ChoicePlan) -> str:
    versions, tasks = plan.forms.shape[:2]
    return (
        f"{counted(versions, 'version')} of {counted(tasks, 'task')}, with {plan.efficiency:.0%} D-efficiency"
    )


@live.part
def tasks(view: KanseiView) -> live.Content:
    """The first version's tasks, how much they will tell, and the files with which to ask them."""
    draft = view.brief.plan_for(view.model)
    if (plan := view.memo("choice plan", draft.choice_plan, draft)) is None:
        return None
    blank = view.memo("blank tasks", partial(plan.questionnaire, draft.respondents), draft)
    first = plan.tasks[: draft.tasks_each * draft.alternatives][["Task", *plan.elements]]
    return (
        live.heading(_summary(plan)),
        live.text(plan.precision(draft.respondents).text),
        live.node("div.planned", live.table(first)),
        _files(
            view,
            replace(draft, asks="choices"),
            "choices",
            blank,
            live.download(plan.tasks, "tasks", "All tasks"),
        ),
        live.caption(
            "Put 1 under Chosen in one row of each task, and upload the table. This plan goes with it."
        ),
    )
