"""When to make a saccade to the target: a signal rises to a threshold at a random rate.

This is Carpenter's LATER model. The signal rises only while the error is one that pursuit will not
remove. So no saccade follows a step against the direction of a ramp (Rashbass).
"""

import math

import numpy as np

from gazelab.kernels import Record, inlined
from gazelab.oculomotor.signals import DEGREE, TICK, clipped, size

RISE_TIME, RATE_SCATTER = 0.112, 0.17
"""The median time to the threshold in s, and the SD of the rate as a share of its mean."""
SMALL_ERROR = 0.8 * DEGREE
"""An error of this size makes the signal rise at two thirds of the rate."""
DEAD_ZONE = 0.45 * DEGREE
DEAD_TIME = 0.06
"""The dead zone widens by the target's travel in this time, and by its slip in this time."""
LOOK_AHEAD = 0.1
"""Pursuit is expected to remove the slip in about this time."""
PAUSE, URGENT_ERROR = 0.07, 4 * DEGREE
"""For this long after a saccade, in s, only an error over this size makes the signal rise."""
BEST_GAP, GAP_BOOST = 0.2, 0.6
"""A gap of this time with no target raises the rate by this share, and other gaps by less."""
FORGETTING_TIME_CONSTANT = 0.05
IDLE = 0.02
UNDERSHOOT, HALF_UNDERSHOOT = 0.05, 2 * DEGREE
"""A large saccade is aimed short by this share, and one of this size by half as much."""
SCATTER_ALONG, SCATTER_ACROSS = 0.035, 0.018
"""The SDs of the aim, as shares of the amplitude."""

TRIGGER = np.dtype([("signal", "f8"), ("rate", "f8")])


@inlined
def step(
    trigger: Record,
    error: complex,
    slip: complex,
    speed: float,
    since: float,
    gap: float,
    noise: float,
) -> bool:
    """Whether the threshold has been reached.

    Args:
        error: From the gaze to the target.
        slip: The target's velocity less the eye's.
        speed: The target's.
        since: The time since the last saccade ended, in s.
        gap: How long the target was out, if it has come on since that saccade.
        noise: A standard normal number.
    """
    lasting = size(error + LOOK_AHEAD * slip)
    dead_zone = DEAD_ZONE + DEAD_TIME * (speed + size(slip))
    if lasting < dead_zone or (since < PAUSE and lasting < URGENT_ERROR):
        trigger.signal -= trigger.signal * (TICK / FORGETTING_TIME_CONSTANT)
        return False
    if trigger.signal < IDLE:
        trigger.rate = (1 + RATE_SCATTER * clipped(noise, -2.5, 2.5)) / RISE_TIME
        trigger.rate *= 1 + GAP_BOOST * gap / BEST_GAP * math.exp(1 - gap / BEST_GAP)
    trigger.signal += TICK * trigger.rate / (1 + (SMALL_ERROR / lasting) ** 2 / 2)
    return bool(trigger.signal >= 1)


@inlined
def aim(error: complex, noise: complex) -> complex:
    """The saccade for an error. It falls a little short, and scatters."""
    if size(error) < DEAD_ZONE:
        return 0j
    gain = 1 - UNDERSHOOT * size(error) / (size(error) + HALF_UNDERSHOOT)
    return error * complex(gain + SCATTER_ALONG * noise.real, SCATTER_ACROSS * noise.imag)


@inlined
def is_idle(trigger: Record) -> bool:
    """Whether no saccade is being prepared."""
    return trigger.signal < IDLE
