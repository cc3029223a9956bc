"""The random curves that a calibration's set points follow, which differ from joint to joint."""

import math
from typing import NamedTuple

import numpy as np

from gazelab.kernels import Array
from gazelab.stabilization.head import Head

ROUNDS = 8
ROUND_TIME, TAPER_TIME = 2.5, 0.4
"""In s."""
SLOW_HZ, FAST_HZ = (0.4, 0.8), (1.2, 10.0)


class Wiggle(NamedTuple):
    """A curve for each joint that starts and ends at rest at 0, and whose peak is 1.

    Attributes:
        velocities: In 1/s, shape (ticks, joints). Their spectrum is flat within the band.
        top_speed: Of each joint's curve.
    """

    velocities: Array
    top_speed: Array


def leaders_of(head: Head) -> list[int]:
    """For each joint, the index of the joint whose motion it copies, or else its own."""
    names = [joint.name for joint in head.joints]
    return [names.index(joint.follows or joint.name) for joint in head.joints]


def plan_wiggles(head: Head) -> list[tuple[Wiggle, Wiggle]]:
    """A slow and a fast wiggle for each round. A second eye's joints copy the first's."""
    rng, period = np.random.default_rng(0), head.period
    leaders = leaders_of(head)
    ticks = math.ceil(ROUND_TIME / period)
    frequencies = np.fft.rfftfreq(ticks, period)[:, None]
    from_ends = np.minimum(np.arange(ticks + 1), np.arange(ticks, -1, -1)) * period
    taper = np.sin(np.pi / 2 * np.minimum(from_ends / TAPER_TIME, 1)) ** 2

    def wiggle(lowest: float, highest: float) -> Wiggle:
        highest = min(highest, head.control_rate_hz / 4)
        in_band = (frequencies > 0.95 * lowest) & (frequencies < 1.05 * highest)
        phases = np.exp(2j * np.pi * rng.random((len(frequencies), len(leaders))))
        curve = np.fft.irfft(in_band * phases / np.maximum(frequencies, 0.1), ticks, axis=0)
        curve = np.vstack([curve, curve[:1]]) * taper[:, None]
        velocities = np.diff(curve / abs(curve).max(0), axis=0)[:, leaders] / period
        return Wiggle(velocities, abs(velocities).max(0))

    return [(wiggle(*SLOW_HZ), wiggle(*FAST_HZ)) for _ in range(ROUNDS)]
