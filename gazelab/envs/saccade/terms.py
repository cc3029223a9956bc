"""Cost terms beyond the paper's. Each is an example of what a user's own looks like."""

import numpy as np

from gazelab.envs.saccade.saccades import Saccade


def jerk(saccade: Saccade) -> float:
    """The integral of squared angular jerk, in rad²/s⁵."""
    step = saccade.time[1] if len(saccade.time) > 1 else 1.0
    return float(np.sum((np.diff(saccade.velocity, n=2, axis=0) / step**2) ** 2) * step)
