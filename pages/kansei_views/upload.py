"""The questions that a survey raises before it can be fitted."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from core import records, samples
from core.errors import quoted
from core.kansei import (
    STUDY,
    KanseiBrief,
    Survey,
    Surveys,
    choices_of,
    holds_choices,
    parse_range,
    product_table,
    ratings_of,
    surveys_in,
)
from core.rules import Rules
from core.store import drafts
from core.store.record import Record
from core.tables import find_column, holds_numbers
from core.wording import counted
from pages.shared import files, fits, show
from pages.shared.source import Source
from pages.shared.upload import Form
from pages.shared.widgets import bind, editor

_BEST_RANKS = {"1 is the best": "lowest", "1 is the worst": "highest"}
_LOW, _HIGH = "Low end means", "High end means"


def confirm(form: Form) -> None:
    """Show how the survey was read, and take corrections to its product table, numbers, ranks and scales."""
    _take_plan(form)
    _product_elements(form)
    surveys = form.memo("survey", partial(surveys_in, form.task))
    told = (*surveys.about_ratings, *surveys.about_choices)
    show.notices(notice for notice in told if notice.name not in ("ranking", "quantities", "continuous"))
    if surveys.choices:
        st.markdown(
            _summary(surveys.choices.respondents, len(surveys.choices.sizes), surveys.choices.offers_none)
        )
    _quantities(form, surveys)
    if surveys.ratings:
        _best_rank(form, surveys.ratings)
        _scales(form, surveys.ratings)
    if not (surveys.ratings and surveys.choices):
        _offer_both(form, surveys)


def _summary(people: int, tasks: int, offers_none: bool) -> str:
    who = f" by {people:,} people" if people > 1 else ""
    none = "with" if offers_none else "without"
    return f"**A choice survey:** {counted(tasks, 'choice')}{who}, {none} “none of these”."


def _work(form: Form) -> Iterator[tuple[str, Record]]:
    """The visitor's drafts under their labels: this one, and then the others, latest first."""
    draft = form.source.draft
    yield "", form.source.record
    for name, label in drafts.listed(draft.visitor, STUDY.key).items():
        if name != draft.name and (state := replace(draft, name=name).read()):
            yield label, state.record


def _brief_with_plan(form: Form) -> KanseiBrief | None:
    """The brief that holds the plan which this survey followed."""
    for _, record in _work(form):
        if (
            isinstance(brief := record.brief, KanseiBrief)
            and brief.plan
            and brief.plan.asked_in(form.task.table)
        ):
            return brief
    return None


def _other_survey(form: Form, surveys: Surveys) -> tuple[str, Record] | None:
    """The visitor's latest model with the other kind of survey about the same elements."""
    other_kind = ratings_of if surveys.choices else choices_of
    for label, record in _work(form):
        if record.versions and record.version.id != samples.sample(STUDY.key).version.id:
            other = other_kind(STUDY.model_of(record.version.estimator.value))
            if other and any(find_column(name, other.schema_.names) for name in surveys.schemas[0].names):
                return f"'{label}'" if label else "this model", record
    return None


def _offer_both(form: Form, surveys: Surveys) -> None:
    source, found = form.source, form.memo("other survey", partial(_other_survey, form, surveys))
    if found is None or fits.running(source):
        return
    (label, other), kind = found, "ratings" if surveys.choices else "choices"
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        pressed = st.button(f"Fit together with the {kind}", type="primary")
        text = f"There are {kind} of the same product in {label}. Together, each form has both a rating and a share."
        st.markdown(show.literal(text), width="stretch")
    if pressed:
        prepared = records.Prepared(
            STUDY.beside(form.task, STUDY.model_of(other.version.estimator.value)), ()
        )
        if not source.record.versions and list(prepared.task.extras) == ["choices"]:
            # The wishes, rules and rivals come along with their survey, unless this upload has its own.
            source.change("", partial(_with_brief_of, other))
        name = form.data.table.name if form.data.table else "the rows"
        fits.start(Source.of(STUDY, source.space, source.name), partial(records.fit, STUDY, prepared, name))


def _with_brief_of(other: Record, record: Record) -> Record:
    brief, own = other.brief, record.brief
    if isinstance(brief, KanseiBrief) and isinstance(own, KanseiBrief):
        brief = replace(brief, plan=own.plan or brief.plan, pictures=own.pictures or brief.pictures)
    return replace(record, brief=brief)


def _quantities(form: Form, surveys: Surveys) -> None:
    """Each element that is a number is a quantity or a set of levels."""
    columns = [column for schema in surveys.schemas for column in schema.columns]
    numbers = [each.name for each in columns if not each.levels or holds_numbers(pd.Series(each.levels))]
    if not numbers:
        return

    def store(names: list[str]) -> None:
        surveys_in(replace(form.task, options={**form.task.options, "continuous": names}))
        form.set_options("the quantities", continuous=names)

    st.pills(
        "**Numbers that are quantities.** A marked one has a slope, and a slider. The others are levels.",
        list(dict.fromkeys(numbers)),
        selection_mode="multi",
        format_func=show.literal,
        **bind(
            f"quantities-{form.source.name}",
            surveys.quantities,
            lambda names: form.source.attempt(partial(store, names)),
        ),
    )


def _take_plan(form: Form) -> None:
    source, planned = form.source, form.memo("plan", partial(_brief_with_plan, form))
    if planned is None or (plan := planned.plan) is None:
        return

    def with_plan(record: Record) -> Record:
        brief = record.brief if isinstance(record.brief, KanseiBrief) else KanseiBrief()
        if brief.plan is None:
            brief = replace(brief, plan=plan, rules=Rules.of([*brief.rules, *plan.rules()]))
        return replace(record, brief=replace(brief, pictures=brief.pictures or planned.pictures))

    if with_plan(source.record).brief != source.record.brief:
        source.change("", with_plan)
    if holds_choices(form.task) or not plan.rates:
        return
    if not form.task.options.get("scale") and (scales := plan.scales_in(form.task.table)):
        form.set_options("", scale=scales)
        st.rerun()
    table = plan.product_table()
    if "products" not in form.task.extras and not set(table.columns[1:]) <= set(form.task.table.columns):
        use = partial(
            files.Slot.extra(source, "products").keep,
            "the product table",
            records.rows_table("Your plan", table),
        )
        st.button(f"Use the {len(table)} products of your plan", type="primary", on_click=use)


def _product_elements(form: Form) -> None:
    if (products := product_table(form.task)) is None:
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
        surveys_in(replace(form.task, options={**form.task.options, **options}))
        form.set_options("the scales", **options)

    st.markdown("**Confirm what each end of a scale means.** Edit a cell, or tick to swap the two.")
    editor(
        f"scales-{form.source.name}",
        table,
        lambda edited: form.source.attempt(partial(store, edited)),
        follows=True,
        disabled=["Word"],
    )
