"""Drives turn a controller's joint velocities into actuator commands."""

from typing import Protocol

import mujoco
import numpy as np

from gazelab.envs.head.disturbance import Array
from gazelab.stabilization.head import Head


class Drive(Protocol):
    """The actuators and encoders of one kind of head. A trial builds a new one at each reset."""

    columns: tuple[str, ...]
    """What the drive adds to the trace."""

    def command(self, velocities: Array) -> None:
        """Take a velocity (rad/s) for each joint of the head's description, for the next tick."""

    def step(self, count: int) -> None:
        """Run `count` physics steps. It is called once or twice a tick."""

    def angles(self) -> Array:
        """The exact angle (rad) at each joint's encoder."""

    def record(self) -> Array:
        """The present value of each of `columns`."""


class VelocityDrive:
    """Hinges under `intvelocity` actuators that bear their joints' names.

    With backlash the encoder is on the motor, and friction holds the link until the motor has
    crossed the gap.
    """

    columns: tuple[str, ...] = ()

    def __init__(
        self, model: mujoco.MjModel, data: mujoco.MjData, head: Head, tick: float, backlash: float
    ) -> None:
        self._model, self._data, self._tick = model, data, tick
        names = [joint.name for joint in head.joints]
        self._qpos = np.array([model.joint(name).qposadr[0] for name in names])
        self._ctrl = np.array([model.actuator(name).id for name in names])
        self._act = model.actuator_actadr[self._ctrl]
        self._max_speed = np.radians([joint.max_speed_deg_s for joint in head.joints])
        lag = np.array([joint.time_constant_ms / 1000 for joint in head.joints])
        self._max_lead = self._max_speed * lag
        self._half_gap = backlash / 2
        self._gap_smoothing = 1 - np.exp(-tick / lag)
        self._gap = np.zeros(len(names))
        self._encoder_gap = np.zeros(len(names))

    def command(self, velocities: Array) -> None:
        data = self._data
        velocities = np.minimum(np.maximum(velocities, -self._max_speed), self._max_speed)
        if self._half_gap:
            reach = self._gap + velocities * self._tick
            self._gap = np.clip(reach, -self._half_gap, self._half_gap)
            self._encoder_gap += self._gap_smoothing * (self._gap - self._encoder_gap)
            velocities = (reach - self._gap) / self._tick
        data.ctrl[self._ctrl] = velocities
        # A joint that is blocked or pushed must not wind its servo up and then race back.
        angles = data.qpos[self._qpos]
        ahead = np.maximum(data.act[self._act], angles - self._max_lead)
        data.act[self._act] = np.minimum(ahead, angles + self._max_lead)

    def step(self, count: int) -> None:
        mujoco.mj_step(self._model, self._data, count)

    def angles(self) -> Array:
        angles: Array = self._data.qpos[self._qpos] + self._encoder_gap
        return angles

    def record(self) -> Array:
        return np.empty(0)
