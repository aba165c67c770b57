"""A brief's formulas, limits and goals, read from the words in which a user types them."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np

from core.errors import InputError, quoted
from core.formulas import Formula, name_pattern, names_like, parse, written
from core.performance.design.conditions import Aim, Condition, Goal
from core.tables import Schema

_DIRECTIONS: dict[str, Goal] = {
    **dict.fromkeys(("highest", "max", "maximum", "maximise", "maximize"), "highest"),
    **dict.fromkeys(("lowest", "min", "minimum", "minimise", "minimize"), "lowest"),
}
_COMPARISON = re.compile(r"<=|>=|==|!=|[<>=≤≥≠]")


@dataclass(frozen=True)
class Requirements:
    """The names that a brief can use, and what has been said with them."""

    levels: Mapping[str, tuple[str, ...]]
    """Of each variable and response. A number has none."""
    responses: tuple[str, ...]
    formulas: Mapping[str, Formula] = field(default_factory=dict)
    conditions: tuple[Condition, ...] = ()
    unread: tuple[tuple[str, str], ...] = ()
    """Each formula or limit that could not be read, with the reason."""

    @classmethod
    def of(
        cls,
        schema: Schema,
        responses: Iterable[str],
        formulas: Mapping[str, str] | None = None,
        conditions: Iterable[str] = (),
    ) -> Requirements:
        variables = tuple((column.name, column.levels) for column in schema.columns)
        return _read(variables, tuple(responses), tuple((formulas or {}).items()), tuple(conditions))

    def formula(self, text: str) -> Formula:
        return parse(text, self.levels, self.formulas)

    def quantity(self, aim: Aim) -> Formula:
        """What a goal is about."""
        return self.formula(written(aim.of) if aim.of in (*self.levels, *self.formulas) else aim.of)

    def is_measured(self, formula: Formula) -> bool:
        """Whether it rests on a response, and so is uncertain."""
        return any(name in self.responses for name in formula.columns)

    def quantities(self, aims: Iterable[Aim]) -> list[Formula | None]:
        """What each goal is about, or None for the safest design."""
        return [None if aim.goal == "safest" else self.quantity(aim) for aim in aims]

    def parted(self, conditions: Sequence[Condition]) -> tuple[list[Condition], list[Condition]]:
        """The limits that arithmetic settles, and those that rest on a response."""
        measured = [each for each in conditions if self.is_measured(each.formula)]
        return [each for each in conditions if each not in measured], measured

    def _masked(self, text: str) -> str:
        """The text with names and quotations blanked out, so that no sign in them is taken for ours."""
        for pattern in (name_pattern((*self.levels, *self.formulas)), re.compile(r"`[^`]*`|\"[^\"]*\"")):
            text = pattern.sub(lambda match: "_" * len(match[0]), text)
        return text

    def _split(self, text: str, at: str) -> list[str]:
        ends = [0, *(end for cut in re.finditer(at, self._masked(text)) for end in cut.span()), len(text)]
        return [text[start:end].strip() for start, end in zip(ends[::2], ends[1::2], strict=True)]

    def clauses(self, text: str) -> list[str]:
        return list(filter(None, self._split(text, r"[;\n]")))

    def defining(self, text: str) -> Requirements:
        """With formulas such as 'cost = 0.12*cement; ratio = water/cement'. One that it has is replaced."""
        texts = {name: formula.text for name, formula in self.formulas.items()}
        known = self
        for clause in self.clauses(text):
            name, _, body = (part.strip() for part in clause.partition("="))
            name = name.strip("`")
            if not (re.search(r"[^\W\d]", name) and body) or name[-1] in "<>!" or body[0] == "=":
                raise InputError(
                    f"Cannot read '{clause}'. Write a name, '=' and a formula: 'cost = 2*a + b'."
                )
            if name in self.levels:
                raise InputError(f"'{name}' is a column already. Give the formula another name.")
            others = {other: formula for other, formula in known.formulas.items() if other != name}
            texts[name] = replace(known, formulas=others).formula(body).text
            known = _read(tuple(self.levels.items()), self.responses, tuple(texts.items()), ())
            if known.unread:
                raise InputError(f"'{name}' would be worked out from itself.")
        return replace(known, conditions=self.conditions)

    def limits(self, text: str) -> list[Condition]:
        """From 'strength >= 45; water/cement <= 0.5; wood in (oak, ash); ribs is whole'."""
        found = []
        for clause in self.clauses(text):
            try:
                found += self._limit(clause)
            except InputError as error:
                raise InputError(f"Cannot read the limit '{clause}'. {error}") from None
        return found

    def _variable(self, text: str) -> str | None:
        found = names_like(text.strip("`").replace("``", "`"), (*self.levels, *self.formulas))
        plain = len(found) == 1 and not re.search(r"[-+*/^]", self._masked(text))
        return found[0] if plain and found[0] in self.levels and found[0] not in self.responses else None

    def _limit(self, clause: str) -> list[Condition]:
        if _COMPARISON.match(self._masked(clause)) and self.responses:
            clause = f"{written(self.responses[0])} {clause}"
        if len(parts := self._split(clause, r"(?i)\s(?:(?:is|in)\s+)?(?:whole(?: numbers?)?|integer)$")) == 2:
            return [self._stepped(parts[0], 1.0)]
        if len(parts := self._split(clause, r"(?i)\sin steps of\s")) == 2:
            return [self._stepped(parts[0], self.number(parts[1]))]
        logical = re.search(r"\b(and|or|not|if)\b(?! in\b)", self._masked(clause))
        for signs, wanted in ((r"\snot in\b|!=|≠", False), (r"\sin\b|(?<![<>])==?", True)):
            parts = self._split(clause, signs)
            name = self._variable(parts[0]) if len(parts) == 2 else None
            if name and self.levels[name] and (not logical or parts[1] in self.levels[name]):
                return [self._options(name, parts[1], wanted)]
            if name and wanted and re.search(r"\sin\b", self._masked(clause)):
                numbers = tuple(map(self.number, parts[1].strip("()[]{}").split(",")))
                text = f"{written(name)} in ({', '.join(f'{each:.12g}' for each in numbers)})"
                return [Condition(text, Formula.of_column(name), among=numbers)]
        sides, signs_found = (
            self._split(clause, _COMPARISON.pattern),
            _COMPARISON.findall(self._masked(clause)),
        )
        if not signs_found:
            raise InputError("Write it as 'name >= 2.5', with ';' between limits.")
        whole = self.formula(clause)
        nested = any(self._masked(side).count("(") != self._masked(side).count(")") for side in sides)
        if (
            logical
            or nested
            or {"!=", "≠"} & {*signs_found}
            or self.levels.get(self._variable(sides[0]) or "")
        ):
            if nested and not logical:
                return [self._around_brackets(clause, whole)]
            return [Condition(whole.text, whole, low=0.5)]
        return [self._compared(sides[at], sign, sides[at + 1]) for at, sign in enumerate(signs_found)]

    def _around_brackets(self, clause: str, whole: Formula) -> Condition:
        """A limit whose sides hold comparisons of their own, as in '2*(wood = oak) + a <= 5'."""
        masked = self._masked(clause)
        for sign in _COMPARISON.finditer(masked):
            if (
                masked.count("(", 0, sign.start()) == masked.count(")", 0, sign.start())
                and sign[0] not in "!=≠"
            ):
                return self._compared(clause[: sign.start()], sign[0], clause[sign.end() :])
        return Condition(whole.text, whole, low=0.5)

    def number(self, text: str) -> float:
        formula = self.formula(text)
        if formula.columns or np.isnan(formula({})):
            raise InputError(f"Expected a number, found '{text}'.")
        return float(formula({}))

    def _stepped(self, typed: str, step: float) -> Condition:
        name = self.formula(typed).column
        if name is None or name in self.responses or step <= 0:
            raise InputError("Only a numeric variable takes steps, and they must be more than 0.")
        words = "is whole" if step == 1 else f"in steps of {step:.12g}"
        return Condition(f"{written(name)} {words}", Formula.of_column(name), step=step)

    def _options(self, name: str, listed: str, wanted: bool) -> Condition:
        levels, named = self.levels[name], set()
        for typed in [listed] if listed in levels else self._split(listed.strip("()[]{}"), ","):
            if len(found := names_like(typed.strip("\"'"), levels)) != 1:
                raise InputError(f"'{name}' is one of {quoted(levels, 10)}, not '{typed}'.")
            named.add(found[0])
        codes = tuple(float(at) for at, level in enumerate(levels) if (level in named) == wanted)
        if not codes:
            raise InputError(f"It leaves no option for '{name}'.")
        options = ", ".join(f'"{level}"' for level in levels if level in named)
        signs = ("=", "!=") if len(named) == 1 else ("in", "not in")
        text = f"{written(name)} {signs[not wanted]} {options if len(named) == 1 else f'({options})'}"
        return Condition(text, Formula.of_column(name), among=codes)

    def _compared(self, first: str, sign: str, second: str) -> Condition:
        left, right = self.formula(first), self.formula(second)
        sign = {"≤": "<=", "≥": ">=", "==": "="}.get(sign, sign)
        if not left.columns:
            left, right, sign = right, left, sign.translate(str.maketrans("<>", "><"))
        if not left.columns:
            raise InputError("It names no column or formula.")
        if sign == "=" and (self.is_measured(left) or self.is_measured(right)):
            raise InputError("A measured value is never exact. Give it a range, or the goal 'X near 5'.")
        text, end, size = f"{left.text} {sign} {right.text}", 0.0, None
        if right.columns:
            left, size = Formula(left.text, (*left.steps, *right.steps, (np.subtract, 2))), right
        else:
            end = self.number(right.text)
        # A strict limit must exclude its end, in spite of the allowance for rounding.
        gap = (1e-7 * abs(end) or 1e-12) if sign in "<>" and not self.is_measured(left) else 0.0
        low, high = -math.inf if "<" in sign else end + gap, math.inf if ">" in sign else end - gap
        return Condition(text, left, low, high, size=size)

    def aims(self, text: str) -> tuple[Aim, ...]:
        """From 'lowest cost; highest strength; gap near 5'."""
        found = []
        for clause in self.clauses(text):
            word, _, rest = clause.partition(" ")
            near = self._split(clause, r"(?i)\snear\s")
            if len(near) == 2:
                found.append(Aim(self._label(near[0]), "near", self.number(near[1])))
            elif word.lower() in _DIRECTIONS and rest:
                found.append(Aim(self._label(rest), _DIRECTIONS[word.lower()]))
            elif clause.lower() == "safest":
                found.append(Aim("", "safest"))
            else:
                raise InputError(
                    f"Cannot read the goal '{clause}'. Write 'lowest X', 'highest X' or 'X near 5', "
                    "with ';' between goals."
                )
        return tuple(dict.fromkeys(found))

    def _label(self, text: str) -> str:
        formula = self.formula(text)
        if not formula.columns:
            raise InputError(f"The goal '{text}' names no column or formula.")
        return next(
            (name for name in (*self.levels, *self.formulas) if written(name) == formula.text), formula.text
        )


@lru_cache(maxsize=64)
def _read(
    variables: tuple[tuple[str, tuple[str, ...]], ...],
    responses: tuple[str, ...],
    formulas: tuple[tuple[str, str], ...],
    conditions: tuple[str, ...],
) -> Requirements:
    """Cached, because a page reads its brief after every move."""
    levels = dict(variables) | dict.fromkeys(responses, ())
    read: dict[str, Formula] = {}
    unread: dict[str, str] = {}
    before = -1
    # A formula may use one that was defined after it.
    while len(read) > before:
        before, unread = len(read), {}
        for name, text in (pair for pair in formulas if pair[0] not in read):
            try:
                formula = parse(text, levels, read)
                if name in levels or formula.text != text:
                    raise InputError("A name in it has changed its meaning.")
                read[name] = formula
            except InputError as error:
                unread[f"the formula {name} = {text}"] = str(error)
    known = Requirements(levels, responses, {name: read[name] for name, _ in formulas if name in read})
    found = []
    for text in conditions:
        try:
            found += known.limits(text)
        except InputError as error:
            unread[f"the limit {text}"] = str(error)
    return replace(known, conditions=tuple(dict.fromkeys(found)), unread=tuple(unread.items()))
