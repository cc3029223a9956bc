"""A task's named observations in the form that Gymnasium's agents take."""

from collections.abc import Mapping

import numpy as np

PIXELS = "pixels"
FlatObservation = np.ndarray | dict[str, np.ndarray]


def flattened(observation: Mapping[str, np.ndarray]) -> FlatObservation:
    """One float32 vector in the task's order or, beside pixels, that vector as "readings"."""
    numbers = [value for name, value in observation.items() if name != PIXELS]
    readings = np.concatenate(numbers, axis=None, dtype=np.float32)
    if PIXELS in observation:
        return {PIXELS: observation[PIXELS], "readings": readings}
    return readings
