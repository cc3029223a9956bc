"""The saccade task for dm_control and Gymnasium: an episode is one step, and a step one saccade."""

import collections
from pathlib import Path
from typing import Any

import numpy as np
from dm_control import mujoco as dm_mujoco
from dm_control.mujoco import wrapper
from dm_control.rl import control
from dm_env import specs

from gazelab import config, rotations
from gazelab.envs.gym import GymAdapter
from gazelab.envs.saccade import coding
from gazelab.envs.saccade.practice import Episodes, Practice
from gazelab.envs.saccade.settings import SaccadeSettings
from gazelab.errors import InputError
from gazelab.models.eye import build
from gazelab.models.eye.fixation import Fixation


class Physics(dm_mujoco.Physics):
    """The eye in its scene, between saccades."""

    def fixate(self, fixation: Fixation) -> None:
        self.data.qpos, self.data.qvel, self.data.ctrl = fixation.quat[0], 0, fixation.command[0]

    def gaze(self) -> np.ndarray:
        """Azimuth and elevation, in rad."""
        return rotations.gaze_angles(self.data.qpos)

    def torsion(self) -> float:
        return float(rotations.torsion(self.data.qpos))

    def tension(self) -> np.ndarray:
        """In N, in the order LR MR SR IR SO IO."""
        return self.data.actuator_force.copy()


class SaccadeTask(control.Task):
    """Look at a random goal. Each saccade starts where the last one settled.

    The saccade runs through the code that training uses, on the settings' eye, and `physics` then
    shows where it settled. So change the plant through the settings, not through `physics.model`.
    """

    def __init__(self, settings: SaccadeSettings, seed: int | None = None) -> None:
        self.random = np.random.RandomState(seed)
        self.goal = np.zeros(2)
        """Azimuth and elevation, in rad."""
        self.last: Episodes | None = None
        """The last saccade, with its costs."""
        self._practice = Practice(settings, 1, 1, self.random)

    def forget(self) -> None:
        """Start the next episode from rest."""
        self._practice.fixation, self.last = self._practice.rest, None

    def initialize_episode(self, physics: Physics) -> None:
        if self.last is not None:
            self._practice.restart_some()
        self.goal = self._practice.draw_goals()[0]
        physics.fixate(self._practice.fixation)

    def action_spec(self, physics: Physics) -> specs.BoundedArray:
        return specs.BoundedArray((coding.ACTIONS,), float, -1.0, 1.0, "pulses")

    def before_step(self, action: np.ndarray, physics: Physics) -> None:
        if np.shape(action) != (coding.ACTIONS,) or not np.isfinite(action).all():
            raise InputError(f"An action is {coding.ACTIONS} finite numbers, not {action!r}.")
        self.last = self._practice.perform(self.goal[None], lambda _: np.asarray(action)[None])
        physics.fixate(self._practice.fixation)

    def get_observation(self, physics: Physics) -> dict[str, np.ndarray]:
        seen = coding.observe(self._practice.fixation, self.goal[None])[0]
        return collections.OrderedDict((k, seen[part]) for k, part in coding.OBSERVATIONS.items())

    def get_reward(self, physics: Physics) -> float:
        return 0.0 if self.last is None else float(self.last.reward[0])

    def get_termination(self, physics: Physics) -> float:
        return 0.0

    def info(self) -> dict[str, Any]:
        """The last saccade's duration and unweighted costs."""
        if self.last is None:
            return {}
        costs = {f"{name}_cost": float(cost[0]) for name, cost in self.last.costs.items()}
        return {"duration_ms": int(self.last.saccades.end[0]), **costs}


def make(settings: SaccadeSettings | None = None, seed: int | None = None) -> control.Environment:
    """The saccade task of Teixeira et al. as a dm_control environment."""
    settings = config.checked(settings or SaccadeSettings())
    physics = Physics(wrapper.MjData(wrapper.MjModel(build.eye_model(settings.eye))))
    return control.Environment(physics, SaccadeTask(settings, seed))


def make_gym(
    settings: SaccadeSettings | str | Path | None = None, render_mode: str | None = None
) -> GymAdapter:
    """`gazelab/Saccade-v0`. `settings` may also be a TOML file or a preset's name."""
    if isinstance(settings, str | Path):
        settings = config.load(SaccadeSettings, settings)
    return GymAdapter(make(settings), "overview", render_mode)
