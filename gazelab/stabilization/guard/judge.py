"""Decides from the last moments whether the controller does harm."""

import math
from enum import Enum

import numpy as np

from gazelab.kernels import Array
from gazelab.stabilization.guard import measures
from gazelab.stabilization.guard.history import Excerpt
from gazelab.stabilization.head import Delays
from gazelab.stabilization.kinematics import Pose

NOISE = math.radians(2.0)
"""Slip of this size (rad/s) is always allowed, because the sensors cannot tell it from none."""
BRIEF_TIME, BRIEF_LIMIT, LONG_TIME, LONG_LIMIT = 0.5, 1.5, 1.5, 1.15
"""Slip over each of these times (s) is harm if it is so many times what no control would leave."""
RINGING_TIME, RINGING_SHARE, EXPLAINED = 0.25, 0.3, 0.55
"""Fast slip over this time (s) is ringing if it is this share of the uncontrolled slip, and falls
to this share of itself without the joints' own motion. Less is enough if it shows a wrong delay."""
JOLT = math.radians(10)
"""A late answer to a heel strike leaves up to this much fast slip (rad/s), and is no runaway."""
FILLING_TIME = 1.2
"""For this many seconds a filter may ring a little, because its inputs are not yet full."""
LULL_SHARE, LULL_CHECKS = 0.75, 30
"""It may also ring for this many checks after the motion has dropped to this share of itself."""
POOR_SHARE = 0.6
STRAIGHT = 0.7
"""Slip is a turn towards the aim if it has taken the gaze this share of the way that it went."""


class Harm(Enum):
    """What is wrong, and the number of checks in a row that must find it."""

    MORE_SLIP = "it added to the slip", 5
    RINGING = "it made the joints oscillate", 6  # It must outlast one jolt, such as a heel strike.
    RUNAWAY = "it made the joints oscillate strongly", 1
    WRONG_DELAY = "the delays are not as described", 2


def camera_rates(window: Excerpt, pose: Pose, step: float) -> tuple[Array, Array]:
    """The camera's pitch and yaw rates as the image shows them, and as the joints make them."""
    own = pose.axes.dot(pose.camera[:, 1:]).T.dot(window.encoders)
    return measures.velocity(window.place[::-1], step), measures.velocity(own, step)


class Judge:
    """Compares the slip with what no control would leave.

    Attributes:
        uncontrolled: The recent slip without the joints' motion, in rad/s.
        share: The slip over that.
    """

    def __init__(self, eye: slice, step: float) -> None:
        self._eye, self._step = eye, step
        self.uncontrolled = self.share = 0.0
        self._since_lull = LULL_CHECKS

    @property
    def is_poor(self) -> bool:
        """Whether so much slip is left that there is little to lose by backing off."""
        return self.share > POOR_SHARE

    def __call__(self, window: Excerpt, pose: Pose, delays: Delays, known: float) -> Harm | None:
        """Judge a window of 2 s, of which the last `known` seconds count."""
        step, (seen, own) = self._step, camera_rates(window, pose, self._step)
        delay = (delays.camera_ms - delays.encoders_ms) / 1000
        actual, usual = measures.slip(seen, own, delay, BRIEF_TIME, step)
        is_dark = math.isnan(actual)
        if is_dark:
            seen, delay = self._inertial_rate(window, pose, delays), 0.0
            actual, usual = measures.slip(seen, own, delay, BRIEF_TIME, step)
        if math.isnan(usual):
            return None
        long_actual, long_usual = measures.slip(seen, own, delay, LONG_TIME, step)
        if known < LONG_TIME or math.isnan(long_usual):
            long_actual = long_usual = 0.0
        self._since_lull = 0 if usual < LULL_SHARE * long_usual else self._since_lull + 1
        usual = max(usual, long_usual)
        # Ringing with a wrong delay inflates this estimate, so it rises only slowly.
        self.uncontrolled = min(usual, self.uncontrolled + 0.1 * (usual - self.uncontrolled))
        self.share = actual / max(usual, 2 * NOISE)
        if actual < NOISE:
            return None
        recent = slice(-round(min(known, LONG_TIME) / step), None)
        net, path = np.nansum(seen[:, recent], axis=1), np.nansum(np.hypot(*seen[:, recent]))
        is_nearer = is_dark or np.nansum(window.place[::-1, recent], axis=1).dot(net) < 0
        if is_nearer and math.hypot(*net) > STRAIGHT * path:
            return None

        fast = measures.ringing(seen, own, delay, RINGING_TIME, step)
        if fast.seen > NOISE and fast.at_best < EXPLAINED * fast.seen:
            if fast.seen > max(2 * RINGING_SHARE * usual + NOISE, JOLT):
                return Harm.RUNAWAY
            if fast.at_best < EXPLAINED * fast.as_stated:
                return Harm.WRONG_DELAY
            is_settled = known > FILLING_TIME and self._since_lull > LULL_CHECKS
            if fast.seen > RINGING_SHARE * usual + NOISE and is_settled and self.is_poor:
                return Harm.RINGING
        is_worse = min(long_actual, actual) > LONG_LIMIT * usual + NOISE
        return Harm.MORE_SLIP if is_worse or actual > BRIEF_LIMIT * usual + NOISE else None

    def _inertial_rate(self, window: Excerpt, pose: Pose, delays: Delays) -> Array:
        """The camera's rates by the gyro and the eye's encoders, as late as the encoders are."""
        eye, camera = self._eye, pose.camera[:, 1:]
        rate = measures.velocity(pose.axes[eye].dot(camera).T.dot(window.encoders[eye]), self._step)
        shift = round((delays.encoders_ms - delays.imu_ms) / 1000 / self._step + measures.SPAN / 2)
        head_rate = np.roll(camera.T.dot(window.head_rate), shift, axis=1)
        head_rate[:, head_rate.shape[1] + min(shift, 0) :] = 0.0
        return np.asarray(rate + head_rate)
