"""The motions that a rig can impose on the head's base."""

import math
from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gazelab import rotations
from gazelab.errors import InputError
from gazelab.stimuli.course import Course, extent_of, smoothed
from gazelab.stimuli.signals import Array, Signal, as_signal, interpolate

TORSO_AMPLITUDE = math.radians(10)
DIFFERENCE_STEP = 1e-3
"""Seconds over which a `BasePose` is differentiated."""


class BodyMotion(ABC):
    """A path of a rig's joints over a clock, which counts cycles or seconds.

    Attributes:
        rig: The scene that has these joints.
        joints: They are consecutive in the model, and its first actuators are their motors.
        is_cyclic: Whether the clock counts cycles, and so runs at the stimulus's frequency.
        duration: Where the path ends, in s.
        travel: How far forward it ends, in m. The target stands beyond that.
        course: For a body that may go anywhere, what carries the target ahead of it instead.
    """

    rig: str
    joints: tuple[str, ...]
    is_cyclic = False
    duration = math.inf
    travel = 0.0
    course: Course | None = None

    @abstractmethod
    def pose(self, clock: float) -> tuple[Array, Array]:
        """Return the joints' positions, and their velocities per unit of the clock."""

    def limb_poses(self, clock: float) -> Array | None:
        """The position and quaternion of each limb that is only drawn, shape (limbs, 7)."""
        return None

    def distance_left(self, time: float) -> float:
        """About how much of `travel` is still ahead at a time (s), in m."""
        return 0.0


class CrankRotation(BodyMotion):
    """The platform's crank makes one turn a cycle."""

    rig, joints, is_cyclic = "platform", ("crank",), True

    def pose(self, clock: float) -> tuple[Array, Array]:
        return np.array([math.tau * clock]), np.array([math.tau])


class TorsoSway(BodyMotion):
    """Each of the torso's joints is a ±10° sinusoid, all in phase."""

    rig, joints, is_cyclic = "torso", ("torso_pitch", "torso_roll", "torso_yaw"), True

    def pose(self, clock: float) -> tuple[Array, Array]:
        angle = TORSO_AMPLITUDE * math.sin(math.tau * clock)
        slope = TORSO_AMPLITUDE * math.tau * math.cos(math.tau * clock)
        return np.array([angle] * 3), np.array([slope] * 3)


class SampledMotion(BodyMotion):
    """Positions and velocities at even times from 0, joined by straight lines.

    Unless a subclass names other joints, they are the quaternions of a rigid torso, (N, 4), and
    its angular velocity in its own frame, (N, 3).
    """

    rig = "replay"
    joints: tuple[str, ...] = ("base",)

    def __init__(self, time: Array, positions: Array, velocities: Array) -> None:
        self.duration = float(time[-1])
        self._interval = float(time[1])
        self._positions, self._velocities = positions, velocities

    def pose(self, clock: float) -> tuple[Array, Array]:
        return self.interpolate(self._positions, clock), self.interpolate(self._velocities, clock)

    def interpolate(self, samples: Array, clock: float) -> Array:
        """Read an array with one row for each of this motion's times."""
        return interpolate(samples, self._interval, clock)


class BasePose(BodyMotion):
    """Any smooth motion of a rigid torso, about a point 0.26 m below the neck.

    Args:
        rotation: Its rotation vector from upright, as a function of the time in s. That is the
            axis (x forward, y left, z up) times the angle in rad, shape (3,).
        position: Its offset in the room, likewise; m, shape (3,).
    """

    rig, joints = "stage", ("stage_x", "stage_y", "stage_z", "base")

    def __init__(
        self,
        rotation: Signal[ArrayLike] | ArrayLike = (0.0, 0.0, 0.0),
        position: Signal[ArrayLike] | ArrayLike = (0.0, 0.0, 0.0),
    ) -> None:
        self._rotation, self._position = as_signal(rotation), as_signal(position)

    def pose(self, clock: float) -> tuple[Array, Array]:
        before = max(clock - DIFFERENCE_STEP / 2, 0.0)
        times = (before, before + DIFFERENCE_STEP, clock)
        position = np.array([checked_vector(self._position, time, "position") for time in times])
        turns = [checked_vector(self._rotation, time, "rotation") for time in times]
        quat = rotations.from_rotation_vector(turns)
        # Seen from the base, the room turns the other way.
        body_rate = -rotations.angular_velocity(rotations.conjugate(quat[:2]), DIFFERENCE_STEP)[0]
        velocity = (position[1] - position[0]) / DIFFERENCE_STEP
        return np.concatenate([position[2], quat[2]]), np.concatenate([velocity, body_rate])


class Trajectory(SampledMotion):
    """A rigid torso that travels and turns, while the target stays ahead of it.

    The torso follows the samples in all six degrees of freedom, about a point 0.26 m below the
    neck. The target goes with their `Course`, so it shares the travel and not the sway.

    Args:
        time: Even times from 0, in s, shape (N,). Straight lines join the samples, so take a
            hundred or more a second.
        position: The offset in the room (x forward, y left, z up); m, shape (N, 3).
        quaternion: The orientation as w, x, y, z; shape (N, 4).
    """

    rig, joints = "travel", BasePose.joints

    def __init__(self, time: ArrayLike, position: ArrayLike, quaternion: ArrayLike) -> None:
        time, position, quat = _checked_poses(time, position, quaternion)
        interval, quat = float(time[1]), rotations.continuous(quat)
        # The body's rate is 2 q* dq/dt.
        turning = rotations.multiply(rotations.conjugate(quat), np.gradient(quat, interval, axis=0))
        velocity = np.hstack([np.gradient(position, interval, axis=0), 2 * turning[:, 1:]])
        super().__init__(time, np.hstack([position, quat]), velocity)
        # Unlike a yaw angle, this twist about the vertical is defined for a body that bows.
        heading = 2 * np.unwrap(np.arctan2(quat[:, 3], quat[:, 0]))
        path = smoothed(np.column_stack([position, heading]), interval)
        self.course = Course(time, path[:, :3], path[:, 3], extent_of(position))


def _checked_poses(*samples: ArrayLike) -> tuple[Array, Array, Array]:
    """A trajectory's times, positions and unit quaternions."""
    time, position, quat = (np.asarray(values, float) for values in samples)
    count = len(time) if time.ndim == 1 else 0
    if count < 2 or position.shape != (count, 3) or quat.shape != (count, 4):
        raise InputError(
            "A trajectory needs two or more times, positions and quaternions, of shapes (N,), "
            f"(N, 3) and (N, 4). These are {time.shape}, {position.shape} and {quat.shape}."
        )
    if not (time[1] > 0 and np.abs(time / time[1] - np.arange(count)).max() < 0.01):
        raise InputError("A trajectory's times must rise in even steps from 0. Resample it.")
    norm = np.linalg.norm(quat, axis=1, keepdims=True)
    if not (np.isfinite(position).all() and (np.abs(norm - 1) < 0.1).all()):
        raise InputError("A trajectory needs finite positions, and quaternions of length 1.")
    return time, position, quat / norm


def checked_vector(signal: Signal[ArrayLike], time: float, name: str) -> Array:
    """The value of a user's signal, which must be three finite numbers."""
    value: Any = signal(time)
    try:
        x, y, z = value
        is_valid = math.isfinite(x + y + z)
    except (TypeError, ValueError):
        is_valid = False
    if not is_valid:
        raise InputError(f"At {time:.2f} s the {name} is {value!r}, not three finite numbers.")
    return np.asarray(value, float)
