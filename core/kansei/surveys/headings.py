"""Which product and which word each heading of a wide survey stands for."""

import os
import re
from collections import Counter
from collections.abc import Sequence

from core.tables import label_key

Rated = dict[str, tuple[str, str]]
"""The product and the word that each heading rates."""
_EDGES = " \t-–—:;,.?!_|*"


def form_a_grid(headings: Sequence[str]) -> bool:
    """Whether headings such as 'Question [Row]' cross several questions with several rows."""
    cells = [re.fullmatch(r"(.+)(?: \[| - )(.+)", heading) for heading in headings]
    questions, rows = ({cell[side] for cell in cells if cell} for side in (1, 2))
    return len(questions) > 1 and len(rows) > 1 and sum(map(bool, cells)) == len(questions) * len(rows)


def siblings(headings: Sequence[str]) -> list[str]:
    """The headings that ask one question, of several words, about three or more things."""
    openings = {heading: tuple(heading.split()[:3]) for heading in headings if len(heading.split()) > 3}
    asked = Counter(openings.values())
    return [heading for heading, opening in openings.items() if asked[opening] > 2]


def _find_product(heading: str, products: Sequence[str]) -> tuple[str, str] | None:
    """The product that a heading names, and the rest of the heading. `products` has the longest names first."""
    heading = re.sub(r"^Q?\d+[.):]\s+| - Response$", "", heading)
    for name in products:
        spelt = r"[\s_]*".join(map(re.escape, name.split()))
        if not name.isdigit():
            spelt = re.sub(r"(?<!\d)0*(?=[1-9]\d*$)", "0*", spelt)
        # 'Q1_2' names no product 2, '(1 = low)' no product 1, and the article 'a' no product A.
        pattern = rf"(?<![A-Za-z0-9])(?<!\d_){spelt}(?![A-Za-z0-9]| ?=)"
        if name.isdigit():
            pattern = rf"(?<![\d(])(?<!\d_)(?<!^Q){spelt}(?!\d| ?=)"
        if match := re.search(pattern, heading, re.IGNORECASE if len(name) > 2 else 0):
            return name, " ".join(f"{heading[: match.start()]} {heading[match.end() :]}".split())
    return None


def _word_names(rests: Sequence[str]) -> dict[str, str]:
    """What is left of each heading without the question that all of them share."""
    words = {}
    for rest in rests:
        row = re.search(r"\[([^\[\]]*[^\W\d_][^\[\]]*)\]$", rest)
        words[rest] = row[1].strip() if row else re.sub(r"\[[^\[\]]*\]|\(\s*\)", "", rest).strip(_EDGES)
    distinct = sorted(set(words.values()))
    shared = os.path.commonprefix(distinct)  # noqa: RUF071 (these are headings, not paths)
    question = re.match(r".*(?:[?:._]|\s-\s)" if len(distinct) > 1 else r".*\?(?=.*\w)", shared)
    return {
        rest: word[question.end() if question else 0 :].strip(_EDGES) or "Rating"
        for rest, word in words.items()
    }


def by_name(columns: Sequence[str], products: Sequence[str]) -> Rated:
    """The product and word of each heading that names a product."""
    longest_first = sorted(products, key=len, reverse=True)
    found = {column: match for column in columns if (match := _find_product(column, longest_first))}
    # A question asked of one product only, such as 'Have you owned X?', is no word.
    words = _word_names([rest for _, rest in found.values()])
    asked = Counter(label_key(words[rest]) for _, rest in found.values())
    found = {column: match for column, match in found.items() if asked[label_key(words[match[1]])] > 1}
    words = _word_names([rest for _, rest in found.values()])
    return {column: (product, words[rest]) for column, (product, rest) in found.items()}


def by_order(columns: Sequence[str], products: Sequence[str]) -> Rated:
    """Headings that repeat once for each product, numbered as forms and spreadsheets number repeats."""
    repeats: dict[str, list[str]] = {}
    for column in columns:
        if not re.fullmatch(r"Q\d+[_.#\d]*", column):
            repeats.setdefault(re.sub(r"^Q?\d+[.):]\s+|[ ._]?\(?\d+\)?$", "", column), []).append(column)
    repeats = {stem: alike for stem, alike in repeats.items() if len(alike) == len(products)}
    words = _word_names(list(repeats))
    return {
        column: (product, words[stem])
        for stem, alike in repeats.items()
        for column, product in zip(alike, products, strict=True)
    }


def products_in(layout: Rated) -> int:
    """How many products a layout rates."""
    return len({product for product, _ in layout.values()})
