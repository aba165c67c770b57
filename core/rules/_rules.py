"""Rules as users state them. They refer to variables and options by name, so they outlast a refit."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Literal

import numpy as np
import pandas as pd
from pydantic import TypeAdapter

from core.errors import InputError, quoted
from core.rules._variables import Choice, Variables, rows_of
from core.study import ExtraTable
from core.tables import find_column

Kind = Literal["requires", "excludes", "withdrawn"]
Pair = tuple[tuple[str, Any], tuple[str, Any]]
Forbidden = Pair | tuple[str, Any]
"""Two options that cannot go together, or one that is ruled out."""
RULE_HEADINGS = ("Node", "Option", "Rule", "Other node", "Other option")
RULES_TABLE = ExtraTable(
    "rules",
    "Rules",
    "Columns Node, Option, Rule (requires, excludes or ruled out), Other node and Other option.",
    in_brief=True,
    headings=RULE_HEADINGS,
    as_written=True,
)
_KINDS: dict[str, Kind] = {
    "requires": "requires",
    "excludes": "excludes",
    "ruled out": "withdrawn",
    "withdrawn": "withdrawn",
}
# The same columns, as a designer of forms calls them.
_ELEMENT_HEADINGS = ("Element", "Level", "Rule", "Other element", "Other level")


@dataclass(frozen=True)
class Rule:
    """An option requires any one of `others`, excludes them all, or is withdrawn: ruled out whatever else is chosen."""

    node: str
    option: str
    kind: Kind
    other: str = ""
    others: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        """The rule in a line."""
        if self.kind == "withdrawn":
            return f"{self.node}: {self.option} is ruled out"
        joined = (" or " if self.kind == "requires" else " and ").join(self.others)
        return f"{self.node}: {self.option} {self.kind} {self.other}: {joined}"

    def barred(self, variables: Variables) -> list[Choice]:
        """The choices that cannot go with this rule's option. One that is withdrawn cannot go with itself."""
        if self.kind == "withdrawn":
            return [(self.node, self.option)]
        options, are_barred = variables.options[self.other], self.kind == "excludes"
        return [(self.other, option) for option in options if (option in self.others) == are_barred]

    def spelled(self, variables: Variables) -> "Rule":
        """The rule in the variables' own spelling. Unknown names are refused."""
        node, option = variables.spelled(self.node, self.option)
        if self.kind == "withdrawn":
            return Rule(node, option, self.kind)
        if not (self.other and self.others and all(self.others)):
            raise InputError(
                f"Say what '{node}: {option}' {self.kind}, with another node and its option. "
                "If it can never be had, the rule is 'ruled out'."
            )
        others = [variables.spelled(self.other, other) for other in self.others]
        if others[0][0] == node:
            raise InputError(
                f"Both sides of the rule belong to '{node}', whose options never go together anyway. "
                "Choose one side elsewhere."
            )
        return Rule(node, option, self.kind, others[0][0], tuple(other for _, other in others))


_JSON = TypeAdapter(tuple[Rule, ...])
_parsed = lru_cache(64)(_JSON.validate_json)


