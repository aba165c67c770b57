"""The model of a Kansei survey: part-worths, predicted feelings and best forms."""

from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self, TypeVar

import numpy as np
import pandas as pd

from core.errors import InputError, Notice, quoted
from core.kansei.base import SurveyModel
from core.kansei.choices.estimator import ChoiceModel
from core.kansei.choices.sharing import unshared_levels
from core.kansei.conjoint import analysis, kepso, liking, panel
from core.kansei.conjoint.checks import notices_about
from core.kansei.conjoint.prediction import Profiles, profiles
from core.kansei.conjoint.regression import Regression, regress
from core.kansei.forms.numbers import notices_beyond
from core.kansei.forms.wishes import Advice, Wish, advise
from core.kansei.surveys.encoding import encode
from core.kansei.surveys.exports import tidied
from core.kansei.surveys.layouts import gather
from core.kansei.surveys.products import ProductTable
from core.kansei.surveys.roles import suggest
from core.kansei.surveys.scales import Range
from core.kansei.surveys.survey import Survey
from core.kansei.willingness import willingness_to_pay
from core.rules import Forbidden, Rules, Variables, read_rules, validity_of
from core.store import stored
from core.study import PRESET, Progress, check_columns, silent
from core.tables import Column, Schema, as_frame

if TYPE_CHECKING:
    from core.kansei.market import Market


