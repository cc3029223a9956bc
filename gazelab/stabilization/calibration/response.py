"""How each sensor should answer each joint, by the head's description.

Each function takes the angle of every joint, in rad, and returns a row for each joint. The row of a
joint that does not move the sensor is zero.
"""

import numpy as np

from gazelab.kernels import Array
from gazelab.rotations.tuples import from_quaternion, from_rotation_vector
from gazelab.stabilization.head import Head


def gyro_response(head: Head, angles: Array) -> Array:
    """The gyro's reading for 1 rad/s of each joint, shape (joints, 3)."""
    movers = [j.name for j in head.chain if j.part == "neck" and head.imu.link == "head"]
    return _axes_in(head, angles, movers, head.imu.quaternion)


def flow_response(head: Head, angles: Array) -> Array:
    """The camera's angular velocity for 1 rad/s of each joint, shape (joints, 3)."""
    return _axes_in(head, angles, [joint.name for joint in head.chain], head.camera.quaternion)


def target_response(head: Head, angles: Array, target: Array) -> Array:
    """The change of a far target's (u, v) for 1 rad of each joint, shape (joints, 2)."""
    x, y, z = flow_response(head, angles).T
    (sin_u, sin_v), (cos_u, cos_v) = np.sin(target), np.cos(target)
    return np.column_stack([z - sin_v / cos_v * (x * cos_u - y * sin_u), x * sin_u + y * cos_u])


def _axes_in(head: Head, angles: Array, movers: list[str], mounting: tuple[float, ...]) -> Array:
    """The axes of the joints `movers`, in the frame of a sensor on the link after the last."""
    axes = np.zeros((len(head.joints), 3))
    to_link = np.array(from_quaternion(np.array(mounting, float)))
    for index, joint in reversed(list(enumerate(head.joints))):
        if joint.name in movers:
            axis = np.array(joint.axis) / np.linalg.norm(joint.axis)
            axes[index] = axis @ to_link
            to_link = np.array(from_rotation_vector(tuple(axis), angles[index])) @ to_link
    return axes
