"""The review settings, what they trade, and the runs that they send to a person."""

import json
from dataclasses import asdict
from functools import partial
from typing import Any

import streamlit as st

from core import quality
from core.quality import PUBLISHED_THRESHOLDS, FusionClassifier, Thresholds
from pages.quality_views.run import RUN, runs_in_use
from pages.shared import show
from pages.shared.show import literal
from pages.shared.view import View

MODE, CRITICAL = "review.mode", "review.critical"
BY_ACCURACY, BY_HAND = "Name the accuracy", "Set thresholds"
# Name: label, lowest, highest, step.
_SLIDERS = {
    "accuracy": ("Accuracy needed (%)", 50.0, 99.9, 0.1),
    "confidence": ("Best grade's mass above (ε3)", 0.0, 1.0, 0.005),
    "lead": ("Its lead over the second above (ε1)", 0.0, 1.0, 0.01),
    "rest": ("Mass outside those two below (ε2)", 0.0, 1.0, 0.01),
    "critical_chance": ("Review if one is at least this likely (%)", 0.1, 50.0, 0.1),
}


def _defaults(model: FusionClassifier) -> dict[str, Any]:
    return {
        "mode": BY_ACCURACY if model.policy_.accuracy is not None else BY_HAND,
        "critical": [model.class_names[grade] for grade in model.policy_.critical],
        "accuracy": round(100 * model.accuracy, 6),
        "critical_chance": round(100 * model.critical_chance, 6),
        **{name: float(value) for name, value in asdict(model.policy_.thresholds).items()},
    }


def _settings(view: View) -> dict[str, Any]:
    """The settings as they stand. They apply to the whole page, also while their tab is closed."""
    grades = view.model.class_names

    def parse(name: str, text: str) -> Any:
        value: Any
        if name == "mode":
            value, fits = text, text in (BY_ACCURACY, BY_HAND)
        elif name == "critical":
            value = json.loads(text)
            fits = isinstance(value, list) and all(grade in grades for grade in value)
        else:
            value = float(text)
            fits = _SLIDERS[name][1] <= value <= _SLIDERS[name][2]
        if not fits:
            raise ValueError(text)
        return value

    return {
        name: view.inputs.get(
            f"review.{name}", default, partial(parse, name), json.dumps if name == "critical" else str
        )
        for name, default in _defaults(view.unadjusted).items()
    }


def adjust(view: View) -> tuple[FusionClassifier, object]:
    """The model under the visitor's review settings."""
    settings = _settings(view)
    if settings == _defaults(view.unadjusted):
        return view.unadjusted, None
    by_hand = Thresholds(settings["lead"], settings["rest"], settings["confidence"])
    adjusted = view.unadjusted.with_review(
        accuracy=settings["accuracy"] / 100,
        thresholds=by_hand if settings["mode"] == BY_HAND else None,
        critical=settings["critical"],
        critical_chance=settings["critical_chance"] / 100,
    )
    return adjusted, settings


def _controls(view: View) -> None:
    settings, inputs = _settings(view), view.inputs

    def slider(name: str, digits: str) -> None:
        label, low, high, step = _SLIDERS[name]
        shown = min(max(settings[name], low), high)
        st.slider(label, low, high, step=step, format=digits, **inputs.bind(f"review.{name}", shown))

    st.segmented_control(
        "Accept by",
        [BY_ACCURACY, BY_HAND],
        required=True,
        label_visibility="collapsed",
        **inputs.bind(MODE, settings["mode"]),
    )
    if settings["mode"] == BY_ACCURACY:
        slider("accuracy", "%.1f")
        st.caption(
            f"At least {settings['accuracy']:g}% of the grades given without review are right, and at most "
            f"{100 - settings['accuracy']:.3g}% of any grade's runs pass as another."
        )
    else:
        for name in ("confidence", "lead", "rest"):
            slider(name, "%.2f")
        published = {f"review.{name}": value for name, value in asdict(PUBLISHED_THRESHOLDS).items()}
        st.button("Use the paper's thresholds", on_click=inputs.set, args=(published,))
    st.multiselect(
        "Critical grades",
        view.model.class_names,
        placeholder="None",
        help="A run with a real chance of one of these always goes to review.",
        **inputs.bind(CRITICAL, settings["critical"]),
    )
    if settings["critical"]:
        slider("critical_chance", "%.1f")


def tab(view: View) -> None:
    left, right = st.columns([2, 5], gap="medium")
    with right:
        state = (view.adjustment, view.model.validation_ is None)
        trade = view.memo("trade-off", lambda: quality.trade_off(view.model), state)
        st.markdown(f"**{literal(trade.outcome.headline())}.**")
        basis = "In validation, which the Model tab gives for every grade."
        if view.model.validation_ is None:
            basis = "On the runs that set the thresholds; the Model tab tests them on others."
        st.caption(f"{basis} {trade.outcome.detail()}")
        with st.container():
            show.notices(trade.notices)
        show.chart(quality.trade_off_figure(trade), "trade-off")
        show.download(trade.curve, "accuracy against share accepted", "numbers-trade-off")
    with left:
        _controls(view)
    _queue(view)


def _queue(view: View) -> None:
    runs = runs_in_use(view)
    queue = quality.review_queue(view.model, runs)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{len(queue):,} of {len(runs.names):,} runs to review**", width="content")
        if queue.empty:
            return
        how = " Tick a run, or press Shift+Space on it, to open it at the top of the page."
        st.caption("Likeliest errors first." + how * (not view.alone), width="content")
        show.download(queue, "review queue", "numbers-queue", "Queue")
    # A tick marks a position, so it must not outlive the order of the rows.
    key = f"queue-{hash(tuple(queue.index[:1000]))}"

    def open_run() -> None:
        for row in st.session_state[key].selection.rows:
            view.inputs.set({RUN: queue.index[row]})

    chance = st.column_config.ProgressColumn(format="percent", min_value=0, max_value=1)
    shown = queue.round({"Chance of error": 2})
    show.table(
        shown,
        key=key,
        on_select="ignore" if view.alone else open_run,
        selection_mode="single-row",
        column_config={"Chance of error": chance},
    )
