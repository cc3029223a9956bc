"""A memory of recent commands, to tell what the eyes were doing when a frame was taken."""

import numpy as np

from gazelab.kernels import Record, inlined
from gazelab.oculomotor.geometry import direction_of, orientation, rotated, vector_of
from gazelab.oculomotor.senses import VESTIBULAR_DELAY_TICKS, VISUAL_DELAY_TICKS

MOTOR_DELAY_TICKS = 4
"""The eye follows a slow command this much later."""
EYE_AGE = VISUAL_DELAY_TICKS + MOTOR_DELAY_TICKS
"""A frame that arrives now shows the eye where it was commanded to be this many ticks ago."""
HEAD_AGE = VISUAL_DELAY_TICKS - VESTIBULAR_DELAY_TICKS
"""It shows the head where the labyrinths said that it was this many ticks ago."""
KEPT_TICKS = 128

COMMAND = np.dtype(
    [
        ("gaze", "c16", (2,)),  # Of each eye in the head.
        ("torsion", "f8", (2,)),
        ("carried", "c16"),  # How far the VOR expects a still target to have moved in the head.
        ("far_carried", "c16"),  # The same for the far surround.
        ("canals", "c16"),  # The eye velocity that the canals ask for, at a gain of 1.
        ("is_jolted", "?"),  # See `vor.is_jolted`.
        ("suppressed", "?"),  # Vision is suppressed, because of a saccade.
    ],
    align=True,
)


@inlined
def in_head(command: Record, eye: int, retinal: complex) -> complex:
    """The direction in the head of a point on one retina, if the eye obeyed the command."""
    turn = orientation(command.gaze[eye], command.torsion[eye])
    return direction_of(rotated(turn, vector_of(retinal)))
