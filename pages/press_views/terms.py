"""A designed experiment's terms, to tick in or out of its model."""

from functools import partial

from core.performance import TermTest, p_text, toggled_terms
from pages import live
from pages.press_views import View

_MOST_TERMS = 60


@live.part
def terms(view: View) -> live.Content:
    analysed = {name: each.analysis_ for name, each in view.model.regressors_.items() if each.analysis_}
    if not analysed:
        return live.caption("These rows are no designed experiment, so they have no terms to choose.")
    control, name = None, next(iter(analysed))
    if len(analysed) > 1:
        control, name = live.choice(view, "terms-of", "Response", list(analysed), name)
    regressor = view.model.regressors_[name]

    def refit(change: str, term: TermTest | None) -> None:
        view.refit(change, terms=toggled_terms(view.model, name, term))

    def row(term: TermTest) -> list[live.Content]:
        verb, change = ("Remove", "Removed") if term.in_model else ("Add", "Added")
        button = live.button(
            verb,
            partial(refit, f"{change} the term {term.name}", term),
            key=f"term.{term.name}",
            disabled=not term.in_model and p_text(term.p) == "aliased",
            rerun=True,
        )
        return [live.strong(term.name) if term.in_model else term.name, p_text(term.p), button]

    ordered = sorted(
        analysed[name].terms, key=lambda term: (not term.in_model, p_text(term.p) == "aliased", term.p)
    )
    inside = [row(term) for term in ordered if term.in_model]
    outside = [row(term) for term in ordered if not term.in_model][:_MOST_TERMS]
    source = "You chose these terms." if regressor.terms else "The data chose these terms."
    if not regressor.is_small_experiment:
        source += (
            " A Gaussian process predicts these runs better, and gives the answers until you change a term."
        )
    again = live.button("Let the data choose", partial(refit, "Terms chosen from the data", None), rerun=True)
    return [
        control,
        live.row(live.caption(source), again if regressor.terms else None),
        live.columns(
            live.grid(["In the model", "p", ""], inside),
            live.grid(["Left out", "p if added", ""], outside) if outside else None,
        ),
    ]
