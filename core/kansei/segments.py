"""Groups of respondents with tastes of their own, found from their own part-worths in ratings or in choices."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace

import numpy as np

from core.errors import InputError
from core.kansei.choices.estimator import ChoiceModel
from core.kansei.conjoint import panel
from core.kansei.conjoint.regression import FEWEST_CLUSTERS
from core.kansei.model import AnyModel, KanseiModel


def people_in(model: AnyModel) -> int:
    """How many respondents have part-worths of their own."""
    if isinstance(model, KanseiModel):
        return model.survey_.respondents if model.survey_.identified else 1
    return model.tastes_.shape[1]


def most_segments(model: AnyModel) -> int:
    """How many segments the respondents are enough for."""
    return panel.most_clusters(people_in(model))


def segments_of(model: AnyModel, count: int | None) -> Sequence[AnyModel] | str:
    """The segments' models, largest first, or the reason why there are none."""
    if people_in(model) < FEWEST_CLUSTERS:
        return f"Segments need at least {FEWEST_CLUSTERS} respondents' own answers."
    try:
        segments = model.segments(count) if isinstance(model, KanseiModel) else _of_choices(model, count)
    except InputError as error:
        return f"The segments cannot be fitted one by one. {error}"
    return segments if len(segments) > 1 else "Tastes vary about one centre: there are no distinct segments."


def _of_choices(model: ChoiceModel, count: int | None) -> list[ChoiceModel]:
    """Each keeps its own people's draws, from which its shares and individual part-worths follow. Nothing is fitted."""
    labels = panel.clusters(model.individual_part_worths(slopes=False).to_numpy(), count, model.random_state)
    segments = []
    for label in np.unique(labels):
        segment = copy(model)
        vars(segment).pop("_weights", None)
        segment.posterior_ = replace(model.posterior_, tastes=model.tastes_[:, labels == label])
        segments.append(segment)
    return segments
