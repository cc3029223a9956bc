"""What a controller is given at each tick."""

from typing import NamedTuple

from numpy.typing import ArrayLike


class Stamped(NamedTuple):
    """A reading and the time (s) at which it arrived, on the clock of `Readings.time`.

    It was sampled one delay (see `Delays`) before that. Passing the same reading again on later
    ticks is harmless.
    """

    time: float
    value: ArrayLike


class Readings(NamedTuple):
    """The newest reading of each sensor, or None where there is none. SI units and radians."""

    time: float
    """Now: when the command that answers these readings takes effect."""
    gyro: Stamped | None = None
    """Angular velocity in the IMU's frame, shape (3,)."""
    orientation: Stamped | None = None
    """Quaternion (w, x, y, z) of the IMU in a frame whose z is up, shape (4,)."""
    accelerometer: Stamped | None = None
    """Specific force in the IMU's frame, 9.81 m/s² upwards at rest, shape (3,)."""
    encoders: Stamped | None = None
    """The angle of each of the head's joints, shape (joints,)."""
    target: Stamped | None = None
    """The target's direction (u, v) in the camera: u = atan2(-y, x) is to the right and
    v = asin(z) is up."""
