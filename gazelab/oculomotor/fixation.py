"""The eyes are never still: they drift at random, and microsaccades bring them back."""

import math

import numpy as np

from gazelab.kernels import Record, inlined
from gazelab.oculomotor.signals import DEGREE, TICK, limited, size

DIFFUSION = 15 * (DEGREE / 60) ** 2
"""Of the drift, in rad²/s."""
DRIFT_TIME_CONSTANT = 0.03
MEDIAN_INTERVAL, INTERVAL_SCATTER = 0.62, 0.45
"""Of microsaccades: in s, and the SD of its logarithm."""
SCATTER = 0.16 * DEGREE
AMPLITUDES = (0.12 * DEGREE, 0.8 * DEGREE)
STEADY_SPEED = 2.5 * DEGREE
"""There are no microsaccades while the eyes or the head move faster."""

FIXATION = np.dtype([("drift", "c16"), ("wait", "f8")])


@inlined
def drift(fixation: Record, noise: complex) -> complex:
    """The drift's velocity, which is an Ornstein-Uhlenbeck process."""
    kick = math.sqrt(2 * DIFFUSION * TICK) / DRIFT_TIME_CONSTANT
    fixation.drift += kick * noise - fixation.drift * (TICK / DRIFT_TIME_CONSTANT)
    return fixation.drift


@inlined
def microsaccade(fixation: Record, error: complex, speed: float, noise: complex) -> complex:
    """The amplitude of the microsaccade that is due, or 0."""
    if speed > STEADY_SPEED:
        fixation.wait = max(fixation.wait, MEDIAN_INTERVAL / 3)
    fixation.wait -= TICK
    amplitude = limited(error + SCATTER * noise, AMPLITUDES[1])
    return amplitude if fixation.wait <= 0 and size(amplitude) > AMPLITUDES[0] else 0j


@inlined
def restart(fixation: Record, noise: float) -> None:
    """Begin a new interval, from a standard normal number."""
    fixation.wait = MEDIAN_INTERVAL * math.exp(INTERVAL_SCATTER * noise)
