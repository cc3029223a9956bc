"""Vectors and rotation matrices as tuples, for kernels. They need no memory of their own."""

import math

from gazelab.kernels import Array, inlined
from gazelab.rotations import formulas

Vector = tuple[float, float, float]
Matrix = tuple[Vector, Vector, Vector]
"""Its rows."""

ZERO: Vector = (0.0, 0.0, 0.0)
IDENTITY: Matrix = ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0))

product = inlined(formulas.product)
exponential = inlined(formulas.exponential)
direction = inlined(formulas.direction)
angles = inlined(formulas.angles)
_x_axis = inlined(formulas.x_axis)
_euler = inlined(formulas.euler)


@inlined
def vector(array: Array) -> Vector:
    return array[0], array[1], array[2]


@inlined
def matrix(array: Array) -> Matrix:
    return vector(array[0]), vector(array[1]), vector(array[2])


@inlined
def store(array: Array, value: Vector) -> None:
    array[0], array[1], array[2] = value


@inlined
def store_matrix(array: Array, value: Matrix) -> None:
    for row in range(3):
        store(array[row], value[row])


@inlined
def plus(a: Vector, factor: float, b: Vector) -> Vector:
    """a + factor × b."""
    return a[0] + factor * b[0], a[1] + factor * b[1], a[2] + factor * b[2]


@inlined
def scaled(factor: float, a: Vector) -> Vector:
    return factor * a[0], factor * a[1], factor * a[2]


@inlined
def times(a: Vector, b: Vector) -> Vector:
    """The product of each pair of components."""
    return a[0] * b[0], a[1] * b[1], a[2] * b[2]


@inlined
def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inlined
def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@inlined
def transposed(m: Matrix) -> Matrix:
    a, b, c = m
    return (a[0], b[0], c[0]), (a[1], b[1], c[1]), (a[2], b[2], c[2])


@inlined
def rotated(m: Matrix, v: Vector) -> Vector:
    """m v: a vector of the frame m, as seen from that frame's parent."""
    return dot(m[0], v), dot(m[1], v), dot(m[2], v)


@inlined
def unrotated(m: Matrix, v: Vector) -> Vector:
    """mᵀ v: a vector of the parent, as seen from the frame m."""
    return rotated(transposed(m), v)


@inlined
def composed(a: Matrix, b: Matrix) -> Matrix:
    """The matrix product a b."""
    return unrotated(b, a[0]), unrotated(b, a[1]), unrotated(b, a[2])


@inlined
def _from_unit_quaternion(w: float, x: float, y: float, z: float) -> Matrix:
    a, b, c = _x_axis(w, x, y, z), _x_axis(w, y, z, x), _x_axis(w, z, x, y)
    return (a[0], b[2], c[1]), (a[1], b[0], c[2]), (a[2], b[1], c[0])


@inlined
def from_quaternion(quaternion: Array) -> Matrix:
    """The rotation of a quaternion (w, x, y, z) of any length."""
    w, x, y, z = quaternion[0], quaternion[1], quaternion[2], quaternion[3]
    scale = 1 / math.sqrt(w * w + x * x + y * y + z * z)
    return _from_unit_quaternion(scale * w, scale * x, scale * y, scale * z)


@inlined
def from_rotation_vector(axis: Vector, scale: float) -> Matrix:
    """The rotation exp(scale × axis)."""
    w, x, y, z = exponential(scale * axis[0], scale * axis[1], scale * axis[2])
    return _from_unit_quaternion(w, x, y, z)


@inlined
def euler_angles(m: Matrix) -> Vector:
    """Roll, pitch and yaw of Rz(yaw) Ry(pitch) Rx(roll)."""
    return _euler(m[0][0], m[1][0], m[2][0], m[2][1], m[2][2])
