"""What a questionnaire asks, and the order in which one person meets it. Nothing here changes once it is open."""

from dataclasses import dataclass, field
from random import Random

from core.errors import InputError


@dataclass(frozen=True)
class Card:
    """A product as respondents see it."""

    form: dict[str, str]
    picture: str = ""
    """The key of its picture, if it has one."""


@dataclass(frozen=True)
class Word:
    """A scale's heading in the table of answers, and what its two ends are called."""

    name: str
    low: str
    high: str


@dataclass(frozen=True)
class Screen:
    """A product to rate, or a task with its alternatives in the order shown."""

    product: str | None = None
    task: int = 0
    order: tuple[int, ...] = ()


@dataclass(frozen=True)
class Questions:
    """Ratings of `products`, choices from one of the `versions`, or both."""

    title: str
    introduction: str = ""
    products: dict[str, Card] = field(default_factory=dict)
    words: tuple[Word, ...] = ()
    points: int = 7
    versions: tuple[tuple[tuple[Card, ...], ...], ...] = ()
    """Each is a list of tasks, and a task is a list of alternatives."""
    none: bool = False
    """Whether each task ends with "none of these"."""

    @property
    def tasks(self) -> int:
        """How many choices each person makes."""
        return len(self.versions[0]) if self.versions else 0

    @property
    def length(self) -> int:
        """How many screens each person answers."""
        return len(self.products) + self.tasks

    @property
    def every_card(self) -> list[Card]:
        """The products to rate, and then the alternatives of every version."""
        return [
            *self.products.values(),
            *(card for tasks in self.versions for task in tasks for card in task),
        ]

    def deal(self, version: int, random: Random) -> list[Screen]:
        """One person's screens. Ratings come first, so that a first impression is not coloured by comparisons."""
        ratings = [Screen(product) for product in self.products]
        choices = [
            Screen(task=at, order=tuple(random.sample(range(len(cards)), len(cards))))
            for at, cards in enumerate(self.versions[version] if self.versions else ())
        ]
        random.shuffle(ratings)
        random.shuffle(choices)
        return ratings + choices

    def cards(self, version: int, screen: Screen) -> list[Card]:
        """What a screen shows, in order."""
        if screen.product is not None:
            return [self.products[screen.product]]
        return [self.versions[version][screen.task][at] for at in screen.order]

    def checked(self, screen: Screen, given: list[str]) -> list[int]:
        """An answer as numbers: a rating for each word, or the position of the choice, "none" being the last."""
        if screen.product is None:
            count, most, remedy = 1, len(screen.order) + self.none, "Please choose one."
        else:
            count, most, remedy = len(self.words), self.points, "Please answer every line."
        offered = set(map(str, range(1, most + 1)))
        if len(given) < count or not offered.issuperset(given[:count]):
            raise InputError(remedy)
        return [int(value) for value in given[:count]]