@dataclass(frozen=True)
class Rules:
    """Some rules. They are held as one text, because a brief is written and compared at every click."""

    json: str = "[]"

    def __post_init__(self) -> None:
        _parsed(self.json)

    def __iter__(self) -> Iterator[Rule]:
        return iter(_parsed(self.json))

    def __len__(self) -> int:
        return len(_parsed(self.json))

    @classmethod
    def of(cls, rules: Iterable[Rule]) -> "Rules":
        """Rules of one kind for one option and one other variable become one, over all their options."""
        merged: dict[Rule, tuple[str, ...]] = {}
        for rule in rules:
            key = replace(rule, others=())
            merged[key] = tuple(dict.fromkeys((*merged.get(key, ()), *rule.others)))
        return cls(_JSON.dump_json(tuple(replace(key, others=own) for key, own in merged.items())).decode())

    @classmethod
    def excluding(cls, pairs: Iterable[Pair]) -> "Rules":
        """A rule against each pair, whichever way round it is written."""
        once: dict[frozenset[Choice], Rule] = {}
        for (node, option), (other, barred) in pairs:
            rule = Rule(node, str(option), "excludes", other, (str(barred),))
            once.setdefault(frozenset(((node, option), (other, barred))), rule)
        return cls.of(once.values())

    def without(self, rule: Rule, variables: Variables) -> "Rules":
        """Less one of the `applicable` rules, which may stand here in another spelling or with more options."""

        def is_it(own: Rule) -> bool:
            usable, _ = _applicable.__wrapped__(Rules.of([own]), variables)
            return any(replace(part, others=rule.others) == rule for part in usable)

        return Rules.of(own for own in self if not is_it(own))

    def pairs(self, variables: Variables) -> list[Pair]:
        """Every two choices that the rules keep apart."""
        return [((rule.node, rule.option), barred) for rule in self for barred in rule.barred(variables)]

    def applicable(self, variables: Variables) -> tuple["Rules", list[str]]:
        """The rules as far as these variables have their options, and the rest in words."""
        kept, dropped = _applicable(self, variables)
        return kept, list(dropped)

    def table(self) -> pd.DataFrame:
        """The rules as `read_rules` takes them."""
        rows = [
            (rule.node, rule.option, rule.kind, rule.other, other)
            for rule in self
            for other in rule.others or ("",)
        ]
        return pd.DataFrame(rows, columns=list(RULE_HEADINGS))


@lru_cache(256)
def _applicable(rules: Rules, variables: Variables) -> tuple[Rules, list[str]]:
    kept, dropped = [], []
    for rule in rules:
        lost = []
        for other in rule.others or ("",):
            try:
                kept.append(replace(rule, others=(other,)).spelled(variables))
            except InputError:
                lost.append(other)
        if lost:
            dropped.append(f"the rule '{replace(rule, others=tuple(lost)).text}'")
    return Rules.of(kept), dropped


def read_rules(table: pd.DataFrame, variables: Variables) -> Rules:
    """The rules in a table with the `RULE_HEADINGS`. Without a column Rule, each row is a forbidden pair."""
    columns = [
        find_column(name, table.columns) or find_column(alike, table.columns)
        for name, alike in zip(RULE_HEADINGS, _ELEMENT_HEADINGS, strict=True)
    ]
    has_kinds = columns[2] is not None
    if None in columns[:2] or (not has_kinds and (None in columns[3:] or table.shape[1] > 4)):
        raise InputError(
            f"A table of rules needs the columns {', '.join(RULE_HEADINGS)}, but this one has "
            f"{quoted(table.columns, 8)}. Rename its columns."
        )
    rules = []
    for number, (node, option, word, other, barred) in rows_of(table, columns):
        if not (node or option or word or other or barred):
            continue
        try:
            if (kind := _KINDS.get(word.casefold().removeprefix("is ") if has_kinds else "excludes")) is None:
                raise InputError(f"'{word}' is no kind of rule. Write one of {quoted(_KINDS)}.")
            if kind == "withdrawn" and (other or barred):
                raise InputError("An option is ruled out whatever else is chosen. Empty the other node.")
            rules.append(Rule(node, option, kind, other, (barred,)).spelled(variables))
        except InputError as error:
            raise InputError(f"The rules, row {number}: {error}") from None
    return Rules.of(rules)


def _as_pair(forbidden: Any) -> Pair:
    """An option that is ruled out cannot go with itself."""
    match forbidden:
        case [[str(node), option], [str(other), barred]]:
            return (node, option), (other, barred)
        case [str(node), option] | [[str(node), option]]:
            return (node, option), (node, option)
    raise InputError(
        "Forbid one option like [('Body', 'Glass')], or two together like [(('Body', 'Glass'), ('Lid', 'Cork'))]. "
        f"The list holds {forbidden!r}."
    )


def allowed_tables(
    forbidden: Iterable[Forbidden], locate: Callable[[str, Any], tuple[int, int]], sizes: Sequence[int]
) -> dict[tuple[int, int], np.ndarray]:
    """For each two variables that a rule links, lower number first: whether each two of their options may meet."""
    allowed: dict[tuple[int, int], np.ndarray] = {}
    for pair in map(_as_pair, forbidden):
        (first, option), (second, other) = sorted(locate(*choice) for choice in pair)
        table = allowed.setdefault((first, second), np.ones((sizes[first], sizes[second]), dtype=bool))
        table[option, other] = False
    return allowed
