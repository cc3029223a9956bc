"""What lies before each eye, through any spectacles, and the geometric retina that reads it."""

import math

import numpy as np

from gazelab.envs.subject.head import orientation_of, read_quaternion, write_quaternion
from gazelab.kernels import Array, Record, inlined
from gazelab.oculomotor.geometry import (
    Quaternion,
    direction_of,
    inverse,
    leftward,
    rotated,
    vector_of,
)
from gazelab.oculomotor.signals import DEGREE, LEFT, RIGHT, clipped
from gazelab.rotations.tuples import Vector, dot, exponential, plus, product, store, vector
from gazelab.stimuli.conditions import EYE_SEPARATION, PIVOT_TO_EYES

FIELD_RADIUS = 110 * DEGREE
"""An eye sees a target within this angle of its line of sight."""

VIEW = np.dtype(
    [
        ("eyes", "f8", (2, 4)),  # Each one's orientation in the head.
        ("has_target", "u1", (2,)),  # There is one, in the field of an eye that is not covered.
        ("has_surround", "u1", (2,)),
        ("target", "f8", (2, 3)),  # Its direction from each eye, in the head.
        ("nearness", "f8"),
        ("surround", "f8", (4,)),  # Its orientation in the head, as the lenses show it.
        ("unmagnified", "f8", (4,)),  # The same without lenses.
        ("fixated", "f8", (2, 3)),  # The point of the surround on each line of sight.
        ("flow", "c16", (2,)),  # Where those of the last frame are now.
        ("is_placed", "?"),  # If not, the surround is put in its place without a motion.
    ],
    align=True,
)


@inlined
def eye_orientation(eye: int, qpos: Array) -> Quaternion:
    """An eye's orientation in the head, from its plant, which is always a right eye."""
    mirror = -leftward(eye)
    return qpos[0], mirror * qpos[1], qpos[2], mirror * qpos[3]


@inlined
def look(view: Record, head: Record, row: Record, globes: tuple[Array, Array]) -> None:
    """Take a frame."""
    to_head, magnification = inverse(read_quaternion(head.orientation)), row.lens_magnification
    actual = product(to_head, orientation_of(row.surround_azimuth_deg * DEGREE, 0.0, 0.0))
    turn = product(actual, inverse(read_quaternion(view.unmagnified)))
    write_quaternion(view.unmagnified, actual)
    sine = math.sqrt(turn[1] ** 2 + turn[2] ** 2 + turn[3] ** 2) + 1e-300
    scale = math.copysign(2 * math.asin(min(sine, 1.0)) / sine, turn[0]) * view.is_placed
    seen = scale * magnification
    shown = exponential(scale * turn[1], seen * turn[2], seen * turn[3])
    surround = product(shown, read_quaternion(view.surround))
    write_quaternion(view.surround, surround)
    view.is_placed = True

    bearing = complex(row.target_azimuth_deg, row.target_elevation_deg) * DEGREE
    from_pivot = plus(
        plus((0.0, 0.0, 0.0), -1.0, vector(head.pivot)), row.target_distance_m, vector_of(bearing)
    )
    target = plus(rotated(to_head, from_pivot), -PIVOT_TO_EYES, (1.0, 0.0, 0.0))
    distance = math.sqrt(dot(target, target))
    view.nearness = 1 / max(distance, EYE_SEPARATION)
    for eye in range(2):
        globe = eye_orientation(eye, globes[eye])
        write_quaternion(view.eyes[eye], globe)
        is_open = (row.left_covered if eye == LEFT else row.right_covered) <= 0
        sight = rotated(globe, (1.0, 0.0, 0.0))
        offset = plus(target, -leftward(eye) * EYE_SEPARATION / 2, (0.0, 1.0, 0.0))
        direction = vector_of(_magnified(direction_of(offset), magnification))
        store(view.target[eye], direction)
        is_in_field = dot(direction, sight) > math.cos(FIELD_RADIUS)
        view.has_target[eye] = is_open and is_in_field and math.isfinite(distance)
        view.has_surround[eye] = is_open and row.light > 0
        moved = rotated(surround, vector(view.fixated[eye]))
        view.flow[eye] = direction_of(rotated(inverse(globe), moved))
        store(view.fixated[eye], rotated(inverse(surround), sight))


@inlined
def gaze(head: Record, globes: tuple[Array, Array]) -> Vector:
    """The azimuth and elevation of the mean line of sight in the room, and the vergence; in °."""
    left = rotated(eye_orientation(LEFT, globes[LEFT]), (1.0, 0.0, 0.0))
    right = rotated(eye_orientation(RIGHT, globes[RIGHT]), (1.0, 0.0, 0.0))
    mean = direction_of(rotated(read_quaternion(head.orientation), plus(left, 1.0, right)))
    vergence = math.atan2(right[1], right[0]) - math.atan2(left[1], left[0])
    return mean.real / DEGREE, mean.imag / DEGREE, vergence / DEGREE


@inlined
def project(view: Record, retinas: Record) -> None:
    """The geometric retinas: exactly where the target and the surround fall."""
    retinas.nearness = view.nearness
    for eye in range(2):
        retinas.sees_target[eye] = view.has_target[eye]
        retinas.sees_surround[eye] = view.has_surround[eye]
        to_eye = inverse(read_quaternion(view.eyes[eye]))
        retinas.target[eye] = direction_of(rotated(to_eye, vector(view.target[eye])))
        retinas.flow[eye] = view.flow[eye]


@inlined
def _magnified(direction: complex, magnification: float) -> complex:
    """What lenses would show beyond the side of the head stays behind it, unseen."""
    seen = magnification * direction
    return complex(
        clipped(seen.real, -math.pi, math.pi), clipped(seen.imag, -math.pi / 2, math.pi / 2)
    )
