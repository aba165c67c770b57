"""Rating scales: answers as forms export them, the range of a scale, and what each end means."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.errors import InputError
from core.store import stored
from core.tables import as_numbers, label_key, place

USUAL_RANGES = [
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
_NUMBER = r"[+\-−]?\d{1,3}"
_LABELLED = (
    re.compile(rf"\(?(?P<value>{_NUMBER})\)?(?:\s*[-–—:=.(]\s*|\s+)(?P<label>[^\W\d_][^\d()]*)\)?"),
    re.compile(rf"(?P<label>[^\W\d_][^\d()]*?)\s*(?:[-–—:=]\s|[(=:]|\s)\s*(?P<value>{_NUMBER})\)?"),
)
_NEUTRAL = "neutral/neither agree nor disagree/undecided"
_AGREEMENT = (
    f"strongly disagree, disagree, {_NEUTRAL}, agree, strongly agree",
    f"strongly disagree, somewhat disagree, {_NEUTRAL}, somewhat agree, strongly agree",
    f"strongly disagree, disagree, somewhat disagree, {_NEUTRAL}, somewhat agree, agree, strongly agree",
)
_NO_ANSWER = {"don't know", "don’t know", "no answer", "no opinion", "not applicable", "skipped", "not sure"}
_BETWEEN_ENDS = (r"\s*(?:↔|<->|<>|–|—)\s*", r"\s+(?:-|vs\.?|to|or)\s+", r"\s*[:/]\s*", r"-|_")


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
        """Whether the ends are feelings, rather than little and much of one word, or ranks."""
        return not (self.low_word.startswith("Low ") or self.low_word in ("Best", "Worst", "Rank 1"))

    def extreme(self, high: bool) -> str:
        """The wish for as much of one end as possible, such as 'most Elegant'."""
        return f"most {self.ends[high]}" if self.paired else ("lowest", "highest")[high]

    def describe(self) -> str:
        return f"{self.low:g} = {self.low_word}, {self.high:g} = {self.high_word}"


def _split_answer(cell: object) -> tuple[str, str] | None:
    """The number and the label of an answer such as '7 - Elegant' or 'Elegant (7)'."""
    match = next(filter(None, (pattern.fullmatch(str(cell).strip()) for pattern in _LABELLED)), None)
    return (match["value"], match["label"].strip(" -–—:=")) if match else None


def read_answers(answers: list[pd.Series]) -> tuple[list[np.ndarray], dict[float, str]]:
    """The columns that hold one word's answers as numbers, and the labels that came with some of the numbers."""
    spellings = {
        cell for cells in answers if cells.dtype.kind not in "biuf" for cell in cells.dropna().unique()
    }
    plain: dict[object, str] = {cell: "" for cell in spellings if label_key(cell) in _NO_ANSWER}
    labelled = {cell: parts for cell in spellings if (parts := _split_answer(cell))}
    worded = {label_key(cell): cell for cell in spellings - set(plain) if label_key(cell)}
    for scale in _AGREEMENT:
        steps = {word: at for at, step in enumerate(scale.split(", "), 1) for word in step.split("/")}
        if worded and set(worded) <= set(steps):
            plain |= {cell: str(steps[label_key(cell)]) for cell in spellings if label_key(cell) in steps}
            break
    plain |= {cell: value for cell, (value, _) in labelled.items()}
    numbers = [
        as_numbers(cells.astype(object).replace(plain) if plain and cells.dtype.kind not in "biuf" else cells)
        for cells in answers
    ]
    labels: dict[float, str] = {}
    for value, label in sorted(labelled.values()):
        if label_key(labels.setdefault(number := float(value.replace("−", "-")), label)) != label_key(label):
            raise InputError(
                f"Column '{answers[0].name}': {number:g} stands for both '{labels[number]}' and '{label}'. "
                "Make each number mean one thing for a word."
            )
    return numbers, labels


