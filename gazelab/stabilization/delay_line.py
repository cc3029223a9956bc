"""The recent past of a signal that is sampled once a tick."""

import math

import numpy as np

from gazelab.kernels import Array, inlined, kernel


def ticks_in_sample(period: float) -> int:
    """The ticks in about 10 ms, so that a fast control loop looks back in no more steps."""
    return max(round(0.01 / period), 1)


def ring_length(period: float) -> int:
    """The rows of a ring buffer that keeps a second."""
    return round(1 / period) + 2


@inlined
def place_in_ring(length: int, newest: int, ago: float) -> tuple[int, int, float]:
    """The rows after and before the moment `ago` ticks back, and the share of the earlier one.

    The signal is held constant beyond either end.
    """
    ago = 0.0 if ago < 0 else ago if ago < length - 2 else length - 2.0
    whole = math.floor(ago)
    return (newest - whole) % length, (newest - whole - 1) % length, ago - whole


@kernel
def _interpolate(rows: Array, newest: int, ago: float) -> Array:
    later, earlier, share = place_in_ring(len(rows), newest, ago)
    row = np.empty(rows.shape[1])
    for i in range(len(row)):
        row[i] = rows[later, i] + share * (rows[earlier, i] - rows[later, i])
    return row


class DelayLine:
    """Keeps the last second of a vector, starting from zeros."""

    def __init__(self, width: int, period: float) -> None:
        self._rows = np.zeros((ring_length(period), width))
        self._period = period
        self._newest = 0

    def push(self, row: Array) -> None:
        self._newest = (self._newest + 1) % len(self._rows)
        self._rows[self._newest] = row

    def ago(self, seconds: float) -> Array:
        """The value that long before the newest, interpolated linearly."""
        return _interpolate(self._rows, self._newest, seconds / self._period)


class Differentiator:
    """The present slope of a parabola fitted to the last `seconds` (a Savitzky-Golay filter)."""

    def __init__(self, width: int, period: float, seconds: float) -> None:
        times = period * np.arange(-min(max(round(seconds / period), 2), 500), 1)
        self._weights = np.linalg.pinv(np.vander(times, 3))[1]
        self._window = np.zeros((len(times), width))
        self._is_started = False

    def restart(self) -> None:
        """Take the next value as if it had always been there."""
        self._is_started = False

    def __call__(self, value: Array) -> Array:
        self._window[:-1] = self._window[1:] if self._is_started else value
        self._window[-1], self._is_started = value, True
        return self._weights.dot(self._window)
