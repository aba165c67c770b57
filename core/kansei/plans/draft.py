"""A survey's plan as its author typed it, with the products and the tasks that were chosen for it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, Self

import numpy as np
import pandas as pd

from core.errors import InputError
from core.kansei.forms.design import Design, level_name
from core.kansei.plans import planning, tasks
from core.kansei.plans.planning import MOST_PRODUCTS, PRODUCT, Plan, described, plan_survey
from core.kansei.plans.search import allowed_design, numbered
from core.kansei.plans.spelling import lines_of, parse_elements, parse_forbidden, spell_elements
from core.kansei.plans.tasks import ChoicePlan, plan_choices
from core.kansei.surveys.scales import ends_of
from core.kansei.surveys.survey import Survey
from core.rules import Pair, Rules
from core.store import Part, stored
from core.study import Progress, silent
from core.tables import Schema

RANGES = {
    "size": (2, MOST_PRODUCTS),
    "respondents": (1, 5000),
    "points": (2, 11),
    "alternatives": (2, tasks.MOST_ALTERNATIVES),
    "tasks_each": (1, tasks.MOST_TASKS),
    "versions": (1, tasks.MOST_VERSIONS),
}
"""The least and the most of each of a plan's numbers."""
_MOST_STOPS = 7


@stored("kansei.plan")
@dataclass(frozen=True)
class DraftPlan:
    """The texts have an entry a line. Products and tasks are kept, because people may be answering already."""

    elements: str = ""
    words: str = ""
    forbidden: str = ""
    size: int | None = None
    """How many products to show, or None for as few as will do."""
    respondents: int = 30
    products: dict[str, dict[str, str]] = field(default_factory=dict)
    """Each product's level of each element, by its name."""
    asks: Literal["ratings", "choices", "both"] = "ratings"
    points: int = 7
    """Ratings run from 1 to this."""
    choice_elements: str = ""
    """Further elements, such as a price, that only the choices have and that pictures need not show."""
    alternatives: int = 3
    tasks_each: int = 10
    versions: int = 10
    none: bool = False
    tasks: Part[pd.DataFrame] | None = None
    """`ChoicePlan.tasks`."""
    title: str = ""
    introduction: str = ""
    """What respondents read first."""

    def __post_init__(self) -> None:
        # The page's boxes keep to these, but a link may hold anything.
        for name, (least, most) in RANGES.items():
            if (value := getattr(self, name)) is not None and not least <= value <= most:
                raise InputError(
                    f"The plan's {name.replace('_', ' ')}: expected {least} to {most:,}, found {value}."
                )

    @classmethod
    def of(cls, survey: Survey | None, choices: Schema | None = None) -> Self:
        """The plan that a ratings survey followed, with the elements of a choice survey."""
        columns = choices.columns if choices else ()
        offered = {each.name: list(each.levels) or _few_of(each.stops) for each in columns}
        offered = {name: levels for name, levels in offered.items() if len(levels) > 1}
        if survey is None:
            return cls(spell_elements(offered), asks="choices")
        design, named = survey.design, survey.design.named(survey.forms)
        levels = {
            name: _few_of(np.unique(named[name]).tolist()) if name in design.numbers else each
            for name, each in design.levels.items()
            if len(each) > 1
        }
        products = {}
        if len(survey.forms) <= MOST_PRODUCTS:
            for at, product in enumerate(survey.products):
                products[product] = {name: level_name(named[name][at]) for name in levels}
        points = round(survey.scales[0].span) + 1
        return cls(
            spell_elements(levels),
            "\n".join(survey.words),
            products=products,
            asks="both" if choices else "ratings",
            points=points if RANGES["points"][0] <= points <= RANGES["points"][1] else cls.points,
            choice_elements=spell_elements({name: offered[name] for name in offered if name not in levels}),
        )

    @property
    def rates(self) -> bool:
        return self.asks != "choices"

    @property
    def chooses(self) -> bool:
        return self.asks != "ratings"

    @property
    def word_list(self) -> list[str]:
        return lines_of(self.words)

    def ends(self, word: str) -> tuple[str, str]:
        """What 1 and the highest point mean, as an upload of the answers will read them."""
        return ends_of(word, {}, 1, self.points)

    def levels(self, *, choices: bool = False) -> dict[str, list[str]]:
        """The elements as they were read, and with `choices` also those that only the choices have."""
        shared, own = parse_elements(self.elements), self._choices_only() if choices else {}
        return shared | {name: levels for name, levels in own.items() if name not in shared}

    def _choices_only(self) -> dict[str, list[str]]:
        try:
            return parse_elements(self.choice_elements)
        except InputError:
            # Without choices the page hides this text, so it must not stand in the way.
            if self.chooses:
                raise
            return {}

    def pairs(self, *, choices: bool = False) -> list[Pair]:
        """What the ratings, or the choices, must never show."""
        names = self.levels(choices=choices)
        pairs = parse_forbidden(self.forbidden, self.levels(choices=True))
        return [pair for pair in pairs if pair[0][0] in names and pair[1][0] in names]

    def rules(self) -> Rules:
        """The pairs that are never shown, which a model of the answers must not recommend either."""
        try:
            pairs = self.pairs(choices=self.chooses)
        except InputError:
            # The text is being edited, and no survey followed it.
            return Rules()
        ruled_out = {first for first, second in pairs if first == second}
        return Rules.excluding(pair for pair in pairs if ruled_out.isdisjoint(pair))

    def _allowed(self, *, choices: bool) -> tuple[Design, np.ndarray]:
        headings = tasks.HEADINGS if choices else planning.HEADINGS
        return allowed_design(self.levels(choices=choices), self.pairs(choices=choices), headings)

    def product_table(self) -> pd.DataFrame:
        """A row a product, under its name."""
        return pd.DataFrame([{PRODUCT: name} | form for name, form in self.products.items()])

    def asked_in(self, table: pd.DataFrame) -> bool:
        """Whether a survey's headings name this plan's elements, or its products and words."""
        columns, forms = set(table.columns), list(self.products.values())
        if self.chooses and self.tasks and set(self.tasks.value.columns) - set(tasks.HEADINGS) <= columns:
            return True
        if not (self.rates and forms):
            return False
        headings = " ".join(map(str, table.columns))
        named = all(name in headings for name in self.products) or PRODUCT in columns
        return set(forms[0]) <= columns or (named and any(word in headings for word in self.word_list))

    def scales_in(self, table: pd.DataFrame) -> dict[str, list[float]]:
        """The scale of each word whose answers fit it. The default says nothing, as nobody may have chosen it."""
        if self.points == DraftPlan.points:
            return {}
        answers = table[[word for word in self.word_list if word in table]].select_dtypes("number")
        return {
            word: [1, self.points] for word in answers if answers[word].dropna().between(1, self.points).all()
        }

    def standing(self) -> Plan | None:
        """The plan of its products, or None if it has none that answer to what is typed."""
        if not self.rates:
            return None
        design, clash = self._allowed(choices=False)
        forms = numbered(design, self.products.values(), clash)
        if forms is None or self.size not in (None, len(forms)):
            return None
        return described(design, forms, list(self.products), self.size)

    def choice_plan(self) -> ChoicePlan | None:
        """The plan of its tasks, or None if it has none that answer to what is typed."""
        if not self.chooses:
            return None
        design, clash = self._allowed(choices=True)
        if self.tasks is None:
            return None
        table, shape = self.tasks.value, (self.versions, self.tasks_each, self.alternatives)
        forms = numbered(design, table.iloc[:, 3:].to_dict("records"), clash)
        if forms is None or tuple(table.iloc[-1, :3]) != shape:
            return None
        return ChoicePlan(design, forms.reshape(*shape, -1), self.none)

    @property
    def outdated(self) -> bool:
        """Whether `planned` would choose anything afresh."""
        return (self.rates and self.standing() is None) or (self.chooses and self.choice_plan() is None)

    def planned(self, progress: Progress = silent) -> Self:
        """A copy with new products and tasks in place of those that no longer answer to what is typed."""
        plan = self
        if self.rates and self.standing() is None:
            table = plan_survey(self.levels(), products=self.size, forbidden=self.pairs()).products
            plan = replace(
                plan, products=table.set_index(PRODUCT).to_dict("index"), size=self.size and len(table)
            )
        if self.chooses and self.choice_plan() is None:
            chosen = plan_choices(
                self.levels(choices=True),
                alternatives=self.alternatives,
                tasks=self.tasks_each,
                versions=self.versions,
                forbidden=self.pairs(choices=True),
                progress=progress,
            )
            plan = replace(plan, tasks=Part.of(chosen.tasks))
        return plan


def _few_of(values: Sequence[float]) -> list[str]:
    """A number's levels: its values, or five of them from end to end."""
    count = len(values)
    picked = np.linspace(0, count - 1, count if count <= _MOST_STOPS else 5).round().astype(int)
    return [level_name(values[at]) for at in picked]
