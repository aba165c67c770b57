"""Page's cumulative sums of the evidence that a sensor has moved, or that a model misses more than it should.

Evidence is a log likelihood ratio, divided by the series' correlation time: ten runs that move as one count once.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import logsumexp

from core.drift.baseline import Baseline, Channel
from core.serial import autocorrelation
from core.study import Misses
from core.wording import percent

_RUNS_PER_FALSE_ALARM = 15_000
# Siegmund's approximation: a sum that looks for one deviation first reaches h after 6.4 exp(h) runs.
_SIEGMUND = 6.4
# A long memory would allow a lower limit still, but its false alarms last longer too.
_SHORT_MEMORY = 3.0
_FEWEST_CHANNELS = 10
_SHIFTS = (1.0, 2.5)
_FEWEST_READINGS = 4
_FAR = 8.0
_LONGEST_SEEN_MEMORY, _LONGEST_MISS_MEMORY = 39.0, 4.0
_MISS_ODDS, _MISS_ALLOWANCE, _MISS_LIMIT = 4.0, 1.5, 9.0


@dataclass(frozen=True)
class Alarm:
    """One departure from the usual. Its places are positions among the readings."""

    column: str
    change: str
    """What happened, such as 'Humidity rose from 44.6 to 55.1'."""
    start: int
    """Where it most likely began."""
    raised: int
    end: int | None
    """Where the readings had been usual again for long enough, if they have."""
    channel: Channel | None = None


def sensor_alarms(baseline: Baseline, values: np.ndarray) -> list[Alarm]:
    """The alarms in encoded readings, oldest first, with those that have ended. A sensor has one at a time."""
    watched = []
    for channel, series in zip(baseline.channels, baseline.series(values), strict=True):
        if len(read := np.flatnonzero(~np.isnan(series))) >= _FEWEST_READINGS:
            watched.append((channel, series[read], channel.score(series[read]), read))
    sums = 2 * max(len(baseline.channels), _FEWEST_CHANNELS)
    memories, alarms = _memories([scores for _, _, scores, _ in watched]), []
    for (channel, series, scores, read), seen in zip(watched, memories, strict=True):
        memory = max(channel.memory, seen)
        limit = np.log(sums * _RUNS_PER_FALSE_ALARM / (_SIEGMUND * min(memory, _SHORT_MEMORY)))
        for sign in (1, -1):
            for shift in _SHIFTS:
                evidence = _evidence(channel, scores, sign * shift, memory, limit)
                for start, raised, peak, end in _episodes(evidence, limit):
                    change = _change(channel, series[start : peak + 1].mean(), sign)
                    places = int(read[start]), int(read[raised]), None if end is None else int(read[end])
                    alarms.append(Alarm(channel.column.name, change, *places, channel))
    return _one_at_a_time(alarms)


def _change(channel: Channel, mean: float, sign: int) -> str:
    subject = channel.column.name
    if channel.level is not None:
        subject = f"The share of runs with {subject} {channel.column.levels[channel.level]}"
    return f"{subject} {'rose' if sign > 0 else 'fell'} from {channel.show(channel.mean)} to {channel.show(mean)}"


def _memories(scores: Sequence[np.ndarray]) -> np.ndarray:
    """The correlation times that the readings themselves show, since the training rows may have been shuffled.

    They come from the steps between neighbours, which a shift hardly changes. A few readings prove little about
    one sensor, but much about all together.
    """
    if not scores:
        return np.empty(0)
    roughness = np.log([np.mean(np.diff(each) ** 2).clip(1e-9) / 2 for each in scores])
    errors = np.sqrt([3 / (len(each) - 1) for each in scores])
    clear = roughness < -2.5 * errors
    if np.median(roughness / errors) < -3 / np.sqrt(len(scores)):
        clear |= roughness < -errors
        roughness = np.where(clear, roughness, np.median(roughness))
        clear[:] = True
    # One minus the first autocorrelation, with the benefit of the doubt.
    gap = np.exp(roughness - errors - 0.1)
    return np.where(clear, 2 / gap - 1, 1).clip(1, _LONGEST_SEEN_MEMORY)


def _evidence(channel: Channel, scores: np.ndarray, shift: float, memory: float, limit: float) -> np.ndarray:
    """For each reading, the log of how much likelier it is after a shift than before."""
    if len(channel.knots) == 2:  # One deviation would multiply a rare level's odds a thousandfold.
        shift *= min(1.0, 1.5 / np.ptp(channel.scores))
    usual = max(shift**2 / 2, float(logsumexp(shift * channel.scores, b=channel.shares)))
    # The baseline's mean, variance and memory are estimates. The fewer its rows, the more is allowed for that.
    mean_variance, spread_variance = channel.memory / channel.rows, (2 + 10 * channel.span) / channel.rows
    margin = min(limit * mean_variance, 3 * abs(shift) * np.sqrt(mean_variance))
    doubt = np.exp(min(limit * spread_variance / 2, 2 * np.sqrt(spread_variance)))
    evidence = (shift * scores.clip(-_FAR, _FAR) - usual - margin) / (memory * doubt)
    # No one wild reading raises an alarm, and no memory excuses several.
    most = 1.01 * limit / _FEWEST_READINGS
    wild = np.sign(shift) * scores > max(_FAR, np.abs(channel.scores).max())
    in_a_row = wild & np.r_[False, wild[:-1]]
    return np.where(in_a_row, most, evidence.clip(max=most))


def _episodes(evidence: np.ndarray, limit: float) -> Iterator[tuple[int, int, int, int | None]]:
    """Where each departure began, passed the limit, was last at its height, and had died away."""
    total = np.cumsum(np.r_[0, evidence])
    if (total - np.minimum.accumulate(total)).max() < limit:
        return
    # With a ceiling, a long departure ends as soon after its last reading as a short one.
    ceiling, level, height, start, peak, raised = 1.5 * limit, 0.0, 0.0, 0, 0, None
    for at, step in enumerate(evidence.tolist()):
        level = min(level + step, ceiling)
        if level <= 0:
            if raised is not None:
                yield start, raised, peak, at
            level, height, start, raised = 0.0, 0.0, at + 1, None
        elif level >= height:
            height, peak = level, at
            if raised is None and level >= limit:
                raised = at
    if raised is not None:
        yield start, raised, peak, None


def _one_at_a_time(alarms: list[Alarm]) -> list[Alarm]:
    """Of the alarms about one column that overlap, the one that lasts longest, raised when the first was."""
    kept: list[Alarm] = []
    for alarm in sorted(alarms, key=lambda each: (-(np.inf if each.end is None else each.end), each.raised)):
        for at, other in enumerate(kept):
            if other.column == alarm.column and (alarm.end is None or alarm.end >= other.start):
                kept[at] = replace(other, raised=min(other.raised, max(alarm.raised, other.start)))
                break
        else:
            kept.append(alarm)
    return sorted(kept, key=lambda each: each.raised)


def miss_alarms(misses: Misses) -> list[Alarm]:
    """Steiner's risk-adjusted sum. Each run is held to its own chance of a miss, so hard runs raise no alarm."""
    alarms = []
    for kind, missed in misses.kinds.items():
        if len(read := np.flatnonzero(~np.isnan(missed))) < _FEWEST_READINGS:
            continue
        missed, expected = missed[read], misses.expected[read]
        allowed = _MISS_ALLOWANCE * expected / (1 + (_MISS_ALLOWANCE - 1) * expected)
        first = autocorrelation(missed - expected, 1)[1]
        memory = np.clip((1 + first) / max(1 - first, 1e-9), 1, _LONGEST_MISS_MEMORY)
        evidence = (missed * np.log(_MISS_ODDS) - np.log1p((_MISS_ODDS - 1) * allowed)) / memory
        for start, raised, peak, end in _episodes(evidence, _MISS_LIMIT):
            share, usual = missed[start : peak + 1].mean(), expected[start : peak + 1].mean()
            change = (
                f"{misses.column} {kind} in {percent(share)} of runs, against an expected {percent(usual)}"
            )
            places = int(read[start]), int(read[raised]), None if end is None else int(read[end])
            alarms.append(Alarm(misses.column, change, *places))
    return _one_at_a_time(alarms)
