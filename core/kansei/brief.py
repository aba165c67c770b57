"""What a user sets on the Kansei page: wishes, rules, a form of their own, and the plan of a survey."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from core.brief import Brief, Cell, applicable_design, design_of, spelled
from core.errors import InputError
from core.kansei.choices.estimator import ChoiceModel
from core.kansei.choices.tasks import is_none
from core.kansei.forms.numbers import number_in
from core.kansei.forms.phone import is_phone
from core.kansei.forms.wishes import Wish, is_wish
from core.kansei.market.setting import NEAR, Market
from core.kansei.model import (
    AnyModel,
    choices_of,
    elements_of,
    ratings_of,
    variables_of,
    with_market,
    with_rules,
)
from core.kansei.pictures.album import Pictures
from core.kansei.plans.draft import DraftPlan
from core.rules import Rules, validity_of
from core.store import stored
from core.tables import Column

PHONE_WISHES: dict[str, Wish] = {"Plain–Elegant": "high", "Simple–Complex": 3.5}
Level = tuple[str, str]
"""An element and one of its levels."""


@stored("kansei.brief")
@dataclass(frozen=True)
class KanseiBrief(Brief[AnyModel]):
    """`design` holds the form that the user picked, and always the elements that only the choices have."""

    wishes: dict[str, Wish] = field(default_factory=dict)
    """By word. One that is left out is free."""
    locked: dict[str, str] = field(default_factory=dict)
    """Each locked element's level, or its number as text."""
    rules: Rules = field(default_factory=Rules)
    picking: bool = False
    """Whether the answer is about the picked form, rather than the best one for the wishes."""
    rank: int = 1
    """Which of the best forms the answer is about."""
    plan: DraftPlan | None = None
    """None until the user plans a survey."""
    market: Market = field(default_factory=Market)
    pictures: Pictures = field(default_factory=Pictures)

    @classmethod
    def of(cls, model: AnyModel) -> Self:
        ratings, choices = ratings_of(model), choices_of(model)
        design: dict[str, Cell] = {}
        wishes: dict[str, Wish] = {}
        market = Market.of(choices)
        if choices:
            design = _typical_product(choices)
        if ratings:
            survey = ratings.survey_
            design |= design_of(ratings.schema_, survey.forms[0])
            wishes = {survey.words[0]: "low" if survey.scales[0].lower_is_better else "high"}
            if is_phone(survey.design.levels) and set(PHONE_WISHES) <= set(survey.words):
                wishes, market = dict(PHONE_WISHES), replace(market, near=NEAR)
        design = {name: design[name] for name in elements_of(model).names}
        return cls(design, wishes=wishes, rules=model.rules_, market=market)

    def carried_to(self, model: AnyModel) -> Self:
        carried, ratings = super().carried_to(model), ratings_of(model)
        # Nothing is wished behind the user's back, unless the survey has none of their words.
        if ratings and self.wishes.keys() & set(ratings.survey_.words):
            return carried
        return carried.put("wishes", self.of(model).wishes)

    def applicable(self, model: AnyModel) -> tuple[Self, list[str]]:
        ratings, elements = ratings_of(model), elements_of(model)
        words, rated = (ratings.survey_.words, ratings.schema_.names) if ratings else ([], [])
        picking = self.picking or ratings is None

        def exists(element: str, level: str) -> bool:
            levels = model.schema_[element].levels
            return level in levels if levels else number_in(level) is not None

        wishes = {
            word: wish
            for word, wish in self.wishes.items()
            if word in words and (wish is None or is_wish(wish))
        }
        locked = {name: level for name, level in self.locked.items() if name in rated and exists(name, level)}
        cells = {
            name: _for_column(elements[name], cell) if name in elements.names else cell
            for name, cell in self.design.items()
        }
        picked, dropped = applicable_design(elements, cells)
        if not picking:
            # The picked form is not on show, but for the elements that only the choices have.
            unrated = {name: cells.get(name) for name in elements.names[len(rated) :]}
            dropped = applicable_design(elements, unrated)[1]
        dropped += [f"the wish for {word}" for word in self.stated if word not in wishes]
        dropped += [spell_lock(lock) for lock in self.locked.items() if lock[0] not in locked]
        rules, lost = self.rules.applicable(variables := variables_of(model))
        dropped += lost
        try:
            validity_of(rules, variables)
        except InputError as error:
            dropped.append(f"all rules ({error})")
            rules = Rules()
        market, lost = self.market.applicable(choices_of(model))
        design = self.of(model).design | {name: cell for name, cell in picked.items() if cell is not None}
        brief = replace(
            self, design=design, wishes=wishes, locked=locked, rules=rules, picking=picking, market=market
        )
        return brief, dropped + lost

    def apply(self, model: AnyModel) -> AnyModel:
        choices, market = choices_of(model), self.settings().market
        if choices and market != Market.of(choices):
            model = with_market(model, market)
        return model if self.rules == model.rules_ else with_rules(model, self.rules)

    def settings(self) -> Self:
        return type(self)(rules=self.rules, market=Market(self.market.rivals, self.market.costs))

    def describe(self, model: AnyModel) -> list[tuple[str, str]]:
        lines, ratings = super().describe(model), ratings_of(model)
        rules = [
            ("Rule", text)
            for text in (*map(spell_lock, self.locked.items()), *(rule.text for rule in self.rules))
        ]
        if self.picking or ratings is None:
            return lines + rules
        wished = []
        for word, wish in self.stated.items():
            scale = ratings.survey_.scales[ratings.survey_.position(word)]
            wished.append((word, scale.extreme(wish == "high") if isinstance(wish, str) else spelled(wish)))
        further = [line for line in lines if line[0] not in ratings.schema_.names]
        return wished + further + rules

    @property
    def stated(self) -> dict[str, float | str]:
        """The wishes of the words that are not free."""
        return {word: wish for word, wish in self.wishes.items() if wish is not None}

    def plan_for(self, model: AnyModel) -> DraftPlan:
        """The user's plan, or else the one that the model's survey followed."""
        ratings, choices = ratings_of(model), choices_of(model)
        return self.plan or DraftPlan.of(
            ratings.survey_ if ratings else None, choices.schema_ if choices else None
        )


def _for_column(column: Column, cell: Cell) -> Cell:
    """15 and the level '15' are one value, so it outlasts a switch between a quantity and levels."""
    if column.levels:
        return cell if cell is None else spelled(cell)
    number = number_in(cell) if isinstance(cell, str) else None
    return cell if number is None else number


def _typical_product(choices: ChoiceModel) -> dict[str, Cell]:
    """Of the first products shown, the best liked of those whose numbers, such as the price, are middling."""
    schema, shown = choices.schema_, choices.choices_.products[:100]
    middle = np.array([column.middle for column in schema.columns])
    shown = np.where(np.isnan(shown), middle, shown)[~is_none(shown)]
    spans = [np.inf if column.levels else column.high - column.low for column in schema.columns]
    gaps = (np.abs(shown - middle) / spans).sum(axis=1)
    shown = shown[gaps <= np.quantile(gaps, 0.1)]
    return design_of(
        schema, shown[(choices.coding_.matrix(shown) @ choices.tastes_[-1].mean(axis=0)).argmax()]
    )


def spell_lock(lock: Level) -> str:
    return f"{lock[0]} is {lock[1]}"
