"""Formulas over a table's columns, as users type them. Python's `ast` reads them; nothing is ever executed."""

import ast
import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property, lru_cache
from typing import Any, NoReturn

import numpy as np

from core.errors import InputError, quoted

_MOST_STEPS = 5000
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
    ast.Not: np.logical_not,
    ast.And: np.logical_and,
    ast.Or: np.logical_or,
    ast.Lt: np.less,
    ast.LtE: np.less_equal,
    ast.Gt: np.greater,
    ast.GtE: np.greater_equal,
    ast.Eq: np.equal,
    ast.NotEq: np.not_equal,
}
_OF_ONE: dict[str, Callable[..., Any]] = {
    "abs": np.abs,
    "sqrt": np.sqrt,
    "exp": np.exp,
    "log": np.log,
    "log10": np.log10,
    "sin": np.sin,
    "cos": np.cos,
    "tan": np.tan,
    "round": np.round,
    "floor": np.floor,
    "ceil": np.ceil,
}
_OF_MANY: dict[str, Callable[..., Any]] = {"min": np.minimum, "max": np.maximum, "sum": np.add}
FUNCTIONS = (*_OF_ONE, *_OF_MANY)
_KEYWORDS = ("if", "else", "and", "or", "not", "pi")
_SIGNS = {"^": "**", "=": "==", "≥": ">=", "≤": "<=", "≠": "!=", "×": "*", "·": "*", "÷": "/", "−": "-"}
_NUMBER = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_TOKEN = re.compile(
    rf"(?P<number>{_NUMBER})|`(?P<name>(?:[^`]|``)+)`|(?P<text>\"[^\"]*\"|'[^']*')|(?P<word>\w+)|(?P<sign>[<>=!]=|\*\*|\S)"
)
Step = str | float | tuple[Callable[..., Any], int]


@dataclass(frozen=True)
class Formula:
    """`steps` are in postfix order: a column's name, a number, or a function with its count of arguments."""

    text: str
    """With every name in full, so that it means the same when other names join the table."""
    steps: tuple[Step, ...]

    @classmethod
    def of_column(cls, name: str) -> "Formula":
        """The formula that is one column."""
        return cls(written(name), (name,))

    @cached_property
    def columns(self) -> tuple[str, ...]:
        """Those that it reads, also through other formulas."""
        return tuple(dict.fromkeys(step for step in self.steps if isinstance(step, str)))

    @property
    def column(self) -> str | None:
        """The column, if it is nothing more."""
        return self.columns[0] if len(self.steps) == 1 and self.columns else None

    def __call__(self, values: Mapping[str, np.ndarray]) -> np.ndarray:
        """NaN where a cell is empty or the result is no finite number. Levels come as their codes."""
        stack: list[Any] = []
        with np.errstate(all="ignore"):
            for step in self.steps:
                if isinstance(step, tuple):
                    stack[-step[1] :] = [np.asarray(step[0](*stack[-step[1] :]), dtype=float)]
                else:
                    stack.append(values[step] if isinstance(step, str) else step)
        defined = np.isfinite(stack[0])
        for name in self.columns:
            defined = defined & ~np.isnan(values[name])
        return np.where(defined, stack[0], np.nan)


def written(name: str) -> str:
    """A name as it is safe to type in any formula."""
    if name.isidentifier() and name not in (*_KEYWORDS, *FUNCTIONS):
        return name
    return "`" + name.replace("`", "``") + "`"


def _words(name: str) -> str:
    return " " + " ".join(re.findall(r"[^\W_]+", name.casefold())) + " "


def names_like(typed: str, names: tuple[str, ...]) -> list[str]:
    """The names that a user can mean: the same, or else with the same words, or else starting with or holding them."""
    words = _words(typed)
    tests: tuple[Callable[[str], bool], ...] = (
        lambda name: name == typed,
        lambda name: _words(name) == words,
        lambda name: _words(re.sub(r"[(\[].*", "", name)) == words,
        lambda name: words in _words(name),
    )
    found = ([name for name in names if test(name)] for test in tests[: 4 if words.strip() else 1])
    return next(filter(None, found), [])


