"""What a user sets on the Kansei page: wishes, rules, a form of their own, and the plan of a survey."""

from dataclasses import dataclass, field, replace
from typing import Self

from core.brief import Brief, design_of, spelled
from core.errors import InputError
from core.kansei.forms.numbers import number_in
from core.kansei.forms.phone import is_phone
from core.kansei.forms.wishes import Wish, is_wish
from core.kansei.market.setting import Market
from core.kansei.model import KanseiModel
from core.kansei.pictures.album import Pictures
from core.kansei.plans.draft import DraftPlan
from core.rules import Rules, validity_of
from core.store import stored

PHONE_WISHES: dict[str, Wish] = {"Plain–Elegant": "high", "Simple–Complex": 3.5}
Level = tuple[str, str]
"""An element and one of its levels."""


@stored("kansei.brief")
@dataclass(frozen=True)
class KanseiBrief(Brief[KanseiModel]):
    """`design` holds the form that the user picked."""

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
    def of(cls, model: KanseiModel) -> Self:
        survey = model.survey_
        wishes: dict[str, Wish] = {survey.words[0]: "low" if survey.scales[0].lower_is_better else "high"}
        if is_phone(survey.design.levels) and set(PHONE_WISHES) <= set(survey.words):
            wishes = dict(PHONE_WISHES)
        return cls(design_of(model.schema_, survey.forms[0]), wishes=wishes, rules=model.rules_)

    def carried_to(self, model: KanseiModel) -> Self:
        carried = super().carried_to(model)
        # Nothing is wished behind the user's back, unless the survey has none of their words.
        if self.wishes.keys() & set(model.survey_.words):
            return carried
        return carried.put("wishes", self.of(model).wishes)

    def applicable(self, model: KanseiModel) -> tuple[Self, list[str]]:
        brief, dropped = super().applicable(model)
        words, levels = model.survey_.words, model.survey_.design.levels

        def exists(element: str, level: str) -> bool:
            if element in model.survey_.design.numbers:
                return number_in(level) is not None
            return level in levels.get(element, ())

        wishes = {
            word: wish
            for word, wish in self.wishes.items()
            if word in words and (wish is None or is_wish(wish))
        }
        locked = {element: level for element, level in self.locked.items() if exists(element, level)}
        # The form that is picked matters only while it is the one on show.
        dropped = dropped if self.picking else []
        dropped += [f"the wish for {word}" for word in self.stated if word not in wishes]
        dropped += [spell_lock(lock) for lock in self.locked.items() if lock[0] not in locked]
        rules, lost = self.rules.applicable(variables := model.survey_.design.variables)
        dropped += lost
        try:
            validity_of(rules, variables)
        except InputError as error:
            dropped.append(f"all rules ({error})")
            rules = Rules()
        picked = {element: level for element, level in brief.design.items() if level is not None}
        design = self.of(model).design | picked
        return replace(brief, design=design, wishes=wishes, locked=locked, rules=rules), dropped

    def apply(self, model: KanseiModel) -> KanseiModel:
        return model if self.rules == model.rules_ else model.with_rules(self.rules)

    def settings(self) -> Self:
        return type(self)(rules=self.rules)

    def describe(self, model: KanseiModel) -> list[tuple[str, str]]:
        if self.picking:
            return super().describe(model)
        lines = []
        for word, wish in self.stated.items():
            scale = model.survey_.scales[model.survey_.position(word)]
            lines.append((word, scale.extreme(wish == "high") if isinstance(wish, str) else spelled(wish)))
        rules = [*map(spell_lock, self.locked.items()), *(rule.text for rule in self.rules)]
        return lines + [("Rule", rule) for rule in rules]

    @property
    def stated(self) -> dict[str, float | str]:
        """The wishes of the words that are not free."""
        return {word: wish for word, wish in self.wishes.items() if wish is not None}

    def plan_for(self, model: KanseiModel) -> DraftPlan:
        """The user's plan, or else the one that the model's survey followed."""
        return self.plan or DraftPlan.of(model.survey_)


def spell_lock(lock: Level) -> str:
    return f"{lock[0]} is {lock[1]}"
