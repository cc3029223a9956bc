"""What a calibration sent and sensed."""

from typing import NamedTuple

import numpy as np

from gazelab.kernels import Array

LEAST_READINGS = 60
"""A sensor with fewer readings than this is taken to be absent."""


class Series(NamedTuple):
    """Values of shape (samples, size), and their times or stamps in s."""

    times: Array
    values: Array

    def between(self, start: float, end: float) -> "Series":
        inside = (start <= self.times) & (self.times <= end)
        return Series(self.times[inside], self.values[inside])

    def at(self, times: Array) -> Array:
        """The values at other times, linear between the samples."""
        return np.column_stack([np.interp(times, self.times, each) for each in self.values.T])

    def integral(self) -> "Series":
        """The integral from the first sample, by the trapezoidal rule."""
        areas = np.diff(self.times)[:, None] * (self.values[1:] + self.values[:-1]) / 2
        return Series(self.times, np.vstack([0 * self.values[:1], areas.cumsum(0)]))


class Recording(NamedTuple):
    """A finished calibration's data. Angles are in rad from each joint's described zero.

    Attributes:
        commands: Every command, from the first on, as a velocity or a set point.
        encoders: The readings that arrived while the joints wiggled.
        sensors: The same for those of "gyro", "target" and "flow" that were present.
    """

    commands: Series
    encoders: Series
    sensors: dict[str, Series]
