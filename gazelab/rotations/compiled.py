"""One rotation at a time, compiled by numba, for control loops in Python."""

import math

import numpy as np

from gazelab.kernels import Array, kernel
from gazelab.rotations import tuples


@kernel
def from_quaternion(quaternion: Array) -> Array:
    """The rotation matrix of a quaternion (w, x, y, z) of any length. (4,) -> (3, 3)."""
    rotation = np.empty((3, 3))
    tuples.store_matrix(rotation, tuples.from_quaternion(quaternion))
    return rotation


@kernel
def euler_angles(rotation: Array) -> Array:
    """Roll, pitch and yaw of the matrix Rz(yaw) Ry(pitch) Rx(roll). (3, 3) -> (3,)."""
    angles = np.empty(3)
    tuples.store(angles, tuples.euler_angles(tuples.matrix(rotation)))
    return angles


@kernel
def helmholtz_angles(quaternion: Array) -> Array:
    """Tilt, pan and roll of the orientation Ry(-tilt) Rz(-pan) Rx(roll). (4,) -> (3,)."""
    x, y, z = tuples.from_quaternion(quaternion)
    angles = np.empty(3)
    angles[0], angles[1] = tuples.angles(x[0], -z[0], -y[0])
    angles[2] = math.atan2(-y[2], y[1])
    return angles
