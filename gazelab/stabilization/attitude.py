"""The head's orientation in space, from the gyro and the IMU's orientation, if it gives one."""

import math

import numpy as np

from gazelab.kernels import Array, Record, Records, in_place, inlined
from gazelab.rotations.compiled import euler_angles
from gazelab.rotations.tuples import (
    Matrix,
    Vector,
    composed,
    from_rotation_vector,
    matrix,
    rotated,
    scaled,
    store_matrix,
    transposed,
    vector,
)
from gazelab.stabilization.controller import Goal
from gazelab.stabilization.head_imu import HeadImu

TIME_CONSTANT = 2.0
"""Seconds over which the gyro's drift is corrected."""
HEADING_TIME, HEADING_SPEED = 20.0, math.radians(0.5)
"""Seconds over which the base's heading is averaged, and the top speed (rad/s) of that mean."""
EYE_REACH, FOLLOWING_TIME = math.radians(10), 0.1
"""The heading follows a gaze that is further from it than this (rad), with this lag (s)."""

ATTITUDE = np.dtype(
    [
        ("rotation", "f8", (3, 3)),  # From the head frame to space, at the last IMU sample.
        ("imu_heading", "f8"),  # The base's at the first orientation reading, in the IMU's world.
        ("period", "f8"),
        ("has_heading", "?"),
    ],
    align=True,
)


@inlined
def advance_attitude(attitude: Record, turn: Vector, imu: Record, head_in_base: Matrix) -> bool:
    """Turn by a rotation vector in the head frame, and a little towards any new orientation.

    Returns whether the rotation jumped, which it does at the first orientation reading.
    """
    rotation = composed(matrix(attitude.rotation), from_rotation_vector(turn, 1.0))
    is_first = imu.has_rotation and not attitude.has_heading
    if imu.has_rotation:
        measured = matrix(imu.rotation)
        if is_first:
            x, y, _ = rotated(measured, head_in_base[0])
            attitude.imu_heading, attitude.has_heading = math.atan2(y, x), True
        measured = composed(from_rotation_vector((0.0, 0.0, 1.0), -attitude.imu_heading), measured)
        gap = composed(transposed(rotation), measured)
        axis = gap[2][1] - gap[1][2], gap[0][2] - gap[2][0], gap[1][0] - gap[0][1]
        correction = from_rotation_vector(axis, attitude.period / TIME_CONSTANT / 2)
        rotation = measured if is_first else composed(rotation, correction)
    store_matrix(attitude.rotation, rotation)
    return is_first


@in_place
def _update(attitudes: Records, imus: Records, head_in_base: Array) -> None:
    turn = scaled(attitudes[0].period, vector(imus[0].rate))
    advance_attitude(attitudes[0], turn, imus[0], matrix(head_in_base))


class Attitude:
    """A complementary filter. Heading counts from the base's at the first orientation reading.

    Attributes:
        state: One `ATTITUDE` record, for kernels.
        heading: The yaw in space that the head is to hold without a goal, in rad.
    """

    def __init__(self, period: float) -> None:
        self.state = np.zeros(1, ATTITUDE)
        self.state["rotation"], self.state["period"] = np.eye(3), period
        self._period = period
        self.heading = 0.0

    def update(self, imu: HeadImu, head_in_base: Array) -> None:
        """Move on by a tick at the IMU's angular velocity."""
        _update(self.state, imu.state, head_in_base)

    def error(self, goal: Goal | None, head_in_base: Array) -> Array:
        """Roll, pitch and yaw away from facing the goal upright. Call it once a tick.

        Without a goal the head is to be level and to face the base's recent mean heading. The
        IMU's own heading drifts, so following it would slowly turn the neck into its limit.
        """
        angles = euler_angles(self.state["rotation"][0])
        if goal is not None:
            angles[1] += goal[1]
        angles[2] = math.remainder(
            angles[2] + (-self.heading if goal is None else goal[0]), math.tau
        )
        if goal is None:
            base_heading = angles[2] - euler_angles(head_in_base)[2]
            speed = min(max(base_heading / HEADING_TIME, -HEADING_SPEED), HEADING_SPEED)
            self.heading += self._period * speed
        return angles

    def follow(self, gaze: float) -> float:
        """Turn the heading after a gaze that is `gaze` rad to its left. Returns that turn.

        A target that goes round with the body would otherwise wind the neck into one limit, and the
        eye into the other.
        """
        turn = math.copysign(max(abs(gaze) - EYE_REACH, 0.0), gaze) * self._period / FOLLOWING_TIME
        self.heading += turn
        return turn

    def face_ahead(self) -> None:
        """Take the head's present heading as the one to hold."""
        self.heading = float(euler_angles(self.state["rotation"][0])[2])
