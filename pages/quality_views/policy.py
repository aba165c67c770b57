"""The review settings, and what they catch, miss and send to a person."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TypeVar

from core import quality
from core.errors import InputError
from core.quality import PUBLISHED_THRESHOLDS, Costs, Outcome
from pages import live
from pages.quality_views import View

Result = TypeVar("Result")

_WAYS = {"By accuracy": "accuracy", "By costs": "costs", "By budget": "budget", "By thresholds": "thresholds"}
_THRESHOLDS = {
    "confidence": "Likeliest grade above (%)",
    "lead": "Its lead above (%)",
    "rest": "Beyond the best two, below (%)",
}
_MOST_GRADES_IN_VIEW = 8


def _stops(*percents: float) -> live.Stops[float]:
    return live.Stops(percents, [f"{percent:g}" for percent in percents])


_ACCURACIES = _stops(*range(50, 90), *(half / 2 for half in range(180, 200)), 99.8, 99.9)
_CHANCES = _stops(0.1, 0.2, 0.5, *range(1, 51))
_SHARES = _stops(*range(101))
_COSTS = _stops(
    0, 0.5, 1, 1.5, *range(2, 20), *range(20, 50, 2), *range(50, 100, 5), *range(100, 500, 25), 500, 750, 1000
)


def controls(view: View) -> live.Content:
    """They apply to the whole page, to batches, to links and to a saved model."""
    brief = view.brief
    in_force = (
        brief.accept_by if brief.by_costs else "thresholds" if brief.by_hand(view.model) else "accuracy"
    )
    settings: dict[str, Callable[[], live.Content]] = {
        "accuracy": partial(_share, view, "accuracy", "Accuracy needed (%)", _ACCURACIES),
        "costs": partial(_costs, view),
        "budget": lambda: [_share(view, "budget", "Runs in 100 you can inspect", _SHARES), _costs(view)],
        "thresholds": partial(_thresholds, view),
    }
    way = live.options(
        "way",
        "When to review",
        _WAYS,
        f"By {in_force}",
        lambda way: view.change("the way to review", lambda brief: brief.going_by(way, view.model)),
        labelled=False,
    )
    return [
        live.heading("When to review"),
        way,
        settings[in_force](),
        _critical(view),
        _share(view, "critical_chance", "Review from a chance of (%)", _CHANCES) if brief.critical else None,
    ]


def _percent_slider(
    key: str, label: str, stops: live.Stops[float], share: float, store: Callable[[float], object]
) -> live.Node:
    """A share, set in percent. It may be 0 or 100 only if the slider has those stops."""
    is_closed = 0 in stops.values

    def move(percent: float) -> None:
        if not (0 <= percent <= 100 if is_closed else 0 < percent < 100):
            expected = "0 to 100" if is_closed else "more than 0 and less than 100%"
            raise InputError(f"{label}: expected {expected}, found {percent:g}.")
        store(round(percent / 100, 10))

    return live.slider(key, label, stops, round(100 * share, 8), move, typed=True)


def _share(view: View, field: str, label: str, stops: live.Stops[float]) -> live.Node:
    def store(share: float) -> None:
        view.edit(f"the {field.replace('_', ' ')}", **{field: share})

    return _percent_slider(field, label, stops, getattr(view.brief, field), store)


def _costs(view: View) -> live.Content:
    def move(grade: str, cost: float) -> None:
        view.change("the costs", lambda brief: brief.with_cost(grade, cost))

    names, grades = view.model.class_names, view.model.grades
    sliders = [
        live.slider(
            f"cost={names[at]}",
            f"Cost of missing {grades.label(at)}",
            _COSTS,
            view.brief.costs.get(names[at], 1.0),
            partial(move, names[at]),
            typed=True,
        )
        for at in sorted(range(len(names)), key=lambda at: at not in grades.failures)
    ]
    if len(sliders) > _MOST_GRADES_IN_VIEW:
        return live.more("Costs, in reviews", sliders)
    return [live.caption("In reviews, for each run that is given another grade unseen."), sliders]


def _thresholds(view: View) -> live.Content:
    def store(name: str, share: float) -> None:
        view.change(
            "the thresholds",
            lambda brief: replace(brief, thresholds=replace(brief.thresholds, **{name: share})),
        )

    limits = view.brief.thresholds
    sliders = [
        _percent_slider(name, label, _SHARES, getattr(limits, name), partial(store, name))
        for name, label in _THRESHOLDS.items()
    ]
    reset = partial(view.edit, "the paper's thresholds", thresholds=PUBLISHED_THRESHOLDS)
    return [
        sliders,
        live.button(
            "Use the paper's thresholds", reset, look="quiet", disabled=limits == PUBLISHED_THRESHOLDS
        ),
    ]


def _critical(view: View) -> live.Content:
    def mark(grade: str, critical: bool) -> None:
        view.change("the critical grades", lambda brief: brief.with_critical(grade, critical))

    grades, marked = view.model.class_names, view.brief.critical
    boxes = live.row(
        live.checkbox(f"critical={grade}", grade, grade in marked, partial(mark, grade)) for grade in grades
    )
    if len(grades) <= _MOST_GRADES_IN_VIEW:
        return live.node("div.field", live.node("span", "Critical grades, always reviewed"), boxes)
    return [live.more("Critical grades", boxes), live.caption(", ".join(marked)) if marked else None]


def _kept(view: View, name: str, make: Callable[[], Result]) -> Result:
    """`make()`, until the review settings change or a validation arrives."""
    return view.memo(name, make, view.brief.settings(), view.version.validation)


def _outcome(view: View) -> Outcome:
    return _kept(view, "outcome", lambda: quality.outcome(view.model, view.version.checks.validation))


def _priced(view: View) -> Costs | None:
    return _kept(view, "costs", lambda: quality.costs(view.model, view.version.checks.validation))


def summary(view: View) -> live.Content:
    """The policy in a line, and a warning where the runs break its promise."""
    outcome, costs = _outcome(view), _priced(view)
    basis = "in validation" if view.version.validation else "on the runs that set the thresholds"
    return [
        live.text(live.strong(outcome.headline()), f", {basis}.", f" {costs.sentence()}" if costs else None),
        live.notices(notice for notice in view.model.notices_ if notice.name == "over_budget"),
        live.notices(outcome.shortfalls(view.model.policy_)),
    ]


def fates(view: View) -> live.Content:
    """How many runs of each grade are graded rightly, reviewed and graded wrongly."""

    def draw() -> live.Content:
        table, title = quality.fates(view.model, _outcome(view)), "What becomes of each grade's runs"
        drawn = [live.chart(quality.fate_figure(table, title)), live.download(table, title)]
        if (costs := _priced(view)) is None:
            return drawn
        return live.columns(
            [live.chart(quality.cost_figure(costs)), live.download(costs.policies, "costs")], drawn
        )

    return _kept(view, "fates", draw)


@live.part
def caught(view: View) -> live.Content:
    """What the settings give for each grade, and what others would."""
    outcome, costs = _outcome(view), _priced(view)
    return [
        _trade_off(view, outcome) if costs is None else _cost_curve(costs, outcome),
        live.table(outcome.by_grade, shares=("Caught", "Low", "High")),
        live.row(
            live.caption(f"{outcome.detail()} Low and High bound the share caught, with 95% certainty."),
            live.download(outcome.by_grade, "caught and missed by grade"),
        ),
    ]


def _cost_curve(costs: Costs, outcome: Outcome) -> live.Content:
    text = (
        f"{outcome.subject} caught: {outcome.caught_share.percent()}. "
        f"Runs reviewed: {outcome.reviewed_share.percent()}. "
        "To inspect none is to take every run for the commonest grade."
    )
    return [
        live.chart(quality.cost_curve_figure(costs)),
        live.row(live.caption(text), live.download(costs.curve, "cost against reviews")),
    ]


def _trade_off(view: View, outcome: Outcome) -> live.Content:
    trade = _kept(view, "trade-off", partial(quality.trade_off, view.model, outcome))
    promise = "Thresholds set by hand promise nothing."
    if trade.needed is not None:
        promise = (
            f"You ask that at least {100 * trade.needed:g}% of the grades given without review are right, and that "
            f"at most {100 - 100 * trade.needed:.3g}% of any grade's runs pass as another."
        )
    return [
        live.notices(trade.notices),
        live.chart(quality.trade_off_figure(trade)),
        live.row(live.caption(promise), live.download(trade.curve, "accuracy against share graded")),
    ]
