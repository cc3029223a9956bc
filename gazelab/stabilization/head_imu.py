"""What an IMU on the head, with the head's axes, would read."""

import numpy as np

from gazelab.kernels import Array
from gazelab.rotations.compiled import from_quaternion
from gazelab.stabilization.head import Head
from gazelab.stabilization.inertial import InertialSensors
from gazelab.stabilization.kinematics import Chain
from gazelab.stabilization.readings import Readings

STILL = np.zeros(3)


class HeadImu(InertialSensors):
    """The IMU's readings in the head frame. One on the base is carried through the neck's model.

    Attributes:
        rate: The head's angular velocity, in rad/s. It is zero while the gyro is not current.
        rotation: From the head frame to the IMU's world, if a new orientation came with this tick.
        force: The specific force in m/s², or None while the accelerometer is not current.
    """

    def __init__(self, head: Head, chain: Chain) -> None:
        super().__init__(head)
        self._chain, self._is_on_base = chain, head.imu.link == "base"
        self._is_ignored = False
        self.rate: Array = STILL
        self.rotation: Array | None = None
        self.force: Array | None = None

    def read(self, readings: Readings, is_ignored: bool) -> None:
        """Check the readings. An IMU that `is_ignored` is replaced by one on a still base."""
        self._is_ignored = is_ignored
        if is_ignored:
            self.gyro.assume(STILL, readings.time, readings.time)
            self.orientation.is_new = self.accelerometer.is_current = False
        else:
            self.update(readings)

    def to_head(self, head_in_base: Array, neck_rate: Array, ripple: Array | None) -> None:
        """Set the attributes, from the neck's pose and angular velocity at the IMU's time.

        `ripple` is the part of a head gyro's reading that comes and goes within a tick, if any.
        """
        is_carried = self._is_on_base or self._is_ignored
        mounting = head_in_base.T.dot(self._chain.imu) if is_carried else self._chain.imu
        self.rate, self.rotation, self.force = STILL, None, None
        if self.gyro.is_current:
            rate = mounting.dot(self.gyro.value)
            self.rate = (
                rate + neck_rate if is_carried else rate if ripple is None else rate - ripple
            )
        if self.orientation.is_new:
            self.rotation = from_quaternion(self.orientation.value).dot(mounting.T)
        if self.accelerometer.is_current:
            self.force = mounting.dot(self.accelerometer.value)
