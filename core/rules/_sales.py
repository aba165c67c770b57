"""Rules against past orders, which come as codes: a row for each variable, a column for each order, -1 where empty."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from core.errors import Notice
from core.rules._rules import Rule, Rules
from core.rules._variables import Variables

_MOST_OPTIONS = 800
_FALSE_ALARMS = 0.05


@dataclass(frozen=True)
class Breaches:
    """How many past orders break each rule, and how many break any."""

    by_rule: dict[Rule, int]
    orders: int

    def notices(self) -> list[Notice]:
        """Says so if any does."""
        if not self.orders:
            return []
        worst = max(self.by_rule, key=self.by_rule.__getitem__)
        count = "1 past order breaks" if self.orders == 1 else f"{self.orders:,} past orders break"
        return [Notice("rules_broken", f"{count} a rule, most often '{worst.text}'.", "info")]


@dataclass(frozen=True)
class Suggestion:
    """A rule that none of the `orders` with its option breaks, although by chance `expected` of them would."""

    rule: Rule
    orders: int
    expected: float


def breaches(rules: Rules, variables: Variables, codes: np.ndarray) -> Breaches:
    """An order that leaves one side of a rule empty does not break it."""
    by_rule, broken = {}, np.zeros(codes.shape[1], bool)
    for rule in rules:
        (at, code), other = (
            variables.locate(rule.node, rule.option),
            variables.positions[rule.other or rule.node],
        )
        barred = [variables.locate(*choice)[1] for choice in rule.barred(variables)]
        having = np.flatnonzero(codes[at] == code)
        breaking = having[np.isin(codes[other, having], barred)]
        by_rule[rule], broken[breaking] = len(breaking), True
    return Breaches(by_rule, int(broken.sum()))


def option_bits(codes: np.ndarray, sizes: Iterable[int]) -> np.ndarray:
    """For each option's slot, the set of the orders that have it, as bits in 64-bit words."""
    bits = [np.packbits(own == code) for own, size in zip(codes, sizes, strict=True) for code in range(size)]
    return np.pad(bits, ((0, 0), (0, -len(bits[0]) % 8))).view(np.uint64)


def shared_orders(bits: np.ndarray, orders: np.ndarray) -> np.ndarray:
    """For each slot of `option_bits`, how many of a set of orders have it."""
    return np.bitwise_count(bits & orders).sum(axis=1, dtype=np.int64)


def _candidates(variables: Variables, codes: np.ndarray, among: Collection[str]) -> Iterator[Suggestion]:
    spans = [slice(start, end) for start, end in pairwise(variables.starts)]
    starts, owners = variables.starts[:-1], np.array(variables.owners)
    bits = option_bits(codes, variables.sizes)
    sold = shared_orders(bits, bits)
    shares = sold / np.add.reduceat(sold, starts)[owners].clip(1)
    eligible = np.array([name in among for name, _ in variables.choices]) & (sold > 0)
    tried = [slot for slot in np.argsort(-sold, kind="stable")[:_MOST_OPTIONS].tolist() if eligible[slot]]
    # None at all where so many were expected has odds of exp(-expected), and every pair is a chance of a false alarm.
    enough = np.log(max(len(tried) * eligible.sum() / 2, 1) / _FALSE_ALARMS)
    for slot in tried:
        node, option = variables.choices[slot]
        together = shared_orders(bits, bits[slot])
        stated = np.add.reduceat(together, starts)
        missed = np.where((together == 0) & eligible & (owners != owners[slot]), stated[owners] * shares, 0)
        for at in np.flatnonzero(np.add.reduceat(missed, starts) >= enough).tolist():
            other = variables.choices[starts[at]][0]
            options, own = np.array(variables.options[other], dtype=object), missed[spans[at]]
            if len(seen := options[together[spans[at]] > 0]) == 1:
                rule, expected = Rule(node, option, "requires", other, tuple(seen)), own.sum()
            else:
                rule = Rule(node, option, "excludes", other, tuple(options[own >= enough]))
                expected = own[own >= enough].sum()
            if rule.others:
                yield Suggestion(rule, int(stated[at]), float(expected))


def implied_rules(variables: Variables, codes: np.ndarray, among: Collection[str]) -> list[Suggestion]:
    """Rules between some of the variables that the orders strongly imply, strongest first."""
    if not codes.shape[1]:
        return []
    return sorted(_candidates(variables, codes, among), key=lambda one: -one.expected)


def still_new(found: list[Suggestion], rules: Rules, variables: Variables, most: int) -> list[Suggestion]:
    """The first suggestions that add to the rules in force and to each other."""
    known, new = {frozenset(pair) for pair in rules.pairs(variables)}, list[Suggestion]()
    for one in found:
        own = one.rule.node, one.rule.option
        pairs = {frozenset((own, barred)) for barred in one.rule.barred(variables)}
        if not pairs <= known and frozenset([own]) not in known:
            known |= pairs
            new.append(one)
            if len(new) == most:
                break
    return new
