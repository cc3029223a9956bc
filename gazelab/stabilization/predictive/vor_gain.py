"""The VOR's gain, which retinal slip teaches and which is kept in the dark."""

import math

import numpy as np

ADAPTATION_TIME = 4.0
"""The time constant, in seconds, with which the gain nears the value that cancels slip."""
LEAST_SPEED, LEAST_SHARE, LEAST_TIME = math.radians(5), 0.4, 2.0
"""The gain learns once the head has turned at this RMS speed, and this share of the disturbance's,
for this many seconds. While the neck holds the head, slip comes from translation instead."""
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
        self.reset()

    def reset(self) -> None:
        """Forget the motion so far, and keep the gain."""
        self._power, self._turning_time, self._disturbance_power = [0.0, 0.0], [0.0, 0.0], 0.0

    def learn(
        self, residual: tuple[float, float], expected: tuple[float, float], disturbance: float
    ) -> None:
        """Learn from r, from G ω, and from the disturbance's speed."""
        period = self._period  # As a rate, it averages each power over a second.
        self._disturbance_power += period * (disturbance**2 - self._disturbance_power)
        least = max(LEAST_SPEED**2, LEAST_SHARE**2 * self._disturbance_power)
        powers, times = self._power, self._turning_time
        for axis in (0, 1):
            gain = self.gain.item(axis + 1)
            rate = expected[axis] / gain
            powers[axis] = power = powers[axis] + period * (rate * rate - powers[axis])
            times[axis] = times[axis] + period if power > least else 0.0
            if times[axis] > LEAST_TIME:
                step = period / ADAPTATION_TIME * residual[axis] * rate / max(power, rate**2 / 4)
                self.gain[axis + 1] = min(max(gain - step, LOWEST), HIGHEST)
