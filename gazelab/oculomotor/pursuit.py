"""Smooth pursuit brings the eye's velocity to the target's, at a limited acceleration.

Most of it passes through the flocculus. The same pathway cancels the VOR, suppresses nystagmus
during fixation, and carries the quick part of the optokinetic reflex.
"""

import numpy as np

from gazelab.kernels import Record, inlined
from gazelab.oculomotor.prediction import HORIZON_FRAMES
from gazelab.oculomotor.signals import DEGREE, FRAME, TICK, delay, limited, saturated, size

GAIN = 0.95
TOP_SPEED = 75 * DEGREE
DELAY_FRAMES = 2
"""From the visual cortex to the brainstem."""
TIME_CONSTANT = 0.035
LEAST_ACCELERATION, MOST_ACCELERATION = 70 * DEGREE, 230 * DEGREE
ACCELERATION_RATE = 6.0
"""The limit on acceleration rises from the least by this many rad/s² for each rad/s of error."""
MOST_FORESEEN = 70 * DEGREE
"""An acceleration that was foreseen raises the limit, by this much at most."""
FLOCCULAR_SHARE = 0.7

PURSUIT = np.dtype(
    [
        ("velocity", "c16"),  # The command.
        ("goals", "c16", (DELAY_FRAMES + 1,)),  # The oldest is aimed at.
        ("for_target", "c16"),  # The part of the goal that is for the target, seen or remembered.
        ("foreseen_acceleration", "f8"),
    ]
)


@inlined
def see(
    pursuit: Record, velocity: complex, foreseen: complex, others: complex, flocculus: float
) -> None:
    """Take in one frame.

    Args:
        velocity: The target's, by the time the eye can answer.
        foreseen: The part of that which is a prediction.
        others: What else uses the pathway, such as the optokinetic reflex.
        flocculus: The share of it that is intact.
    """
    strength = 1 - FLOCCULAR_SHARE * (1 - flocculus)
    pursuit.for_target = strength * GAIN * saturated(velocity, TOP_SPEED)
    delay(pursuit.goals, pursuit.for_target + strength * others)
    pursuit.foreseen_acceleration = size(foreseen) / (HORIZON_FRAMES * FRAME)


@inlined
def step(pursuit: Record) -> None:
    """Accelerate for a tick."""
    error = pursuit.goals[0] - pursuit.velocity
    most = min(LEAST_ACCELERATION + ACCELERATION_RATE * size(error), MOST_ACCELERATION)
    most += min(pursuit.foreseen_acceleration, MOST_FORESEEN)
    pursuit.velocity += limited(error * (1 / TIME_CONSTANT), most) * TICK
