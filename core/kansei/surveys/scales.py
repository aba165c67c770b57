"""Rating scales: their range, and what each end means."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np

from core.errors import InputError
from core.kansei.surveys.ratings import OPPOSITES
from core.store import stored
from core.tables import label_key

MOST_WORDS = 100
Range = tuple[float, float]
USUAL_RANGES: list[Range] = [
    (1, 5),
    (0, 4),
    (-2, 2),
    (1, 7),
    (0, 6),
    (-3, 3),
    (1, 9),
    (-4, 4),
    (1, 10),
    (0, 10),
    (-5, 5),
    (0, 100),
]
RANK_ENDS = {"lowest": ("Best", "Worst"), "highest": ("Worst", "Best"), None: ("Rank 1", "Last rank")}
"""By the number that marks the best."""
_BETWEEN_ENDS = (r"\s*(?:↔|<->|<>|–|—|\|)\s*", r"\s+(?:-|vs\.?)\s+", r"\s*[:/]\s*")
# These also occur within one word or phrase: 'High-tech', 'High_Grade', 'Easy to use'.
_LOOSELY_BETWEEN_ENDS = (r"\s+(?:to|or)\s+", r"-|_")
_DEGREE = re.compile(r"^(?:very|extremely|strongly|completely|totally)\b\s*", re.IGNORECASE)
_RESPONSE = re.compile(
    rf"(?:low|not|definitely|rank) .*|much|little|best|worst|{'|'.join([*OPPOSITES, *OPPOSITES.values()])}|"
)


def feeling(end: str) -> str:
    """The feeling that an end of a scale names, or '' for a mere response such as 'Strongly agree'."""
    bare = _DEGREE.sub("", end)
    return "" if _RESPONSE.fullmatch(label_key(bare)) else bare


@stored("kansei.scale")
@dataclass(frozen=True)
class Scale:
    """A word's scale, with the feeling that each end stands for."""

    low: float
    high: float
    low_word: str
    high_word: str

    @property
    def span(self) -> float:
        return self.high - self.low

    @property
    def ends(self) -> tuple[str, str]:
        return self.low_word, self.high_word

    @property
    def paired(self) -> bool:
        """Whether the ends are feelings, rather than little and much of one thing, or ranks."""
        return all(map(feeling, self.ends))

    @property
    def ranks(self) -> bool:
        return self.ends in RANK_ENDS.values()

    @property
    def lower_is_better(self) -> bool:
        return self.low_word in ("Best", "Rank 1")

    def extreme(self, high: bool) -> str:
        """The wish for as much of one end as possible, such as 'most Elegant'."""
        return f"most {feeling(self.ends[high])}" if self.paired else ("lowest", "highest")[high]

    def describe(self) -> str:
        return f"{self.low:g} = {self.low_word}, {self.high:g} = {self.high_word}"


def pair_in(heading: str) -> tuple[str, str] | None:
    """The two opposite words of a heading such as 'Plain–Elegant'."""
    for between in (*_BETWEEN_ENDS, *_LOOSELY_BETWEEN_ENDS):
        parts = [part.strip() for part in re.split(between, heading)]
        if len(parts) != 2 or not all(re.match(r"[^\W\d_]", part) for part in parts):
            continue
        alike = parts[0][0].isupper() == parts[1][0].isupper() and parts[0].casefold() not in ("high", "low")
        if between in _BETWEEN_ENDS or (alike and len(parts[0].split()) <= 2):
            return parts[0], parts[1]
    return None


def ends_of(word: str, labels: dict[float, str], low: float, high: float) -> tuple[str, str]:
    """What the ends mean. The answers' labels outrank the heading, which may name the pair in either order."""
    pair = pair_in(word)
    if pair is None:
        return labels.get(low, f"Low {word}"), labels.get(high, f"High {word}")
    middle = (low + high) / 2
    sides = {label_key(_DEGREE.sub("", label)): value for value, label in labels.items()}
    if sides.get(label_key(pair[0]), middle) > middle or sides.get(label_key(pair[1]), middle) < middle:
        pair = (pair[1], pair[0])
    return feeling(labels.get(low, "")) or pair[0], feeling(labels.get(high, "")) or pair[1]


