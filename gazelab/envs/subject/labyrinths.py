"""The semicircular canals and the otoliths of both ears.

The cupula returns to rest, so a canal signals a steady turn only for some seconds. Its afferents
cannot fire less than not at all, so a fast turn excites one side more than it inhibits the other
(Ewald's second law). The difference between the sides is still in proportion to the turn.
"""

import math

import numpy as np

from gazelab.kernels import Record, inlined
from gazelab.oculomotor.senses import CANAL_AXES, CUPULA_TIME_CONSTANT, VESTIBULAR_DELAY_TICKS
from gazelab.oculomotor.signals import DEGREE, lagged
from gazelab.rotations.tuples import dot, vector

INHIBITION_LIMIT = 40 * DEGREE
"""The most that a canal can signal by falling silent, in rad/s."""

LABYRINTHS = np.dtype(
    [
        ("intact", "f8", (2,)),  # The share of each side that is.
        ("adapted", "f8", (3,)),  # The angular velocity that the cupulae no longer signal.
        ("turns", "f8", (VESTIBULAR_DELAY_TICKS, 3)),  # On their way to the brain.
        ("forces", "f8", (VESTIBULAR_DELAY_TICKS, 3)),
    ]
)


@inlined
def sense(labyrinths: Record, head: Record, tick: int, senses: Record) -> None:
    """Set the canals and otoliths of `senses` from the head's motion, after their delay."""
    turn = labyrinths.turns[tick % VESTIBULAR_DELAY_TICKS]
    force = labyrinths.forces[tick % VESTIBULAR_DELAY_TICKS]
    for side in range(2):
        intact = senses.resting_discharge[side] = labyrinths.intact[side]
        for canal in range(3):
            deflection = dot(vector(turn), vector(CANAL_AXES[side, canal]))
            senses.canals[side, canal] = intact * discharge(deflection)
    for axis in range(3):
        senses.otoliths[axis] = force[axis] * (labyrinths.intact[0] + labyrinths.intact[1]) / 2
        adapted = lagged(labyrinths.adapted[axis], head.turn[axis], CUPULA_TIME_CONSTANT)
        labyrinths.adapted[axis] = adapted
        turn[axis], force[axis] = head.turn[axis] - adapted, head.force[axis]


@inlined
def discharge(deflection: float) -> float:
    """An afferent's change from rest, f(x). It is such that f(x) - f(-x) = x."""
    return deflection / 2 + math.sqrt(deflection**2 / 4 + INHIBITION_LIMIT**2) - INHIBITION_LIMIT
