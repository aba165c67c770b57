"""The model of a choice survey: each person's own part-worths, and the shares that follow from them."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd
from scipy.special import expit, logit, ndtri

from core.chunks import chunks
from core.errors import InputError, Notice, quoted
from core.kansei.base import SurveyModel
from core.kansei.choices import checks, worths
from core.kansei.choices.coding import Coding
from core.kansei.choices.logit import bends_of, fit_logit, probabilities
from core.kansei.choices.posterior import Posterior, sample
from core.kansei.choices.reading import digests, products_in, tasks_in
from core.kansei.choices.roles import suggest
from core.kansei.choices.stored import choices_in, without_names
from core.kansei.choices.tasks import Choices, is_none
from core.kansei.forms.numbers import notices_beyond
from core.kansei.surveys.exports import tidied
from core.kansei.willingness import price_element, willingness_to_pay
from core.rules import Rules
from core.store import stored
from core.study import Progress, Task, silent
from core.tables import as_frame, find_columns
from core.validation import one_blas_thread

if TYPE_CHECKING:
    from core.kansei.market import Market

_CELLS_AT_ONCE = 2_000_000
_STRANGERS = 4_000


@stored("kansei.choice_model")
class ChoiceModel(SurveyModel):
    """A hierarchical Bayes logit. A number is a straight line unless the choices clearly bend it, or `straight`."""

    choices_: Choices
    coding_: Coding
    posterior_: Posterior
    rules_: Rules
    market_: "Market | None"
    """The rivals and costs that it came with, which give a brief its first values."""

    def __init__(self, *, straight: bool = False, random_state: int = 0) -> None:
        self.straight, self.random_state = straight, random_state

    def fit(
        self,
        table: Any,
        *,
        respondent: str | None = None,
        task: str | None = None,
        chosen: str | None = None,
        elements: Sequence[str] | None = None,
        continuous: Sequence[str] | None = None,
    ) -> Self:
        """Fit a table with a row for each alternative. A row whose elements are all empty is 'none of these'.

        Without `task`, `chosen` or `elements`, the roles are worked out as in an upload. `continuous` names the
        elements that are quantities; by default they are the numbers that do not run 1, 2, 3 like codes.
        """
        table = as_frame(table)
        named = {"respondent": respondent, "task": task, "chosen": chosen, "elements": elements}
        roles = {
            role: find_columns([names] if isinstance(names, str) else names, table.columns)
            for role, names in named.items()
            if names is not None
        }
        if not {"task", "chosen", "elements"} <= roles.keys():
            roles = suggest(tidied(table)[0], roles) or {}
        if "chosen" not in roles:
            raise InputError("No column marks one chosen row in each task. Name it with `chosen`.")
        survey = Task(table, roles)
        choices, notices = choices_in(survey, None if continuous is None else list(continuous))
        self.fit_choices(without_names(choices, survey), notices)
        # Until it is saved, the model also knows those whom the table calls by name.
        self._keys = choices.keys
        return self

    def fit_choices(
        self, choices: Choices, notices: Iterable[Notice] = (), progress: Progress = silent
    ) -> Self:
        """Fit a survey that is already encoded."""
        checks.check_size(choices)
        with one_blas_thread():
            coding = Coding.of(choices, {} if self.straight else bends_of(choices))
            posterior = sample(coding.matrix(choices.products), choices, self.random_state, progress)
        vars(self).pop("_weights", None)
        self.choices_, self.coding_, self.posterior_, self.rules_ = choices, coding, posterior, Rules()
        self._reopened()
        self.schema_, self.n_rows_, self.market_ = choices.schema, len(choices.products), None
        self.notices_ = (*notices, *checks.notices_about(choices, coding, posterior))
        return self

    def _reopened(self) -> None:
        self._keys = self.choices_.keys

    def _people(self, keys: np.ndarray) -> np.ndarray:
        """The place in `tastes_` of the respondents with these digests, or -1 for a stranger."""
        own = self._keys
        known = pd.Series(np.arange(len(own)), own)[(own != 0) & (self.tastes_.shape[1] == len(own))]
        return known[~known.index.duplicated(keep=False)].reindex(keys, fill_value=-1).to_numpy()

    @property
    def tastes_(self) -> np.ndarray:
        """(draws, people, weights): draws of each person's weights for the columns of `coding_`."""
        return self.posterior_.tastes

    @cached_property
    def _weights(self) -> np.ndarray:
        """(draws, people): the Bayesian bootstrap, which carries a share from the respondents to people like them."""
        draws, people, _ = self.tastes_.shape
        return np.random.default_rng(self.random_state).dirichlet(np.ones(people), draws).astype(np.float32)

    def people_weights(self) -> np.ndarray:
        """(draws, people): how much each person counts in each draw of a share."""
        return self._weights

    def share_draws(self, products: np.ndarray) -> np.ndarray:
        """(draws, products): the shares of encoded products among people like those surveyed."""
        if is_none(products).any() and not self.coding_.offers_none:
            raise InputError(
                f"Row {is_none(products).argmax() + 1} is empty, which stands for 'none of these'. "
                "The survey never offered that, so leave the row out."
            )
        matrix, (draws, people, _) = self.coding_.matrix(products).astype(np.float32), self.tastes_.shape
        shares = np.empty((draws, len(products)))
        for some in chunks(draws, max(1, _CELLS_AT_ONCE // (8 * people * len(products)))):
            odds = matrix @ self.tastes_[some].transpose(0, 2, 1)
            odds -= odds.max(axis=1, keepdims=True)
            np.exp(odds, out=odds)
            shares[some] = (odds @ (self._weights[some] / odds.sum(axis=1))[:, :, None])[:, :, 0]
        return shares / shares.sum(axis=1, keepdims=True)

    @staticmethod
    def share_limits(draws: np.ndarray, level: float = 0.95) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The mean of draws of shares along the first axis, and its limits."""
        # Normal on the scale of log odds: the outer quantiles of a few hundred draws would jitter as a slider moves.
        odds, mean = logit(draws.clip(1e-12, 1 - 1e-12)), draws.mean(axis=0)
        centre, reach = odds.mean(axis=0), ndtri((1 + level) / 2) * odds.std(axis=0, ddof=1)
        return mean, np.minimum(expit(centre - reach), mean), np.maximum(expit(centre + reach), mean)

    def shares(self, products: Any, level: float = 0.95) -> pd.DataFrame:
        """Each product's `share` of preference in a market of these rows, with `low` and `high`.

        `attrs["notices"]` names numbers beyond the surveyed range.
        """
        rows = as_frame(products, self.schema_.names)
        if not len(rows):
            raise InputError("A market needs at least one product.")
        values = products_in(self.schema_, rows)
        # An element may be empty only if the survey showed products without it.
        needed = ~np.isnan(self.choices_.products[~is_none(self.choices_.products)]).any(axis=0)
        for row, at in np.argwhere(np.isnan(values) & needed & ~is_none(values)[:, None])[:1]:
            raise InputError(
                f"Column '{self.schema_.names[at]}', row {row + 1} is empty. Fill it in, or empty the whole row for "
                "'none of these'."
            )
        limits = self.share_limits(self.share_draws(values), level)
        table = pd.DataFrame(dict(zip(("share", "low", "high"), limits, strict=True)), rows.index)
        table.attrs["notices"] = notices_beyond(self.schema_, values)
        return table

    def estimable(self, products: np.ndarray) -> np.ndarray:
        """Which encoded products keep confounded elements in combinations like the survey's."""
        gaps = self.coding_.matrix(products) - self.coding_.matrix(self.choices_.products[:1])
        return (np.abs(gaps @ self.posterior_.unknown) < 1e-6).all(axis=1)

    def predict_proba(self, table: Any) -> np.ndarray:
        """Each row's probability within its task. A respondent of the survey is answered by their own part-worths."""
        table = as_frame(table)
        task, keys = tasks_in(table, self.choices_.columns)
        order = np.argsort(task, kind="stable")
        result, sizes = np.empty(len(table)), np.bincount(task)
        products = products_in(self.schema_, table)[order]
        result[order] = self.probabilities(products, sizes, keys[order][np.cumsum(sizes) - sizes])
        return result

    def probabilities(self, products: np.ndarray, sizes: np.ndarray, keys: np.ndarray) -> np.ndarray:
        """`predict_proba` for encoded products that follow each other by task, and each task's respondent's digest."""
        person, everyone = self._people(keys), self.tastes_.reshape(-1, self.coding_.width)
        strangers = everyone[np.random.default_rng(self.random_state).permutation(len(everyone))[:_STRANGERS]]
        matrix, result = self.coding_.matrix(products).astype(np.float32), np.empty(len(products))
        person_of_row = np.repeat(person, sizes)
        rows_of = pd.Series(person_of_row).groupby(person_of_row).indices
        for at, tasks in pd.Series(person).groupby(person).indices.items():
            tastes, ends = strangers if at < 0 else self.tastes_[:, at], np.r_[0, np.cumsum(sizes[tasks])]
            for some in chunks(len(tasks), _CELLS_AT_ONCE // (4 * len(tastes))):
                rows = rows_of[at][ends[some.start] : ends[min(some.stop, len(tasks))]]
                result[rows] = probabilities(matrix[rows] @ tastes.T, sizes[tasks[some]]).mean(
                    axis=1, dtype=float
                )
        return probabilities(np.log(result + 1e-30), sizes) if len(result) else result

    def worth_draws(self, *, slopes: bool = True) -> pd.DataFrame:
        """The population's mean part-worths: a row for each element and level, and a column for each draw."""
        means = self.posterior_.means.reshape(-1, self.coding_.width)
        return worths.contrasts(self.schema_, self.coding_, slopes=slopes) @ means.T

    def part_worths(self, level: float = 0.95, *, slopes: bool = True) -> pd.DataFrame:
        """The mean part-worths with their limits, and in `spread` their standard deviation between people.

        A number has its slope 'per unit', and a bent one also its worth at each knot. Without `slopes`, only those.
        """
        draws = self.worth_draws(slopes=slopes)
        contrasts = worths.contrasts(self.schema_, self.coding_, slopes=slopes).to_numpy()
        some = self.tastes_[:: len(self.tastes_) // 20]
        estimate, reach = draws.mean(axis=1), ndtri((1 + level) / 2) * draws.std(axis=1)
        columns = {"estimate": estimate, "low": estimate - reach, "high": estimate + reach}
        spread = np.sqrt(np.mean([(each @ contrasts.T).var(axis=0) for each in some], axis=0))
        return pd.DataFrame(columns).assign(spread=spread).reset_index()

    @property
    def part_worths_(self) -> pd.DataFrame:
        """`part_worths()` with its defaults."""
        return self.part_worths()

    def individual_part_worths(self, respondents: Any = None, *, slopes: bool = True) -> pd.DataFrame:
        """The posterior means of some respondents, as the table calls them. By default everyone's, as they appear."""
        contrasts = worths.contrasts(self.schema_, self.coding_, slopes=slopes)
        own = (contrasts @ self.tastes_.mean(axis=0, dtype=float).T).T
        if respondents is None:
            # Plain numbers would invite a join with the table's own, which need not run 1, 2, 3.
            return own.set_axis([f"Person {at + 1}" for at in range(len(own))])
        names = pd.Series(respondents, name="respondent").drop_duplicates()
        if ((people := self._people(digests(names))) < 0).any():
            raise InputError(f"The model knows no respondent {quoted(names[people < 0])}.")
        return own.iloc[people].set_axis(pd.Index(names))

    def plain_logit(self) -> pd.DataFrame:
        """The maximum likelihood logit with straight lines and one taste for all. `attrs` has its `log_likelihood`."""
        coding = Coding.of(self.choices_)
        fit = fit_logit(coding.matrix(self.choices_.products), self.choices_)
        contrasts = worths.contrasts(self.schema_, coding, slopes=True)
        error = ((contrasts @ fit.covariance) * contrasts).sum(axis=1) ** 0.5
        table = pd.DataFrame({"estimate": contrasts @ fit.weights, "error": error}).reset_index()
        table.attrs["log_likelihood"] = fit.log_likelihood
        return table

    def price_element(self) -> str | None:
        """The number whose name says that it is the price, if there is one."""
        return price_element(self.schema_)

    def willingness_to_pay(self, price: str | None = None, level: float = 0.95) -> pd.DataFrame:
        """What the average taste would pay for each level. An `InputError` says why the survey cannot tell."""
        return willingness_to_pay(self.schema_, self.worth_draws(), price, level)
