"""What a controller asks of a head's drives at each tick."""

from typing import NamedTuple

from numpy.typing import ArrayLike

from gazelab.stabilization.readings import Direction


class Command(NamedTuple):
    """Joint velocities and, on the tick on which a saccade should start, a gaze shift.

    The drive turns a shift into motion, and adds it to the velocities: tendon eyes by a trained
    policy, and servos by a minimum-jerk profile.

    Attributes:
        velocities: One for each of the head's joints, in rad/s, shape (joints,). A joint with
            `command = "position"` takes a set point there, in rad.
        shift: The direction (u, v) in the camera's image to look at, in rad, or None.
    """

    velocities: ArrayLike
    shift: Direction | None = None
