"""The share of built units that would miss a limit."""

from functools import partial

from core.errors import InputError, Notice
from core.performance import figures, out_of_specification
from core.wording import percent
from pages import live
from pages.press_views import View


@live.part
def tolerances(view: View) -> live.Content:
    """A box for each numeric variable, beside what comes of them."""
    model, given = view.model, view.brief.tolerances
    columns = [model.schema_.columns[at] for at in model.free if not model.schema_.columns[at].levels]
    if not columns:
        return live.text("Tolerances apply to numeric variables, and this model has none.")

    def store(name: str, size: float | None) -> None:
        if size is not None and size < 0:
            raise InputError(f"The tolerance of '{name}' must be 0 or more, not {size:g}.")
        view.put(f"the tolerance of {name}", "tolerances", {name: size or 0.0})

    rows: list[list[live.Content]] = [
        [
            name,
            live.number_box(
                f"tolerance.{name}", f"Tolerance of {name}", given.get(name), partial(store, name), "none"
            ),
        ]
        for name in (column.name for column in columns)
    ]
    examples = {
        each.name: float(f"{0.05 * (each.high - each.low):.1g}") for each in columns if each.name not in given
    }
    fill = live.button(
        "Fill empty boxes with about 5% of the range",
        partial(view.put, "the tolerances", "tolerances", examples),
        disabled=not examples,
    )
    try:
        outcome = _outcome(view)
    except InputError as error:
        outcome = live.notices([Notice("no_share", str(error))])
    return live.columns(outcome, [fill, live.grid(["Variable", "Tolerance (±)"], rows)], widths=(3, 1))


def _outcome(view: View) -> live.Content:
    model, name = view.model, view.brief.response(view.model)
    scatter = out_of_specification(model, view.brief.values(model), view.brief.tolerances)
    name = name if name in scatter.histograms else next(iter(scatter.histograms))
    guess = f"These figures are a guess for the units that fall outside the data: {percent(scatter.extrapolated)}."
    shares = [(each, scatter.in_words(share)) for each, share in scatter.by_response.items()]
    return [
        live.text(
            live.strong(f"Out of specification: {scatter.in_words(scatter.share)} of units."),
            f" Built exactly as designed, it would be {scatter.in_words(scatter.at_nominal)}."
            if view.brief.tolerances
            else " No variable has a tolerance yet.",
        ),
        live.facts(shares) if len(shares) > 1 else None,
        live.notices([Notice("outside", guess)]) if scatter.extrapolated > 0.01 else None,
        live.chart(figures.scatter_figure(scatter.histograms[name], model.limits[name])),
        live.row(
            live.caption(
                "Each variable scatters normally and independently, with its tolerance as three standard deviations. "
                "The model's own uncertainty is included, and the responses' errors count as independent."
            ),
            live.download(scatter.histograms[name].to_frame, "built units"),
        ),
    ]