def _usual_range(lowest: float, highest: float) -> Range:
    fitting = [(low, high) for low, high in USUAL_RANGES if low <= lowest and highest <= high]
    # Ranks up to 16 are no scale of 0 to 100.
    if fitting and (fitting[0][1] < 100 or highest > 50):
        return fitting[0]
    return float(np.floor(lowest)), float(max(np.ceil(highest), np.floor(lowest) + 1))


def ranges_of(ratings: np.ndarray, labels: list[dict[float, str]]) -> list[Range]:
    """Each word's scale. Words share one, unless their labels or their answers show that they cannot."""
    seen = list(zip(np.fmin.reduce(ratings).tolist(), np.fmax.reduce(ratings).tolist(), strict=True))
    own = [_usual_range(*each) for each in seen]
    overall = _usual_range(min(low for low, _ in seen), max(high for _, high in seen))
    commonest, count = Counter(seen).most_common(1)[0]
    # A scale that most words fill from end to end is not widened for one other question.
    filled = [commonest] if commonest in USUAL_RANGES and count > max(2, len(seen) / 2) else []
    offered = filled + sorted(
        {*own, *({overall} & set(USUAL_RANGES))}, key=lambda ends: (ends[0] - ends[1], ends)
    )
    ranges = []
    for (lowest, highest), alone, named in zip(seen, own, labels, strict=True):
        if len(named) <= 3 and set(alone) <= set(named):
            ranges.append(alone)
        else:
            widest = 3 * (alone[1] - alone[0])
            fitting = (
                ends for ends in offered if ends[0] <= lowest and highest <= ends[1] <= ends[0] + widest
            )
            ranges.append(next(fitting))
    return ranges


def short_scale(values: np.ndarray) -> Range | None:
    """The short scale that nearly all answers fit, where the rest lie far off it, as 99 for 'skipped' does."""
    if (values[:100] % 1 > 0).any() or np.fmax.reduce(values) - np.fmin.reduce(values) <= 10:
        return None
    given = values[~np.isnan(values)]
    near = (given >= -5) & (given <= 10)
    if near.mean() < 0.75 or ((given > 10) & (given < 2 * given[near].max() + 1)).any():
        return None
    return _usual_range(given[near].min(), given[near].max()) if (given == given.round()).all() else None


def scale_beside_a_code(ratings: np.ndarray) -> Range | None:
    """The usual scale that all answers fill but for one value, which stands apart as a code for 'skipped' does."""
    some = ratings[: 1 + 200_000 // ratings.shape[1]].ravel()
    extremes = [end for end in (np.nanmin(ratings), np.nanmax(ratings)) if end not in some]
    values, counts = np.unique(np.append(some, extremes), return_counts=True)
    values, counts = values[~np.isnan(values)], counts[~np.isnan(values)]
    if counts.sum() < 100 or not 6 <= len(values) <= 12:
        return None
    for order in (slice(None), slice(None, None, -1)):
        (code, end, *_), (coded, at_end, within, *_) = values[order], counts[order]
        rest = np.sort(values[order][1:])
        if (rest[0], rest[-1]) not in USUAL_RANGES or len(rest) != rest[-1] - rest[0] + 1:
            continue
        # Real answers thin out towards an end. A code lies beyond a gap, or shows as a bump next to the scale.
        gap = abs(code - end) > 1 and coded + at_end >= 5
        bump = code == 0 and coded > 1.5 * at_end and at_end < within
        # Were a rare 0 an answer, the scale would be a longer one whose top steps nobody used.
        rare = code == 0 and rest[-1] < 10 and 200 * coded <= counts.sum() and counts[-1] >= 3 * coded
        if gap or bump or rare:
            return float(rest[0]), float(rest[-1])
    return None


def parse_range(text: str) -> Range:
    """A scale as typed, such as '1 to 7' or '-3..3'."""
    match = re.fullmatch(r"\s*([+-]?\d+(?:\.\d+)?)\s*(?:to|\.\.|[-–,:])\s*([+-]?\d+(?:\.\d+)?)\s*", text)
    if not match or float(match[1]) >= float(match[2]):
        raise InputError(f"Give the scale as its two ends, such as '1 to 7', not '{text}'.")
    return float(match[1]), float(match[2])
