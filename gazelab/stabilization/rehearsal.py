"""Runs a controller through all of its code, so that numba compiles or loads every kernel."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from gazelab.stabilization.head import Head
from gazelab.stabilization.readings import Readings, Stamped

DURATION = 8.0
"""Seconds of made-up readings. They disagree with the commands, so the guard does all its work."""


def rehearse(decide: Callable[[Readings, Any], object], head: Head) -> None:
    """Call `decide` with readings of every kind, with and without a target and a goal."""
    zeros = np.radians([joint.offset_deg for joint in head.joints])
    for time in np.arange(0, DURATION, head.period).tolist():
        shake = 0.02 * math.sin(40 * time)
        late = time > 0.9 * DURATION
        readings = Readings(
            time,
            gyro=Stamped(time, (shake, 0.1 * math.sin(6 * time), shake)),
            orientation=Stamped(time, (1.0, shake / 100, 0.0, 0.0)),
            accelerometer=Stamped(time, (shake, 0.0, 9.81)),
            encoders=Stamped(time, zeros + shake / 4),
            target=None if late else Stamped(time, (2 * shake, shake)),
            flow=Stamped(time, (0.0, shake, shake)) if late else None,
        )
        decide(readings, (0, 0) if time > 0.95 * DURATION else None)
