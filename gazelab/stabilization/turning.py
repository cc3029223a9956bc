"""Keeps the joints off their limits when the base turns."""

import math

import numpy as np

from gazelab.kernels import Array
from gazelab.stabilization.head import Head
from gazelab.stabilization.minimum_jerk import planned_turn

FAR, FARTHEST = 0.8, math.radians(60)
"""A quick phase starts at this share of a joint's range, or at this angle if that is less."""
MEAN_TIME, MEAN_SHARE = 0.5, 0.6
"""The joint's mean over this many seconds must also be past this share of that angle. So a shake
that fills the range starts none."""
CARRIED = math.radians(2)
"""And that mean must have moved out this far since the gaze was last held by a target or a goal,
unless the gaze is at its limit. So a target that is hidden for a moment is not given up."""
SPEED_SHARE, SHORTEST = 0.6, 0.15
"""A quick phase peaks at this share of the top speed, and lasts at least this many seconds."""
MARGIN, PLAY = math.radians(5), math.radians(15)
"""The gaze stops this far short of its reach, and the base may turn back this far under it."""


class QuickPhases:
    """Brings the joints back to their centres by a minimum-jerk turn, as in nystagmus."""

    def __init__(self, head: Head) -> None:
        self._period = head.period
        axes = np.abs([joint.axis for joint in head.chain])
        self._about = axes.argmax(axis=1).tolist()  # 0 for roll, 1 for pitch and 2 for yaw.
        ranges = np.radians([joint.range_deg for joint in head.chain])
        self._far = np.clip(FAR * ranges, -FARTHEST, FARTHEST).tolist()
        self._speeds = SPEED_SHARE * np.radians([joint.max_speed_deg_s for joint in head.chain])
        last = head.chain[-1].part  # The gaze is at its limit when a joint of this part is.
        is_last = np.array([[joint.part == last] for joint in head.chain])
        self._limits = np.where(is_last, np.abs(ranges) - CARRIED / 2, np.inf).tolist()
        self._means, self._held = [0.0] * len(head.chain), [0.0] * len(head.chain)
        self._plan: list[Array] = []

    def watch(self, angles: Array, axes: tuple[int, ...]) -> float | None:
        """Call it once a tick. Returns the duration (s) of a quick phase that starts now, if any.

        Args:
            angles: The chain's joint angles, in rad.
            axes: The axes about which the gaze may shift: 1 for pitch and 2 for yaw.
        """
        means, rate, start = self._means, self._period / MEAN_TIME, None
        for j, angle in enumerate(angles.tolist()):
            means[j] += rate * (angle - means[j])
            if self._about[j] not in axes:
                self._held[j] = means[j]
                continue
            side, far = math.copysign(1.0, angle), abs(self._far[j][angle > 0])
            if min(side * angle, side * means[j] / MEAN_SHARE) > far > 0:
                is_carried = side * (means[j] - self._held[j]) > CARRIED
                if is_carried or side * angle > self._limits[j][angle > 0]:
                    start = self._about[j]
        if start is None or self._plan:
            return None
        turn = np.where(np.equal(self._about, start), -angles, np.nan)
        self._plan = planned_turn(turn, self._speeds, SHORTEST, self._period)
        self._means, self._held = [0.0] * len(means), [0.0] * len(means)
        return len(self._plan) * self._period

    def let_go(self) -> None:
        """Forget where the gaze was held, so that a joint that is far out returns at once."""
        self._held = [0.0] * len(self._held)

    def velocities(self) -> Array | None:
        """This tick's joint velocities, NaN for a joint that takes no part; None between them."""
        return self._plan.pop() if self._plan else None


class Reach:
    """How far off centre a target must be held, because the base has turned too far from it."""

    def __init__(self, head: Head) -> None:
        self._rate = 1 / head.camera.rate_hz / (2 * MEAN_TIME)
        axes = np.array([joint.axis for joint in head.chain])
        self._to_azimuth = -axes[:, 2] / np.linalg.norm(axes, axis=1)
        ranges = np.radians([joint.range_deg for joint in head.chain])
        ends = np.sort(ranges * self._to_azimuth[:, None], axis=1)
        is_eye = [joint.part == "eye" for joint in head.chain]
        self._ends = {
            True: ends.sum(axis=0).tolist(),
            False: (ends[is_eye] if any(is_eye) else ends).sum(axis=0).tolist(),
        }
        self._mean = self._offset = 0.0

    def offset(self, angles: Array, u: float, uses_neck: bool) -> float:
        """The place u (rad) at which to hold a target that is at `u` in a new frame."""
        azimuth = float(angles.dot(self._to_azimuth)) + u
        self._mean += self._rate * (azimuth - self._mean)
        side = 1.0 if self._mean > 0 else -1.0
        reach = abs(self._ends[uses_neck][side > 0])
        if not self._offset and side * self._mean <= reach / 2:
            return 0.0
        excess = side * azimuth - reach + min(MARGIN, reach / 8)
        least = excess if side * self._mean > reach / 2 else 0.0
        held = min(max(side * self._offset, least), excess + min(PLAY, reach / 2))
        self._offset = side * max(held, 0.0)
        return self._offset
