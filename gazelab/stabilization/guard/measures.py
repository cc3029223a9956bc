"""Measures from the readings alone how much of the slip the joints' own motion causes."""

import math
from typing import NamedTuple

import numpy as np

from gazelab.kernels import Array, kernel

SPAN = 3
"""Velocities are differences over this many samples, which smooths the encoders' steps."""
RINGING_HZ, STAGES = 2.5, 4
"""A loop whose model is wrong oscillates above about this frequency. The high-pass filter that
shows it has this many first-order stages."""
LONGEST_MISMATCH = 0.11
"""The most by which a delay is taken to be wrong when ringing is looked for, in s."""
IN_TRANSIT = 0.04
"""The newest seconds of a window are not judged, since the next reading may be on its way."""


class Ringing(NamedTuple):
    """RMS speeds in rad/s, above `RINGING_HZ`.

    Attributes:
        seen: Of what a sensor shows.
        as_stated: Of that, less the joints' own motion at the stated delay.
        at_best: The same at the delay that leaves the least.
        best_delay: That delay, in s.
    """

    seen: float
    as_stated: float
    at_best: float
    best_delay: float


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
    """It starts again after a gap, and its gain is 1 at high frequencies."""
    out, keep = signals.copy(), math.exp(-math.tau * RINGING_HZ * step)
    for row in out:
        for _ in range(STAGES):
            before = value = math.nan
            for k in range(len(row)):
                value = keep * value + (1 + keep) / 2 * (row[k] - before)
                before = row[k]
                value = row[k] = 0.0 * before if math.isnan(value) else value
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
def slip(seen: Array, own: Array, delay: float, seconds: float, step: float) -> tuple[float, float]:
    """The RMS of the camera's angular velocity, and of that less the part that the joints make.

    The first is the slip, and the second is what no control would leave. A gap makes them NaN.

    Args:
        seen, own: The two angular velocities, in rad/s; shape (axes, samples). They must go back
            0.5 s further than `seconds`.
        delay: How much later `seen` arrives than `own`, in s.
        seconds: How much of their end is judged.
        step: Seconds between samples.
    """
    shift, samples = round(delay / step), round(seconds / step)
    end = seen.shape[1] - math.ceil(IN_TRANSIT / step) + min(shift, 0)
    return _rms(seen, own, 0.0, shift, end, samples), _rms(seen, own, 1.0, shift, end, samples)


@kernel
def _ringing(seen: Array, own: Array, delay: float, seconds: float, step: float) -> tuple:
    shift, samples, wrong = (
        round(delay / step),
        round(seconds / step),
        round(LONGEST_MISMATCH / step),
    )
    end = seen.shape[1] - math.ceil(IN_TRANSIT / step) + min(shift, 0)
    seen, own, least = _high_pass(seen, step), _high_pass(own, step), math.inf
    best = shift
    for other in range(max(shift - wrong, end - seen.shape[1]), shift + wrong + 1):
        left = _rms(seen, own, 1.0, other, end, samples)
        if left < least:
            least, best = left, other
    whole = _rms(seen, own, 0.0, shift, end, samples)
    return whole, _rms(seen, own, 1.0, shift, end, samples), least, best * step


def ringing(seen: Array, own: Array, delay: float, seconds: float, step: float) -> Ringing:
    """How much of a fast oscillation the joints cause. The arguments are those of `slip`."""
    return Ringing(*_ringing(seen, own, delay, seconds, step))