def ends_of(word: str, labels: dict[float, str], low: float, high: float) -> tuple[str, str]:
    """What the ends mean. The answers' labels outrank the heading, which may name the pair in either order."""
    ends = (f"Low {word}", f"High {word}")
    for between in _BETWEEN_ENDS:
        parts = [part.strip() for part in re.split(between, word)]
        # 'High-tech' and 'High_Grade' are one word; 'Plain-Elegant' is a pair.
        joined = between == _BETWEEN_ENDS[-1] and (
            parts[0][:1].isupper() != parts[-1][:1].isupper() or parts[0].casefold() in ("high", "low")
        )
        if len(parts) == 2 and all(re.match(r"[^\W\d_]", part) for part in parts) and not joined:
            ends = (parts[0], parts[1])
            break
    lowest, highest = labels.get(low, ""), labels.get(high, "")

    def names(label: str, end: str) -> bool:
        pattern = rf"(very |extremely )?{re.escape(label_key(end))}"
        return re.fullmatch(pattern, label_key(label)) is not None

    middle = (low + high) / 2
    if any(names(label, ends[value < middle]) for value, label in labels.items() if value != middle):
        ends = (ends[1], ends[0])
    return lowest or ends[0], highest or ends[1]


def _usual_range(lowest: float, highest: float) -> tuple[float, float]:
    fitting = [(low, high) for low, high in USUAL_RANGES if low <= lowest and highest <= high]
    # Ranks up to 16 are no scale of 0 to 100.
    if fitting and (fitting[0][1] < 100 or highest > 50):
        return fitting[0]
    return float(np.floor(lowest)), float(max(np.ceil(highest), np.floor(lowest) + 1))


def ranges_of(ratings: np.ndarray) -> list[tuple[float, float]]:
    """Each word's scale: the usual one that holds all answers, unless a word's own answers pile up at both ends."""
    lowest, highest = np.fmin.reduce(ratings), np.fmax.reduce(ratings)
    common, ranges = _usual_range(lowest.min(), highest.max()), []
    for column, own in zip(ratings.T, zip(lowest.tolist(), highest.tolist(), strict=True), strict=True):
        piled = own != common and own in USUAL_RANGES and min(np.mean(column == end) for end in own) >= 0.02
        dwarfed = 3 * (_usual_range(*own)[1] - _usual_range(*own)[0]) < common[1] - common[0]
        ranges.append(_usual_range(*own) if piled or dwarfed else common)
    return ranges


def refuse_outside(cells: pd.Series, values: np.ndarray, low: float, high: float, remedy: str) -> None:
    """Refuse an answer that lies off its scale."""
    if (outside := (values < low) | (values > high)).any():
        at = int(outside.argmax())
        raise InputError(
            f"{place(cells, at)}: {values[at]:g} lies outside the scale of {low:g} to {high:g}. {remedy}"
        )


def short_scale(values: np.ndarray) -> tuple[float, float] | None:
    """The short scale that nearly all answers fit, where the rest lie far off it, as 99 for 'skipped' does."""
    if (values[:100] % 1 > 0).any() or np.fmax.reduce(values) - np.fmin.reduce(values) <= 10:
        return None
    given = values[~np.isnan(values)]
    near = (given >= -5) & (given <= 10)
    if near.mean() < 0.75 or ((given > 10) & (given < 2 * given[near].max() + 1)).any():
        return None
    return _usual_range(given[near].min(), given[near].max()) if (given == given.round()).all() else None


def scale_beside_a_code(ratings: np.ndarray) -> tuple[float, float] | None:
    """The usual scale that all answers fill but for one value, which stands apart as a code for 'skipped' does."""
    values, counts = np.unique(ratings[: 1 + 200_000 // ratings.shape[1]], return_counts=True)
    values, counts = values[~np.isnan(values)], counts[~np.isnan(values)]
    if counts.sum() < 100 or not 6 <= len(values) <= 12:
        return None
    for order in (slice(None), slice(None, None, -1)):
        (code, end, *_), (coded, at_end, within, *_) = values[order], counts[order]
        rest = np.sort(values[order][1:])
        # Real answers thin out towards an end; a code next to the scale shows as a bump beyond it.
        apart = (abs(code - end) > 1 and coded + at_end >= 5) or (
            code == 0 and coded > 1.5 * at_end and at_end < within
        )
        if (rest[0], rest[-1]) in USUAL_RANGES and len(rest) == rest[-1] - rest[0] + 1 and apart:
            return float(rest[0]), float(rest[-1])
    return None


def parse_range(text: str) -> tuple[float, float] | None:
    """A scale as typed, such as '1 to 7' or '-3..3'. Empty text leaves it to the data."""
    if not text.strip():
        return None
    match = re.fullmatch(r"\s*([+-]?\d+(?:\.\d+)?)\s*(?:to|\.\.|[-–,:])\s*([+-]?\d+(?:\.\d+)?)\s*", text)
    if not match or float(match[1]) >= float(match[2]):
        raise InputError(f"Give the scale as its two ends, such as '1 to 7', not '{text}'.")
    return float(match[1]), float(match[2])
