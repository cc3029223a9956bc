"""Where a body that travels and turns is going, without the sway of its steps."""

import math

import numpy as np

from gazelab.stimuli.signals import Array, interpolate

SMOOTHING_TIME = 1.0
"""The standard deviation (s) of the Gaussian that tells a course from the sway about it.

It leaves 45% of a sway at 0.2 Hz, and 0.7% at 0.5 Hz.
"""


class Course:
    """A smooth path and heading, which carry the target ahead of the body.

    Args:
        time: Even times from 0, in s, shape (N,).
        position: The offset from the rig's place, in the room; m, shape (N, 3).
        heading: About the vertical and to the left, not wrapped; rad, shape (N,).
        extent: The least and the greatest offset of the body, which the room must hold; m, (2, 3).
    """

    def __init__(self, time: Array, position: Array, heading: Array, extent: Array) -> None:
        self.extent = extent
        self._time, self._interval = time, float(time[1])
        self._samples = np.column_stack([position, heading])
        self._turn_rate = np.gradient(heading, self._interval)

    def carried(self, point: Array, clock: float) -> Array:
        """Where a point of the room has got to at a time (s), if it goes along with the course."""
        x, y, z, heading = interpolate(self._samples, self._interval, clock).tolist()
        ahead, left, up = point.tolist()
        cos, sin = math.cos(heading), math.sin(heading)
        return np.array([x + cos * ahead - sin * left, y + sin * ahead + cos * left, z + up])

    def turn_rate(self, clock: Array) -> Array:
        """The heading's rate at these times, in rad/s."""
        return np.asarray(np.interp(clock, self._time, self._turn_rate))


def extent_of(position: Array) -> Array:
    """The least and the greatest of (N, 3) positions; shape (2, 3)."""
    return np.array([position.min(axis=0), position.max(axis=0)])


def smoothed(samples: Array, interval: float) -> Array:
    """Blur (N, columns) samples over `SMOOTHING_TIME`. The ends stay, and so do straight lines."""
    from scipy.signal import oaconvolve, windows  # SciPy is slow to import.

    reach = math.ceil(5 * SMOOTHING_TIME / interval)
    kernel = windows.gaussian(2 * reach + 1, SMOOTHING_TIME / interval)
    padded = np.pad(samples, [(reach, reach), (0, 0)], "reflect", reflect_type="odd")
    return np.asarray(oaconvolve(padded, kernel[:, None] / kernel.sum(), "valid", axes=0))
