"""The clock, the units and the small operations that every part shares.

A part keeps its state in a NumPy record, and its functions are compiled into the one kernel that
steps the subject. They also run as plain Python, on the records of an `np.recarray`.

A direction is one complex number in rad: azimuth (to the right) + i elevation (up). So is a
velocity of gaze, in rad/s. A vector is a tuple (x forward, y left, z up) in the head's frame.
"""

import math
from typing import TypeVar

import numpy as np

from gazelab.kernels import inlined

Number = TypeVar("Number", float, complex)

DEGREE = math.pi / 180
TICK = 0.001
"""The step of the nervous system and of the eyes, in s."""
FRAME_TICKS = 10
FRAME = FRAME_TICKS * TICK
"""The retinas are read this often."""
LEFT, RIGHT = 0, 1


@inlined
def lagged(value: Number, goal: Number, time_constant: float) -> Number:
    """The output of a first-order lag, a tick later. It takes real numbers too."""
    return value + (goal - value) * (TICK / time_constant)


@inlined
def size(value: complex) -> float:
    """The absolute value. It is quicker than `abs`, which guards against overflow."""
    return math.sqrt(value.real * value.real + value.imag * value.imag)


@inlined
def limited(value: Number, most: float) -> Number:
    """The value, shortened to `most` if it is longer. It takes real numbers too."""
    return value * (most / max(size(value), most))


@inlined
def saturated(value: complex, most: float) -> complex:
    """Like `limited`, with a rounded knee: at `most` it gives 84%."""
    return value * (1 / math.sqrt(math.sqrt(1 + (size(value) / most) ** 4)))


@inlined
def along(value: complex, direction: complex) -> float:
    """The component of a value along a direction of any length, and 0 if that has none."""
    return (value * direction.conjugate()).real / (size(direction) + 1e-300)


@inlined
def clipped(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


@inlined
def delay(line: np.ndarray, newest: complex) -> None:
    """Move a delay line on by one place. Its oldest value is its first."""
    for i in range(len(line) - 1):
        line[i] = line[i + 1]
    line[-1] = newest
