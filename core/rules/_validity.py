"""What rules leave possible: valid products, blocked options with their reasons, and the fewest changes.

A set of options is an integer with a bit for each slot. A product has one bit for each variable.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise

import numpy as np

from core.errors import InputError, Notice, quoted
from core.rules._rules import Rule, Rules
from core.rules._solver import least_cost
from core.rules._variables import Choice, Variables

Allowed = Mapping[str, Collection[str]]
"""The options that a customer's answers leave, for each variable that has an answer."""
# A search that has not ended by then goes to the solver, which is slower to start but learns from dead ends.
_MOST_STEPS = 5_000
_MOST_NAMED = 8


def _slots(bits: int) -> Iterator[int]:
    while bits:
        yield (bits & -bits).bit_length() - 1
        bits &= bits - 1


def because(rules: Iterable[Rule]) -> str:
    """Some rules in a line."""
    return "; ".join(rule.text for rule in rules)


@dataclass(frozen=True)
class Outlook:
    """What taking each option in place of its variable's present one would mean."""

    blocked: dict[Choice, tuple[Rule, ...]]
    """The options that lead to no valid product, each with rules that suffice to block it, none to spare."""
    forced: dict[Choice, dict[str, str]]
    """For options that the rest of the product does not go with, the other parts that would change."""


