"""Velocity storage (after Raphan and Cohen): a leaky integrator of yaw that outlasts the cupula.

    τ x' = -x + (τ / τc - 1) canals + c slip

The canals' weight cancels the cupula's time constant τc, so nystagmus in the dark decays with τ.
The surround's slip charges the same store, which gives optokinetic after-nystagmus.
"""

import math

from gazelab.kernels import inlined
from gazelab.oculomotor.senses import CUPULA_TIME_CONSTANT
from gazelab.oculomotor.signals import TICK
from gazelab.rotations.tuples import Vector

TIME_CONSTANT = 16.0
VISUAL_WEIGHT = 0.3
TILT_LEAK = 0.6
"""The leak grows by this share of itself for each unit of sin(tilt)."""


@inlined
def stored(before: float, canals: float, slip: float, up: Vector) -> float:
    """The stored yaw velocity a tick later. All velocities are in rad/s, for a turn to the left."""
    charge = (TIME_CONSTANT / CUPULA_TIME_CONSTANT - 1) * canals + VISUAL_WEIGHT * slip
    leak = 1 + TILT_LEAK * math.sqrt(up[0] * up[0] + up[1] * up[1])
    return before + (charge - leak * before) * (TICK / TIME_CONSTANT)
