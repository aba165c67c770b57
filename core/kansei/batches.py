"""Answers for many forms at once, for batches and HTTP. Each row is answered on its own."""

from typing import Literal

import numpy as np
import pandas as pd

from core.kansei.choices.estimator import ChoiceModel
from core.kansei.forms.numbers import beyond_the_survey
from core.kansei.market.setting import Market
from core.kansei.market.shares import Rivals, shares_alone
from core.kansei.model import AnyModel, KanseiModel

_INCOMPLETE = "A prediction needs a level of every element."
_CONFOUNDED = "The survey confounds these elements and never showed this combination."


def batch_answers(model: AnyModel, rows: pd.DataFrame) -> pd.DataFrame:
    """Ratings, shares or both. Beside ratings, a row that lacks the choices' own elements has no share."""
    if isinstance(model, ChoiceModel):
        return _shares(model, rows, "refuse")
    rated, choices = _ratings(model, rows), model.choices_
    if choices is None:
        return rated
    shares, notices = _shares(choices, rows, "empty"), rated.pop("notices")
    # Whoever gives no price asks for the ratings alone, and has made no mistake.
    asked = shares["notices"] != _INCOMPLETE
    notices = notices.where(notices != "", shares.pop("notices").where(asked, ""))
    shares = shares.set_axis(["share", "share low", "share high", "against"], axis=1)
    return pd.concat([rated, shares, notices], axis=1)


def _shares(choices: ChoiceModel, rows: pd.DataFrame, absent: Literal["refuse", "empty"]) -> pd.DataFrame:
    """`prediction` is the share that a row would win as our only product, against the model's rivals."""
    encoded, stated = choices.schema_.encode(rows, absent=absent), Market.of(choices).applicable(choices)[0]
    share, low, high = shares_alone(choices, stated, encoded.values)
    rivals = Rivals.of(choices, stated)
    reasons = np.select(
        [np.isnan(encoded.values).any(axis=1), np.full(len(rows), not len(rivals.values)), np.isnan(share)],
        [_INCOMPLETE, "A share needs a rival. Add one, and save the model.", _CONFOUNDED],
        beyond_the_survey(choices.schema_, encoded.values),
    ).astype(object)
    columns = {"prediction": share, "low": low, "high": high, "against": " / ".join(rivals.names)}
    return pd.DataFrame(columns, rows.index).assign(notices=encoded.notices + reasons)


def _ratings(model: KanseiModel, rows: pd.DataFrame) -> pd.DataFrame:
    """`prediction` is the rating where there is one word, and otherwise the whole profile as text."""
    encoded, words = model.schema_.encode(rows), model.survey_.words
    # A batch repeats few forms, and an incomplete one gets no answer.
    cells = pd.DataFrame(encoded.values)
    which = cells.groupby(list(cells.columns), sort=False, dropna=False).ngroup().to_numpy()
    forms = cells.drop_duplicates().to_numpy()
    complete, predicted = ~np.isnan(forms).any(axis=1), model.profiles(np.nan_to_num(forms))
    estimate, low, high = (
        np.where(complete[:, None], each, np.nan)
        for each in (predicted.estimate, predicted.low, predicted.high)
    )
    told = ~np.isnan(estimate[:, 0])
    if len(words) == 1:
        columns = {"prediction": estimate[:, 0], "low": low[:, 0], "high": high[:, 0]}
    else:
        texts = [
            "; ".join(f"{word} {value:.1f}" for word, value in zip(words, row, strict=True))
            for row in estimate.tolist()
        ]
        columns = {"prediction": pd.Series(texts, dtype="str").where(told)}
        for at, word in enumerate(words):
            columns |= {
                f"{word} {name}": each[:, at]
                for name, each in (("predicted", estimate), ("low", low), ("high", high))
            }
    columns["surveyed"] = complete & (predicted.surveyed >= 0)
    reasons = np.select(
        [~complete, ~told],
        [_INCOMPLETE, _CONFOUNDED],
        beyond_the_survey(model.schema_, forms),
    ).astype(object)
    table = pd.DataFrame(columns).take(which).set_axis(rows.index)
    return table.assign(notices=encoded.notices + reasons[which])
