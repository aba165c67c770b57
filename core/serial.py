"""Runs that follow one another are seldom independent."""

import numpy as np


def autocorrelation(series: np.ndarray, lags: int) -> np.ndarray:
    """At lags 0 to `lags`. A constant series has none."""
    spectrum = np.fft.rfft(series - series.mean(), 1 << (len(series) + lags).bit_length())
    covariance = np.fft.irfft(np.abs(spectrum) ** 2)[: lags + 1]
    return covariance / covariance[0] if covariance[0] > 0 else np.zeros(lags + 1)


def correlation_time(series: np.ndarray) -> float:
    """How many runs in a row tell as much about the mean as one independent run would; at least 1.

    By Geyer's initial monotone sequence. Noise cuts that short, so a long memory is measured again on means of runs.
    """
    time = _initial_sequence(series)
    if (size := int(time)) >= 3 and len(series) >= 10 * size:
        means = series[len(series) % size :].reshape(-1, size).mean(axis=1)
        return max(time, size * _initial_sequence(means) * float(means.var() / series.var()))
    return time


def _initial_sequence(series: np.ndarray) -> float:
    pairs = autocorrelation(series, len(series) // 4 * 2 + 1).reshape(-1, 2).sum(axis=1)
    return max(1.0, 2 * float(np.minimum.accumulate(pairs).clip(0).sum()) - 1)
