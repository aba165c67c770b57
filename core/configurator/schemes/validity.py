"""Which schemes the rules allow a customer.

A rule about a part is restated for the schemes that hold it. That leaves variables with one option each, the scheme
and the requirements, which `core.rules` can search.
"""

from collections.abc import Iterable, Mapping

import numpy as np

from core.configurator.schemes.options import Options
from core.errors import InputError, Notice, quoted
from core.rules import Breaches, Choice, Rule, Rules, Validity, Variables, because
from core.tables import Schema

Stated = Mapping[str, str]
"""The level of each requirement that is stated."""
_MOST_NAMED = 8


def _restated(rule: Rule, options: Options) -> list[tuple[Choice, Choice]]:
    """The pairs of schemes and levels that a rule keeps apart. What is withdrawn is paired with itself."""
    own = rule.node, rule.option
    if rule.node in options.requirements:
        left = [own]
    else:
        left = [(options.node, name) for name in options.schemes if name in options.holders[own]]
    if rule.kind == "withdrawn":
        return [(choice, choice) for choice in left]
    if rule.other in options.requirements:
        return [(choice, other) for choice in left for other in rule.barred(options.for_rules)]
    having = set().union(*(options.holders[rule.other, other] for other in rule.others))
    right = [
        (options.node, name) for name in options.schemes if (name in having) == (rule.kind == "excludes")
    ]
    if rule.node in options.requirements:
        return [(own, other) for other in right]
    return [(choice, choice) for choice in left if choice in right]


class SchemeRules:
    """Some rules, spelled as in `options.for_rules`. Rules that leave no scheme for anyone are refused."""

    def __init__(self, rules: Rules, options: Options, schema: Schema) -> None:
        self._options, node = options, options.node
        self._pairs = {rule: _restated(rule, options) for rule in rules}
        self._origins: dict[tuple[Choice, Choice], Rule] = {}
        for rule, pairs in self._pairs.items():
            for pair in pairs:
                self._origins.setdefault(pair, rule)
        named = {name for pair in self._origins for name, _ in pair}
        self._ruled = {name: levels for name, levels in options.requirements.items() if name in named}
        self._columns = [schema.names.index(name) for name in self._ruled]
        gone = [self._origins.get(((node, name),) * 2) for name in options.schemes]
        if all(gone):
            texts = dict.fromkeys(rule.text for rule in gone if rule)
            raise InputError(
                f"These rules leave no scheme to sell: {quoted(texts, _MOST_NAMED)}. Remove one."
            )
        restated = Rules.of(
            Rule(*one, "withdrawn") if one == other else Rule(*one, "excludes", other[0], (other[1],))
            for one, other in self._origins
        )
        self._validity = Validity(restated, Variables({node: options.schemes} | self._ruled))
        self._linked = any(node not in (one[0], other[0]) for one, other in self._origins)

    def stated(self, row: np.ndarray) -> dict[str, str]:
        """The levels that an encoded customer states, of the requirements that rules name."""
        cells = zip(self._ruled.items(), row[self._columns].tolist(), strict=True)
        return {name: levels[round(code)] for (name, levels), code in cells if not np.isnan(code)}

    def _as_written(self, restated: Iterable[Rule], stated: Stated) -> tuple[Rule, ...]:
        pairs = [
            ((rule.node, rule.option), other)
            for rule in restated
            for other in rule.barred(self._validity.variables)
            if stated.get(other[0], other[1]) == other[1]
        ]
        return tuple(dict.fromkeys(self._origins[pair] for pair in pairs))

    def against(self, stated: Stated, scheme: str | None = None) -> tuple[Rule, ...]:
        """The rules by which this customer cannot have a scheme, or any scheme. Empty if they can."""
        wanted = {**stated, self._options.node: scheme} if scheme else stated
        return self._as_written(self._validity.against({name: [own] for name, own in wanted.items()}), wanted)

    def allowed(self, values: np.ndarray) -> np.ndarray:
        """For encoded customers, whether each may have each scheme. What is unstated may yet take any level."""
        schemes, node = self._options.schemes, self._options.node
        allowed = np.tile([(node, name) not in self._validity.dead for name in schemes], (len(values), 1))
        codes = values[:, self._columns].round()
        places = {name: at for at, name in enumerate(self._ruled)}
        for pair in self._origins:
            (name, level), (other, scheme) = pair if pair[1][0] == node else pair[::-1]
            if name != node and other == node:
                allowed[codes[:, places[name]] == self._ruled[name].index(level), schemes.index(scheme)] = (
                    False
                )
        if self._linked:
            # Rules between requirements can reach a scheme by way of one that is unstated, which takes a search.
            _, firsts, kinds = np.unique(np.nan_to_num(codes, nan=-1), True, True, axis=0)
            for row in firsts:
                stated = self.stated(values[row])
                allowed[row] = [
                    is_open and not self.against(stated, name)
                    for name, is_open in zip(schemes, allowed[row], strict=True)
                ]
            allowed = allowed[firsts][kinds]
        return allowed

    def blocked_levels(self, stated: Stated) -> dict[Choice, tuple[Rule, ...]]:
        """The levels that would leave no scheme, given the other requirements."""
        if self.against(stated):
            return {}
        blocked = self._validity.outlook({name: [level] for name, level in stated.items()}).blocked
        return {
            (name, level): self._as_written(rules, {**stated, name: level})
            for (name, level), rules in blocked.items()
            if name in self._ruled
        }

    def fewest_changes(self, stated: Stated, wanted: Choice | None) -> dict[str, str] | None:
        """New levels for as few requirements as possible, so that `wanted`, or else any scheme, can be had."""
        variables = self._validity.variables
        costs = np.zeros(len(variables.choices))
        for name, level in stated.items():
            levels, start = self._ruled[name], variables.starts[variables.positions[name]]
            steps = np.abs(np.arange(len(levels)) - levels.index(level)) / len(levels)
            costs[start : start + len(levels)] = (steps > 0) + steps / (len(stated) + 1)
        found = self._validity.cheapest({wanted[0]: [wanted[1]]} if wanted else {}, costs)
        return found and {name: found[name] for name, level in stated.items() if found[name] != level}

    def breaches(self, values: np.ndarray, y: np.ndarray) -> Breaches:
        """How many of some past orders break the rules."""
        codes = {self._options.node: y} | dict(zip(self._ruled, values[:, self._columns].T, strict=True))
        variables, counts, broken = self._validity.variables, {}, np.zeros(len(y), bool)
        having = {
            (name, own): codes[name] == variables.options[name].index(own) for name, own in variables.choices
        }
        for rule, pairs in self._pairs.items():
            breaking = np.zeros(len(y), bool)
            for one, other in pairs:
                breaking |= having[one] & having[other]
            counts[rule], broken = int(breaking.sum()), broken | breaking
        return Breaches(counts, int(broken.sum()))

    def notices(self) -> list[Notice]:
        """Names the schemes and levels that rules kill without withdrawing them."""
        killed = [
            f"'{name}: {option}' can no longer be sold, because {because(self._as_written(rules, {name: option}))}."
            for (name, option), rules in self._validity.dead.items()
            if Rule(name, option, "withdrawn") not in self._pairs
        ]
        if len(killed) > _MOST_NAMED:
            killed[_MOST_NAMED:] = [f"The rules kill {len(killed) - _MOST_NAMED:,} more options."]
        return [Notice("rules_kill_option", text) for text in killed]
