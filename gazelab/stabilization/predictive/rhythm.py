"""Finds the period of a repeating motion, such as a stride, and recalls its last cycles.

Windows that widen with their age cannot hold the fine shape of a cycle. So each signal also has
an echo: what its running mean cycle says will happen at the moment that is being forecast.
"""

import math

import numpy as np

from gazelab.kernels import Array, Record, inlined

SHORTEST, LONGEST, STEP = 0.3, 3.6, 0.01
"""The periods that are tried, in seconds. A quicker rhythm is found at a multiple of its period."""
PERIODS = round(LONGEST / STEP)
COMPARISON_TIME = 1.0
"""Seconds over which a signal is compared with its past."""
SWITCHING = 0.7
"""Another period takes over if its squared difference is this share of the present one's."""
ECHO_LEAD = 3
"""An echo runs this many of the narrowest windows ahead of the moment that is forecast."""


def rhythm_dtype(signals: int) -> np.dtype:
    return np.dtype(
        [
            ("recent", "f8", (signals, 2 * PERIODS)),  # A ring, twice over, with time reversed.
            ("difference", "f8", (PERIODS,)),  # The mean squared change over each period.
            ("samples", "i8"),
            ("best", "i8"),
            ("period", "f8"),  # In samples.
        ]
    )


@inlined
def follow(rhythm: Record, values: Array, step: float) -> None:
    """Take a sample of each signal, `step` seconds after the last, and update the period."""
    rhythm.samples += 1
    newest, rate, difference = -rhythm.samples % PERIODS, step / COMPARISON_TIME, rhythm.difference
    for lag in range(PERIODS):
        difference[lag] *= 1 - rate
    for signal in range(len(values)):
        row, value = rhythm.recent[signal], values[signal]
        row[newest] = row[newest + PERIODS] = value
        past = row[newest : newest + PERIODS]
        for lag in range(PERIODS):
            difference[lag] += rate * (value - past[lag]) ** 2
    first = math.ceil(SHORTEST / step)
    best = max(rhythm.best, first)
    if best < PERIODS - 2:  # Slide down into the nearest dip.
        best += difference[best + 1] < difference[best]
        best -= best > first and difference[best - 1] < difference[best]
    least = SWITCHING * difference[best] if best > first else math.inf
    for lag in range(first + 1, PERIODS - 2):
        here = difference[lag]
        if here < least and difference[lag - 1] > here <= difference[lag + 1]:
            best, least = lag, SWITCHING * here
    before, here, after = difference[best - 1], difference[best], difference[best + 1]
    between = (before - after) / (2 * max(before - 2 * here + after, 1e-18))
    rhythm.best, rhythm.period = best, best + min(max(between, -0.5), 0.5)


@inlined
def recall(cycle: Array, tick: float) -> float:
    """A ring's value at a fractional tick, by cubic interpolation, which keeps its fine shape."""
    mask, whole = len(cycle) - 1, math.floor(tick)
    a, b = cycle[(whole - 1) & mask], cycle[whole & mask]
    c, d = cycle[(whole + 1) & mask], cycle[(whole + 2) & mask]
    x = tick - whole
    return b + x / 2 * (c - a + x * (2 * a - 5 * b + 4 * c - d + x * (3 * (b - c) + d - a)))
