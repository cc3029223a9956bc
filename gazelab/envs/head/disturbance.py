"""The motion that a rig imposes on the head's base, and the motors that impose it."""

import math
from collections.abc import Callable
from typing import Protocol

import mujoco
import numpy as np
from numpy.typing import NDArray

from gazelab.envs.head.settings import Schedule

Array = NDArray[np.float64]

TORSO_AMPLITUDE = math.radians(10)
STAIRCASE_HZ = (0.3, 0.5, 0.7, 0.85, 1.0, 1.2)
STAIR_DURATION = 5.0
RANDOM_RANGE_HZ = (0.2, 1.2)
DURATIONS: dict[Schedule, float] = {"constant": 14.0, "random": 150.0, "staircase": 30.0}
SPEED_TIME_CONSTANT = 0.05
"""Seconds in which a rig starts, stops or takes up a new frequency."""
POSITION_GAIN = 10.0
"""The motors' correction of a position error, in 1/s."""


class Motion(Protocol):
    """A path of the rig's joints over a clock: cycles of an oscillation, or seconds of a walk."""

    joints: tuple[str, ...]
    """They are consecutive in the model, and its first actuators are their motors."""

    def pose(self, clock: float) -> tuple[Array, Array]:
        """Return the joints' positions, and their velocities per unit of the clock."""


class CrankRotation:
    """The platform's crank makes one turn a cycle."""

    joints: tuple[str, ...] = ("crank",)

    def pose(self, clock: float) -> tuple[Array, Array]:
        return np.array([math.tau * clock]), np.array([math.tau])


class TorsoSway:
    """Each of the torso's joints is a ±10° sinusoid, all in phase."""

    joints: tuple[str, ...] = ("torso_pitch", "torso_roll", "torso_yaw")

    def pose(self, clock: float) -> tuple[Array, Array]:
        angle = TORSO_AMPLITUDE * math.sin(math.tau * clock)
        slope = TORSO_AMPLITUDE * math.tau * math.cos(math.tau * clock)
        return np.array([angle] * 3), np.array([slope] * 3)


class SampledMotion:
    """Positions and velocities at even times from 0, joined by straight lines."""

    def __init__(
        self, joints: tuple[str, ...], time: Array, positions: Array, velocities: Array
    ) -> None:
        self.joints = joints
        self.duration = float(time[-1])
        self._interval = float(time[1])
        self._positions, self._velocities = positions, velocities

    def pose(self, clock: float) -> tuple[Array, Array]:
        return self.interpolate(self._positions, clock), self.interpolate(self._velocities, clock)

    def interpolate(self, samples: Array, clock: float) -> Array:
        """Read an array with one row for each of this motion's times."""
        place = min(clock, self.duration) / self._interval
        row = min(int(place), len(samples) - 2)
        before: Array = samples[row]
        return before + (place - row) * (samples[row + 1] - before)


def frequency_schedule(schedule: Schedule, rng: np.random.Generator) -> Callable[[float], float]:
    """Return frequency (Hz) as a function of time (s) for the staircase or the random drive.

    The random drive is noise between 0.01 and 0.12 Hz, mapped to be uniform over its range.
    """
    if schedule == "staircase":
        return lambda time: STAIRCASE_HZ[min(int(time / STAIR_DURATION), len(STAIRCASE_HZ) - 1)]
    count = 16
    rates = math.tau * rng.uniform(0.01, 0.12, count)
    phases = rng.uniform(0, math.tau, count)
    low, high = RANDOM_RANGE_HZ

    def random_frequency(time: float) -> float:
        total = np.sin(rates * time + phases).sum()  # Nearly normal, with variance count / 2.
        return low + (high - low) * (1 + math.erf(total / math.sqrt(count))) / 2

    return random_frequency


class BaseDrive:
    """Makes the rig's motors follow a motion. Each control is an acceleration, held for a tick.

    Attributes:
        clock: How far the motion has run.
        rate: The clock's speed: the frequency of an oscillation, and 1 for a walk or a recording.
    """

    def __init__(
        self, model: mujoco.MjModel, data: mujoco.MjData, motion: Motion, rate: float
    ) -> None:
        self.motion, self.clock, self.rate = motion, 0.0, rate
        self._position, slope = motion.pose(0.0)
        first = model.joint(motion.joints[0])
        self._is_ball = first.type[0] == mujoco.mjtJoint.mjJNT_BALL
        self._qpos = data.qpos[first.qposadr[0] :][: len(self._position)]
        self._qvel = data.qvel[first.dofadr[0] :][: len(slope)]
        self._ctrl = data.ctrl[: len(slope)]
        self._error = np.zeros(len(slope))
        self._half_step = model.opt.timestep / 2
        self._qpos[:], self._qvel[:] = self._position, rate * slope

    def advance(self, wanted_rate: float, interval: float) -> None:
        """Set the controls for the next `interval` (s)."""
        if self._is_ball:
            mujoco.mju_subQuat(self._error, self._position, self._qpos)
        else:
            np.subtract(self._position, self._qpos, out=self._error)
        # MuJoCo's semi-implicit steps keep positions half a step ahead of velocities.
        correction = POSITION_GAIN * (self._error + self._half_step * self._qvel)
        rate = wanted_rate + (self.rate - wanted_rate) * math.exp(-interval / SPEED_TIME_CONSTANT)
        self.clock += (self.rate + rate) / 2 * interval
        self.rate = rate
        self._position, slope = self.motion.pose(self.clock)
        self._ctrl[:] = (rate * slope + correction - self._qvel) / interval
