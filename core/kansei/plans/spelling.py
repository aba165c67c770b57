"""Elements, levels and forbidden pairs, as a researcher types them."""

import json
import re
from collections.abc import Mapping, Sequence
from itertools import pairwise

from core.errors import InputError, quoted
from core.rules import Choice, Pair

Elements = Mapping[str, Sequence[str]]
_QUOTED = r'"(?:[^"\\]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*"'
_NAME = re.compile(rf"\s*({_QUOTED}\s*|[^:]*):(.*)", re.DOTALL)
# A mark of inches opens no quotation, so quotes count only around a whole level.
_SHIELDED = re.compile(rf"(?:^|(?<=[,;]))\s*{_QUOTED}\s*(?=[,;]|$)|\([^();]*\)")
_DIGITS = re.compile(r"\d+(?:\.\d+)?(?:,\d+(?:\.\d+)?)+")
_ONE_NUMBER = re.compile(r"\d+,\d+|\d{1,3}(?:,\d{2})*(?:,\d{3})+(?:\.\d+)?|\d{1,3}(?:\.\d{3})+,\d+")


def lines_of(text: str) -> list[str]:
    """The lines that hold anything."""
    return [line.strip() for line in text.split("\n") if line.strip()]


def parse_elements(text: str) -> dict[str, list[str]]:
    """Lines such as 'Power: 800 W, 1,500 W'. Semicolons outrank commas, and double quotes keep anything together."""
    elements: dict[str, list[str]] = {}
    for line in lines_of(text):
        match = _NAME.fullmatch(line)
        if not match or not (name := _unquoted(match[1])) or name in elements:
            raise InputError(f"Write each element once, like 'Shape: Line, Arc', not '{line}'.")
        elements[name] = _levels(match[2])
    return elements


def _unquoted(text: str) -> str:
    text = text.strip()
    return json.loads(text, strict=False) if re.fullmatch(_QUOTED, text) else text


def _levels(text: str) -> list[str]:
    bare = _SHIELDED.sub(lambda match: "_" * len(match[0]), text)
    cuts = [at for at, mark in enumerate(bare) if mark == ";"]
    if not cuts:
        runs = list(_DIGITS.finditer(bare))
        within = {at for run in runs for at in range(*run.span())}
        cuts = [at for at, mark in enumerate(bare) if mark == "," and at not in within]
        others = bool(cuts)
        for run in runs:
            # Where other commas part the levels, those between digits belong to a number if they can.
            if not (others and _ONE_NUMBER.fullmatch(run[0])):
                cuts += [run.start() + at for at in _between_numbers(run[0])]
    ends = [-1, *sorted(cuts), len(text)]
    levels = (_unquoted(text[start + 1 : end]) for start, end in pairwise(ends))
    return [level for level in levels if level]


def _between_numbers(run: str) -> list[int]:
    """The commas that part numbers: all in '100,200,300', but only the second in '1,500,2,000'."""
    pieces = run.split(",")
    thousands = (
        re.fullmatch(r"\d,\d{3}|\d{1,2},\d{3}(?:,\d{1,2},\d{3})+", run)
        or re.search(r",0\d\d\b", run)
        or len(set(pieces)) < len(pieces)
    )
    grouping = re.compile(r"(?<=(?<!\d)\d),\d{3}\b|(?<=(?<!\d)\d\d),\d{3}\b|,0\d\d\b")
    return [at for at, mark in enumerate(run) if mark == "," and not (thousands and grouping.match(run, at))]


def spell_elements(elements: Elements) -> str:
    """Elements as `parse_elements` reads them back, with quotes only where nothing plainer does."""

    def in_quotes(text: str) -> str:
        return json.dumps(text, ensure_ascii=False)

    lines = []
    for name, levels in elements.items():
        head = in_quotes(name) if re.search(r'[:"\n\r]|^\s|\s$', name) else name
        plain = ("; " if "," in "".join(levels) else ", ").join(levels)
        if re.search("[\n\r]", plain) or _levels(plain) != list(levels):
            plain = ", ".join(map(in_quotes, levels))
        lines.append(f"{head}: {plain}")
    return "\n".join(lines)


def parse_forbidden(text: str, elements: Elements) -> list[Pair]:
    """Lines such as 'Shape: Arc + Keys: Regular'. A level on its own is ruled out, as a pair with itself.

    They are read against the known names, which may themselves hold colons and plus signs.
    """
    exact = {
        _squeezed(f"{name}:{level}"): (name, level) for name, levels in elements.items() for level in levels
    }
    known = {key.casefold(): choice for key, choice in exact.items()} | exact

    def named(words: str) -> Choice | None:
        return known.get(_squeezed(words)) or known.get(_squeezed(words).casefold())

    pairs: list[Pair] = []
    for line in lines_of(text):
        halves = [(line[:at], line[at + 1 :]) for at, mark in enumerate(line) if mark == "+"]
        for one, other in [(line, line), *halves]:
            first, second = named(one), named(other)
            if first and second and (one is line or first[0] != second[0]):
                pairs.append((first, second))
                break
        else:
            unknown = [part for part in re.split(r"\s\+\s", line) if not named(part)]
            raise InputError(_not_a_level(unknown[0] if unknown else "", line, elements))
    return pairs


def _squeezed(text: str) -> str:
    return re.sub(r"\s*:\s*", ":", " ".join(text.split()))


def _not_a_level(part: str, line: str, elements: Elements) -> str:
    name, colon, level = map(str.strip, part.partition(":"))
    if not colon:
        return f"Write a level like 'Shape: Arc', or a pair like 'Shape: Arc + Keys: Regular', not '{line}'."
    if name in elements:
        return f"In '{line}': '{name}' has no level '{level}'. Its levels are {quoted(elements[name], 20)}."
    return f"In '{line}': there is no element '{name}'. The elements are {quoted(elements, 20)}."
