"""Changing a fitted model's terms one at a time."""

from collections import Counter

from core.errors import InputError
from core.performance.design.responses import PerformanceModel
from core.performance.experiments.analysis import TermTest
from core.performance.experiments.terms import spell_terms


def toggled_terms(model: PerformanceModel, response: str, term: TermTest | None) -> str:
    """The `terms` option with one term of a response added or removed. Without a term, the data choose again.

    A term leaves with all that contain it, since an interaction brings its main effects back.
    """
    texts, analysis = (
        {name: each.terms for name, each in model.regressors_.items()},
        model.regressors_[response].analysis_,
    )
    if term is None or analysis is None:
        return spell_terms(texts | {response: ""})
    kept = [each for each in analysis.terms if each.in_model or each.name == term.name]
    if term.in_model:
        kept = [each for each in kept if not Counter(term.variables) <= Counter(each.variables)]
    if not kept:
        raise InputError(f"A model needs a term. Add another before removing '{term.name}'.")
    return spell_terms(texts | {response: "; ".join(each.name for each in kept)})
