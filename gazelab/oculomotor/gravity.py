"""Tells tilt from translation, which the otoliths alone cannot.

The estimate of gravity turns with the canals' signal, and is drawn towards the otoliths' one. What
is left of theirs is taken for translation.
"""

import numpy as np

from gazelab.kernels import Array, Record, inlined
from gazelab.oculomotor.senses import CUPULA_TIME_CONSTANT, GRAVITY
from gazelab.oculomotor.signals import TICK, lagged
from gazelab.rotations.tuples import Vector, cross, plus, store, vector

TILT_TIME_CONSTANT = 1.0
CUPULA_MEMORY = 25.0
"""The cupula's return to rest is undone for about this long, in s."""
BIAS_TIME_CONSTANT = 1.0
"""An acceleration that lasts longer than this is taken for an error in the tilt."""
TRANSLATION_TIME_CONSTANT = 0.4

GRAVITY_ESTIMATE = np.dtype(
    [
        ("up", "f8", (3,)),  # In the head, in units of g.
        ("undone", "f8", (3,)),  # The angular velocity that the cupula no longer signals.
        ("turn", "f8", (3,)),  # The canals' signal with that.
        ("bias", "f8", (3,)),
        ("translation", "f8", (3,)),  # The head's velocity, in m/s.
    ]
)


def settle(estimate: Record, otoliths: Array) -> None:
    """Make it the estimate of a head that has long been still."""
    estimate["up"] = otoliths / GRAVITY
    estimate["bias"] = estimate["translation"] = 0.0


@inlined
def step(estimate: Record, canals: Vector, otoliths: Vector) -> None:
    turn = plus(canals, 1.0, vector(estimate.undone))
    up = plus(vector(estimate.up), TICK, cross(vector(estimate.up), turn))
    store(estimate.turn, turn)
    for axis in range(3):
        lost = canals[axis] * (CUPULA_MEMORY / CUPULA_TIME_CONSTANT)
        estimate.undone[axis] = lagged(estimate.undone[axis], lost, CUPULA_MEMORY)
        estimate.up[axis] = lagged(up[axis], otoliths[axis] / GRAVITY, TILT_TIME_CONSTANT)
        acceleration = otoliths[axis] - GRAVITY * up[axis] - estimate.bias[axis]
        estimate.bias[axis] += acceleration * TICK / BIAS_TIME_CONSTANT
        estimate.translation[axis] = lagged(
            estimate.translation[axis],
            acceleration * TRANSLATION_TIME_CONSTANT,
            TRANSLATION_TIME_CONSTANT,
        )
