"""The image motion that the camera's own rotation does not explain.

It comes from the head's translation, the target's motion, and errors in the VOR's gain. Frames,
gyro and encoders each have their own delay and rate, so each frame is compared with the rotation
at the moment it was taken. Vectors are (pitch, yaw) about the camera's y and z, that is (-v, -u).
"""

import math
from collections import deque

from gazelab.stabilization.delay_line import place_in_ring, ring_length

MAX_GAP = 0.12
"""No motion is computed between frames that are more seconds apart than this."""
JUMP, JUMP_SPEED = math.radians(2), math.radians(90)
"""A target that moves by more than JUMP + JUMP_SPEED × time between two frames has jumped."""
HEAD, EYE = 0, 2
"""Where the pitch and the yaw of each start among the four numbers of `ImageMotion.turn`."""


class ImageMotion:
    """Tracks the target's bearing: the camera's summed rotation plus the target's place in it."""

    def __init__(self, period: float) -> None:
        self._period = period
        self._past = [(0.0, 0.0, 0.0, 0.0)] * ring_length(period)  # The sums of `turn`.
        self._newest = 0
        self._waiting: deque[tuple[float, float, float]] = deque(maxlen=256)
        self._bearings: deque[tuple[float, float, float, bool]] = deque(maxlen=64)

    def turn(self, head_pitch: float, head_yaw: float, eye_pitch: float, eye_yaw: float) -> None:
        """Add this tick's rotations of the camera, as the gyro and the encoders saw them."""
        a, b, c, d = self._past[self._newest]
        self._newest = (self._newest + 1) % len(self._past)
        self._past[self._newest] = a + head_pitch, b + head_yaw, c + eye_pitch, d + eye_yaw

    def head_rate(self, ago: float) -> tuple[float, float]:
        """The mean of the head's share of `turn` over the tick that ended `ago` seconds back."""
        end, start = self._turned(HEAD, ago), self._turned(HEAD, ago + self._period)
        return (end[0] - start[0]) / self._period, (end[1] - start[1]) / self._period

    def _turned(self, part: int, ago: float) -> tuple[float, float]:
        """The summed turn by the head or by the eye, `ago` seconds back."""
        later, earlier, share = place_in_ring(len(self._past), self._newest, ago / self._period)
        new, old = self._past[later], self._past[earlier]
        pitch, yaw = new[part], new[part + 1]
        return pitch + share * (old[part] - pitch), yaw + share * (old[part + 1] - yaw)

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
            head, eye = (
                self._turned(HEAD, gyro_time - taken),
                self._turned(EYE, encoder_time - taken),
            )
            pitch, yaw = head[0] + eye[0] - v, head[1] + eye[1] - u
            is_joined = False
            if self._bearings:
                before, last_pitch, last_yaw, _ = self._bearings[-1]
                distance, gap = math.hypot(pitch - last_pitch, yaw - last_yaw), taken - before
                is_joined = 0 < gap < MAX_GAP and distance < JUMP + JUMP_SPEED * gap
            self._bearings.append((taken, pitch, yaw, is_joined))
            head, eye = self._past[self._newest][:2], self._turned(EYE, encoder_time - gyro_time)
            place = (pitch - head[0] - eye[0], yaw - head[1] - eye[1])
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
