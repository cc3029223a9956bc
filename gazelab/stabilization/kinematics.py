"""Forward and inverse velocity kinematics of a head's chain.

The head frame is that of the link after the last neck joint. It is the base frame when every joint
is at zero.
"""

from typing import NamedTuple

import numpy as np

from gazelab.kernels import Array, kernel
from gazelab.rotations.compiled import compose, from_quaternion, from_rotation_vector
from gazelab.stabilization.head import Head

NO_AXIS = np.zeros(3)
"""For `joint_velocities`: match the rotation about every axis alike."""


@kernel
def _pose(axes: Array, angles: Array, neck: int, mount: Array) -> tuple[Array, Array, Array]:
    turned = np.zeros_like(axes)
    head = link = from_rotation_vector(axes[0], 0.0)
    for j in range(len(axes)):
        for i in range(3):
            for k in range(3):
                turned[j, i] += link[i, k] * axes[j, k]
        link = compose(link, from_rotation_vector(axes[j], angles[j]))
        if j == neck - 1:
            head = link
    to_head = head.T.copy()
    jacobian = np.zeros_like(axes)
    for j in range(len(axes)):
        for i in range(3):
            for k in range(3):
                jacobian[j, i] += to_head[i, k] * turned[j, k]
    return jacobian, head, compose(to_head, compose(link, mount))


@kernel
def solve(system: Array) -> Array:
    """The x of A x = b for a small positive definite A. It overwrites `system`, which is [A b]."""
    count = len(system)
    for i in range(count):  # Gauss-Jordan; a positive definite matrix needs no pivoting.
        for row in range(count):
            if row != i:
                factor = system[row, i] / system[i, i]
                for j in range(count + 1):
                    system[row, j] -= factor * system[i, j]
    solution = np.empty(count)
    for i in range(count):
        solution[i] = system[i, count] / system[i, i]
    return solution


@kernel
def joint_velocities(axes: Array, wanted: Array, sight: Array) -> Array:
    """The velocities of joints with these axes, shape (n, 3), that best give an angular velocity.

    Rotation about the unit vector `sight` has the lowest priority, so that two
    joints hold the image's centre exactly. Damped least squares keeps singular poses finite.
    """
    count = len(axes)
    system = np.empty((count, count + 1))
    for i in range(count):
        for j in range(count + 1):
            other = axes[j] if j < count else wanted
            plain = own_roll = other_roll = 0.0
            for k in range(3):
                plain += axes[i, k] * other[k]
                own_roll += axes[i, k] * sight[k]
                other_roll += other[k] * sight[k]
            system[i, j] = plain - 0.99 * own_roll * other_roll + (1e-5 if i == j else 0.0)
    return solve(system)


class Pose(NamedTuple):
    axes: Array
    """Each chain joint's axis in the head frame: the geometric Jacobian's transpose, (n, 3)."""
    head: Array
    """The rotation from the head frame to the base frame."""
    camera: Array
    """The rotation from the camera frame to the head frame."""

    @property
    def gaze(self) -> Array:
        """The line of sight in the head frame."""
        return self.camera[:, 0].copy()


class Chain:
    """The joints from the base to the tracking camera.

    Attributes:
        neck, eye: The slices of the chain that each part takes up.
        imu: The rotation from the IMU's frame to that of the link that carries it.
    """

    def __init__(self, head: Head) -> None:
        axes = np.array([joint.axis for joint in head.chain], float)
        self._axes = axes / np.linalg.norm(axes, axis=1, keepdims=True)
        self._mount = from_quaternion(np.array(head.camera.quaternion, float))
        neck_joints = sum(joint.part == "neck" for joint in head.chain)
        self.neck, self.eye = slice(0, neck_joints), slice(neck_joints, len(axes))
        self.has_eyes = neck_joints < len(axes)
        self.imu = from_quaternion(np.array(head.imu.quaternion, float))

    def pose(self, angles: Array) -> Pose:
        return Pose(*_pose(self._axes, angles, self.neck.stop, self._mount))
