"""Checks an IMU's three signals together, to distinguish a frozen device from steady motion."""

import math

import numpy as np

from gazelab import rotations
from gazelab.kernels import Array
from gazelab.stabilization.head import Head
from gazelab.stabilization.readings import Readings
from gazelab.stabilization.sensing import Sensor

TURNING_SPEED = math.radians(3)
"""Above this speed by the gyro (rad/s), an orientation that repeats itself is stale."""
DISAGREEMENT, WINDOW = math.radians(2), 0.5
"""The orientation contradicts a steady gyro if they differ by this angle within this time (s)."""


class InertialSensors:
    """The gyro, the orientation and the accelerometer.

    A reading that repeats the last one bit for bit comes from a frozen device if the sensor was
    noisy before, or if another sensor disagrees. Otherwise the motion is simply steady.
    """

    def __init__(self, head: Head) -> None:
        timing = head.delays.imu_ms, head.period
        self.gyro = Sensor("gyro", 3, *timing, can_freeze=True)
        self.orientation = Sensor("orientation", 4, *timing, can_freeze=True)
        self.accelerometer = Sensor("accelerometer", 3, *timing, can_freeze=True)
        self._window_start: tuple[float, Array] | None = None

    def update(self, readings: Readings) -> None:
        now, gyro = readings.time, self.gyro
        if not gyro.is_repeating:
            self._window_start = None
        gyro.update(readings.gyro, now, gyro.is_repeating and self._orientation_contradicts_gyro())
        is_turning = gyro.is_current and gyro.length > TURNING_SPEED
        self.orientation.update(readings.orientation, now, gyro.is_frozen or is_turning)
        self.accelerometer.update(readings.accelerometer, now, gyro.is_frozen)

    def _orientation_contradicts_gyro(self) -> bool:
        stamp, quat = self.orientation.last_heard, self.orientation.value
        if stamp == -math.inf:
            return False
        start, first = self._window_start or (stamp, quat)
        self._window_start = (start, first) if stamp - start < WINDOW else (stamp, quat)
        turn = rotations.from_rotation_vector(self.gyro.value * (stamp - start))
        expected = rotations.multiply(first, turn)
        cosine = abs(expected @ quat) / np.linalg.norm(expected) / np.linalg.norm(quat)
        return bool(cosine < math.cos(DISAGREEMENT / 2))
