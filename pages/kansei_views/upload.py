"""The questions that a survey raises before it can be fitted."""

from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from core import records
from core.errors import quoted
from core.kansei import STUDY, DraftPlan, KanseiBrief, Survey, parse_range
from core.store import drafts
from core.store.record import Record
from pages.shared import files, show
from pages.shared.upload import Form
from pages.shared.widgets import bind, editor

_BEST_RANKS = {"1 is the best": "lowest", "1 is the worst": "highest"}
_LOW, _HIGH = "Low end means", "High end means"


def confirm(form: Form) -> None:
    """Show how the survey was read, and take corrections to its product table, its ranks and its scales."""
    _take_plan(form)
    _product_elements(form)
    survey, notices = form.memo("survey", partial(STUDY.read, form.task))
    show.notices(notice for notice in notices if notice.name != "ranking")
    _best_rank(form, survey)
    _scales(form, survey)


def _plan_of(form: Form) -> DraftPlan | None:
    """The plan that this survey followed: the draft's own, or the visitor's latest from another source."""
    source = form.source
    for name in (source.name, *drafts.listed(source.draft.visitor, STUDY.key)):
        state = replace(source.draft, name=name).read()
        brief = state and state.record.brief
        if isinstance(brief, KanseiBrief) and brief.plan and brief.plan.asked_in(form.task.table):
            return brief.plan
    return None


def _take_plan(form: Form) -> None:
    source, plan = form.source, form.memo("plan", partial(_plan_of, form))
    if plan is None:
        return

    def with_plan(record: Record) -> Record:
        brief = record.brief if isinstance(record.brief, KanseiBrief) else KanseiBrief()
        return replace(record, brief=replace(brief, plan=brief.plan or plan))

    if with_plan(source.record).brief != source.record.brief:
        source.change("", with_plan)
    table = plan.product_table()
    if "products" not in form.task.extras and not set(table.columns[1:]) <= set(form.task.table.columns):
        use = partial(
            files.Slot.extra(source, "products").keep,
            "the product table",
            records.rows_table("Your plan", table),
        )
        st.button(f"Use the {len(table)} products of your plan", type="primary", on_click=use)


def _product_elements(form: Form) -> None:
    if (products := STUDY.product_table(form.task)) is None:
        return
    columns = list(products.table.columns)
    if isinstance(chosen := form.task.options.get("product_elements"), list) and not set(chosen) <= set(
        columns
    ):
        # They were chosen in another product table.
        form.set_options("", product_elements="")
        st.rerun()
    forms = form.memo("forms", partial(products.forms, form.task.table))[0]
    st.multiselect(
        "Form elements in the product table",
        [name for name in columns if name != forms.index.name],
        width=760,
        **bind(
            f"product-elements-{form.source.name}",
            list(forms.columns),
            lambda names: form.set_options("the product table's elements", product_elements=names),
        ),
    )


def _best_rank(form: Form, survey: Survey) -> None:
    if ranked := [word for word, scale in zip(survey.words, survey.scales, strict=True) if scale.ranks]:
        said = next(
            (label for label, end in _BEST_RANKS.items() if end == form.task.options.get("best_rank")), None
        )
        st.radio(
            show.literal(f"{quoted(ranked)} holds rankings. Which end is best?"),
            list(_BEST_RANKS),
            None,
            horizontal=True,
            **bind(
                f"best-rank-{form.source.name}",
                said,
                lambda label: form.set_options("the best rank", best_rank=_BEST_RANKS[label]),
            ),
        )


def _scales(form: Form, survey: Survey) -> None:
    """Each rated word's scale and the meaning of its ends, as read or as corrected."""
    rows = [
        {
            "Word": word,
            "Scale": f"{scale.low:g} to {scale.high:g}",
            _LOW: scale.low_word,
            _HIGH: scale.high_word,
        }
        for word, scale in zip(survey.words, survey.scales, strict=True)
        if not scale.ranks
    ]
    if not rows:
        return
    table = pd.DataFrame(rows).assign(Swap=False)

    def store(edited: pd.DataFrame) -> None:
        options: dict[str, Any] = {"scale": {}, "ends": {}}
        for word, scale, low, high, swap in edited.replace("", None).fillna(table).itertuples(index=False):
            options["scale"][word] = list(parse_range(scale))
            options["ends"][word] = [high, low] if swap else [low, high]
        # A scale that the answers do not fit is refused here, while there is still a table to correct it in.
        STUDY.read(replace(form.task, options={**form.task.options, **options}))
        form.set_options("the scales", **options)

    st.markdown("**Confirm what each end of a scale means.** Edit a cell, or tick to swap the two.")
    editor(
        f"scales-{form.source.name}",
        table,
        lambda edited: form.source.attempt(partial(store, edited)),
        follows=True,
        disabled=["Word"],
    )
