"""The reward of the head's tasks: minus a weighted sum of named costs."""

import dataclasses
import math

import numpy as np

from gazelab.analysis.slip import image_velocity
from gazelab.config import NonNegative
from gazelab.stabilization.head import Head
from gazelab.stimuli.signals import Array


@dataclasses.dataclass(frozen=True)
class RewardWeights:
    """The weights of the costs of one step.

    Slip alone would pay most for holding every joint against its limit, where an exploring
    agent's own noise no longer moves the camera.

    Attributes:
        slip: On the retinal slip over the step, in rad/s.
        eccentricity: On the target's angle from the line of sight, in rad.
        effort: On the sum over the joints of two squares: the speed that is asked for over the top
            speed, and the angle over the further end of the range. A set point asks for its
            distance from the joint over the drive's lag, up to the top speed.
    """

    slip: NonNegative = 1.0
    eccentricity: NonNegative = 10.0
    effort: NonNegative = 1.0


class Costs:
    """The unweighted costs of a head's steps."""

    def __init__(self, head: Head) -> None:
        self._period = head.period
        speeds = [joint.max_speed_deg_s for joint in head.joints]
        reaches = [max(map(abs, joint.range_deg)) for joint in head.joints]
        self._per_speed, self._per_reach = 1 / np.radians([speeds, reaches])
        self._gain = np.array([joint.gain for joint in head.joints])
        self._lag = np.array([joint.time_constant_ms / 1000 for joint in head.joints])
        self._by_position = np.flatnonzero([joint.command == "position" for joint in head.joints])

    def __call__(
        self, before: Array, after: Array, command: Array, angles: Array
    ) -> dict[str, float]:
        """For a step in which the target went from one (u, v) to another.

        All are in rad or rad/s, and set points and angles count from the described zero.
        """
        u, v = after.tolist()
        command = command * self._gain
        speeds, offsets = command * self._per_speed, angles * self._per_reach
        if len(self._by_position):
            asked = np.clip((command - angles) / self._lag * self._per_speed, -1, 1)
            speeds[self._by_position] = asked[self._by_position]
        return {
            "slip": math.hypot(*image_velocity(before, after, self._period).tolist()),
            "eccentricity": math.acos(math.cos(u) * math.cos(v)),
            "effort": float(speeds.dot(speeds) + offsets.dot(offsets)),
        }
