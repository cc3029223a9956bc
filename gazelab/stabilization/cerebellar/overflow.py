"""Lets the eye make the part of the VCR's movement that the neck's limits do not allow."""

import math

import numpy as np

from gazelab.kernels import Array, kernel
from gazelab.stabilization.delay_line import DelayLine

RETURN_TIME = 1.0
"""The time constant, in seconds, with which the neck takes the overflow back from the eye."""


@kernel
def _advance(state: Array, refused: Array, decays: tuple[float, float], period: float) -> Array:
    neck_decay, eye_decay = decays
    command = np.empty(3)
    for i in range(3):
        wanted, before = refused[i] - state[i] / RETURN_TIME, state[3 + i]
        state[3 + i] = after = wanted + neck_decay * (before - wanted)
        state[i] += (before + after) / 2 * period
        command[i] = (after - eye_decay * before) / (1 - eye_decay)
    return command


class Overflow:
    """How far a neck without limits would have turned beyond the real one.

    The reflexes count this turn as the neck's. So the VCR's error can fall to zero at a joint
    limit, and its internal model does not learn an ever larger command there.

    Args:
        neck_lag, eye_lag: The time constants of the two drives, in seconds.
        period: Seconds between ticks.
    """

    def __init__(self, neck_lag: float, eye_lag: float, period: float) -> None:
        self._state = np.zeros(6)  # The angles about the head's x, y and z, and then their rates.
        self._past = DelayLine(self._state.size, period)
        self._decays = math.exp(-period / neck_lag), math.exp(-period / eye_lag)
        self._period = period

    @property
    def return_rate(self) -> Array:
        """What to add to the neck's command so that it takes the overflow back; rad/s."""
        return self._state[:3] / RETURN_TIME

    def update(self, refused: Array) -> Array:
        """Take what the limits cut from the neck's command, and return what to add to the eye's."""
        command: Array = _advance(self._state, refused, self._decays, self._period)
        self._past.push(self._state)
        return command

    def clear(self) -> None:
        self._state[:] = 0.0

    def ago(self, seconds: float) -> Array:
        """The angles and then the rates at that time; shape (6,)."""
        return self._past.ago(seconds)
