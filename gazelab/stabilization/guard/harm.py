"""Judges from the readings alone whether the joints' motion adds to the slip."""

import math
from typing import NamedTuple

import numpy as np

from gazelab.kernels import Array, kernel

SPAN = 3
"""Velocities are differences over this many samples, which smooths the encoders' steps."""
RINGING_HZ = 2.5
"""A loop whose model is wrong oscillates above about this frequency."""
LONGEST_MISMATCH = 0.11
"""The most by which the camera's delay is taken to be wrong when ringing is looked for, in s."""


class Slip(NamedTuple):
    """RMS speeds in rad/s, or NaN where the readings have gaps.

    Attributes:
        actual: The slip.
        uncontrolled: The slip less the joints' own motion, which is what no control would leave.
        fast: The part of the slip above `RINGING_HZ`.
        unexplained: What is left of that part without the joints' own motion, at the delay that
            leaves the least. So a wrong delay does not hide that the joints are its cause.
    """

    actual: float
    uncontrolled: float
    fast: float
    unexplained: float


@kernel
def velocity(angles: Array, step: float) -> Array:
    """The rates of signals, shape (signals, samples), each over the last `SPAN` samples."""
    rates = np.zeros_like(angles)
    for row in range(len(angles)):
        for k in range(SPAN, angles.shape[1]):
            rates[row, k] = (angles[row, k] - angles[row, k - SPAN]) / (SPAN * step)
    return rates


@kernel
def _high_pass(signals: Array, step: float) -> Array:
    """Two first-order stages, which start again after a gap."""
    out, share = np.empty_like(signals), -math.expm1(-math.tau * RINGING_HZ * step)
    for row in range(len(signals)):
        first = second = math.nan
        for k in range(signals.shape[1]):
            if math.isnan(first):
                first, second = signals[row, k], 0.0
            first += share * (signals[row, k] - first)
            second += share * (signals[row, k] - first - second)
            out[row, k] = signals[row, k] - first - second
    return out


@kernel
def _rms(seen: Array, own: Array, weight: float, shift: int, end: int, samples: int) -> float:
    """Of `seen` less `weight` times `own` as it was `shift` samples earlier, up to `end`."""
    total = 0.0
    for axis in range(len(seen)):
        for k in range(end - samples, end):
            total += (seen[axis, k] - weight * own[axis, k - shift]) ** 2
    return math.sqrt(total / samples)


@kernel
def _measure(seen: Array, own: Array, shift: int, samples: int, step: float) -> tuple:
    wrong = round(LONGEST_MISMATCH / step)
    end = seen.shape[1] - math.ceil(0.04 / step) + min(shift, 0)  # The newest may be on its way.
    fast_seen, fast_own = _high_pass(seen, step), _high_pass(own, step)
    least = math.inf
    for other in range(max(shift - wrong, end - seen.shape[1] + 1), shift + wrong + 1):
        left = _rms(fast_seen, fast_own, 1.0, other, end, samples)
        least = left if left < least else least
    return (
        _rms(seen, own, 0.0, shift, end, samples),
        _rms(seen, own, 1.0, shift, end, samples),
        _rms(fast_seen, own, 0.0, shift, end, samples),
        least,
    )


def measure(seen: Array, own: Array, delay: float, seconds: float, step: float) -> Slip:
    """Compare the camera's angular velocity with the part of it that the joints make.

    Args:
        seen, own: The two, in rad/s; shape (axes, samples). They must go back 0.5 s further
            than `seconds`.
        delay: How much later `seen` arrives than `own`, in s.
        seconds: How much of their end is judged.
        step: Seconds between samples.
    """
    return Slip(*_measure(seen, own, round(delay / step), round(seconds / step), step))
