"""Which predictor a table gets: a designed experiment's polynomial, or a kernel method."""

from dataclasses import replace

import numpy as np
import pandas as pd

from core.errors import InputError, quoted
from core.performance.experiments.experiment import Experiment
from core.performance.experiments.selection import choose_terms, rivals
from core.performance.experiments.terms import Term, parse_terms, term_name
from core.performance.regression.gaussian_process import GaussianProcess
from core.performance.regression.polynomial import Polynomial, fit_polynomial
from core.performance.regression.training import Steps, row_report

# Where both predict left-out runs about as well, the experiment's own model is the plainer to read.
_ABOUT_AS_WELL = 1.1


def terms_of(experiment: Experiment, text: str) -> list[Term]:
    """The user's terms if there are any, and otherwise those that the data choose."""
    if not text.strip():
        return choose_terms(experiment)
    terms = parse_terms(text, experiment.names)
    estimable = experiment.estimable(terms)
    if lost := [term_name(term, experiment.names) for term in terms if term not in estimable]:
        raise InputError(
            f"Terms: these {len(experiment.y):,} runs cannot tell {quoted(lost)} from the mean, the blocks and the "
            "terms before. Leave it out, or add runs."
        )
    return terms


def least_squares(experiment: Experiment, text: str) -> tuple[Polynomial, Steps]:
    """An effect that the data chose is shared among its plausible aliases. One that the user named is not."""
    terms = terms_of(experiment, text)
    sharing, searched = {term: [(term, 1.0)] for term in terms}, 0
    if not text.strip():
        passed_over = len(experiment.estimable([*terms, *experiment.second_order])) - len(terms)
        sharing, searched = (
            rivals(experiment, terms),
            min(len(terms) - len(experiment.names), max(passed_over, 0)),
        )
    polynomial, runs, nothing = fit_polynomial(experiment, sharing, searched), len(experiment.y), np.zeros(0)
    used = np.array([(at,) in terms for at in range(len(experiment.names))])
    settings = {
        "Terms": "; ".join(term_name(term, experiment.names) for term in terms),
        "Degrees of freedom": f"{polynomial.errors.freedom:.3g}",
    }
    report = row_report(np.full(runs, np.nan), np.zeros(runs, dtype=bool))
    return polynomial, Steps(nothing, used, pd.DataFrame(), None, report, nothing, settings)


def plainer_if_as_good(
    experiment: Experiment, process: GaussianProcess, steps: Steps
) -> tuple[Polynomial | GaussianProcess, Steps]:
    """For an experiment on the rows that the process kept: whichever predicts each run better from the others."""
    if not experiment.is_designed:
        return process, steps
    fit, scale = experiment.fit(choose_terms(experiment)), process.scale
    left_out = fit.residuals / np.maximum(1 - fit.leverage, 1e-9)
    theirs = experiment.y - scale.back(scale.forward(experiment.y) - process.posterior.residuals()[0])
    if fit.leverage.max() > 1 - 1e-6 or np.linalg.norm(left_out) > _ABOUT_AS_WELL * np.linalg.norm(theirs):
        return process, steps
    polynomial, own = least_squares(experiment, "")
    return polynomial, replace(own, rows=steps.rows)
