"""The customer's requirements, and the recommendation for them."""

from dataclasses import replace
from functools import partial

import numpy as np

from core import configurator
from core.brief import design_of
from core.configurator import Recommendation
from core.rules import Choice, because
from core.tables import spelled_out
from pages import live
from pages.configurator_views import View
from pages.selling.prices import budget_box
from pages.shared.quoting import counter
from pages.shared.quoting.quote import INSISTED

_MOST_BLOCKED = 8


def recommendation(view: View) -> Recommendation:
    """The answer for the requirements as they stand. The headline and every view draw this one."""
    brief, model = view.brief, view.model
    asked = brief.customer(model).tobytes(), brief.budget, brief.settings()
    return view.memo("recommendation", partial(brief.recommendation, model), asked)


def stated(view: View) -> dict[str, str]:
    """The stated requirements that rules name."""
    return view.model.terms.rules.stated(view.brief.customer(view.model))


def _presets(view: View, row: np.ndarray) -> live.Node:
    examples = view.memo("examples", partial(configurator.example_customers, view.model))
    matching = next(
        (name for name, values in examples.items() if np.array_equal(values, row, equal_nan=True)), None
    )

    def start_from(values: np.ndarray) -> None:
        design = design_of(view.model.schema_, values)
        view.change("the preset", lambda brief: replace(brief.put("design", design), chosen=None))

    return live.select(
        "preset", "Preset", examples, matching, start_from, placeholder="Start from a preset", labelled=False
    )


def _insist(view: View, name: str, level: str) -> None:
    view.change(name, lambda brief: brief.put("design", {name: level}).put("shown", {INSISTED: name}))


@live.part
def inputs(view: View) -> live.Content:
    """The presets, the budget and a control for each requirement."""
    model, schema, row = view.model, view.model.schema_, view.brief.customer(view.model)
    order = view.memo("influence", partial(configurator.by_influence, model))
    key = view.memo("key", lambda: spelled_out(level for column in schema.columns for level in column.levels))
    now = stated(view)
    found = view.memo("blocked levels", partial(model.terms.rules.blocked_levels, now), now, view.brief.rules)
    blocked: dict[str, dict[str, str]] = {}
    lines = []
    for (name, level), rules in found.items():
        blocked.setdefault(name, {})[level] = because(rules)
        insist = live.button(
            "Insist", partial(_insist, view, name, level), key=f"insist:{name}={level}", look="quiet"
        )
        lines.append(live.row(live.caption(live.strong(f"{name}: {level}"), f". {because(rules)}."), insist))
    return [
        # The presets are past orders.
        None if counter.is_on(view.brief) else _presets(view, row),
        budget_box(view),
        live.design_inputs(
            view, [schema.columns[at] for at in order], row[order], optional=True, blocked=blocked
        ),
        live.more("Ruled out", lines[:_MOST_BLOCKED]) if lines else None,
        live.caption(key) if key else None,
    ]


def _fewest_changes(view: View, now: dict[str, str], wanted: Choice | None) -> dict[str, str] | None:
    search = partial(view.model.terms.rules.fewest_changes, now, wanted)
    return view.memo("fewest changes", search, now, wanted, view.brief.rules)


def way_out(view: View) -> live.Content:
    """Where the rules forbid what the customer wants, the fewest changes that allow it."""
    found, chosen, now = recommendation(view), view.brief.chosen, stated(view)
    if found.valid and (chosen is None or found.schemes.index(chosen) < found.valid):
        return None
    insisted = str(view.brief.shown.get(INSISTED))
    wanted = (insisted, now[insisted]) if insisted in now else None
    if chosen:
        wanted = view.model.options.node, chosen
    give_up = (
        live.button("Take the recommendation", partial(view.edit, "the choice", chosen=None))
        if chosen
        else None
    )
    said, what = "", chosen or ": ".join(wanted or ())
    if (changes := _fewest_changes(view, now, wanted)) is None and wanted:
        said, changes = f"No change allows {what}. ", _fewest_changes(view, now, None)
    elif wanted:
        said = f"{what} can be had. "
    if not changes:
        return live.row(live.text(said), give_up)
    steps = ", ".join(f"{name} from {now[name]} to {level}" for name, level in changes.items())
    make = live.button(
        "Make the changes", partial(view.put, "the changes", "design", changes), look="primary"
    )
    return live.row(live.text(f"{said}Change {steps}."), make, give_up)


@live.part
def answer(view: View) -> live.Content:
    """The scheme in a sentence."""
    found, chosen = recommendation(view), view.brief.chosen
    instead = f" The customer chose {chosen}." if chosen not in (None, found.schemes[0]) else ""
    return [
        live.headline(found.headline),
        live.text(found.detail + instead),
        live.notices(found.notices),
        way_out(view),
    ]
