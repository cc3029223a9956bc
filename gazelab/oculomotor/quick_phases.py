"""When to reset the eyes during a slow phase, and where to.

Beats come at random intervals, which are shorter for a faster slow phase. Each aims beyond the
place where the subject means to look, so that the eyes lie on the side of the quick phases.
"""

import math

import numpy as np

from gazelab.kernels import Record, inlined
from gazelab.oculomotor.integrator import moved
from gazelab.oculomotor.signals import DEGREE, TICK, along, lagged, limited, size

SHORTEST_INTERVAL, INTERVAL_TRAVEL = 0.36, 2 * DEGREE
"""The mean interval is the shortest, plus the time that the slow phase takes for this travel."""
INTERVAL_SCATTER = 0.25
SMOOTHING = 0.05
SLOWEST = 1.2 * DEGREE
LEAST_AMPLITUDE = 1 * DEGREE
OVERSHOOT, MOST_OVERSHOOT = 0.7, 20 * DEGREE
"""A beat aims this share of an interval's travel beyond `intended_gaze`."""
ECCENTRIC = 32 * DEGREE
"""A slow phase that carries the eyes this far from `intended_gaze` is reset without waiting."""
FORGOTTEN_TRAVEL, FORGETTING_SPEED = 20 * DEGREE, 15 * DEGREE
"""A slow phase over this speed draws `intended_gaze` to the centre, within about this travel."""

QUICK_PHASES = np.dtype(
    [
        ("intended_gaze", "c16"),  # Where the subject means to look.
        ("velocity", "c16"),  # Of the slow phase, smoothed.
        ("progress", "f8"),  # The share of a mean interval that has passed.
        ("threshold", "f8"),
    ]
)


@inlined
def step(beats: Record, velocity: complex, voluntary: complex) -> None:
    """Pass a tick. A slow phase that stops or turns back begins a new interval.

    Args:
        velocity: The sum of the slow commands.
        voluntary: The part of it that the subject means, which carries `intended_gaze` along.
    """
    before = beats.velocity
    slow = beats.velocity = lagged(before, velocity - voluntary, SMOOTHING)
    forgetting = max(size(slow) - FORGETTING_SPEED, 0.0) * (TICK / FORGOTTEN_TRAVEL)
    beats.intended_gaze = moved(beats.intended_gaze * (1 - forgetting), voluntary * TICK)
    if size(slow) < SLOWEST or along(slow, before) < 0:
        beats.progress = 0.0
    else:
        beats.progress += TICK / _interval(slow)


@inlined
def due(beats: Record, version: complex) -> complex:
    """The amplitude of the quick phase that is due from the integrator's position, or 0."""
    if beats.progress == 0:
        return 0j
    slow = beats.velocity
    amplitude = (
        beats.intended_gaze - limited(OVERSHOOT * _interval(slow) * slow, MOST_OVERSHOOT) - version
    )
    if along(version - beats.intended_gaze, slow) > ECCENTRIC:
        return amplitude
    is_due = beats.progress > beats.threshold and along(amplitude, slow) < -LEAST_AMPLITUDE
    return amplitude if is_due else 0j


@inlined
def restart(beats: Record, noise: float) -> None:
    """Begin a new interval, from a standard normal number."""
    beats.progress, beats.threshold = 0.0, math.exp(INTERVAL_SCATTER * noise)


@inlined
def _interval(velocity: complex) -> float:
    return SHORTEST_INTERVAL + INTERVAL_TRAVEL / size(velocity)
