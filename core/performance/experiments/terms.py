"""Terms as users write them: 'Temp; Speed; Temp * Speed; Speed^2'."""

import re
from collections.abc import Iterable, Mapping, Sequence

from core.errors import InputError, quoted

# The positions of the variables that are multiplied, in rising order. A square holds one twice.
Term = tuple[int, ...]


def _any_of(names: Iterable[str]) -> str:
    """The longest name wins, so a name may hold the signs that join terms."""
    return "|".join(map(re.escape, sorted(names, key=len, reverse=True)))


def parse_terms(text: str, names: Sequence[str]) -> list[Term]:
    """The terms, and the main effects of the variables in them, lowest order first."""
    positions = {name.lower(): at for at, name in enumerate(names)} | {
        name: at for at, name in enumerate(names)
    }
    factor = re.compile(rf"\s*({_any_of(names)})\s*(\^\s*2|²)?\s*(?:([*×:])|[;,+\n]|$)", re.IGNORECASE)
    factors: list[int] = []
    terms, text, done = set(), text.strip(), 0
    while done < len(text) or factors:
        if not (found := factor.match(text, done)):
            place = f"'{text[done:].strip()[:40]}'" if done < len(text) else "the end"
            raise InputError(
                f"Terms: expected a variable at {place}. Write terms like 'A; B; A * B; A^2', "
                f"with the variables {quoted(names, 12)}."
            )
        factors += [positions.get(found[1], positions.get(found[1].lower(), 0))] * (2 if found[2] else 1)
        if not found[3]:
            terms |= {tuple(sorted(factors)), *((at,) for at in factors)}
            factors = []
        done = found.end()
    return in_order(terms)


def in_order(terms: Iterable[Term]) -> list[Term]:
    """Main effects, interactions, squares."""
    return sorted(terms, key=lambda term: (len(term), len(set(term)) < len(term), term))


def term_name(term: Term, names: Sequence[str]) -> str:
    """As `parse_terms` reads it."""
    if len(term) == 2 and term[0] == term[1]:
        return f"{names[term[0]]}²"
    return " × ".join(names[at] for at in term)


def terms_by_response(text: str, responses: Sequence[str]) -> dict[str, str]:
    """'Yield ~ A; A * B; Cost ~ C' gives each its own. What comes before the first '~' is for all others."""
    common, *rest = re.split(rf"(?:^|[;\n])\s*({_any_of(responses)})\s*~", text)
    if "~" in common and not any("~" in name for name in responses) and not rest:
        raise InputError(f"Terms: expected a response before '~'. The responses are {quoted(responses)}.")
    return dict.fromkeys(responses, common.strip()) | dict(
        zip(rest[::2], map(str.strip, rest[1::2]), strict=True)
    )


def spell_terms(terms: Mapping[str, str]) -> str:
    """As `terms_by_response` reads them."""
    if len(set(terms.values())) == 1:
        return next(iter(terms.values()))
    return "; ".join(f"{response} ~ {text}" for response, text in terms.items() if text)
