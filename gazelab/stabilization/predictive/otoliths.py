"""What the accelerometer says about translation, once gravity has been taken out.

That is the linear acceleration, and a pulse at the onset of each impact, such as a heel strike. A
linear filter over that pulse learns the ringing that follows it, which it could not separate from
the smooth motion by reading the acceleration alone.
"""

import numpy as np

from gazelab.kernels import Record, inlined
from gazelab.rotations.tuples import Matrix, Vector, plus, rotated, store, unrotated, vector

GRAVITY_TIME = 1.0
"""The specific force in space, averaged over this many seconds, is the estimate of gravity."""
IMPACT_RATIO, IMPACT_FLOOR = 4.0, 1.0
"""An impact changes the vertical acceleration within a tick by this many times the usual change,
plus this much in m/s²."""
ONSET, REFRACTORY = 0.02, 0.1
"""Seconds for which an impact's onset lasts, and before another can begin."""

OTOLITHS = np.dtype(
    [
        ("gravity", "f8", (3,)),
        ("vertical", "f8"),  # The acceleration at the last tick, and before the last impact.
        ("before_impact", "f8"),
        ("usual_change", "f8"),
        ("since_impact", "f8"),
        ("is_started", "?"),  # Clearing it starts them again.
    ],
    align=True,
)


@inlined
def acceleration(otoliths: Record, force: Vector, attitude: Matrix, period: float) -> Vector:
    """The acceleration in the head frame, from the specific force in that frame; m/s²."""
    in_space = rotated(attitude, force)
    gravity = vector(otoliths.gravity)
    if not otoliths.is_started:
        gravity, otoliths.since_impact, otoliths.is_started = in_space, REFRACTORY, True
        otoliths.vertical = otoliths.usual_change = 0.0
    linear = plus(in_space, -1.0, gravity)
    store(otoliths.gravity, plus(gravity, period / GRAVITY_TIME, linear))
    return unrotated(attitude, linear)


@inlined
def impact(otoliths: Record, vertical: float, period: float) -> float:
    """The rise in vertical acceleration during an impact's onset, and 0 at other times."""
    change = abs(vertical - otoliths.vertical)
    otoliths.since_impact += period
    is_sudden = change > IMPACT_RATIO * otoliths.usual_change + IMPACT_FLOOR
    if is_sudden and otoliths.since_impact > REFRACTORY:
        otoliths.since_impact, otoliths.before_impact = 0.0, otoliths.vertical
    otoliths.usual_change += period / REFRACTORY * (change - otoliths.usual_change)
    otoliths.vertical = vertical
    return vertical - otoliths.before_impact if otoliths.since_impact < ONSET - 1e-9 else 0.0