@lru_cache(maxsize=64)
def name_pattern(names: tuple[str, ...]) -> re.Pattern[str]:
    """Matches a name that has spaces or signs in it, as its table spells it."""
    odd = [name for name in names if not name.isidentifier() and not re.fullmatch(f"-?{_NUMBER}|", name)]
    choices = "|".join(map(re.escape, sorted(odd, key=len, reverse=True))) or "(?!)"
    return re.compile(rf"(?<!\w)(?:{choices})(?!\w)", re.IGNORECASE)


def parse(
    text: str, columns: Mapping[str, tuple[str, ...]], defined: Mapping[str, Formula] | None = None
) -> Formula:
    """`columns` gives each column's levels, or none for a number. It may also use the formulas `defined`."""
    return _Parser(text.strip(), columns, defined or {}).formula()


class _Parser:
    """Users' names are seldom Python's, so `ast` gets the text with token number N replaced by `tN`."""

    def __init__(
        self, text: str, columns: Mapping[str, tuple[str, ...]], defined: Mapping[str, Formula]
    ) -> None:
        self.text, self.columns, self.defined, self.names = text, columns, defined, (*columns, *defined)
        self.tokens: list[tuple[str, str, int, int]] = []
        self.in_full: dict[int, str] = {}
        self.steps: list[Step] = []
        odd_names, end = name_pattern(self.names), 0
        while match := _TOKEN.search(text, end):
            kind, start = str(match.lastgroup), match.start()
            value, end = match[kind].replace("``", "`"), match.end()
            if (whole := odd_names.match(text, start)) and whole.end() >= end:
                kind, value, end = "name", whole[0], whole.end()
            if kind == "word" and value in _KEYWORDS and value not in self.names:
                kind = "sign"
            if kind == "word" and self.tokens and self.tokens[-1][0] == "word":
                start = self.tokens.pop()[2]
                value = text[start:end]
            self.tokens.append((kind, value, start, end))
        pieces = [
            _SIGNS.get(value, value) if kind == "sign" else f"t{at}"
            for at, (kind, value, _, _) in enumerate(self.tokens)
        ]
        self.source, self.offsets = " ".join(pieces), np.cumsum([0, *(len(piece) + 1 for piece in pieces)])

    def refuse(self, reason: str, offset: int) -> NoReturn:
        """`offset` is a place in `source`."""
        at = int(self.offsets.searchsorted(offset, "right")) - 1
        place = self.tokens[at][2] if 0 <= at < len(self.tokens) else len(self.text)
        around = f"{self.text[max(0, place - 60) : place]}▸{self.text[place : place + 60]}"
        raise InputError(f"{reason} At character {place + 1}: {around}")

    def formula(self) -> Formula:
        for (kind, value, _, _), offset in zip(self.tokens, self.offsets, strict=False):
            if kind == "sign" and not re.fullmatch(r"[-+*/<>(),]|\*\*|[<>=!]=|\w+", _SIGNS.get(value, value)):
                self.refuse(f"A formula cannot hold '{value}'.", offset)
        try:
            self.visit(ast.parse(self.source, mode="eval").body)
        except SyntaxError as error:
            if "never closed" in error.msg or "unmatched" in error.msg:
                self.refuse("This bracket has no partner.", (error.offset or 1) - 1)
            for at in range(1, len(self.tokens)):
                (before, left, *_), (kind, right, *_) = self.tokens[at - 1 : at + 1]
                if (before != "sign" or left == ")") and kind != "sign":
                    self.refuse(f"An operator such as * is missing before '{right}'.", self.offsets[at])
            self.refuse("A number or a name is missing.", (error.offset or len(self.source) + 2) - 1)
        except (RecursionError, MemoryError):
            raise InputError("The formula is too long. Split it into several.") from None
        text = self.text
        for at, name in sorted(self.in_full.items(), reverse=True):
            text = text[: self.tokens[at][2]] + written(name) + text[self.tokens[at][3] :]
        return Formula(text, tuple(self.steps))

    def token(self, node: ast.AST) -> tuple[str, str]:
        if isinstance(node, ast.Name) and node.id != "pi":
            return self.tokens[int(node.id[1:])][:2]
        return "", ""

    def name(self, node: ast.Name) -> str:
        typed = self.token(node)[1]
        found = names_like(typed, self.names)
        if len(found) > 1:
            self.refuse(f"'{typed}' could be any of {quoted(found, 6)}.", node.col_offset)
        if not found:
            parts = {
                part: name for name in self.names[::-1] for part in (*_words(name).split(), name.casefold())
            }
            close = [parts[part] for part in get_close_matches(typed.casefold(), parts, 1)]
            hint = f"Did you mean '{close[0]}'?" if close else f"The names are {quoted(self.names, 12)}."
            self.refuse(f"Nothing is called '{typed}'. {hint}", node.col_offset)
        self.in_full[int(node.id[1:])] = found[0]
        return found[0]

    def apply(self, function: Callable[..., Any], *operands: ast.expr) -> None:
        for operand in operands:
            self.visit(operand)
        self.steps.append((function, len(operands)))

    def chain(self, function: Callable[..., Any], operands: list[ast.expr]) -> None:
        self.visit(operands[0])
        for operand in operands[1:]:
            self.visit(operand)
            self.steps.append((function, 2))

    def visit(self, node: ast.expr) -> None:
        kind, value = self.token(node)
        match node:
            case ast.Name() if kind in ("number", ""):
                self.steps.append(float(value) if kind else math.pi)
            case ast.Name() if kind != "text":
                name = self.name(node)
                if levels := self.columns.get(name):
                    example = f'({written(name)} = "{levels[0]}")'
                    self.refuse(f"'{name}' holds names. Write {example} for 1 or 0.", node.col_offset)
                self.steps += self.defined[name].steps if name in self.defined else [name]
            case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
                self.apply(_OPERATORS[type(operator)], left, right)
            case ast.UnaryOp(sign, operand):
                self.apply(_OPERATORS[type(sign)], operand)
            case ast.BoolOp(joint, operands):
                self.chain(_OPERATORS[type(joint)], operands)
            case ast.IfExp(test, body, otherwise):
                self.apply(np.where, test, body, otherwise)
            case ast.Compare(left, operators, others):
                for at, pair in enumerate(zip([left, *others], others, strict=False)):
                    self.compare(_OPERATORS[type(operators[at])], *pair)
                    self.steps += [(np.logical_and, 2)] if at else []
            case ast.Call(function, arguments, []):
                called = self.token(function)[1].lower()
                if called in _OF_ONE and len(arguments) == 1:
                    self.apply(_OF_ONE[called], *arguments)
                elif called in _OF_MANY and arguments:
                    self.chain(_OF_MANY[called], arguments)
                else:
                    known = f"Of one value: {', '.join(_OF_ONE)}. Of several: {', '.join(_OF_MANY)}."
                    self.refuse(f"There is no such function. {known}", node.col_offset)
            case ast.Tuple([first, *_]):
                comma = self.source.find(",", first.end_col_offset)
                self.refuse("A comma stands only between a function's values. Write 0.5.", comma)
            case _:
                self.refuse("A formula cannot hold this.", node.col_offset)
        if len(self.steps) > _MOST_STEPS:
            raise InputError("The formula is too long, with the formulas that it uses.")

    def compare(self, function: Callable[..., Any], left: ast.expr, right: ast.expr) -> None:
        """A column of names is compared with one of its levels, by their codes."""
        name = (
            self.name(left) if isinstance(left, ast.Name) and self.token(left)[0] in ("name", "word") else ""
        )
        if not (levels := self.columns.get(name)):
            self.apply(function, left, right)
            return
        kind, value = self.token(right)
        found = names_like(value[1:-1] if kind == "text" else value, levels)
        if len(found) != 1:
            self.refuse(f"'{name}' is one of {quoted(levels, 10)}.", right.col_offset)
        self.steps += [name, float(levels.index(found[0])), (function, 2)]
