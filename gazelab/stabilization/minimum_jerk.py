"""The profile of a quick turn of servo joints: a gaze shift, or a quick phase."""

import math

import numpy as np
from numpy.typing import NDArray

SETTLING_LAGS = 3
"""A turn has ended this many of the drives' time constants after its last command."""


def planned_turn(
    turn: NDArray[np.float64], speeds: NDArray[np.float64], shortest: float, tick: float
) -> list[NDArray[np.float64]]:
    """The joints' velocities in each tick of a minimum-jerk turn, with the last tick first.

    Args:
        turn: Each joint's turn in rad. A joint with NaN takes no part, and gets NaN.
        speeds: The speed that each joint may peak at, in rad/s.
        shortest: The least duration, in s.
        tick: Seconds between commands.
    """
    # The profile's peak speed is 15/8 of its mean.
    duration = max(15 / 8 * np.nanmax(np.abs(turn) / speeds), shortest)
    x = np.linspace(0, 1, math.ceil(duration / tick) + 1)
    shares = np.diff(x**3 * (10 - 15 * x + 6 * x**2))
    return list(np.outer(shares[::-1], turn) / tick)
