"""Directions, vectors and the orientations of the two eyes, one at a time."""

import math

from gazelab.kernels import inlined
from gazelab.oculomotor.signals import LEFT
from gazelab.rotations import tuples
from gazelab.rotations.tuples import Vector, cross, plus, product

Quaternion = tuple[float, float, float, float]


@inlined
def vector_of(direction: complex) -> Vector:
    return tuples.direction(direction.real, direction.imag)


@inlined
def direction_of(v: Vector) -> complex:
    azimuth, elevation = tuples.angles(v[0], v[1], v[2])
    return complex(azimuth, elevation)


@inlined
def inverse(quat: Quaternion) -> Quaternion:
    return quat[0], -quat[1], -quat[2], -quat[3]


@inlined
def rotated(quat: Quaternion, v: Vector) -> Vector:
    axis = quat[1], quat[2], quat[3]
    return plus(v, 2.0, cross(axis, plus(cross(axis, v), quat[0], v)))


@inlined
def orientation(gaze: complex, torsion: float) -> Quaternion:
    """The orientation that Listing's law gives to a gaze, turned clockwise by `torsion`."""
    x, y, z = vector_of(gaze)
    scale = 1 / math.sqrt(2 + 2 * x)
    swing = (1 + x) * scale, 0.0, -z * scale, y * scale
    return product(swing, (math.cos(torsion / 2), math.sin(torsion / 2), 0.0, 0.0))


@inlined
def angular_rate(direction: complex, velocity: Vector) -> complex:
    """How fast the angles of a point 1 m away change, when it moves at a velocity in m/s."""
    sin_azimuth, cos_azimuth = math.sin(direction.real), math.cos(direction.real)
    outward = cos_azimuth * velocity[0] - sin_azimuth * velocity[1]
    rightward = -sin_azimuth * velocity[0] - cos_azimuth * velocity[1]
    level = math.cos(direction.imag)
    return complex(rightward / level, level * velocity[2] - math.sin(direction.imag) * outward)


@inlined
def leftward(eye: int) -> float:
    """+1 for the left eye and -1 for the right. It is also the sign of the eye's convergence."""
    return 1.0 if eye == LEFT else -1.0


@inlined
def gaze_of(eye: int, version: complex, vergence: complex) -> complex:
    """Hering's law: version moves both eyes alike, and vergence moves them oppositely."""
    return version + 0.5 * leftward(eye) * vergence
