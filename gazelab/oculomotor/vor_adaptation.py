"""The flocculus adapts the VOR's gain, until slip no longer goes with the head's velocity.

This is the normalized least-mean-squares rule, with the canals as the mossy fibres and the
surround's slip as the climbing fibres. Yaw and pitch have a gain each.
"""

import numpy as np

from gazelab.kernels import Record, inlined
from gazelab.oculomotor.signals import DEGREE, FRAME, clipped
from gazelab.rotations.tuples import Vector

TIME_CONSTANT = 80.0
"""In seconds of brisk turning in the light. People take from minutes to days."""
SLOW_TURN = 10 * DEGREE
"""Turns well under this speed teach little."""
STEADY_TIME_CONSTANT = 1.0
"""A turn that lasts longer teaches nothing, since its slip is the cupula's doing."""
GAINS = (0.25, 2.2)

VOR_ADAPTATION = np.dtype([("yaw_gain", "f8"), ("pitch_gain", "f8"), ("steady", "c16")])


@inlined
def adapted(adaptation: Record, canals: Vector) -> Vector:
    return canals[0], adaptation.pitch_gain * canals[1], adaptation.yaw_gain * canals[2]


@inlined
def learn(adaptation: Record, canals: complex, slip: complex, flocculus: float) -> None:
    """Learn from one frame.

    Args:
        canals: The eye velocity that a gain of 1 asked for when the frame was taken.
        slip: The surround's velocity that the VOR then left.
        flocculus: The share of it that is intact.
    """
    adaptation.steady += (canals - adaptation.steady) * (FRAME / STEADY_TIME_CONSTANT)
    turn, rate = canals - adaptation.steady, flocculus * FRAME / TIME_CONSTANT
    adaptation.yaw_gain = _changed(adaptation.yaw_gain, turn.real, slip.real, rate)
    adaptation.pitch_gain = _changed(adaptation.pitch_gain, turn.imag, slip.imag, rate)


@inlined
def _changed(gain: float, turn: float, slip: float, rate: float) -> float:
    error = clipped(slip * turn / (turn * turn + SLOW_TURN**2), -1.0, 1.0)
    return clipped(gain + rate * error, GAINS[0], GAINS[1])
