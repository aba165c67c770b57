"""The model of a Kansei survey: part-worths, predicted feelings and best forms."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd

from core.errors import InputError, Notice, quoted
from core.kansei.conjoint import analysis, kepso, panel
from core.kansei.conjoint.prediction import Profiles, profiles
from core.kansei.conjoint.regression import FEWEST_CLUSTERS, Regression, regress
from core.kansei.forms.design import Pair
from core.kansei.forms.wishes import Advice, Wish, advise
from core.kansei.surveys.layouts import gather, suggest, tidied
from core.kansei.surveys.survey import Survey, read_survey
from core.store import stored
from core.study import Model, Progress, silent
from core.tables import Column, Schema, as_frame

FEW_SPARE_PRODUCTS = 3


@stored("kansei.model")
class KanseiModel(Model):
    """An additive model of how form elements make a product feel, one for each word.

    `solver` is 'exact' for least squares or 'swarm' for the paper's centroid PSO. With `lack_of_fit=False` the
    intervals are the usual clustered ones, which hold only if the elements' effects add up exactly.
    """

    solver: str
    lack_of_fit: bool
    random_state: int
    survey_: Survey
    regression_: Regression
    part_worths_: pd.DataFrame

    def __init__(self, *, solver: str = "exact", lack_of_fit: bool = True, random_state: int = 0) -> None:
        self.solver, self.lack_of_fit, self.random_state = solver, lack_of_fit, random_state

    @classmethod
    def as_published(cls, random_state: int = 0) -> Self:
        """The weights come from the paper's swarm: 30 particles and 450 iterations."""
        return cls(solver="swarm", random_state=random_state)

    def fit(
        self,
        table: Any,
        *,
        elements: Sequence[str] = (),
        words: Sequence[str] | None = None,
        respondent: str | None = None,
        product: str | None = None,
        products: pd.DataFrame | None = None,
        scale: tuple[float, float] | None = None,
        ends: Mapping[str, Sequence[str]] | None = None,
        best_rank: str | None = None,
    ) -> Self:
        """Fit a long table, or a wide one together with `products`.

        `words` names the columns of ratings; by default, all that look like ratings. `ends` gives the low and the
        high end's meaning for some words. `best_rank` is 'lowest' or 'highest', for rankings.
        """
        table = tidied(as_frame(table))
        elements = _names(elements)
        if words is None:
            given = {"elements": elements, "respondent": _names(respondent), "product": _names(product)}
            words = suggest(
                table, {role: [name for name in names if name in table] for role, names in given.items()}
            )["words"]
        products = None if products is None else as_frame(products)
        responses = gather(table, elements, _names(words), respondent, product, products)
        return self.fit_survey(*read_survey(responses, scale=scale, ends=ends, best_rank=best_rank))

    def fit_survey(self, survey: Survey, notices: Iterable[Notice] = (), progress: Progress = silent) -> Self:
        """Fit a survey that is already encoded."""
        if self.solver not in ("exact", "swarm"):
            raise InputError(f"The solver must be 'exact' or 'swarm', not '{self.solver}'.")
        fit = regress(survey, lack_of_fit=self.lack_of_fit)
        if self.solver == "swarm":
            low, span = np.array([(scale.low, scale.span) for scale in survey.scales]).T
            found = np.array(
                [weights for _, weights in kepso.swarm_weights(survey, False, self.random_state, progress)]
            )
            worths = span[:, None] * found @ survey.design.expansion().T
            worths[:, 0] += low
            fit = replace(fit, worths=worths)
        self.survey_, self.regression_, self.n_rows_ = survey, fit, len(survey.form)
        self.schema_ = Schema(tuple(Column.of_levels(*element) for element in survey.design.levels.items()))
        self.part_worths_ = self.part_worths()[["word", "element", "level", "estimate", "low", "high"]]
        self.notices_ = (
            *notices,
            *_design_notices(survey, fit),
            *_interval_notices(survey, fit),
            *_panel_notices(survey),
        )
        self.validation_ = self.comparison_ = None

        return self

    @property
    def intercepts_(self) -> pd.Series:
        """Each word's rating of the average form."""
        return pd.Series(self.regression_.worths[:, 0], index=self.survey_.words)

    def part_worths(self, level: float = 0.95) -> pd.DataFrame:
        """`part_worths_` at any confidence level, with the respondents' standard error and its own limits."""
        return analysis.part_worths(self.survey_, self.regression_, level)

    def importance(self) -> pd.DataFrame:
        """Each element's pooled and individual share of importance in percent, and its partial correlation."""
        return analysis.importance(self.survey_, self.regression_)

    def goodness_of_fit(self) -> pd.DataFrame:
        """Each word's R², and its test for lack of fit."""
        return analysis.goodness_of_fit(self.regression_)

    def segments(self, count: int | None = None) -> list["KanseiModel"]:
        """A model for each segment of respondents, largest first. By default the data decide how many."""
        survey = self.survey_
        labels = panel.segments(survey, self.regression_, count, self.random_state)[survey.respondent]
        return [
            KanseiModel(lack_of_fit=self.lack_of_fit).fit_survey(survey.take(labels == label))
            for label in np.unique(labels)
        ]

    def advise(
        self,
        wishes: Mapping[str, Wish],
        k: int = 5,
        *,
        locked: Mapping[str, object] | None = None,
        forbidden: Iterable[Pair] = (),
    ) -> Advice:
        """What `recommend` tabulates, as arrays and notices."""
        return advise(self.survey_, self.regression_, wishes, k, locked, forbidden)

    def recommend(
        self,
        wishes: Mapping[str, Wish],
        k: int = 5,
        *,
        locked: Mapping[str, object] | None = None,
        forbidden: Iterable[Pair] = (),
    ) -> pd.DataFrame:
        """The `k` forms nearest to the wishes, best first. A wish is a rating, 'high' or 'low'.

        `locked` fixes elements' levels. Each of `forbidden` is ((element, level), (element, level)).
        `attrs["notices"]` says which wishes conflict and which forms the survey cannot separate.
        """
        advice = self.advise(wishes, k, locked=locked, forbidden=forbidden)
        table = advice.table(self.survey_)
        table.attrs["notices"] = [notice.text for notice in advice.notices]
        return table

    def profiles(self, forms: np.ndarray, level: float = 0.95) -> Profiles:
        """The predicted ratings of forms given as level numbers."""
        return profiles(self.survey_, self.regression_, forms, level)

    def predict(self, forms: Any) -> pd.DataFrame:
        """Each form's predicted rating on each word."""
        rows = as_frame(forms, self.schema_.names)
        return pd.DataFrame(
            self._profiles_of(rows, 0.95).estimate, index=rows.index, columns=self.survey_.words
        )

    def predict_interval(self, forms: Any, level: float = 0.95) -> np.ndarray:
        """(forms, words, 2): limits for the mean rating that people like the panel would give each form."""
        predicted = self._profiles_of(as_frame(forms, self.schema_.names), level)
        return np.stack([predicted.low, predicted.high], axis=-1)

    def _profiles_of(self, rows: pd.DataFrame, level: float) -> Profiles:
        values = self.schema_.encode(rows).values
        if np.isnan(values).any():
            row, at = np.argwhere(np.isnan(values))[0]
            column = self.schema_.columns[at]
            raise InputError(
                f"Column '{column.name}', row {row + 1}: expected one of {quoted(column.levels, 10)}."
            )
        return self.profiles(values.astype(int), level)


