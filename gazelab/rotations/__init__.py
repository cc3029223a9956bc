"""Orientations and gaze directions, vectorized over leading axes.

Frame: x forward, y left, z up. Quaternions are w, x, y, z. Angles are in radians. Azimuth is
positive to the right and elevation positive up.
"""

import numpy as np
from numpy.typing import ArrayLike

from gazelab.rotations import formulas


def _components(array: np.ndarray) -> list[np.ndarray]:
    return [array[..., i] for i in range(array.shape[-1])]


def multiply(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The quaternion product a b: the rotation b, then a. (..., 4)."""
    return np.stack(formulas.product(_components(a), _components(b)), axis=-1)


def conjugate(quat: np.ndarray) -> np.ndarray:
    return quat * np.array([1.0, -1.0, -1.0, -1.0])


def continuous(quat: np.ndarray) -> np.ndarray:
    """q and -q are one rotation. Give each of (T, 4) the sign nearer to the one before it."""
    agreement = np.append(1.0, np.einsum("ij,ij->i", quat[1:], quat[:-1]))
    return quat * np.cumprod(np.where(agreement < 0, -1, 1))[:, None]


def gaze_vector(quat: np.ndarray) -> np.ndarray:
    """The rotated x axis. (..., 4) -> (..., 3)."""
    return np.stack(formulas.x_axis(*_components(quat)), axis=-1)


def angles_of(vector: np.ndarray) -> np.ndarray:
    """Azimuth = atan2(-g_y, g_x) and elevation = asin(g_z / |g|). (..., 3) -> (..., 2)."""
    return np.stack(formulas.angles(*_components(vector)), axis=-1)


def vector_of(angles: ArrayLike) -> np.ndarray:
    """The unit vector at an azimuth and elevation. (..., 2) -> (..., 3)."""
    return np.stack(formulas.direction(*_components(np.asarray(angles, float))), axis=-1)


def gaze_angles(quat: np.ndarray) -> np.ndarray:
    """The azimuth and elevation of the line of sight. (..., 4) -> (..., 2)."""
    return np.stack(formulas.angles(*formulas.x_axis(*_components(quat))), axis=-1)


def euler_angles(quat: np.ndarray) -> np.ndarray:
    """Roll, pitch and yaw of the orientation Rz(yaw) Ry(pitch) Rx(roll). (..., 4) -> (..., 3)."""
    w, x, y, z = _components(quat)
    y_z, z_z = formulas.x_axis(w, y, z, x)[1], formulas.x_axis(w, z, x, y)[0]
    return np.stack(formulas.euler(*formulas.x_axis(w, x, y, z), y_z, z_z), axis=-1)


def from_euler(angles: np.ndarray) -> np.ndarray:
    """The inverse of `euler_angles`. (..., 3) -> (..., 4)."""
    (cx, cy, cz), (sx, sy, sz) = _components(np.cos(angles / 2)), _components(np.sin(angles / 2))
    yaw_and_pitch = cz * cy, -sz * sy, cz * sy, sz * cy
    return np.stack(formulas.product(yaw_and_pitch, (cx, sx, 0.0, 0.0)), axis=-1)


def from_rotation_vector(vector: ArrayLike) -> np.ndarray:
    """The quaternion of a turn about a vector by its length. (..., 3) -> (..., 4)."""
    return np.stack(formulas.exponential(*_components(np.asarray(vector, float))), axis=-1)


def separation(a: ArrayLike, b: ArrayLike) -> np.ndarray:
    """The great-circle angle between two directions given as azimuth and elevation."""
    u, v = vector_of(a), vector_of(b)
    return 2 * np.arctan2(np.linalg.norm(u - v, axis=-1), np.linalg.norm(u + v, axis=-1))


def rotation_vector(quat: np.ndarray) -> np.ndarray:
    """The Euler-Rodrigues vector, tan(angle / 2) times the axis, in rad/2. (..., 3)."""
    return quat[..., 1:] / quat[..., :1]


def torsion(quat: np.ndarray) -> np.ndarray:
    """The turn about the line of sight from the orientation that has r_x = 0: 2 atan(r_x).

    Positive is clockwise as the subject sees it, which is extorsion of a right eye.
    """
    return 2 * np.arctan(quat[..., 1] / quat[..., 0])


def from_gaze(angles: ArrayLike, twist: ArrayLike = 0.0) -> np.ndarray:
    """The orientation with the given azimuth and elevation (..., 2) and `torsion` (...)."""
    x, y, z = np.moveaxis(vector_of(angles), -1, 0)
    swing = np.stack([1 + x, np.zeros_like(x), -z, y], axis=-1)
    swing /= np.linalg.norm(swing, axis=-1, keepdims=True)
    half = np.broadcast_to(np.asarray(twist, dtype=float) / 2, x.shape)
    zero = np.zeros_like(half)
    return multiply(swing, np.stack([np.cos(half), np.sin(half), zero, zero], axis=-1))


def angular_velocity(quat: np.ndarray, step: float) -> np.ndarray:
    """Mean angular velocity between samples, in the fixed frame. (..., T, 4) -> (..., T-1, 3)."""
    turn = multiply(quat[..., 1:, :], conjugate(quat[..., :-1, :]))
    turn = np.where(turn[..., :1] < 0, -turn, turn)
    half_angle = np.arctan2(np.linalg.norm(turn[..., 1:], axis=-1, keepdims=True), turn[..., :1])
    return 2 * turn[..., 1:] / (np.sinc(half_angle / np.pi) * step)
