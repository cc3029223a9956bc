"""The motoneurons, where all commands add, and the medial longitudinal fasciculi (MLFs).

A slow movement's command is the believed plant's: a step that holds the eye and a pulse that
overcomes its viscosity. A saccade's pulses add to that. In every horizontal version the medial
rectus is excited by the opposite abducens nucleus, through the MLF of its own side. Vergence and
inhibition reach it by other paths.

The left eye is a right eye's mirror image.
"""

import numpy as np

from gazelab.kernels import Array, Record, inlined
from gazelab.models.eye.settings import MUSCLES
from gazelab.oculomotor import believed_plant, counter_roll
from gazelab.oculomotor.geometry import gaze_of, leftward
from gazelab.rotations.tuples import Vector

MEDIAL_RECTUS = MUSCLES.index("MR")

MOTOR_PLAN = np.dtype(
    [
        ("version", "c16"),
        ("version_velocity", "c16"),
        ("vergence", "c16"),
        ("vergence_velocity", "c16"),
        ("torsion", "f8"),  # Clockwise.
        ("torsion_velocity", "f8"),
        ("offset", "c16", (2,)),  # What a saccade adds to each eye's version.
        ("offset_velocity", "c16", (2,)),  # The part of its velocity that has no pulses.
        ("torsion_offset", "f8", (2,)),
    ]
)
MOTONEURONS = np.dtype(
    [
        ("command", "f8", (2, 6)),
        ("mlf", "f8", (2,)),  # The share of each side's that is intact.
    ]
)


@inlined
def mirrored(eye: int, direction: complex) -> complex:
    """A direction for an eye, as that of the right eye that the same commands would move."""
    return complex(-leftward(eye) * direction.real, direction.imag)


@inlined
def planned_gaze(plan: Record, eye: int) -> complex:
    return gaze_of(eye, plan.version + plan.offset[eye], plan.vergence)


@inlined
def planned_torsion(plan: Record, eye: int) -> float:
    elevation = (plan.version + plan.offset[eye]).imag
    torsion = plan.torsion + plan.torsion_offset[eye]
    return counter_roll.torsion_of(eye, torsion, elevation, plan.vergence.real)


@inlined
def drive(motoneurons: Record, table: Array, plan: Record, pulses: Array) -> None:
    """Set the muscles' commands, from the plan and from the burst's pulses, (2, 6)."""
    for eye in range(2):
        version = plan.version + plan.offset[eye]
        velocity = plan.version_velocity + plan.offset_velocity[eye]
        angles, rates = _as_right_eye(plan, eye, version, velocity)
        command = motoneurons.command[eye]
        for muscle in range(6):
            pulse = pulses[eye, muscle]
            command[muscle] = believed_plant.command(table, muscle, angles, rates, pulse)
        if motoneurons.mlf[eye] < 1:
            angles, rates = _as_right_eye(plan, eye, version.imag * 1j, velocity.imag * 1j)
            direct = believed_plant.command(table, MEDIAL_RECTUS, angles, rates, 0.0)
            through_mlf = max(command[MEDIAL_RECTUS] - direct, 0.0)
            command[MEDIAL_RECTUS] -= (1 - motoneurons.mlf[eye]) * through_mlf


@inlined
def _as_right_eye(
    plan: Record, eye: int, version: complex, velocity: complex
) -> tuple[Vector, Vector]:
    """An eye's angles and their rates for a version, with the plan's vergence and torsion."""
    gaze = mirrored(eye, gaze_of(eye, version, plan.vergence))
    rate = mirrored(eye, gaze_of(eye, velocity, plan.vergence_velocity))
    outward = -leftward(eye)
    extorsion, turning = outward * planned_torsion(plan, eye), outward * plan.torsion_velocity
    return (gaze.real, gaze.imag, extorsion), (rate.real, rate.imag, turning)
