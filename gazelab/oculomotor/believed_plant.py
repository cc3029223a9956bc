"""The eye that the nervous system believes it has, as a table of the commands that move it.

The true eye may differ, by a palsy, an operation or its viscosity. Nothing here knows of that.
"""

import copy

import numpy as np

from gazelab import rotations
from gazelab.kernels import Array, inlined
from gazelab.models.eye.geometry import STRAIGHT
from gazelab.models.eye.plant import EyePlant
from gazelab.oculomotor.signals import DEGREE, clipped
from gazelab.rotations.tuples import Vector

REACH = (60 * DEGREE, 48 * DEGREE, 14 * DEGREE)
"""Of a right eye's azimuth, elevation and extorsion, either way."""
POINTS = (31, 25, 3)
HOLDING, MOVING, WEAKENING, TERMS = 0, 1, 4, 7
"""Where a point of the table has the command that holds the eye, the further command for 1 rad/s of
each angle, and the share of that further command which shortening at 1 rad/s takes away (Hill)."""
MOST_WEAKENING = 0.7
_NUDGE = 1e-5


def tabulate(plant: EyePlant) -> Array:
    """Each muscle's commands over a grid of orientations. (*POINTS, 6, TERMS)."""
    axes = [np.linspace(-reach, reach, count) for reach, count in zip(REACH, POINTS, strict=True)]
    grid = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1).reshape(-1, 3)
    held = plant.fixation(grid[:, :2], grid[:, 2])
    holding = held.command.clip(*plant.command_range)
    weights = np.array([*map(plant.velocity_weights, held.quat, holding)])
    arms = np.array([plant.statics(quat).moment_arms for quat in held.quat])
    weakening = _weakening(plant)[:, None] * arms
    nudged = grid[:, None] + _NUDGE * np.eye(3)
    turned = rotations.from_gaze(nudged[..., :2], nudged[..., 2])
    turns = rotations.multiply(rotations.conjugate(held.quat)[:, None], turned)
    spins = (2 / _NUDGE) * turns[..., 1:]  # About the globe's axes, for 1 rad/s of each angle.
    terms = holding[:, None], *(spins @ part.transpose(0, 2, 1) for part in (weights, weakening))
    return np.ascontiguousarray(np.hstack(terms).swapaxes(1, 2).reshape(*POINTS, 6, TERMS))


def _weakening(plant: EyePlant) -> Array:
    """The share of a command that each muscle loses by shortening at 1 m/s. (6,)."""
    model = copy.copy(plant.model)
    model.dof_damping = 0
    weights = plant.with_model(model).velocity_weights
    growth = weights(STRAIGHT, np.ones(6)) - weights(STRAIGHT, np.zeros(6))
    arms = plant.statics(STRAIGHT).moment_arms
    return np.asarray(np.linalg.norm(growth, axis=1) / np.linalg.norm(arms, axis=1))


@inlined
def command(table: Array, muscle: int, angles: Vector, rates: Vector, pulse: float) -> float:
    """One muscle's command that takes a right eye through an orientation.

    Args:
        angles: The azimuth, elevation and extorsion, in rad.
        rates: Their velocities.
        pulse: A saccade's further command, which was chosen for an eye with no other motion.
    """
    i, along_i = _cell(angles[0], REACH[0], POINTS[0])
    j, along_j = _cell(angles[1], REACH[1], POINTS[1])
    k, along_k = _cell(angles[2], REACH[2], POINTS[2])
    holding = moving = weakening = 0.0
    for corner in range(8):
        di, dj, dk = corner & 1, corner >> 1 & 1, corner >> 2
        weight = abs(1 - di - along_i) * abs(1 - dj - along_j) * abs(1 - dk - along_k)
        holding += weight * table[i + di, j + dj, k + dk, muscle, HOLDING]
        for angle in range(3):
            rate = weight * rates[angle]
            moving += rate * table[i + di, j + dj, k + dk, muscle, MOVING + angle]
            weakening += rate * table[i + di, j + dj, k + dk, muscle, WEAKENING + angle]
    return holding + (moving + pulse) / (1 - clipped(weakening, -MOST_WEAKENING, MOST_WEAKENING))


@inlined
def holding_command(table: Array, muscle: int, gaze: complex, extorsion: float) -> float:
    return command(table, muscle, (gaze.real, gaze.imag, extorsion), (0.0, 0.0, 0.0), 0.0)


@inlined
def _cell(angle: float, reach: float, points: int) -> tuple[int, float]:
    """The grid point below an angle, and the share of the way to the next."""
    place = clipped((angle + reach) / (2 * reach), 0.0, 1 - 1e-12) * (points - 1)
    return int(place), place - int(place)
