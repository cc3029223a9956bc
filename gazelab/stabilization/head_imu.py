"""What an IMU on the head, with the head's axes, would read."""

import numpy as np

from gazelab.kernels import Array, Record, Records, in_place, inlined
from gazelab.rotations.tuples import (
    ZERO,
    Matrix,
    Vector,
    composed,
    from_quaternion,
    matrix,
    plus,
    rotated,
    store,
    store_matrix,
    transposed,
    vector,
)
from gazelab.stabilization.efference_copy import EfferenceCopy, anchor, past_state
from gazelab.stabilization.head import Head
from gazelab.stabilization.inertial import InertialSensors
from gazelab.stabilization.kinematics import POSE, Chain, Pose, fill_pose
from gazelab.stabilization.readings import Readings
from gazelab.stabilization.sensing import Sensor

IMU = np.dtype(
    [
        ("mounting", "f8", (3, 3)),  # From the IMU's frame to that of the link that carries it.
        ("then", POSE),  # At the time of the gyro's sample.
        ("neck_rate", "f8", (3,)),
        ("rate", "f8", (3,)),
        ("rotation", "f8", (3, 3)),  # From the head frame to the IMU's world.
        ("force", "f8", (3,)),  # The specific force, in m/s².
        ("has_rate", "?"),  # Whether the gyro is current,
        ("has_rotation", "?"),  # a new orientation came with this tick,
        ("has_force", "?"),  # and the accelerometer is current.
    ],
    align=True,
)


@inlined
def _locate(imu: Record, chain: Record, model: Record, joints: Records, age: float) -> Vector:
    """Set the pose and the neck's rate of `age` seconds ago, and return the neck's ripple."""
    then = imu.then
    for j in range(chain.joints):
        then.angles[j] = past_state(model, joints[j], age)[0]
    fill_pose(chain, then)
    rate = ripple = ZERO
    for j in range(chain.neck):
        axis = vector(then.axes[j])
        rate = plus(rate, past_state(model, joints[j], age)[1], axis)
        ripple = plus(ripple, joints[j].ripple, axis)
    store(imu.neck_rate, rate)
    return ripple


@in_place
def _to_head(
    imus: Records,
    chains: Records,
    models: Records,
    joints: Records,
    readings: tuple[Array, Array, Array, Array],
    is_usable: tuple[bool, bool, bool, bool],
    ages: tuple[float, float],
    is_carried: bool,
) -> None:
    """`readings` are the gyro's, the orientation, the accelerometer's and the encoders'."""
    imu, model = imus[0], models[0]
    imu.has_rate, imu.has_rotation, imu.has_force, has_angles = is_usable
    if has_angles:
        anchor(model, joints, readings[3], ages[1])
    ripple = _locate(imu, chains[0], model, joints, ages[0])
    mounting: Matrix = matrix(imu.mounting)
    if is_carried:
        mounting = composed(transposed(matrix(imu.then.head)), mounting)
    rate = rotated(mounting, vector(readings[0]))
    rate = plus(rate, 1.0, vector(imu.neck_rate)) if is_carried else plus(rate, -1.0, ripple)
    store(imu.rate, rate if imu.has_rate else ZERO)
    store(imu.force, rotated(mounting, vector(readings[2])))
    if imu.has_rotation:
        store_matrix(imu.rotation, composed(from_quaternion(readings[1]), transposed(mounting)))


class HeadImu(InertialSensors):
    """The IMU's readings in the head frame. One on the base is carried through the neck's model.

    Attributes:
        state: One `IMU` record, for kernels.
    """

    def __init__(self, head: Head, chain: Chain) -> None:
        super().__init__(head)
        self._chain, self._is_on_base = chain, head.imu.link == "base"
        self._is_ignored = False
        self.state = np.zeros(1, IMU)
        self.state["mounting"] = from_quaternion(np.array(head.imu.quaternion, float))

    @property
    def rate(self) -> Array:
        """The head's angular velocity, in rad/s. It is zero while the gyro is not current."""
        return self.state["rate"][0].copy()

    @property
    def neck_rate(self) -> Array:
        """The head's angular velocity on its base at the gyro's time, by the efference copy."""
        return self.state["neck_rate"][0].copy()

    @property
    def then(self) -> Pose:
        """The pose at the time of the gyro's sample. The next tick overwrites it."""
        return self._chain.pose_in(self.state["then"])

    def read(self, readings: Readings, is_ignored: bool) -> None:
        """Check the readings. An IMU that `is_ignored` is replaced by one on a still base."""
        self._is_ignored = is_ignored
        if is_ignored:
            self.gyro.assume(ZERO, readings.time, readings.time)
            self.orientation.is_new = self.accelerometer.is_current = False
        else:
            self.update(readings)

    def to_head(self, efference: EfferenceCopy, encoders: Sensor) -> None:
        """Anchor the efference copy to any new angles, and turn the readings by its neck's pose."""
        gyro, orientation, accelerometer = self.gyro, self.orientation, self.accelerometer
        _to_head(
            self.state,
            self._chain.state,
            efference.state,
            efference.joints,
            (gyro.value, orientation.value, accelerometer.value, encoders.value),
            (gyro.is_current, orientation.is_new, accelerometer.is_current, encoders.is_new),
            (gyro.latency, encoders.latency),
            self._is_on_base or self._is_ignored,
        )
