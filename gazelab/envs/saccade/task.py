"""The saccade task for dm_control and Gymnasium: an episode is one step, and a step one saccade."""

import collections
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from dm_control.mujoco import wrapper
from dm_control.rl import control
from dm_env import specs

from gazelab import config, rotations
from gazelab.envs.gym import GymAdapter
from gazelab.envs.saccade import goals
from gazelab.envs.saccade.actions import ACTION_SIZE
from gazelab.envs.saccade.observation import OBSERVATION_PARTS, observe
from gazelab.envs.saccade.physics import EyePhysics
from gazelab.envs.saccade.practice import Episodes, Practice
from gazelab.envs.saccade.settings import SaccadeSettings
from gazelab.errors import InputError
from gazelab.models.eye.fixation import Fixation
from gazelab.models.eye.plant import EyePlant, skip_unused_stages

OPTIONS = ("goal", "start")
TURN_EPISODES = 30
"""The task's one eye takes the place of each of training's eyes in turn, for this many episodes."""


class SaccadeTask(control.Task):
    """Look at a random goal. Each saccade starts where the last one settled.

    Goals, restarts, the saccade and its reward come from the code that training uses.

    Args:
        settings: The reward and the goals.
        plant: The kind of eye. Its numbers are read from `physics.model` at each reset and step.
        seed: By default, a different one each time.

    Attributes:
        goal: Azimuth and elevation, in rad. (2,).
        last: This episode's saccade and its costs, once it is made.
        random: The source of all the task's randomness.
    """

    def __init__(self, settings: SaccadeSettings, plant: EyePlant, seed: int | None = None) -> None:
        self.random = np.random.RandomState(seed)
        self.goal = np.zeros(2)
        self.last: Episodes | None = None
        self._practice = Practice(settings, 1, 1, self.random, plant)
        self._model_bytes = b""
        self._options: dict[str, np.ndarray] = {}
        self._episode: int | None = None
        self._from_rest = False

    def reseed(self, seed: int) -> None:
        """Seed the task, and start the next episode from rest."""
        self.random.seed(seed % 2**32)
        self._from_rest, self._episode, self.last = True, None, None

    def set_options(self, options: Mapping[str, Any]) -> None:
        """Set the next reset's `goal`, `start` or both, each an azimuth and an elevation in rad."""
        if unknown := [key for key in options if key not in OPTIONS]:
            raise InputError(
                f"The saccade task has no option {unknown[0]!r}. It has {' and '.join(OPTIONS)}."
            )
        self._options = {name: self._direction(name, value) for name, value in options.items()}

    def info(self) -> dict[str, Any]:
        """The duration and the unweighted costs of this episode's saccade, once it is made."""
        if self.last is None:
            return {}
        costs = {f"{name}_cost": float(cost[0]) for name, cost in self.last.costs.items()}
        return {"duration_ms": int(self.last.saccades.end[0]), **costs}

    def initialize_episode(self, physics: EyePhysics) -> None:
        practice, options, self._options = self._practice, self._options, {}
        if self._from_rest:
            physics.reset()
        model_changed = self._read(physics)
        if self._from_rest or model_changed:
            practice.fixation = practice.eyes.settle(practice.fixation)
        if self._episode is None:
            self._episode = self.random.randint(goals.GROUP * TURN_EPISODES)
        place = self._episode // TURN_EPISODES
        if self.last is not None:
            practice.restart_some(place)
        if "start" in options:
            practice.fixation = self._fixation_at(options["start"])
        self.goal = options.get("goal", practice.draw_goals(place)[0])
        self._episode += 1
        self._from_rest, self.last = False, None
        physics.fixate(practice.fixation)

    def action_spec(self, physics: EyePhysics) -> specs.BoundedArray:
        return specs.BoundedArray((ACTION_SIZE,), float, -1.0, 1.0, "pulses")

    def before_step(self, action: np.ndarray, physics: EyePhysics) -> None:
        if np.shape(action) != (ACTION_SIZE,) or not np.isfinite(action).all():
            raise InputError(f"An action is {ACTION_SIZE} finite numbers, not {action!r}.")
        self._read(physics)
        self.last = self._practice.perform(self.goal[None], lambda _: np.asarray(action)[None])
        physics.fixate(self._practice.fixation)
        physics.data.time += self.last.saccades.duration[0]

    def get_observation(self, physics: EyePhysics) -> dict[str, np.ndarray]:
        seen = observe(physics.fixation(), self.goal[None])[0]
        return collections.OrderedDict((k, seen[part]) for k, part in OBSERVATION_PARTS.items())

    def get_reward(self, physics: EyePhysics) -> float:
        return 0.0 if self.last is None else float(self.last.reward[0])

    def get_termination(self, physics: EyePhysics) -> float:
        return 0.0

    def _read(self, physics: EyePhysics) -> bool:
        """Take the eye's state and model from `physics`. Return whether the model has changed."""
        practice, model_bytes = self._practice, physics.model_bytes()
        changed = model_bytes != self._model_bytes
        if changed:
            practice.change_plant(practice.eyes.plant.with_model(physics.model_copy()))
            self._model_bytes = model_bytes
        practice.fixation = physics.fixation()
        practice.eyes.initial_state = physics.integration_state()
        return changed

    def _direction(self, name: str, value: Any) -> np.ndarray:
        reach = np.radians(self._practice.settings.gaze_range_deg)
        message = (
            f"The option {name} is an azimuth and an elevation within ±{reach:.3f} rad, "
            f"not {value!r}."
        )
        try:
            direction = np.array(value, dtype=float)
        except (TypeError, ValueError) as error:
            raise InputError(message) from error
        if direction.shape != (2,) or not (np.abs(direction) <= reach + 1e-6).all():
            raise InputError(message)
        return direction

    def _fixation_at(self, gaze: np.ndarray) -> Fixation:
        eyes = self._practice.eyes
        fixation = eyes.settle(eyes.plant.fixation(gaze[None]))
        if rotations.separation(fixation.gaze[0], gaze) > np.radians(0.1):
            raise InputError(f"This eye cannot hold its gaze at the start {gaze.tolist()} rad.")
        return fixation


def make(settings: SaccadeSettings | None = None, seed: int | None = None) -> control.Environment:
    """The saccade task of Teixeira et al. as a dm_control environment.

    An action is 24 numbers in [-1, 1], and makes one saccade, which ends the episode. The
    observation has `orientation` (3,), `command` (6,), `direction` (2,) and `size` (2,), scaled to
    about 1. A change of `physics.model` or `physics.data` applies from the next reset or step.

    Args:
        settings: The eye, the reward and the goals. By default, those of `gazelab train`.
        seed: For the goals, the restarts and the noise. By default, a different one each time.
    """
    settings = config.checked(settings or SaccadeSettings())
    plant = EyePlant(settings.eye)
    scene = plant.scene_spec()
    skip_unused_stages(scene)
    physics = EyePhysics(wrapper.MjData(wrapper.MjModel(scene.compile())))
    return control.Environment(physics, SaccadeTask(settings, plant, seed), legacy_step=False)


def make_gym(
    settings: SaccadeSettings | str | Path | None = None, render_mode: str | None = None
) -> GymAdapter:
    """`gazelab/Saccade-v0`. `settings` may also be a TOML file or a preset's name."""
    if isinstance(settings, str | Path):
        settings = config.load(SaccadeSettings, settings)
    return GymAdapter(make(settings), "overview", render_mode)