@stored("kansei.model")
class KanseiModel(SurveyModel):
    """An additive model of how form elements make a product feel, one for each word.

    The default preset fits by least squares, and 'published' by the paper's centroid PSO. With `lack_of_fit=False` the
    intervals are the usual clustered ones, which hold only if the elements' effects add up exactly.
    """

    survey_: Survey
    regression_: Regression
    part_worths_: pd.DataFrame
    rules_: Rules
    choices_: ChoiceModel | None
    """The model of a choice survey about the same product."""

    def __init__(self, *, preset: str = "default", lack_of_fit: bool = True, random_state: int = 0) -> None:
        self.preset, self.lack_of_fit, self.random_state = preset, lack_of_fit, random_state

    @classmethod
    def as_published(cls, random_state: int = 0) -> Self:
        """The weights come from the paper's swarm: 30 particles and 450 iterations."""
        return cls(preset="published", random_state=random_state)

    def fit(
        self,
        table: Any,
        *,
        elements: Sequence[str] = (),
        continuous: Sequence[str] | None = None,
        words: Sequence[str] | None = None,
        respondent: str | None = None,
        product: str | None = None,
        products: pd.DataFrame | None = None,
        product_names: str = "",
        product_order: Sequence[str] = (),
        scale: Range | Mapping[str, Range] | None = None,
        ends: Mapping[str, Sequence[str]] | None = None,
        best_rank: str | None = None,
    ) -> Self:
        """Fit a long table, or a wide one together with `products`.

        `elements` may be columns of either table. Words and elements that are not given are worked out from the
        tables; given neither, so are the respondent and the product. `product_names` is the product table's column
        of names, and `product_order` the products as the survey showed them, where its headings name none.
        `scale` is the two ends of all words' scale, or of some words' by name, and `ends` gives their meanings.
        `best_rank` is 'lowest' or 'highest', for rankings. `continuous` names the elements that get one slope in
        place of levels; by default they are the numbers with many values.
        """
        table, elements, listed = as_frame(table), _names(elements), None
        if products is not None:
            products = as_frame(products)
            chosen = [name for name in elements if name in products]
            listed = ProductTable(products, product_names, chosen, _names(product_order))
        roles = {
            "words": _names(words),
            "elements": [name for name in elements if listed is None or name not in listed.elements],
            "respondent": _names(respondent),
            "product": _names(product),
        }
        if words is None or not (elements or listed):
            rows = tidied(table)[0]
            given = {role: names for role, names in roles.items() if names}
            check_columns(rows, [name for names in given.values() for name in names])
            suggested = suggest(rows, given)
            if words is None and not elements:
                roles = suggested
            else:
                lacking = "words" if words is None else "elements"
                roles[lacking] = suggested.get(lacking, [])
        responses = gather(table, roles, listed, None if continuous is None else _names(continuous))
        return self.fit_survey(*encode(responses, scale=scale, ends=ends, best_rank=best_rank))

    def fit_survey(self, survey: Survey, notices: Iterable[Notice] = (), progress: Progress = silent) -> Self:
        """Fit a survey that is already encoded."""
        PRESET.check(self.preset)
        if len(survey.forms) < 2:
            raise InputError(
                "Every rated product has the same form. A survey needs products whose elements differ."
            )
        fit = regress(survey, lack_of_fit=self.lack_of_fit)
        if self.preset == "published":
            low, span = np.array([(scale.low, scale.span) for scale in survey.scales]).T
            found = np.array(
                [weights for _, weights in kepso.swarm_weights(survey, False, self.random_state, progress)]
            )
            worths = span[:, None] * found @ survey.design.expansion().T
            worths[:, 0] += low
            fit = replace(fit, worths=worths)
        self.survey_, self.regression_, self.n_rows_ = survey, fit, len(survey.form)
        self.schema_ = survey.design.schema
        self.part_worths_ = self.part_worths()[["word", "element", "level", "estimate", "low", "high"]]
        self.notices_ = (*notices, *notices_about(survey, fit))
        self.rules_, self.choices_ = Rules(), None
        return self

    def with_rules(self, table: Any) -> Self:
        """A copy that keeps the rules in a table with the columns Node, Option, Rule, Other node and Other option."""
        return with_rules(self, table)

    def with_choices(self, choices: ChoiceModel) -> Self:
        """A copy that also holds the model of a choice survey. The two share elements and levels by name."""
        both = copy(self)
        both.choices_, both.n_rows_ = choices, len(self.survey_.form) + choices.n_rows_
        about_choices = [*choices.notices_, *unshared_levels(self.schema_, choices.schema_)]
        both.notices_ = (
            *(notice for notice in self.notices_ if not notice.name.startswith("choices_")),
            *(
                replace(each, name=f"choices_{each.name}", text=f"Choices: {each.text}")
                for each in about_choices
            ),
        )
        return both

    @property
    def intercepts_(self) -> pd.Series:
        """Each word's rating of the average form."""
        return pd.Series(self.regression_.worths[:, 0], index=self.survey_.words)

    def part_worths(self, level: float = 0.95) -> pd.DataFrame:
        """`part_worths_` at any confidence level, with the respondents' standard error and its own limits."""
        return analysis.part_worths(self.survey_, self.regression_, level)

    def slopes(self, level: float = 0.95) -> pd.DataFrame:
        """What one more unit of each continuous element adds to each word."""
        return analysis.slopes(self.survey_, self.regression_, level)

    def willingness_to_pay(
        self, price: str | None = None, level: float = 0.95, *, word: str | None = None
    ) -> pd.DataFrame:
        """The rise in a continuous price that cancels each level's effect on a word, by default the one for liking.

        An `InputError` says why the survey cannot tell.
        """
        word = word or liking.liking_word(self.survey_)
        draws = liking.worth_draws(self.survey_, self.regression_, word, level)
        table = willingness_to_pay(self.schema_, draws, price, level)
        table.attrs["word"] = word
        return table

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
        segments = [
            KanseiModel(lack_of_fit=self.lack_of_fit).fit_survey(survey.take(labels == label))
            for label in np.unique(labels)
        ]
        # The choices are everyone's. Rules may name their elements.
        return [each.with_choices(self.choices_) if self.choices_ else each for each in segments]

    def advise(
        self,
        wishes: Mapping[str, Wish],
        k: int = 5,
        *,
        locked: Mapping[str, object] | None = None,
        forbidden: Iterable[Forbidden] = (),
    ) -> Advice:
        """What `recommend` tabulates, as arrays and notices."""
        rated = self.survey_.design.variables
        forbidden = [*forbidden, *(_among(self.rules_, self) if self.choices_ else self.rules_.pairs(rated))]
        return advise(self.survey_, self.regression_, wishes, k, locked, forbidden)

    def recommend(
        self,
        wishes: Mapping[str, Wish],
        k: int = 5,
        *,
        locked: Mapping[str, object] | None = None,
        forbidden: Iterable[Forbidden] = (),
    ) -> pd.DataFrame:
        """The `k` forms nearest to the wishes, best first. A wish is a rating, 'high' or 'low'.

        `locked` fixes elements' levels or numbers. Each of `forbidden` is an (element, level) that is ruled out,
        or two of them that cannot go together.
        `attrs["notices"]` says which wishes conflict and which forms the survey cannot separate.
        """
        advice = self.advise(wishes, k, locked=locked, forbidden=forbidden)
        table = advice.table(self.survey_)
        table.attrs["notices"] = [notice.text for notice in advice.notices]
        return table

    def profiles(self, forms: np.ndarray, level: float = 0.95) -> Profiles:
        """The predicted ratings of forms as `schema_` encodes them."""
        return profiles(self.survey_, self.regression_, forms, level)

    def predict(self, forms: Any) -> pd.DataFrame:
        """Each form's predicted rating on each word. `attrs["notices"]` names numbers beyond the surveyed range."""
        rows = as_frame(forms, self.schema_.names)
        values = self._encoded(rows)
        table = pd.DataFrame(self.profiles(values).estimate, index=rows.index, columns=self.survey_.words)
        table.attrs["notices"] = notices_beyond(self.schema_, values)
        return table

    def predict_interval(self, forms: Any, level: float = 0.95) -> np.ndarray:
        """(forms, words, 2): limits for the mean rating that people like the panel would give each form."""
        predicted = self.profiles(self._encoded(as_frame(forms, self.schema_.names)), level)
        return np.stack([predicted.low, predicted.high], axis=-1)

    def _encoded(self, rows: pd.DataFrame) -> np.ndarray:
        values = self.schema_.encode(rows).values
        if np.isnan(values).any():
            row, at = np.argwhere(np.isnan(values))[0]
            column = self.schema_.columns[at]
            expected = f"one of {quoted(column.levels, 10)}" if column.levels else "a number"
            raise InputError(f"Column '{column.name}', row {row + 1}: expected {expected}.")
        return values


