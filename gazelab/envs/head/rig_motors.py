"""The motors that make a rig follow a body motion."""

import math

import mujoco

from gazelab.stimuli.body_motion import BodyMotion
from gazelab.stimuli.signals import Array

SPEED_TIME_CONSTANT = 0.05
"""Seconds in which a rig starts, stops or takes up a new frequency."""
POSITION_GAIN = 10.0
"""The motors' correction of a position error, in 1/s."""


class RigMotors:
    """Each control is an acceleration, held for a tick.

    Attributes:
        clock: How far the motion has run.
        rate: The clock's speed: the frequency of an oscillation, and 1 for a walk or a recording.
    """

    def __init__(self, data: mujoco.MjData, motion: BodyMotion, rate: float) -> None:
        self._data, self._motion, self.clock, self.rate = data, motion, 0.0, rate
        self._position, slope = motion.pose(0.0)
        first, last = data.model.joint(motion.joints[0]), data.model.joint(motion.joints[-1])
        self._ends_in_ball = bool(last.type[0] == mujoco.mjtJoint.mjJNT_BALL)
        position, velocity = int(first.qposadr[0]), int(first.dofadr[0])
        self._qpos = slice(position, position + len(self._position))
        self._qvel = slice(velocity, velocity + len(slope))
        self._half_step = data.model.opt.timestep / 2
        data.qpos[self._qpos], data.qvel[self._qvel] = self._position, rate * slope

    def advance(self, wanted_rate: float, interval: float) -> None:
        """Set the controls for the next `interval` (s)."""
        qpos, qvel = self._data.qpos[self._qpos], self._data.qvel[self._qvel].tolist()
        error = self._position - qpos
        if self._ends_in_ball:
            error = error[:-1]
            mujoco.mju_subQuat(error[-3:], self._position[-4:], qpos[-4:])
        rate = wanted_rate + (self.rate - wanted_rate) * math.exp(-interval / SPEED_TIME_CONSTANT)
        self.clock += (self.rate + rate) / 2 * interval
        self.rate, half_step = rate, self._half_step
        self._position, slopes = self._motion.pose(self.clock)
        # MuJoCo's semi-implicit steps keep positions half a step ahead of velocities.
        self._data.ctrl[: len(qvel)] = [
            (rate * slope + POSITION_GAIN * (miss + half_step * speed) - speed) / interval
            for slope, miss, speed in zip(slopes.tolist(), error.tolist(), qvel, strict=True)
        ]


def place_limbs(data: mujoco.MjData, poses: Array | None) -> None:
    """Pose the limbs that are only drawn, which are the mocap bodies after the target."""
    if poses is not None:
        limbs = slice(1, 1 + len(poses))
        data.mocap_pos[limbs], data.mocap_quat[limbs] = poses[:, :3], poses[:, 3:]
