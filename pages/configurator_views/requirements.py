"""The customer's requirements, and the recommendation for them."""

from functools import partial

import numpy as np

from core import configurator
from core.brief import design_of
from core.configurator import Recommendation
from core.tables import spelled_out
from pages import live
from pages.configurator_views import View


def recommendation(view: View) -> Recommendation:
    """The answer for the requirements as they stand. The headline and every view draw this one."""
    row = view.brief.customer(view.model)
    return view.memo("recommendation", lambda: configurator.recommend(view.model, row), row.tobytes())


@live.part
def inputs(view: View) -> live.Content:
    """The presets and a control for each requirement."""
    model, schema, row = view.model, view.model.schema_, view.brief.customer(view.model)
    examples = view.memo("examples", partial(configurator.example_customers, model))
    matching = next(
        (name for name, values in examples.items() if np.array_equal(values, row, equal_nan=True)), None
    )
    order = view.memo("influence", partial(configurator.by_influence, model))
    key = view.memo("key", lambda: spelled_out(level for column in schema.columns for level in column.levels))

    def start_from(values: np.ndarray) -> None:
        view.put("the preset", "design", design_of(schema, values))

    return [
        live.select(
            "preset",
            "Preset",
            examples,
            matching,
            start_from,
            placeholder="Start from a preset",
            labelled=False,
        ),
        live.design_inputs(view, [schema.columns[at] for at in order], row[order], optional=True),
        live.caption(key) if key else None,
    ]


@live.part
def answer(view: View) -> live.Content:
    """The scheme in a sentence."""
    found = recommendation(view)
    return [live.headline(found.headline), live.text(found.detail), live.notices(found.notices)]
