"""What the accelerometer says about translation, once gravity has been taken out."""

from gazelab.kernels import Array

GRAVITY_TIME = 1.0
"""The specific force in space, averaged over this many seconds, is the estimate of gravity."""
IMPACT_RATIO, IMPACT_FLOOR = 4.0, 1.0
"""An impact changes the vertical acceleration within a tick by this many times the usual change,
plus this much in m/s²."""
ONSET, REFRACTORY = 0.02, 0.1
"""Seconds for which an impact's onset lasts, and before another can begin."""


class Otoliths:
    """Linear acceleration, and a pulse at the onset of each impact, such as a heel strike.

    A linear filter over that pulse learns the ringing that follows it, which it could not
    separate from the smooth motion by reading the acceleration alone.
    """

    def __init__(self, period: float) -> None:
        self._period = period
        self._gravity: Array | None = None
        self._vertical = self._before_impact = self._usual_change = 0.0
        self._since_impact = REFRACTORY

    def acceleration(self, force: Array, attitude: Array) -> Array:
        """The acceleration in the head frame, from the specific force in that frame; m/s²."""
        in_space = attitude.dot(force)
        if self._gravity is None:
            self._gravity = in_space.copy()
        in_space -= self._gravity
        self._gravity += self._period / GRAVITY_TIME * in_space
        return in_space.dot(attitude)

    def impact(self, vertical: float) -> float:
        """The rise in vertical acceleration during an impact's onset, and 0 at other times."""
        change = abs(vertical - self._vertical)
        self._since_impact += self._period
        is_sudden = change > IMPACT_RATIO * self._usual_change + IMPACT_FLOOR
        if is_sudden and self._since_impact > REFRACTORY:
            self._since_impact, self._before_impact = 0.0, self._vertical
        self._usual_change += self._period / REFRACTORY * (change - self._usual_change)
        self._vertical = vertical
        return vertical - self._before_impact if self._since_impact < ONSET - 1e-9 else 0.0
