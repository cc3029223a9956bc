"""One rotation at a time, compiled by numba, for control loops and for other kernels."""

import math

import numpy as np
from numba.extending import register_jitable

from gazelab.kernels import Array, kernel
from gazelab.rotations import formulas

product = register_jitable(formulas.product)
exponential = register_jitable(formulas.exponential)
_x_axis = register_jitable(formulas.x_axis)
_direction = register_jitable(formulas.direction)
_angles = register_jitable(formulas.angles)
_euler = register_jitable(formulas.euler)


@register_jitable
def _matrix(w: float, x: float, y: float, z: float) -> Array:
    m = np.empty((3, 3))
    m[0, 0], m[1, 0], m[2, 0] = _x_axis(w, x, y, z)
    m[1, 1], m[2, 1], m[0, 1] = _x_axis(w, y, z, x)
    m[2, 2], m[0, 2], m[1, 2] = _x_axis(w, z, x, y)
    return m


@kernel
def from_quaternion(quaternion: Array) -> Array:
    """The rotation matrix of a quaternion (w, x, y, z) of any length. (4,) -> (3, 3)."""
    w, x, y, z = quaternion[0], quaternion[1], quaternion[2], quaternion[3]
    scale = 1 / math.sqrt(w * w + x * x + y * y + z * z)
    return _matrix(scale * w, scale * x, scale * y, scale * z)


@kernel
def from_rotation_vector(axis: Array, scale: float) -> Array:
    """The rotation matrix exp(scale × axis). (3,) -> (3, 3)."""
    w, x, y, z = exponential(scale * axis[0], scale * axis[1], scale * axis[2])
    return _matrix(w, x, y, z)


@kernel
def compose(a: Array, b: Array) -> Array:
    """The product of two 3 × 3 matrices."""
    result = np.empty((3, 3))
    for i in range(3):
        for j in range(3):
            result[i, j] = a[i, 0] * b[0, j] + a[i, 1] * b[1, j] + a[i, 2] * b[2, j]
    return result


@kernel
def direction(frame: Array, azimuth: float, elevation: float) -> Array:
    """The unit vector at these angles in a frame (3, 3), as seen from the frame's parent."""
    x, y, z = _direction(azimuth, elevation)
    vector = np.empty(3)
    for i in range(3):
        vector[i] = frame[i, 0] * x + frame[i, 1] * y + frame[i, 2] * z
    return vector


@kernel
def euler_angles(rotation: Array) -> Array:
    """Roll, pitch and yaw of the matrix Rz(yaw) Ry(pitch) Rx(roll). (3, 3) -> (3,)."""
    m, angles = rotation, np.empty(3)
    angles[0], angles[1], angles[2] = _euler(m[0, 0], m[1, 0], m[2, 0], m[2, 1], m[2, 2])
    return angles


@kernel
def helmholtz_angles(quaternion: Array) -> Array:
    """Tilt, pan and roll of the orientation Ry(-tilt) Rz(-pan) Rx(roll). (4,) -> (3,)."""
    rotation = from_quaternion(quaternion)
    angles = np.empty(3)
    angles[0], angles[1] = _angles(rotation[0, 0], -rotation[2, 0], -rotation[1, 0])
    angles[2] = math.atan2(-rotation[1, 2], rotation[1, 1])
    return angles
