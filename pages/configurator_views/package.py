"""The views of the recommended package and its nearest rival."""

from functools import partial

from core import configurator
from pages import live
from pages.configurator_views import View
from pages.configurator_views.requirements import recommendation


def _modules(view: View, scheme: int) -> live.Content:
    if (catalogue := view.model.catalogue_) is None:
        return None
    contents = view.memo("contents", partial(configurator.contents, catalogue, scheme), scheme)
    return live.columns(
        *(live.card(live.heading(kind), live.facts(parts)) for kind, parts in contents.items())
    )


@live.part
def package(view: View) -> live.Content:
    """Each scheme's probability, the customer among past orders, and the modules."""
    model, found = view.model, recommendation(view)
    orders = view.memo("map", partial(configurator.order_map, model))
    star = configurator.place_on_map(model, view.brief.customer(model))
    return [
        live.columns(
            live.chart(configurator.probability_bars(found)),
            live.chart(configurator.customer_map(orders, model.class_names, star)),
        ),
        _modules(view, found.ranking[0]),
        live.download(lambda: found.table, "probabilities"),
    ]


@live.part
def runner_up(view: View) -> live.Content:
    """How the two likeliest schemes differ."""
    catalogue, found = view.model.catalogue_, recommendation(view)
    if catalogue is None:
        return live.text(
            "Upload a catalogue with the orders to see each scheme's modules and how the runner-up differs."
        )
    (first, second), (best, rival) = found.ranking[:2], found.schemes[:2]
    modules = view.memo(
        "modules", partial(configurator.side_by_side, catalogue, first, second), first, second
    )
    differing = modules[modules["first"] != modules["second"]]
    differing = differing.rename(columns={"first": f"Recommended: {best}", "second": f"Runner-up: {rival}"})
    return [
        live.text(f"{rival} differs from {best} in {len(differing)} of {len(modules)} modules."),
        live.table(differing),
        live.download(differing, "runner-up"),
    ]
