"""The vestibulo-ocular reflex: the eye velocity that keeps the gaze still as the head moves.

Its gain is 1 while something is seen or the head turns abruptly, and lower for slow turns in the
dark. A near target needs more, since the eyes are also carried sideways. Vergence tells how near.
"""

import math

import numpy as np

from gazelab.kernels import Record, inlined
from gazelab.oculomotor import velocity_storage
from gazelab.oculomotor.geometry import angular_rate, vector_of
from gazelab.oculomotor.signals import DEGREE, TICK, clipped, lagged
from gazelab.rotations.tuples import Vector, cross, dot, plus, store, vector
from gazelab.stimuli.conditions import EYE_SEPARATION, PIVOT_TO_EYES

DARK_GAIN = 0.63
ABRUPT = (250 * DEGREE, 600 * DEGREE)
"""Over this range of angular acceleration, in rad/s², a phasic pathway brings the gain up to 1."""
ACCELERATION_SMOOTHING = 0.015
"""The acceleration is taken through two lags of this time constant, which take out a tremor."""
AROUSAL_TIME_CONSTANT = 0.3
JOLT, JOLT_TIME = 300 * DEGREE, 0.12
"""An angular acceleration this far beyond the usual one is a jolt, which lasts this long, in s."""
HABITUATION_TIME_CONSTANT, USUAL_PEAK = 1.0, 1.6
"""The usual acceleration is this many times the mean over about that time, as for a sine."""
EYES_AHEAD = (PIVOT_TO_EYES, 0.0, 0.0)
"""Where the eyes lie from the labyrinths, in m."""
TRANSLATION_GAIN = 0.6

VOR = np.dtype(
    [
        ("stored", "f8"),
        ("smoothed", "f8", (2, 3)),  # The canals' signal after each lag.
        ("jolt", "f8"),  # How much longer it lasts, in s.
        ("mean_acceleration", "f8"),
        ("arousal", "f8"),  # From 0 to 1, as the gain goes from `DARK_GAIN` to 1.
        ("turn", "f8", (3,)),  # The head's angular velocity that the reflex answers.
    ]
)


@inlined
def step(
    vor: Record, canals: Vector, tone: Vector, sees: bool, slip: float, gravity: Record
) -> None:
    """Estimate the head's angular velocity.

    Args:
        canals: Their signal, times the adapted gain.
        tone: The imbalance of the resting discharges.
        sees: Whether a target or a surround is seen.
        slip: The surround's motion that the reflex leaves, to the right.
        gravity: Its estimate, which keeps a nod from fading with the cupula.
    """
    once, twice = vor.smoothed[0], vor.smoothed[1]
    for axis in range(3):
        once[axis] = lagged(once[axis], canals[axis], ACCELERATION_SMOOTHING)
        twice[axis] = lagged(twice[axis], once[axis], ACCELERATION_SMOOTHING)
    change = plus(vector(once), -1.0, vector(twice))
    acceleration = math.sqrt(dot(change, change)) / ACCELERATION_SMOOTHING
    is_abrupt = acceleration > JOLT + USUAL_PEAK * vor.mean_acceleration
    vor.jolt = JOLT_TIME if is_abrupt else vor.jolt - TICK
    vor.mean_acceleration = lagged(vor.mean_acceleration, acceleration, HABITUATION_TIME_CONSTANT)
    phasic = clipped((acceleration - ABRUPT[0]) / (ABRUPT[1] - ABRUPT[0]), 0.0, 1.0)
    vor.arousal = max(lagged(vor.arousal, 1.0 if sees else 0.0, AROUSAL_TIME_CONSTANT), phasic)
    gain, up = DARK_GAIN + (1 - DARK_GAIN) * vor.arousal, vector(gravity.up)
    vor.stored = velocity_storage.stored(vor.stored, DARK_GAIN * canals[2], slip, up)
    nod = gain * gravity.undone[1] * (1 - up[1] * up[1])
    store(vor.turn, plus((tone[0], tone[1] + nod, tone[2] + vor.stored), gain, canals))


@inlined
def is_jolted(vor: Record) -> bool:
    """Whether the head is turning too abruptly for vision to help."""
    return bool(vor.jolt > 0)


@inlined
def far_velocity(turn: Vector, gaze: complex) -> complex:
    """The velocity that keeps the gaze on a far point while the head turns."""
    return angular_rate(gaze, cross(vector_of(gaze), turn))


@inlined
def near_velocity(canals: Vector, translation: Vector, gaze: complex, vergence: float) -> complex:
    """What is added for a near point, from the velocity at which the eyes are carried."""
    carried = plus(translation, 1.0, cross(canals, EYES_AHEAD))
    nearness = max(vergence, 0.0) / (EYE_SEPARATION * math.cos(gaze.real))
    return -TRANSLATION_GAIN * nearness * angular_rate(gaze, carried)
