"""Whether more people could still change the best form, and about how many it would take to be sure.

A form is settled when, with 95% confidence, no other beats it by a margin that matters. Without that margin an
element that makes no difference would keep a survey open for ever.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import ceil, log

import numpy as np
from scipy.linalg import block_diag

from core.kansei.brief import KanseiBrief
from core.kansei.choices.coding import Coding
from core.kansei.choices.logit import fit_logit
from core.kansei.choices.tasks import Choices
from core.kansei.forms.design import Design
from core.kansei.forms.search import BUDGET, Space, nearest
from core.rules import Forbidden, Pair
from core.store.questionnaires import MOST_PEOPLE, Person
from core.store.questions import Card, Questions

FEWEST_TO_TELL, FEWEST_TO_SETTLE = 10, 20
# A quarter of a point on a scale of 1 to 7, and the odds of winning 55% of choices between the two.
RATING_MARGIN, CHOICE_MARGIN = 1 / 24, log(55 / 45)
# The researcher looks after every person and stops at the first good news, so each look has to be surer than 95%.
_CONFIDENCE = 0.975
_RIVALS, _DRAWS, _FUTURES = 128, 600, 25


@dataclass(frozen=True)
class Outlook:
    """The best form so far, for one word, for the wishes or by the choices."""

    form: dict[str, str]
    more: int | None
    """About how many more people settle it. 0 if it is settled, None if a questionnaire cannot take enough."""

    @property
    def text(self) -> str:
        if self.more is None:
            return f"Needs over {MOST_PEOPLE:,} people"
        return f"About {self.more:,} more people" if self.more else "Settled"

    @property
    def sentence(self) -> str:
        if self.more is None:
            return "People disagree too much for the best form to be settled"
        return (
            f"About {self.more:,} more people should settle the best form"
            if self.more
            else "The best form is settled"
        )


@dataclass(frozen=True)
class Evidence:
    """The panel's part-worths, and how much each person pulls on them."""

    design: Design
    worths: np.ndarray
    """(words, slots). Choices have one word."""
    pulls: np.ndarray
    """(people, words, slots), whose cross product is the covariance of `worths`, clustered by respondent."""

    def outlook(
        self,
        wishes: Mapping[int, float | str],
        margin: float,
        forbidden: Iterable[Forbidden] = (),
        locked: Mapping[str, object] | None = None,
        scale: tuple[float, float] = (-100, 100),
    ) -> Outlook:
        """For wishes by the word's position. As on the page, 'high' aims at the scale's end or beyond."""
        design, words = self.design, list(wishes)
        unit, worths = np.eye(self.worths.shape[1]), self.worths[words]
        groups = [unit[:1], *(unit[design.slots(at)] for at in range(len(design.levels)))]
        space = Space.build(groups, design.clashes(forbidden, locked))
        lowest, highest = space.reach(worths)
        ends = {"low": np.minimum(lowest, scale[0]), "high": np.maximum(highest, scale[1])}
        target = np.array(
            [ends[wish][at] if isinstance(wish, str) else wish for at, wish in enumerate(wishes.values())]
        )
        marks = nearest(space, worths, target, _RIVALS, BUDGET // 20)[0]
        miss = worths @ marks.T - target[:, None]
        levels = [each[marks[0, design.slots(at)].argmax()] for at, each in enumerate(design.levels.values())]
        more = _more_people(miss, self._errors(words) @ marks.T, len(self.pulls), margin)
        return Outlook(dict(zip(design.levels, levels, strict=True)), more)

    def _errors(self, words: list[int]) -> np.ndarray:
        """(draws, words, slots) of how far the part-worths may be off, by Student's t."""
        random, people = np.random.default_rng(0), len(self.pulls)
        weights = random.normal(size=(_DRAWS, people))
        weights *= np.sqrt(people / random.chisquare(people - 1, (_DRAWS, 1)))
        return np.tensordot(weights, self.pulls[:, words], 1)


def _more_people(miss: np.ndarray, errors: np.ndarray, people: int, margin: float) -> int | None:
    """`miss` is (words, forms): how far each form's rating lies from the wish. `errors` has draws of its error."""
    miss, errors = miss.astype(np.float32), errors.astype(np.float32)

    def is_settled(estimate: np.ndarray, spread: np.ndarray) -> bool:
        distance = np.sqrt(((estimate + spread) ** 2).mean(axis=1))
        regret = distance[:, (estimate**2).sum(axis=0).argmin()] - distance.min(axis=1)
        return bool((regret <= margin).mean() >= _CONFIDENCE)

    def will_do(total: int) -> bool:
        """More people shrink the error, and move the estimate by as much as they remove from it."""
        spread, moves = (people / total) ** 0.5 * errors, (1 - people / total) ** 0.5 * errors[:_FUTURES]
        return sum(is_settled(miss + move, spread) for move in moves) > _FUTURES / 2

    if people >= FEWEST_TO_SETTLE and is_settled(miss, errors):
        return 0
    too_few, enough = max(people, FEWEST_TO_SETTLE - 1), MOST_PEOPLE
    if not will_do(enough):
        return None
    while enough > 1.05 * too_few + 1:
        middle = round((too_few * enough) ** 0.5)
        too_few, enough = (too_few, middle) if will_do(middle) else (middle, enough)
    step = 5 if enough - people <= 50 else 10 if enough - people <= 300 else 50
    return step * max(ceil((enough - people) / step), 1)


def _numbered(cards: Sequence[Card]) -> tuple[Design, np.ndarray]:
    levels = {name: list(dict.fromkeys(card.form[name] for card in cards)) for name in cards[0].form}
    return Design(levels), np.array(
        [[each.index(card.form[name]) for name, each in levels.items()] for card in cards]
    )


def ratings_evidence(questions: Questions, people: Sequence[Person]) -> Evidence:
    """From people who have finished. All rated the same products, so the panel's fit is the mean of their own."""
    design, forms = _numbered(list(questions.products.values()))
    rated = (
        dict(zip([each.product for each in person.screens], person.given, strict=True)) for person in people
    )
    ratings = np.array([[given[name] for name in questions.products] for given in rated], dtype=float)
    own = ratings.transpose(0, 2, 1) @ (design.expansion() @ np.linalg.pinv(design.coded(forms))).T
    return Evidence(design, own.mean(axis=0), (own - own.mean(axis=0)) / len(people))


def choices_evidence(questions: Questions, people: Sequence[Person]) -> Evidence:
    """From people who have finished, by the plain logit, which is quick enough to fit after each of them."""
    design, forms = _numbered(questions.every_card[len(questions.products) :])
    planned = forms.reshape(len(questions.versions), questions.tasks, -1, forms.shape[1]).astype(float)
    rated = len(questions.products)
    shown = np.array(
        [
            planned[person.version, each.task, list(each.order)]
            for person in people
            for each in person.screens[rated:]
        ]
    )
    shown = np.pad(shown, ((0, 0), (0, int(questions.none)), (0, 0)), constant_values=np.nan)
    choices = Choices(
        design.schema,
        products=np.concatenate(shown),
        sizes=np.full(len(shown), shown.shape[1]),
        chosen=np.array([position - 1 for person in people for (position,) in person.given[rated:]]),
        respondent=np.arange(len(people)).repeat(questions.tasks),
        keys=np.zeros(len(people)),
        columns={},
    )
    coding = Coding.of(choices)
    fit = fit_logit(coding.matrix(choices.products), choices, prior_variance=25)
    # The intercept's slot stays empty, and the weight of "none of these" belongs to no slot.
    slots = block_diag(np.zeros((1, 0)), *coding.bases, np.zeros((0, int(questions.none))))
    scores = fit.scores.reshape(len(people), questions.tasks, -1).sum(axis=1)
    pulls = (scores - scores.mean(axis=0)) @ fit.covariance @ slots.T
    return Evidence(design, (slots @ fit.weights)[None], pulls[:, None])


def outlooks(questions: Questions, people: Sequence[Person], brief: KanseiBrief) -> dict[str, Outlook]:
    """By what the form is best for: the wishes or else each word, and the choices. Empty while it is too soon.

    The brief's rules include the pairs that the questions never showed.
    """
    finished, found = [person for person in people if person.finished], {}
    if len(finished) < FEWEST_TO_TELL:
        return {}
    if questions.products:
        evidence, words = ratings_evidence(questions, finished), questions.words
        rules = _rules(evidence.design, brief)
        wishes = {at: brief.stated[word.name] for at, word in enumerate(words) if word.name in brief.stated}
        aims = (
            {"Your wishes": wishes}
            if wishes
            else {f"Highest {word.name}": {at: "high"} for at, word in enumerate(words)}
        )
        for aim, wished in aims.items():
            margin = RATING_MARGIN * (questions.points - 1)
            found[aim] = evidence.outlook(wished, margin, *rules, scale=(1, questions.points))
    if questions.versions:
        evidence = choices_evidence(questions, finished)
        rules = _rules(evidence.design, brief)
        found["Being chosen"] = evidence.outlook({0: "high"}, CHOICE_MARGIN, *rules)
    return found


def _rules(design: Design, brief: KanseiBrief) -> tuple[list[Pair], dict[str, str]]:
    """What is forbidden and what is locked, as far as it concerns the levels that were asked about."""
    locked = {name: level for name, level in brief.locked.items() if level in design.levels.get(name, ())}
    return brief.rules.applicable(design.variables)[0].pairs(design.variables), locked
