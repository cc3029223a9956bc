"""Torsion: the eyes roll against a turn of the head at once, and stay a little against its tilt.

A long roll gives a torsional nystagmus. The policy keeps to Listing's law, so these beats are not
its own: each is a half sine of velocity, through the believed plant.
"""

import math

import numpy as np

from gazelab.kernels import Record, inlined
from gazelab.oculomotor.geometry import leftward
from gazelab.oculomotor.signals import DEGREE, TICK

DYNAMIC_GAIN = 0.55
MOST_STATIC = 7 * DEGREE
TIME_CONSTANT = 1.0
"""The integrator of torsion is this leaky, in s."""
RESET_TIME_CONSTANT = 0.08
"""While the burst neurons fire, torsion returns this quickly."""
REACH = 12 * DEGREE
BEAT_FROM, BEAT_SPEED = 9 * DEGREE, 3 * DEGREE
"""A beat starts when the reflex carries the torsion past this angle, at this speed or more."""
BEAT_AMPLITUDE, BEAT_TICKS = 6 * DEGREE, 70
SHORTEST_SLOW_PHASE_TICKS = 150
LISTING_TURN = 0.22
"""Each eye's Listing's plane turns outwards by this share of the vergence angle."""

COUNTER_ROLL = np.dtype(
    [
        ("beat", "f8"),  # The amplitude of the last one.
        ("wait", "i8"),  # The ticks until the next may start.
    ]
)


@inlined
def static(sin_tilt: float) -> float:
    """The clockwise torsion that is kept while the head stays tilted, right ear down."""
    return -MOST_STATIC * math.tanh(2 * sin_tilt)


@inlined
def velocity(
    state: Record, torsion: float, roll_rate: float, sin_tilt: float, in_saccade: bool
) -> float:
    """The velocity of both eyes' torsion. Like the head's roll, it is positive clockwise."""
    reflex = -DYNAMIC_GAIN * roll_rate
    if reflex * torsion > 0:
        reflex *= max(1 - (torsion / REACH) ** 6, 0.0)
    time_constant = RESET_TIME_CONSTANT if in_saccade else TIME_CONSTANT
    slow = reflex + (static(sin_tilt) - torsion) / time_constant
    state.wait = max(state.wait - 1, 0)
    if state.wait == 0 and abs(torsion) > BEAT_FROM and slow * np.sign(torsion) > BEAT_SPEED:
        state.beat = -math.copysign(BEAT_AMPLITUDE, torsion)
        state.wait = BEAT_TICKS + SHORTEST_SLOW_PHASE_TICKS
    if not is_beating(state):
        return slow
    angle = math.pi * (state.wait - SHORTEST_SLOW_PHASE_TICKS) / BEAT_TICKS
    return float(state.beat) * math.sin(angle) * (math.pi / 2 / (BEAT_TICKS * TICK))


@inlined
def is_beating(state: Record) -> bool:
    return bool(state.wait > SHORTEST_SLOW_PHASE_TICKS)


@inlined
def torsion_of(eye: int, torsion: float, elevation: float, vergence: float) -> float:
    """One eye's clockwise torsion. Converged eyes intort as they look up."""
    return torsion + leftward(eye) * LISTING_TURN * vergence * elevation
