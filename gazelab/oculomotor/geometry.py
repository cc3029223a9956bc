"""Directions, vectors and the orientations of the two eyes, one at a time."""

import math

from gazelab.kernels import Array
from gazelab.oculomotor.signals import LEFT, Vector, compiled
from gazelab.rotations import formulas
from gazelab.rotations.tuples import product

Quaternion = tuple[float, float, float, float]


@compiled
def vector_of(direction: complex) -> Vector:
    return formulas.direction(direction.real, direction.imag)


@compiled
def direction_of(vector: Vector) -> complex:
    azimuth, elevation = formulas.angles(vector[0], vector[1], vector[2])
    return complex(azimuth, elevation)


@compiled
def read(array: Array) -> Vector:
    return array[0], array[1], array[2]


@compiled
def write(array: Array, vector: Vector) -> None:
    array[0], array[1], array[2] = vector


@compiled
def add(first: Vector, scale: float, second: Vector) -> Vector:
    """first + scale × second."""
    return first[0] + scale * second[0], first[1] + scale * second[1], first[2] + scale * second[2]


@compiled
def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@compiled
def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@compiled
def inverse(quat: Quaternion) -> Quaternion:
    return quat[0], -quat[1], -quat[2], -quat[3]


@compiled
def rotated(quat: Quaternion, vector: Vector) -> Vector:
    axis = quat[1], quat[2], quat[3]
    return add(vector, 2.0, cross(axis, add(cross(axis, vector), quat[0], vector)))


@compiled
def orientation(gaze: complex, torsion: float) -> Quaternion:
    """The orientation that Listing's law gives to a gaze, turned clockwise by `torsion`."""
    x, y, z = vector_of(gaze)
    scale = 1 / math.sqrt(2 + 2 * x)
    swing = (1 + x) * scale, 0.0, -z * scale, y * scale
    return product(swing, (math.cos(torsion / 2), math.sin(torsion / 2), 0.0, 0.0))


@compiled
def angular_rate(direction: complex, velocity: Vector) -> complex:
    """How fast the angles of a point 1 m away change, when it moves at a velocity in m/s."""
    sin_azimuth, cos_azimuth = math.sin(direction.real), math.cos(direction.real)
    outward = cos_azimuth * velocity[0] - sin_azimuth * velocity[1]
    rightward = -sin_azimuth * velocity[0] - cos_azimuth * velocity[1]
    level = math.cos(direction.imag)
    return complex(rightward / level, level * velocity[2] - math.sin(direction.imag) * outward)


@compiled
def leftward(eye: int) -> float:
    """+1 for the left eye and -1 for the right. It is also the sign of the eye's convergence."""
    return 1.0 if eye == LEFT else -1.0


@compiled
def gaze_of(eye: int, version: complex, vergence: complex) -> complex:
    """Hering's law: version moves both eyes alike, and vergence moves them oppositely."""
    return version + 0.5 * leftward(eye) * vergence
