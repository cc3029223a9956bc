"""What a controller is given at each tick."""

from typing import NamedTuple

from numpy.typing import ArrayLike

Direction = tuple[float, float]
"""An angle to the right and an angle up, in rad."""


class Stamped(NamedTuple):
    """A reading and the time at which it arrived.

    It was sampled one delay (see `Delays`) before that. Passing the same reading again on later
    ticks is harmless.

    Attributes:
        time: In s, on the clock of `Readings.time`.
        value: In the unit and the shape that `Readings` gives for that sensor.
    """

    time: float
    value: ArrayLike


class Readings(NamedTuple):
    """The newest reading of each sensor, as `Stamped`, or None where there is none.

    Attributes:
        time: Now, in s: when the command that answers these readings takes effect.
        gyro: Angular velocity in the IMU's frame, in rad/s, shape (3,).
        orientation: Quaternion (w, x, y, z) of the IMU in a frame whose z is up, shape (4,).
        accelerometer: Specific force in the IMU's frame, 9.81 m/s² upwards at rest, shape (3,).
        encoders: The angle of each of the head's joints, in rad, shape (joints,).
        target: The target's direction (u, v) in the camera, in rad. u = atan2(-y, x) is to the
            right, and v = asin(z) is up.
        shift_end: When the drive plans to end the latest gaze shift, in s, if it reports that.
        flow: The camera's mean angular velocity between its last two frames, as the whole image
            shows it, in rad/s in the camera's frame, shape (3,). It has the later frame's stamp.
        image: The camera's frame, for a controller that looks at pixels; RGB, uint8, shape
            (height, width, 3). Trials give it with `from_pixels`.
    """

    time: float
    gyro: Stamped | None = None
    orientation: Stamped | None = None
    accelerometer: Stamped | None = None
    encoders: Stamped | None = None
    target: Stamped | None = None
    shift_end: float | None = None
    flow: Stamped | None = None
    image: Stamped | None = None
