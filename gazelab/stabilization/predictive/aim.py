"""Turns the gaze towards its aim: a direction in space that is kept while the target is hidden."""

import math

from gazelab.kernels import inlined
from gazelab.rotations.tuples import Matrix, Vector, unrotated


@inlined
def centring_velocity(
    aim: Vector, frame: Matrix, gain: float, far_angle: float, far_gain: float
) -> tuple[float, float]:
    """The rates of pitch and yaw, in a frame, that turn its x axis towards `aim`.

    Their speed is gain × angle + far_gain × (the angle beyond `far_angle`). Any correction of
    position is slip too, so small errors are corrected gently.
    """
    x, y, z = unrotated(frame, aim)
    off_axis = math.hypot(y, z) + 1e-12
    angle = math.atan2(off_axis, x)
    speed = gain * angle + far_gain * max(angle - far_angle, 0.0)
    return -z * speed / off_axis, y * speed / off_axis
