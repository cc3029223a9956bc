"""The reward of the head's tasks: minus a weighted sum of named costs."""

import dataclasses
import math

from gazelab.analysis.slip import image_velocity
from gazelab.config import NonNegative
from gazelab.stimuli.signals import Array


@dataclasses.dataclass(frozen=True)
class RewardWeights:
    """The weights of the costs of one step.

    Slip alone would pay most for holding every joint against its limit, where an exploring
    agent's own noise no longer moves the camera.

    Attributes:
        slip: On the retinal slip over the step, in rad/s.
        eccentricity: On the target's angle from the line of sight, in rad.
        effort: On the sum of the squared joint velocities that were commanded, in rad²/s².
    """

    slip: NonNegative = 1.0
    eccentricity: NonNegative = 10.0
    effort: NonNegative = 0.02


def step_costs(before: Array, after: Array, command: Array, period: float) -> dict[str, float]:
    """The unweighted costs of a step in which the target went from one (u, v) to another."""
    u, v = after.tolist()
    return {
        "slip": math.hypot(*image_velocity(before, after, period).tolist()),
        "eccentricity": math.acos(math.cos(u) * math.cos(v)),
        "effort": float(command.dot(command)),
    }