class Validity:
    """Some rules, which must be spelled as in the variables. Rules that leave no product at all are refused."""

    def __init__(self, rules: Rules, variables: Variables) -> None:
        self.rules, self.variables = rules, variables
        self._masks = [(1 << end) - (1 << start) for start, end in pairwise(variables.starts)]
        self._everything = (1 << len(variables.choices)) - 1
        self._bars = {
            rule: (variables.slots[rule.node, rule.option], self._bits(rule.barred(variables)))
            for rule in rules
        }
        self._clashes = self._clashes_of(self._bars)
        self._ruled = sum({self._masks[variables.owners[slot]] for slot in self._clashes})
        self._firsts = sum(mask & -mask for mask in self._masks)
        self._valid: int | None = None
        self._valid, seen = self._search(self._everything, self._clashes)
        if self._valid is None:
            named = quoted((rule.text for rule in self._culprits(self._everything, seen)), _MOST_NAMED)
            raise InputError(f"These rules contradict each other and leave no product: {named}. Remove one.")

    def _bits(self, choices: Iterable[Choice]) -> int:
        return sum({1 << self.variables.slots[choice] for choice in choices})

    def _named(self, product: int) -> dict[str, str]:
        return dict(self.variables.choices[slot] for slot in _slots(product))

    def _domain(self, allowed: Allowed) -> int:
        answered = sum(self._masks[self.variables.positions[name]] for name in allowed)
        chosen = self._bits((name, option) for name, options in allowed.items() for option in options)
        return self._everything & ~answered | chosen

    def _clashes_of(self, rules: Iterable[Rule]) -> dict[int, int]:
        clashes: dict[int, int] = defaultdict(int)
        for slot, barred in map(self._bars.__getitem__, rules):
            clashes[slot] |= barred
            for other in _slots(barred):
                clashes[other] |= 1 << slot
        return dict(clashes)

    def _search(
        self, domain: int, clashes: dict[int, int], start: int | None = None, costs: Sequence[float] = ()
    ) -> tuple[int | None, int]:
        """A valid product within a domain, if there is one, and the options of every variable that was looked at.

        It starts from a valid product and decides again only the variables whose option has been ruled out. The
        others go together already, so nothing is missed, and most searches end after a step or two.
        """
        masks, owners = self._masks, self.variables.owners
        product = start or self._valid or self._firsts
        stack, seen = [(domain, product, 0 if self._valid else product & self._ruled)], 0
        for _ in range(_MOST_STEPS):
            if not stack:
                return None, seen
            left, product, undecided = stack.pop()
            if not (undecided := undecided | product & ~left):
                return product, seen
            mask = min(
                (masks[owners[slot]] for slot in _slots(undecided)), key=lambda m: (m & left).bit_count()
            )
            seen |= mask
            options = list(_slots(mask & left))
            if costs:
                options.sort(key=costs.__getitem__)
            for slot in reversed(options):
                bit = 1 << slot
                after = (left & ~mask | bit) & ~clashes.get(slot, 0)
                stack.append((after, product & ~mask | bit, undecided & ~mask))
        return self._solved(domain, clashes, np.zeros(len(owners))), self._everything

    def _solved(self, domain: int, clashes: dict[int, int], costs: np.ndarray) -> int | None:
        usable = np.zeros(len(costs), bool)
        usable[list(_slots(domain))] = True
        barred = {slot: list(_slots(bits)) for slot, bits in clashes.items()}
        slots = least_cost(self.variables.owners, barred, np.where(usable, costs, np.inf))
        return None if slots is None else sum(1 << slot for slot in slots)

    def _culprits(self, domain: int, seen: int) -> tuple[Rule, ...]:
        """Rules that leave no product in a domain, none to spare. A search that found none had `seen` enough."""
        rules = [
            rule
            for rule, (slot, barred) in self._bars.items()
            if (seen & domain) >> slot & 1 and barred & seen & domain
        ]
        for rule in rules[::-1] if len(rules) > 1 else ():
            others = [other for other in rules if other is not rule]
            if self._search(domain, self._clashes_of(others))[0] is None:
                rules = others
        return tuple(rules)

    def against(self, allowed: Allowed) -> tuple[Rule, ...]:
        """The rules by which some answers leave no valid product. Empty if they leave one."""
        product, seen = self._search(domain := self._domain(allowed), self._clashes)
        return self._culprits(domain, seen) if product is None else ()

    def _changes(
        self, domain: int, start: int | None, costs: Sequence[float]
    ) -> Iterator[tuple[int, int, int | None, int]]:
        """Each slot that does not simply fit into the product `start`: its domain, then what `_search` returns."""
        for slot in _slots(self._ruled if start else self._everything):
            mask = self._masks[self.variables.owners[slot]]
            if not start or self._clashes.get(slot, 0) & (start & ~mask | 1 << slot):
                own = domain & ~mask | 1 << slot
                yield slot, own, *self._search(own, self._clashes, start, costs)

    def blocked(self, allowed: Allowed) -> list[Choice]:
        """The options of `outlook` that are blocked, without their reasons."""
        start = self._search(domain := self._domain(allowed), self._clashes)[0]
        return [
            self.variables.choices[slot]
            for slot, _, changed, _ in self._changes(domain, start, ())
            if not changed
        ]

    def outlook(
        self, allowed: Allowed, product: Mapping[str, str] | None = None, costs: Sequence[float] = ()
    ) -> Outlook:
        """Every option, given the answers about the other variables.

        Where an option forces other parts of `product` to change, their options are tried in order of `costs`, which
        has a number for each slot.
        """
        domain, choices, found = self._domain(allowed), self.variables.choices, Outlook({}, {})
        parts = self._domain({name: [option] for name, option in (product or {}).items()})
        start = self._search(domain & parts, self._clashes)[0] or self._search(domain, self._clashes)[0]
        for slot, own, changed, seen in self._changes(domain, start, costs):
            if changed is None:
                found.blocked[choices[slot]] = self._culprits(own, seen)
            elif start and product:
                others = self._named(changed & ~start & ~self._masks[self.variables.owners[slot]])
                found.forced[choices[slot]] = {name: new for name, new in others.items() if name in product}
        return found

    def cheapest(self, allowed: Allowed, costs: np.ndarray) -> dict[str, str] | None:
        """The valid product of least cost, given a cost for each slot. An infinite one rules its option out."""
        product = self._solved(self._domain(allowed), self._clashes, costs)
        return None if product is None else self._named(product)

    def fewest_changes(
        self, allowed: Allowed, wanted: Choice, reluctance: np.ndarray | None = None
    ) -> dict[str, str] | None:
        """New options for as few of the other answers as possible, so that one option can be had. None if it cannot.

        Among as few changes, those of least `reluctance` win, which is from 0 to 1 for each slot.
        """
        costs = np.zeros(len(self.variables.choices))
        outside = list(_slots(self._everything & ~self._domain(allowed)))
        costs[outside] = 1 if reluctance is None else 1 + reluctance[outside] / (len(allowed) + 1)
        if (product := self.cheapest({wanted[0]: [wanted[1]]}, costs)) is None:
            return None
        return {
            name: product[name]
            for name in allowed
            if name != wanted[0] and product[name] not in allowed[name]
        }

    @cached_property
    def dead(self) -> dict[Choice, tuple[Rule, ...]]:
        """The options that no valid product has, withdrawn ones included, each with the rules that see to it."""
        return self.outlook({}).blocked

    def notices(self) -> list[Notice]:
        """Names the options that rules kill without withdrawing them."""
        killed = [
            f"No valid product has '{name}: {option}', because {because(rules)}."
            for (name, option), rules in self.dead.items()
            if Rule(name, option, "withdrawn") not in self._bars
        ]
        if len(killed) > _MOST_NAMED:
            killed[_MOST_NAMED:] = [f"The rules kill {len(killed) - _MOST_NAMED:,} more options."]
        return [Notice("rules_kill_option", text) for text in killed]


@lru_cache(32)
def validity_of(rules: Rules, variables: Variables) -> Validity:
    """A `Validity` that is kept, for a brief that is checked at every click."""
    return Validity(rules, variables)
