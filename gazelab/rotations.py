"""Orientations and gaze directions, vectorized over leading axes.

Frame: x forward, y left, z up. Quaternions are w, x, y, z. Angles are in radians. Azimuth is
positive to the right and elevation positive up.
"""

import numpy as np
from numpy.typing import ArrayLike


def multiply(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The quaternion product a b: the rotation b, then a. (..., 4)."""
    w = a[..., :1] * b[..., :1] - np.sum(a[..., 1:] * b[..., 1:], axis=-1, keepdims=True)
    v = a[..., :1] * b[..., 1:] + b[..., :1] * a[..., 1:] + np.cross(a[..., 1:], b[..., 1:])
    return np.concatenate([w, v], axis=-1)


def conjugate(quat: np.ndarray) -> np.ndarray:
    return quat * np.array([1.0, -1.0, -1.0, -1.0])


def gaze_vector(quat: np.ndarray) -> np.ndarray:
    """The rotated x axis. (..., 4) -> (..., 3)."""
    w, x, y, z = (quat[..., i] for i in range(4))
    return np.stack([1 - 2 * (y * y + z * z), 2 * (x * y + w * z), 2 * (x * z - w * y)], axis=-1)


def angles_of(vector: np.ndarray) -> np.ndarray:
    """Azimuth = atan2(-g_y, g_x) and elevation = asin(g_z / |g|). (..., 3) -> (..., 2)."""
    x, y, z = (vector[..., i] for i in range(3))
    return np.stack([np.arctan2(-y, x), np.arctan2(z, np.hypot(x, y))], axis=-1)


def vector_of(angles: ArrayLike) -> np.ndarray:
    """The unit vector at an azimuth and elevation. (..., 2) -> (..., 3)."""
    azimuth, elevation = np.moveaxis(np.asarray(angles, dtype=float), -1, 0)
    level = np.cos(elevation)
    return np.stack([level * np.cos(azimuth), -level * np.sin(azimuth), np.sin(elevation)], axis=-1)


def gaze_angles(quat: np.ndarray) -> np.ndarray:
    """The azimuth and elevation of the line of sight. (..., 4) -> (..., 2)."""
    return angles_of(gaze_vector(quat))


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
