"""The vestibular nuclei take the difference between the two labyrinths.

Each canal has a partner on the other side that the same turn inhibits. A turn therefore shows as a
difference, and so does the loss of one side's resting discharge.
"""

from gazelab.kernels import Record, inlined
from gazelab.oculomotor.senses import CANAL_AXES
from gazelab.oculomotor.signals import DEGREE
from gazelab.rotations.tuples import Vector, plus, vector

UNCOMPENSATED_TONE = (11 * DEGREE, 4 * DEGREE, 4 * DEGREE)
"""The turn that each canal's resting discharge signals when nothing opposes it, in rad/s. It is
what central compensation leaves after some days."""


@inlined
def head_velocity(senses: Record) -> Vector:
    """The head's angular velocity as the canals signal it, in rad/s."""
    total = 0.0, 0.0, 0.0
    for side in range(2):
        for canal in range(3):
            total = plus(total, senses.canals[side, canal], vector(CANAL_AXES[side, canal]))
    return total


@inlined
def tone(senses: Record) -> Vector:
    """The angular velocity that the resting discharges add up to. Equal ones cancel."""
    total = 0.0, 0.0, 0.0
    for side in range(2):
        for canal in range(3):
            rate = senses.resting_discharge[side] * UNCOMPENSATED_TONE[canal]
            total = plus(total, rate, vector(CANAL_AXES[side, canal]))
    return total
