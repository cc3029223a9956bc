"""Each formula of rotation, written once, on separate components.

A component is a number or an array. So the same formula serves the vectorized functions of
`gazelab.rotations` and the compiled ones of `gazelab.rotations.tuples`.
"""

from typing import Any

import numpy as np

Three = tuple[Any, Any, Any]
Four = tuple[Any, Any, Any, Any]


def product(a: Any, b: Any) -> Four:
    """The product of two quaternions, each given as its w, x, y and z."""
    return (
        a[0] * b[0] - a[1] * b[1] - a[2] * b[2] - a[3] * b[3],
        a[0] * b[1] + a[1] * b[0] + a[2] * b[3] - a[3] * b[2],
        a[0] * b[2] - a[1] * b[3] + a[2] * b[0] + a[3] * b[1],
        a[0] * b[3] + a[1] * b[2] - a[2] * b[1] + a[3] * b[0],
    )


def exponential(x: Any, y: Any, z: Any) -> Four:
    """The quaternion of a turn about the vector (x, y, z) by its length."""
    angle = np.sqrt(x * x + y * y + z * z) + 1e-100
    scale = np.sin(angle / 2) / angle
    return np.cos(angle / 2), scale * x, scale * y, scale * z


def x_axis(w: Any, x: Any, y: Any, z: Any) -> Three:
    """The x axis, rotated by a unit quaternion. The other axes follow by cycling x, y and z."""
    return 1 - 2 * (y * y + z * z), 2 * (x * y + w * z), 2 * (x * z - w * y)


def direction(azimuth: Any, elevation: Any) -> Three:
    """The unit vector at an azimuth (to the right) and an elevation (up)."""
    level = np.cos(elevation)
    return level * np.cos(azimuth), -level * np.sin(azimuth), np.sin(elevation)


def angles(x: Any, y: Any, z: Any) -> tuple[Any, Any]:
    """The azimuth and the elevation of a vector of any length."""
    return np.arctan2(-y, x), np.arctan2(z, np.hypot(x, y))


def euler(x_x: Any, x_y: Any, x_z: Any, y_z: Any, z_z: Any) -> Three:
    """Roll, pitch and yaw of Rz(yaw) Ry(pitch) Rx(roll).

    It takes the rotated x axis, and then the z components of the rotated y and z axes.
    """
    azimuth, elevation = angles(x_x, x_y, x_z)
    return np.arctan2(y_z, z_z), -elevation, -azimuth
