"""The rigs as dm_control tasks: readings in, joint velocities out, minus the slip as reward."""

import functools
import math
from collections import OrderedDict
from typing import Any

import numpy as np
from dm_control import mujoco
from dm_control.rl import control
from dm_env import specs

from gazelab import config
from gazelab.envs.gym import GymAdapter
from gazelab.envs.head.disturbance import Array
from gazelab.envs.head.settings import Rig, TrialSettings
from gazelab.envs.head.trace import camera_direction
from gazelab.envs.head.trial import Trial
from gazelab.stabilization.readings import Stamped


class Physics(mujoco.Physics):
    """A trial, stepped one control period at a time."""

    trial: Trial

    @classmethod
    def of(cls, trial: Trial) -> "Physics":
        physics = cls(mujoco.wrapper.MjData(trial.data))
        physics.trial = trial
        return physics

    def set_control(self, velocities: Array) -> None:
        self._velocities = velocities

    def step(self, nstep: int = 1) -> None:
        """Run one control period, which is what the environment's `nstep` physics steps make."""
        self.trial.step(self._velocities)

    def target_direction(self) -> Array:
        """The target's true (u, v) in the left camera; rad."""
        return camera_direction(self.trial.data.sensor("target_in_camera").data)


class Stabilize(control.Task):
    """Keep the target still in the left camera.

    The action is a velocity (rad/s) for each joint. The reward is minus the retinal slip (rad/s)
    over the step. An episode is one trial, and its end is a time limit.
    """

    def __init__(self, seed: int) -> None:
        self.random = np.random.RandomState(seed)
        self._direction = np.zeros(2)
        self._slip = 0.0

    def initialize_episode(self, physics: Physics) -> None:
        physics.trial.reset(int(self.random.randint(2**31)))
        self._direction = physics.target_direction()

    def action_spec(self, physics: Physics) -> specs.BoundedArray:
        limit = np.radians([joint.max_speed_deg_s for joint in physics.trial.head.joints])
        return specs.BoundedArray(limit.shape, float, -limit, limit)

    def before_step(self, action: Array, physics: Physics) -> None:
        physics.set_control(action)

    def after_step(self, physics: Physics) -> None:
        direction = physics.target_direction()
        across, up = (direction - self._direction).tolist()
        self._slip = math.hypot(math.remainder(across, math.tau), up) / physics.trial.head.period
        self._direction = direction

    def get_observation(self, physics: Physics) -> OrderedDict[str, Array]:
        """The delayed readings. One that has not yet arrived reads as at rest."""
        readings = physics.trial.readings
        target = readings.target
        return OrderedDict(
            gyro=_value(readings.gyro, [0, 0, 0]),
            orientation=_value(readings.orientation, physics.trial.head.imu.quaternion),
            accelerometer=_value(readings.accelerometer, [0, 0, 9.81]),
            encoders=_value(readings.encoders, np.zeros(len(physics.trial.head.joints))),
            target=_value(target, [0, 0]),
            target_seen=np.array([float(target is not None)]),
            target_age=np.array([0.0 if target is None else readings.time - target.time]),
        )

    def get_reward(self, physics: Physics) -> float:
        return -self._slip

    def get_termination(self, physics: Physics) -> float | None:
        return 1.0 if physics.trial.finished else None

    def info(self) -> dict[str, float]:
        return {"slip_deg_s": math.degrees(self._slip)}


class Environment(control.Environment):
    """A rig's task. Closing it frees the retina's renderer."""

    def __init__(self, settings: TrialSettings) -> None:
        trial = Trial(settings)
        task = Stabilize(settings.seed)
        super().__init__(Physics.of(trial), task, control_timestep=trial.head.period)

    def close(self) -> None:
        self.physics.trial.close()


def make_gym(rig: Rig, render_mode: str | None = None, **settings: Any) -> GymAdapter:
    """A rig as a Gymnasium environment. The keywords are the fields of `TrialSettings`."""
    environment = Environment(config.updated(TrialSettings(rig=rig), settings))
    adapter = GymAdapter(environment, "overview", render_mode)
    frame_rate = round(1 / environment.control_timestep())
    adapter.metadata = {**adapter.metadata, "render_fps": frame_rate}  # type: ignore[misc]
    return adapter


make_platform_gym = functools.partial(make_gym, "platform")
make_torso_gym = functools.partial(make_gym, "torso")
make_walk_gym = functools.partial(make_gym, "walk")


def _value(reading: Stamped | None, at_rest: Any) -> Array:
    return np.array(at_rest if reading is None else reading.value, dtype=float)
