"""The subject's head, which the stimulus carries and the neck may turn."""

import math

import numpy as np

from gazelab.kernels import Array, Record, inlined
from gazelab.oculomotor.geometry import Quaternion, inverse, rotated
from gazelab.oculomotor.senses import GRAVITY
from gazelab.oculomotor.signals import DEGREE, TICK, lagged
from gazelab.rotations.tuples import plus, product, store, vector
from gazelab.stimuli.conditions import PIVOT_TO_EYES, Conditions

CONDITIONS = np.dtype([(name, "f8") for name in Conditions._fields])
"""One row of a stimulus."""
NECK_LAGS, NECK_TIME_CONSTANT = 3, 0.07
"""A free head follows its command through these lags. One that is held again returns likewise."""

HEAD = np.dtype(
    [
        ("neck", "c16", (NECK_LAGS,)),  # The last is the head's direction on the trunk.
        ("orientation", "f8", (4,)),
        ("pivot", "f8", (3,)),
        ("velocity", "f8", (3,)),
        ("turn", "f8", (3,)),  # The angular velocity, in the head's frame.
        ("force", "f8", (3,)),  # The acceleration less gravity, in the head's frame.
        ("is_placed", "?"),  # If not, the next row puts the head in its place without a motion.
    ],
    align=True,
)


@inlined
def orientation_of(azimuth: float, elevation: float, tilt: float) -> Quaternion:
    yaw = math.cos(azimuth / 2), 0.0, 0.0, -math.sin(azimuth / 2)
    pitch = math.cos(elevation / 2), 0.0, -math.sin(elevation / 2), 0.0
    return product(product(yaw, pitch), (math.cos(tilt / 2), math.sin(tilt / 2), 0.0, 0.0))


@inlined
def read_quaternion(array: Array) -> Quaternion:
    return array[0], array[1], array[2], array[3]


@inlined
def write_quaternion(array: Array, quat: Quaternion) -> None:
    array[0], array[1], array[2], array[3] = quat


@inlined
def step(head: Record, row: Record, neck_command: complex) -> None:
    """Move the head to where a row of the stimulus and the neck put it."""
    neck = neck_command if row.head_free > 0 else 0j
    for lag in range(NECK_LAGS):
        neck = lagged(head.neck[lag], neck, NECK_TIME_CONSTANT)
        head.neck[lag] = neck if abs(neck.real) + abs(neck.imag) > 1e-14 else 0j
    trunk = orientation_of(
        row.head_azimuth_deg * DEGREE, row.head_elevation_deg * DEGREE, row.head_tilt_deg * DEGREE
    )
    orientation = product(trunk, orientation_of(neck.real, neck.imag, 0.0))
    pivot = row.head_forward_m - PIVOT_TO_EYES, -row.head_right_m, row.head_up_m
    rate = 1 / TICK if head.is_placed else 0.0

    turn = product(inverse(read_quaternion(head.orientation)), orientation)
    nothing = 0.0, 0.0, 0.0
    store(head.turn, plus(nothing, math.copysign(2 * rate, turn[0]), (turn[1], turn[2], turn[3])))
    velocity = plus(nothing, rate, plus(pivot, -1.0, vector(head.pivot)))
    force = plus((0.0, 0.0, GRAVITY), rate, plus(velocity, -1.0, vector(head.velocity)))
    store(head.force, rotated(inverse(orientation), force))
    store(head.velocity, velocity)
    store(head.pivot, pivot)
    write_quaternion(head.orientation, orientation)
    head.is_placed = True
