"""What the review settings give on held-out runs, and what others would."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.errors import Notice
from core.quality.fusion.held_out import held_shares
from core.quality.model import FusionClassifier
from core.quality.review.costs import Costs
from core.quality.review.outcomes import FATES, Outcome, tested_under
from core.quality.review.wording import PROMISE_NOTICES
from core.study import Validation


def _tested(model: FusionClassifier, validation: Validation | None) -> pd.DataFrame:
    """The validation's runs under the review settings, or until there is one, those that set the thresholds."""
    if validation is not None:
        return tested_under(model.grades, model.policy_, validation)
    held = model.held_out_
    runs = {
        "grade": held.y,
        "predicted": held.masses.argmax(axis=1),
        "accepted": model.policy_.accepts(held.masses),
        "unit": held.units,
    }
    return pd.DataFrame(runs)


def outcome(model: FusionClassifier, validation: Validation | None) -> Outcome:
    """What the review settings give on held-out runs."""
    typical = model.held_out_.typical if validation is None else True
    return Outcome.of(model.grades, model.policy_, _tested(model, validation), typical)


def costs(model: FusionClassifier, validation: Validation | None) -> Costs | None:
    """What the review settings cost on the same runs, if they go by costs or by a budget."""
    if not model.policy_.costs:
        return None
    held, runs = model.held_out_, _tested(model, validation)
    masses, weights = held.masses, 1 / held_shares(held.y, held.counts)[held.y]
    if validation is not None:
        masses, weights = validation.tables["masses"].to_numpy(), np.ones(len(runs))
    return Costs.of(np.array(model.policy_.costs), runs, masses, weights)


def fates(model: FusionClassifier, found: Outcome) -> pd.DataFrame:
    """How many runs of each grade are graded rightly, reviewed and graded wrongly."""
    return found.by_grade[list(FATES)].set_axis(model.grades.headings())


@dataclass(frozen=True)
class TradeOff:
    """What the review settings give, and what any other confidence would."""

    outcome: Outcome
    curve: pd.DataFrame
    needed: float | None
    notices: tuple[Notice, ...]


def trade_off(model: FusionClassifier, found: Outcome) -> TradeOff:
    notices = tuple(notice for notice in model.notices_ if notice.name in PROMISE_NOTICES)
    return TradeOff(found, model.policy_.curve(model.held_out_), model.policy_.accuracy, notices)
