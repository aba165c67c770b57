"""The line of forms that gains most: every line where there are few, and otherwise climbs from many starts."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from math import comb

import numpy as np

from core.chunks import chunks
from core.errors import InputError
from core.kansei.market.contest import Contest
from core.kansei.market.space import Space, distinct_rows
from core.study import Progress

# The work of trying every line, in tastes times lines, that is done for a proof: a second or two.
PROOF_BUDGET = 5e9
_FORM_IN_LINES = 6
"""Working out a form's odds takes as long as this many lines."""
_MOST_LINES = 500_000
_LINES_AT_ONCE = 4096
_SCREENING_TASTES = 4000
_STARTS = 12
_MOST_TRIED = 1500
"""Of the changes to two elements at once, or of the forms to start from."""
_FINALISTS = 60


@dataclass(frozen=True)
class Found:
    """The lines that were scored on all draws, best first."""

    lines: np.ndarray
    """(lines, forms, elements) options."""
    proven: bool


def gains_of(contest: Contest, space: Space, lines: np.ndarray) -> np.ndarray:
    """(draws, lines): what each of some lines of options gains, by the space's goal."""
    forms, which = distinct_rows(lines.reshape(-1, lines.shape[2]))
    values = space.values(forms)
    return contest.gains(values, space.margins(values), which.reshape(lines.shape[:2]))


def _scores(contest: Contest, space: Space, lines: np.ndarray) -> np.ndarray:
    return gains_of(contest, space, lines).mean(axis=0)


def search(contest: Contest, space: Space, count: int, rng: np.random.Generator, progress: Progress) -> Found:
    """The best lines of `count` different forms, or of as many as the space has."""
    pool = space.pool
    kinds = distinct_rows(pool[:, space.telling])[1] if space.telling.any() else np.zeros(len(pool), int)
    count = min(count, int(kinds.max()) + 1)
    total = comb(len(pool), count)
    work = contest.weights.size * (
        total + _FORM_IN_LINES * len(pool) * (1 + total // _LINES_AT_ONCE * (count > 1))
    )
    proven = space.whole and total <= _MOST_LINES and work <= PROOF_BUDGET
    if proven:
        members = np.array(list(combinations(range(len(pool)), count)))
        lines = pool[members[(np.diff(np.sort(kinds[members]), axis=1) > 0).all(axis=1)]]
    else:
        lines = _finalists(contest.thinned(_SCREENING_TASTES), space, count, rng, progress)
    scores = np.empty(len(lines))
    for some in chunks(len(lines), min(_LINES_AT_ONCE, int(2e8 // contest.weights.size) * count**3)):
        done = some.start / len(lines)
        progress(done if proven else 0.9, "Comparing the forms")
        scores[some] = _scores(contest, space, lines[some])
    return Found(lines[np.argsort(-scores, kind="stable")], proven)


def _finalists(
    contest: Contest, space: Space, count: int, rng: np.random.Generator, progress: Progress
) -> np.ndarray:
    """The best of the lines that climbs ended on, and of those one step away from the highest."""
    ends = []
    for start in range(_STARTS):
        progress(0.9 * start / _STARTS, "Trying other forms")
        if (line := _start(contest, space, count, rng, greedy=start % 2 == 0)) is not None:
            ends.append(_climb(contest, space, line, rng))
    if not ends:
        raise InputError(f"No line of {count} different forms was found. Ask for fewer, or release a rule.")
    tops = _in_order(np.array(ends))
    order = np.argsort(-_scores(contest, space, tops))
    near = [lines for top in tops[order[:3]] for lines in _changes(space, top, rng, twice=True)]
    lines = _in_order(np.concatenate([tops, *near]))
    lines = lines[np.argsort(-_scores(contest, space, lines), kind="stable")]
    # The best lines may differ only in their prices, and the runner-up must be another form.
    others = lines[~space.same_forms(lines, lines[0])]
    return _in_order(np.concatenate([lines[: _FINALISTS // 2], others[: _FINALISTS // 2]]))


def _in_order(lines: np.ndarray) -> np.ndarray:
    """Each line once, whatever the order of its forms."""
    forms, which = distinct_rows(lines.reshape(-1, lines.shape[2]))
    return forms[distinct_rows(np.sort(which.reshape(lines.shape[:2])))[0]]


def _start(
    contest: Contest, space: Space, count: int, rng: np.random.Generator, *, greedy: bool
) -> np.ndarray | None:
    """A line that grows by a random form at a time, or by the best of some."""
    line = space.pool[:0]
    for _ in range(count):
        fitting = space.pool[space.differ(space.pool, line)]
        if not len(fitting):
            return None
        lines = _joined(line, _some(fitting, _MOST_TRIED // 3 if greedy else 1, rng))
        line = lines[_scores(contest, space, lines).argmax()]
    return line


def _some(forms: np.ndarray, most: int, rng: np.random.Generator) -> np.ndarray:
    return forms if len(forms) <= most else forms[rng.choice(len(forms), most, replace=False)]


def _joined(others: np.ndarray, forms: np.ndarray) -> np.ndarray:
    """The same other forms with each of some forms, as lines."""
    return np.concatenate([np.broadcast_to(others, (len(forms), *others.shape)), forms[:, None]], axis=1)


def _changes(
    space: Space, line: np.ndarray, rng: np.random.Generator, *, twice: bool
) -> Iterator[np.ndarray]:
    """The allowed lines in which one form has one element changed, or perhaps two."""
    for place, form in enumerate(line):
        others, forms = np.delete(line, place, axis=0), space.changed(form)
        if twice:
            forms = np.concatenate([forms, space.changed_twice(form, _MOST_TRIED, rng)])
        if len(forms := forms[space.allows(forms) & space.differ(forms, others)]):
            yield _joined(others, forms)
    if twice and len(line) > 1:
        yield space.traded(line)


def _climb(contest: Contest, space: Space, line: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Take the best change until none helps. Rules, and a cost that needs its price, can call for two at once."""
    score, twice = _scores(contest, space, line[None])[0], False
    while True:
        lines = np.concatenate([line[None], *_changes(space, line, rng, twice=twice)])
        scores = _scores(contest, space, lines)
        if scores.max() > score + 1e-6 * abs(score):
            line, score, twice = lines[scores.argmax()], scores.max(), False
        elif twice:
            return line
        else:
            twice = True
