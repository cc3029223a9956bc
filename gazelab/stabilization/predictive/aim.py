"""Turns the gaze towards its aim: a direction in space that is kept while the target is hidden."""

import math

import numpy as np

from gazelab.kernels import Array, kernel


@kernel
def centring_velocity(
    aim: Array, frame: Array, gain: float, far_angle: float, far_gain: float
) -> Array:
    """The angular velocity, in a frame, that turns its x axis towards the vector `aim`.

    Its speed is gain × angle + far_gain × (the angle beyond `far_angle`). Any correction of
    position is slip too, so small errors are corrected gently.
    """
    x = y = z = 0.0
    for i in range(3):
        x, y, z = x + frame[i, 0] * aim[i], y + frame[i, 1] * aim[i], z + frame[i, 2] * aim[i]
    off_axis = math.hypot(y, z) + 1e-12
    angle = math.atan2(off_axis, x)
    speed = gain * angle + far_gain * max(angle - far_angle, 0.0)
    velocity = np.zeros(3)
    velocity[1], velocity[2] = -z * speed / off_axis, y * speed / off_axis
    return velocity
