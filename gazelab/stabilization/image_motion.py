"""The image motion that the camera's own rotation does not explain.

It comes from the head's translation, the target's motion, and errors in the VOR's gain. Frames,
gyro and encoders each have their own delay and rate, so each frame is compared with the rotation
at the moment it was taken. Vectors are (pitch, yaw) about the camera's y and z, that is (-v, -u).
"""

import math
from collections import deque

import numpy as np

from gazelab.kernels import Array
from gazelab.stabilization.delay_line import DelayLine

MAX_GAP = 0.12
"""No motion is computed between frames that are more seconds apart than this."""
JUMP, JUMP_SPEED = math.radians(2), math.radians(90)
"""A target that moves by more than JUMP + JUMP_SPEED × time between two frames has jumped."""


class ImageMotion:
    """Tracks the target's bearing: the camera's summed rotation plus the target's place in it."""

    def __init__(self, period: float) -> None:
        self._period = period
        self._turned = np.zeros(4)  # By the head, then by the eye.
        self._past = DelayLine(4, period)
        self._waiting: deque[tuple[float, float, float]] = deque(maxlen=256)
        self._bearings: deque[tuple[float, float, float, bool]] = deque(maxlen=64)

    def turn(self, by_head: Array, by_eye: Array) -> None:
        """Add this tick's rotations, in the camera frame, as the gyro and the encoders saw them."""
        self._turned[:2] += by_head[1:]
        self._turned[2:] += by_eye[1:]
        self._past.push(self._turned)

    def head_rate(self, ago: float) -> tuple[float, float]:
        """The mean of the head's share of `turn` over the tick that ended `ago` seconds back."""
        pitch, yaw, _, _ = (self._past.ago(ago) - self._past.ago(ago + self._period)).tolist()
        return pitch / self._period, yaw / self._period

    def interrupt(self) -> None:
        """Start again, so that no motion is computed between earlier and later frames."""
        self._waiting.clear()
        self._bearings.clear()

    def see(self, taken: float, u: float, v: float) -> None:
        self._waiting.append((taken, u, v))

    def align(self, gyro_time: float, encoder_time: float) -> tuple[float, float] | None:
        """Use the frames that were taken before both of these sample times.

        Returns where the newest of them puts the target at the gyro's time, or None without one.
        """
        place = None
        while self._waiting and self._waiting[0][0] <= min(gyro_time, encoder_time) + 1e-6:
            taken, u, v = self._waiting.popleft()
            head, eye = self._past.ago(gyro_time - taken), self._past.ago(encoder_time - taken)
            pitch, yaw = float(head[0] + eye[2] - v), float(head[1] + eye[3] - u)
            is_joined = False
            if self._bearings:
                before, last_pitch, last_yaw, _ = self._bearings[-1]
                distance, gap = math.hypot(pitch - last_pitch, yaw - last_yaw), taken - before
                is_joined = 0 < gap < MAX_GAP and distance < JUMP + JUMP_SPEED * gap
            self._bearings.append((taken, pitch, yaw, is_joined))
            head, eye = self._turned, self._past.ago(encoder_time - gyro_time)
            place = (pitch - head[0] - eye[2], yaw - head[1] - eye[3])
        return place

    def rate(self, end: float) -> tuple[float, float]:
        """The bearing's mean rate over the tick before `end`; NaN if frames do not cover it."""
        start = end - self._period
        pitch = yaw = 0.0
        if not self._bearings or self._bearings[-1][0] < end - 1e-6:
            return math.nan, math.nan
        for index in range(len(self._bearings) - 1, 0, -1):
            later, earlier = self._bearings[index], self._bearings[index - 1]
            overlap = min(later[0], end) - max(earlier[0], start)
            if overlap > 0:
                if not later[3]:
                    break
                share = overlap / (later[0] - earlier[0]) / self._period
                pitch += share * (later[1] - earlier[1])
                yaw += share * (later[2] - earlier[2])
            if earlier[0] <= start:
                return pitch, yaw
        return math.nan, math.nan
