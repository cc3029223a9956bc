"""The VOR's gain, which retinal slip teaches and which stays in the dark."""

import math

import numpy as np

ADAPTATION_TIME = 4.0
"""The time constant, in seconds, with which the gain nears the value that cancels slip."""
LEAST_SPEED = math.radians(5)
"""Slower head turns (RMS) teach nothing, since other causes of slip outweigh a wrong gain."""
LOWEST, HIGHEST = 0.2, 3.0


class VorGain:
    """δG = -(dt / τ) r ω / <ω²> for pitch and for yaw.

    ω is the head's angular velocity and r the image motion that the VOR at its present gain does
    not account for. Behind spectacles of magnification m, r = (G - m) ω, so G goes to m.

    Attributes:
        gain: For roll, pitch and yaw. Roll moves no point target, so its gain stays 1.
    """

    def __init__(self, period: float) -> None:
        self.gain = np.ones(3)
        self._period = period
        self._power = [0.0, 0.0]

    def learn(self, residual: list[float], expected: tuple[float, float]) -> None:
        """Learn from r and from G ω, the image motion that the head's turn was expected to make."""
        for axis, gain in enumerate(self.gain[1:].tolist()):
            slip, rate = residual[axis], expected[axis] / gain
            power = self._power[axis]
            self._power[axis] = power = power + self._period * (rate * rate - power)
            if power > LEAST_SPEED**2:
                step = self._period / ADAPTATION_TIME * slip * rate / max(power, rate * rate / 4)
                self.gain[axis + 1] = min(max(gain - step, LOWEST), HIGHEST)