AnyModel = KanseiModel | ChoiceModel
"""The study's model: of ratings, perhaps with choices beside them, or of choices alone."""
_Model = TypeVar("_Model", bound=AnyModel)


def ratings_of(model: AnyModel) -> KanseiModel | None:
    """The model of the ratings, if people gave any."""
    return model if isinstance(model, KanseiModel) else None


def choices_of(model: AnyModel) -> ChoiceModel | None:
    """The model of the choices, if people made any."""
    return model.choices_ if isinstance(model, KanseiModel) else model


def elements_of(model: AnyModel) -> Schema:
    """The elements of both surveys, the ratings' first, each with the levels that either survey showed."""
    columns = {column.name: column for column in model.schema_.columns}
    for column in model.choices_.schema_.columns if isinstance(model, KanseiModel) and model.choices_ else ():
        rated = columns.setdefault(column.name, column)
        if set(column.levels) - set(rated.levels):
            columns[column.name] = Column.of_levels(column.name, dict.fromkeys(rated.levels + column.levels))
    return Schema(tuple(columns.values()))


def variables_of(model: AnyModel) -> Variables:
    """What rules can name: the elements that have levels."""
    return Variables({column.name: column.levels for column in elements_of(model).columns if column.levels})


def with_rules(model: _Model, table: Any) -> _Model:
    """A copy of either model under some `Rules`, or those in a table."""
    variables, ruled = variables_of(model), copy(model)
    ruled.rules_ = table if isinstance(table, Rules) else read_rules(as_frame(table), variables)
    earlier = (notice for notice in model.notices_ if not notice.name.startswith("rules_"))
    ruled.notices_ = (*earlier, *validity_of(ruled.rules_, variables).notices())
    return ruled


def with_market(model: AnyModel, market: "Market") -> AnyModel:
    """A copy of a model with choices, whose batches compete in this market."""
    changed = copy(model)
    if isinstance(changed, KanseiModel):
        changed.choices_ = copy(changed.choices_)
    if choices := choices_of(changed):
        choices.market_ = market
    return changed


def _among(rules: Rules, model: KanseiModel) -> list[Forbidden]:
    """What some rules forbid among the rated levels, also by way of elements that only the choices have."""
    variables, rated = variables_of(model), model.survey_.design.variables.slots
    dead = [level for level in validity_of(rules, variables).dead if level in rated]
    return [*dead, *(pair for pair in rules.pairs(variables) if all(level in rated for level in pair))]


def _names(names: str | Iterable[object] | None) -> list[str]:
    return [] if names is None else [names] if isinstance(names, str) else [str(name) for name in names]
