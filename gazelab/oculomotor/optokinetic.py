"""The optokinetic reflex follows the surround, unless a target holds the attention.

Its quick part shares pursuit's pathway. Its slow part is velocity storage.
"""

import math

from gazelab.kernels import inlined
from gazelab.oculomotor.signals import DEGREE, saturated

GAIN = 0.86
TOP_SPEED = 55 * DEGREE
RELEASE_TIME_CONSTANT = 0.1
"""The surround takes over this quickly after the target has vanished."""


@inlined
def drive(surround_velocity: complex, target_unseen: float) -> complex:
    """The surround's velocity as it acts on the eyes, some seconds after a target was last seen."""
    attention = 1 - math.exp(-target_unseen / RELEASE_TIME_CONSTANT)
    return attention * saturated(surround_velocity, TOP_SPEED)
