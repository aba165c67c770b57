"""The views that explain the recommendation."""

from functools import partial

import numpy as np

from core import configurator
from core.brief import design_of
from core.configurator import Recommendation
from core.wording import percent
from pages import live
from pages.configurator_views import View
from pages.configurator_views.requirements import recommendation

_MOST_PUSHES = 12


@live.part
def why(view: View) -> live.Content:
    """What pushes the answer, what to ask next, and what would change it."""
    row, found = view.brief.customer(view.model), recommendation(view)
    if not found.valid:
        return live.text("Make the changes above to see why a scheme fits.")
    asking, moving = live.card(_next_question(view, row)), live.card(_moves(view, row, found))
    return live.columns(_pushes(view, row, found), [asking, moving], widths=(3, 1))


def _pushes(view: View, row: np.ndarray, found: Recommendation) -> live.Content:
    pushes = configurator.pushes(view.model, row, found.ranking[0])
    if pushes.empty:
        return live.text("State a requirement to see its push.")
    return [
        live.chart(configurator.push_bars(pushes.head(_MOST_PUSHES), found)),
        live.download(pushes, "pushes"),
    ]


def _next_question(view: View, row: np.ndarray) -> live.Content:
    questions = configurator.worth_asking(view.model, row)
    if questions.empty:
        advice = live.text("Every requirement is stated. Press × beside one to leave it open.")
    else:
        changes = percent(questions["Changes the scheme"].iloc[0])
        advice = live.text(
            "Ask about ",
            live.strong(questions.index[0]),
            f". It says most about the scheme; the chance that its answer changes the recommendation is {changes}.",
        )
    return [live.heading("Worth asking next"), advice]


def _moves(view: View, row: np.ndarray, found: Recommendation) -> live.Content:
    rivals, label = found.schemes[1:], "Fewest moves that reach"
    budget = view.brief.limit
    target = view.shown("reach", rivals, rivals[0])
    choice = [
        live.heading(label),
        live.select("reach", label, rivals, target, partial(view.show, "reach"), labelled=False),
    ]
    moves = configurator.fewest_moves(view.model, row, found.ranking[found.schemes.index(target)], budget)
    if moves.empty:
        return [choice, live.text("No way was found in five moves.")]
    changes = design_of(view.model.schema_.select(moves["Requirement"]), moves["value"])
    make = live.button("Make these moves", partial(view.put, "the moves", "design", changes))
    return [choice, live.table(moves[["Requirement", "From", "To"]]), make]


@live.part
def similar(view: View) -> live.Content:
    """The past orders most like this customer."""
    if not recommendation(view).stated:
        return live.text("State a requirement to see the past orders most like this customer.")
    orders = configurator.similar_orders(view.model, view.brief.customer(view.model))
    return [
        live.caption("Distance is the typical gap on the stated requirements, in standard deviations."),
        live.table(orders.round({"Distance": 2}), exact=True),
        live.download(orders, "similar orders"),
    ]
