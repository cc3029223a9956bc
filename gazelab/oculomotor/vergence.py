"""Vergence moves towards its goal at a speed in proportion to the error, and faster in a saccade.

It is a complex number: the left eye's direction less the right eye's.
"""

import numpy as np

from gazelab.kernels import Record, inlined
from gazelab.oculomotor.signals import DEGREE, FRAME, TICK, delay, lagged

DELAY_FRAMES = 10
"""Disparity takes this long to work out, after the visual delay."""
CONVERGENCE_RATE, DIVERGENCE_RATE = 7.5, 6.7
"""Speed over error, in 1/s."""
LAG = 0.03
SACCADIC_BOOST = 3.0
TONIC = 1.8 * DEGREE
RELAXATION_TIME_CONSTANT = 5.0
"""With no target the goal relaxes to `TONIC`, which suits a distance of 2 m."""

VERGENCE = np.dtype([("angle", "c16"), ("velocity", "c16"), ("goals", "c16", (DELAY_FRAMES + 1,))])


@inlined
def see(vergence: Record, sees_target: bool, goal: complex) -> None:
    """Take in one frame."""
    last = vergence.goals[-1]
    relaxed = last + (TONIC - last) * (FRAME / RELAXATION_TIME_CONSTANT)
    delay(vergence.goals, goal if sees_target else relaxed)


@inlined
def step(vergence: Record, in_saccade: bool) -> None:
    error = vergence.goals[0] - vergence.angle
    rate = CONVERGENCE_RATE if error.real > 0 else DIVERGENCE_RATE
    boost = SACCADIC_BOOST if in_saccade else 1.0
    vergence.velocity = lagged(vergence.velocity, boost * rate * error, LAG / boost)
    vergence.angle += vergence.velocity * TICK
