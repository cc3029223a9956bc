"""Measures from the readings alone how much of the slip the joints' own motion causes."""

import math
from typing import NamedTuple

import numpy as np

from gazelab.kernels import Array, in_place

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


@in_place
def _fill_rates(rates: Array, angles: Array, step: float) -> None:
    for row in range(len(angles)):
        for k in range(SPAN, angles.shape[1]):
            rates[row, k] = (angles[row, k] - angles[row, k - SPAN]) / (SPAN * step)


def velocity(angles: Array, step: float) -> Array:
    """The rates of signals, shape (signals, samples), each over the last `SPAN` samples."""
    rates = np.zeros(angles.shape)
    _fill_rates(rates, np.ascontiguousarray(angles), step)
    return rates


@in_place
def _high_pass(signal: Array, keep: float) -> None:
    """It starts again after a gap, and its gain is 1 at high frequencies."""
    for _ in range(STAGES):
        before = value = math.nan
        for k in range(len(signal)):
            value = keep * value + (1 + keep) / 2 * (signal[k] - before)
            before = signal[k]
            value = signal[k] = 0.0 * before if math.isnan(value) else value


@in_place
def _rms(seen: Array, own: Array, weight: float, shift: int, end: int, samples: int) -> float:
    """Of `seen` less `weight` times `own` as it was `shift` samples earlier, up to `end`."""
    total = 0.0
    for axis in range(len(seen)):
        for k in range(end - samples, end):
            total += (seen[axis, k] - weight * own[axis, k - shift]) ** 2
    return math.sqrt(total / samples)


def _judged(seen: Array, delay: float, seconds: float, step: float) -> tuple[int, int, int]:
    """The shift, the end and the samples that `_rms` takes."""
    shift = round(delay / step)
    end = seen.shape[1] - math.ceil(IN_TRANSIT / step) + min(shift, 0)
    return shift, end, round(seconds / step)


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
    judged = _judged(seen, delay, seconds, step)
    return _rms(seen, own, 0.0, *judged), _rms(seen, own, 1.0, *judged)


def ringing(seen: Array, own: Array, delay: float, seconds: float, step: float) -> Ringing:
    """How much of a fast oscillation the joints cause. The arguments are those of `slip`."""
    seen, own = seen.copy(), own.copy()
    for signal in (*seen, *own):
        _high_pass(signal, math.exp(-math.tau * RINGING_HZ * step))
    shift, end, samples = _judged(seen, delay, seconds, step)
    wrong, least, best = round(LONGEST_MISMATCH / step), math.inf, shift
    for other in range(max(shift - wrong, end - seen.shape[1]), shift + wrong + 1):
        if (left := _rms(seen, own, 1.0, other, end, samples)) < least:
            least, best = left, other
    return Ringing(*slip(seen, own, delay, seconds, step), least, best * step)
