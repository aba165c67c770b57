"""Name the limits that cannot hold together."""

from collections.abc import Callable, Sequence

from core.performance.design.conditions import Condition


def conflicting(
    conditions: Sequence[Condition], can_hold: Callable[[list[Condition]], bool]
) -> list[Condition]:
    """Some limits that cannot hold together, though they could without any one of them."""
    kept = list(conditions)
    for each in conditions:
        if not can_hold(others := [other for other in kept if other is not each]):
            kept = others
    return kept


def in_words(conflict: Sequence[Condition], where: str) -> str:
    """`where` says among which designs they conflict, such as 'inside the data'."""
    if len(conflict) == 1:
        return f"No design {where} meets the limit {conflict[0].text}."
    return (
        f"These limits cannot hold together {where}: {'; '.join(each.text for each in conflict)}. Loosen one."
    )
