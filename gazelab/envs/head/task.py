"""The rigs as dm_control tasks: readings in, joint commands out, and a steady gaze rewarded."""

import dataclasses
import functools
import math
from collections import OrderedDict
from collections.abc import Mapping
from typing import Any

import numpy as np
from dm_control import mujoco
from dm_control.rl import control
from dm_env import specs

from gazelab import config
from gazelab.envs.gym import GymAdapter
from gazelab.envs.head.observation import Observer, VisionName, command_bounds
from gazelab.envs.head.reward import Costs, RewardWeights
from gazelab.envs.head.settings import MODEL_FAULTS, Rig, TrialSettings
from gazelab.envs.head.trial import Trial
from gazelab.errors import InputError
from gazelab.stabilization.vision import Flow, Vision
from gazelab.stimuli.signals import Array
from gazelab.stimuli.stimulus import Stimulus

EPISODE_OPTIONS = (
    *("frequency", "schedule", "duration", "target_motion", "spectacles", "drum_speed_deg_s"),
    *("noise", "faults", "stimulus"),
)
"""What can change from one episode to the next. The other settings shape the model."""


class HeadPhysics(mujoco.Physics):
    """A trial, stepped one control period at a time. Its `model` and `data` are the trial's."""

    trial: Trial

    @classmethod
    def of(cls, trial: Trial) -> "HeadPhysics":
        physics = cls(mujoco.wrapper.MjData(trial.data))
        physics.trial = trial
        return physics

    def set_control(self, commands: Array) -> None:
        self._commands = commands

    def step(self, nstep: int = 1) -> None:
        """Run one control period, which is what the environment's `nstep` physics steps make."""
        self.trial.step(self._commands)

    def __getstate__(self) -> Trial:
        return self.trial

    def __setstate__(self, trial: Trial) -> None:
        super().__setstate__(mujoco.wrapper.MjData(trial.data))
        self.trial = trial


class Stabilize(control.Task):
    """Keep the target still and central in the tracking camera.

    The action is each joint's velocity (rad/s) or set point (rad), as the head describes it. An
    episode is one trial, and its end is a time limit.
    """

    def __init__(self, trial: Trial, weights: RewardWeights, pixel_binning: int) -> None:
        settings = trial.settings
        self.random = np.random.RandomState(settings.seed)
        self._observe = Observer(trial.head, settings.vision, settings.from_pixels, pixel_binning)
        self._weights, self._costs_of = dataclasses.asdict(weights), Costs(trial.head)
        self._usual = self._next = trial.settings, trial.stimulus
        self._direction = np.zeros(2)
        self._costs = dict.fromkeys(self._weights, 0.0)

    def reseed(self, seed: int) -> None:
        self.random.seed(seed)

    def set_options(self, options: Mapping[str, Any]) -> None:
        """Change some of `EPISODE_OPTIONS` for the next episode only."""
        if unknown := [name for name in options if name not in EPISODE_OPTIONS]:
            raise InputError(
                f"reset has no option {unknown[0]!r}. It has {', '.join(EPISODE_OPTIONS)}."
            )
        usual, changes = self._usual[0], dict(options)
        stimulus = changes.pop("stimulus", self._usual[1])
        settings = config.updated(usual, changes, "reset's options")
        for name in MODEL_FAULTS:
            if getattr(settings.faults, name) != getattr(usual.faults, name):
                raise InputError(f"faults.{name} shapes the model. Give it to gymnasium.make.")
        settings.check_effect(only=changes)
        self._next = settings, stimulus

    def initialize_episode(self, physics: HeadPhysics) -> None:
        trial = physics.trial
        (trial.settings, trial.stimulus), self._next = self._next, self._usual
        trial.reset(int(self.random.randint(2**31)))
        self._direction = trial.target_direction()

    def action_spec(self, physics: HeadPhysics) -> specs.BoundedArray:
        low, high = command_bounds(physics.trial.head)
        return specs.BoundedArray(low.shape, float, low, high)

    def before_step(self, action: Array, physics: HeadPhysics) -> None:
        physics.set_control(action)

    def after_step(self, physics: HeadPhysics) -> None:
        trial = physics.trial
        before, self._direction = self._direction + trial.hop, trial.target_direction()
        command = trial.command - trial.mount.rest
        self._costs = self._costs_of(before, self._direction, command, trial.mount.drive.angles())

    def get_observation(self, physics: HeadPhysics) -> OrderedDict[str, Array]:
        return self._observe(physics.trial.readings)

    def get_reward(self, physics: HeadPhysics) -> float:
        return -sum(self._weights[name] * cost for name, cost in self._costs.items())

    def get_termination(self, physics: HeadPhysics) -> float | None:
        return 1.0 if physics.trial.finished else None

    def info(self) -> dict[str, float]:
        """The last step's slip in °/s, and its unweighted costs."""
        costs = {f"{name}_cost": cost for name, cost in self._costs.items()}
        return {"slip_deg_s": math.degrees(self._costs["slip"]), **costs}


class Environment(control.Environment):
    """A rig's task, as a dm_control environment. Closing it frees the retina's renderer.

    Args:
        settings: The rig, the head and the world. Their seed draws each episode's own.
        weights: Of the reward's costs.
        stimulus: Signals that replace the settings' own.
        vision: What looks at the rendered frames, in place of the one that the settings name.
        pixel_binning: With the settings' `from_pixels`, how many of the camera's pixels, each way,
            are averaged into one.
    """

    def __init__(
        self,
        settings: TrialSettings,
        weights: RewardWeights | None = None,
        *,
        stimulus: Stimulus | None = None,
        vision: Vision | Flow | None = None,
        pixel_binning: int = 1,
    ) -> None:
        trial = Trial(settings, stimulus=stimulus, vision=vision)
        if stimulus is None:
            settings.check_effect(duration=trial.duration)
        task = Stabilize(trial, config.checked(weights or RewardWeights()), pixel_binning)
        super().__init__(HeadPhysics.of(trial), task, control_timestep=trial.head.period)

    def close(self) -> None:
        self.physics.trial.close()


def make_gym(
    rig: Rig,
    render_mode: str | None = None,
    weights: RewardWeights | Mapping[str, float] | None = None,
    stimulus: Stimulus | None = None,
    vision: VisionName | Vision | Flow | None = None,
    pixel_binning: int = 1,
    **settings: Any,
) -> GymAdapter:
    """A rig as a Gymnasium environment. The other keywords are the fields of `TrialSettings`."""
    if isinstance(vision, str):
        settings["vision"], vision = vision, None
    unseeded = TrialSettings(rig=rig, seed=int(np.random.default_rng().integers(2**32)))
    environment = Environment(
        config.updated(unseeded, settings),
        config.build(RewardWeights, config.to_dict(weights or {}), "weights"),
        stimulus=stimulus,
        vision=vision,
        pixel_binning=pixel_binning,
    )
    return GymAdapter(
        environment, "overview", render_mode, round(1 / environment.control_timestep())
    )


make_platform_gym = functools.partial(make_gym, "platform")
make_torso_gym = functools.partial(make_gym, "torso")
make_walk_gym = functools.partial(make_gym, "walk")