def _names(names: str | Iterable[object] | None) -> list[str]:
    return [] if names is None else [names] if isinstance(names, str) else [str(name) for name in names]


def _design_notices(survey: Survey, fit: Regression) -> list[Notice]:
    design, notices = survey.design, []
    for group in design.confounded(fit.unknown):
        text = (
            f"The surveyed products confound {quoted((design.elements[at] for at in group), 12)}: their effects "
            "cannot be told apart, so they get no part-worths. Add products that combine them differently."
        )
        notices.append(Notice("confounded", text))
    if fixed := [name for name, levels in design.levels.items() if len(levels) == 1]:
        notices.append(Notice("constant_elements", f"{quoted(fixed)} is the same in every product.", "info"))
    return notices


def _interval_notices(survey: Survey, fit: Regression) -> list[Notice]:
    summary, notices = fit.summary, []
    spare = int(summary["misfit_freedom"].max())
    if (summary["freedom"] < 1).any():
        text = "The part-worths use up every rating, so there are no intervals. Add respondents or products."
        return [Notice("no_intervals", text)]
    if fit.errors != "clustered" or (summary["respondents"] < FEWEST_CLUSTERS).any():
        cause = (
            f"Fewer than {FEWEST_CLUSTERS} respondents answered"
            if survey.identified
            else "No column names the respondent"
        )
        cause = "The table holds panel means or one respondent's ratings" if fit.errors == "means" else cause
        text = f"{cause}, so the intervals are residual t intervals, not clustered by respondent."
        notices.append(Notice("not_clustered", text, "info"))
    if fit.errors == "means":
        return notices
    if summary["misfit"].isna().any():
        cause = (
            "No product is left over"
            if (summary["misfit_freedom"] == 0).any()
            else "Too few products were rated twice"
        )
        text = f"{cause} to check that the elements' effects add up. The intervals assume that they do."
        notices.append(Notice("additivity_untested", text))
    elif spare < FEW_SPARE_PRODUCTS:
        text = (
            f"The part-worths leave only {spare} of the {len(survey.forms)} products to check that the elements' "
            "effects add up. An interaction of two elements can pass for the effect of a third, and the intervals "
            "are wider for that doubt. More products would settle it; more respondents would not."
        )
        notices.append(Notice("few_spare_products", text, "info"))
    if misfits := summary.index[summary["misfit_p"] < 0.05 / len(summary)].tolist():
        text = f"On {quoted(misfits)}, products differ from the sum of their parts by more than chance."
        notices.append(Notice("lack_of_fit", text, "info"))
    return notices


def _panel_notices(survey: Survey) -> list[Notice]:
    rows = panel.suspicious_responses(survey)["first_row"].tolist()
    text = (
        f"Straight-lined or duplicate responses: {len(rows):,}, starting in row {', '.join(map(str, rows[:5]))}"
        f"{' and further on' if len(rows) > 5 else ''}. They are kept."
    )
    return [Notice("suspicious_responses", text, "info")] if rows else []
