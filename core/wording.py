"""Numbers, counts and names as every study writes them."""

import math
from collections.abc import Container


def percent(probability: float) -> str:
    """A probability in words that never round to certainty."""
    return (
        "over 99%" if probability >= 0.995 else "under 1%" if probability <= 0.005 else f"{probability:.0%}"
    )


def rounded(value: float, digits: int = 4) -> str:
    """A computed value to a few digits, or to the unit if it is large."""
    if math.isnan(value):
        return "no value"
    return f"{value:,.0f}" if 10 ** (digits - 1) <= abs(value) < 1e15 else f"{value:.{digits}g}"


def round_step(least: float) -> float:
    """The smallest step of 1, 2 or 5 times a power of ten that is at least this long."""
    decade = 10.0 ** math.floor(math.log10(least))
    return next(size * decade for size in (1, 2, 5, 10) if size * decade >= least)


def counted(count: int, noun: str) -> str:
    """'1 row' or '2,000 rows', for a noun whose plural takes an s."""
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def unique_name(name: str, taken: Container[str]) -> str:
    """The name or, if that is taken, the first that is free of 'name (2)', 'name (3)' and so on."""
    free, number = name, 1
    while free in taken:
        number += 1
        free = f"{name} ({number})"
    return free
