"""A trained policy and its file. Running one needs NumPy only."""

import dataclasses
from pathlib import Path
from typing import Any

import numpy as np

from gazelab import config, files
from gazelab.agents.settings import TrainSettings
from gazelab.envs.saccade import coding
from gazelab.envs.saccade.goals import Random
from gazelab.errors import InputError
from gazelab.models.eye.fixation import Fixation

VERSION = 1
SHIPPED = Path(__file__).with_name("shipped_policy.npz")
LOG_STD_RANGE = (-8.0, 0.0)


def least_spread(settings: TrainSettings) -> np.ndarray:
    """What is added to each action's standard deviation. (24,)."""
    return np.repeat([0, 0, 0, settings.sac.gain_spread], 6)


@dataclasses.dataclass(frozen=True)
class Policy:
    """Call it with observations (N, 13) for its most likely actions (N, 24)."""

    networks: dict[str, np.ndarray]
    """The weights of the actor and the critics, by their names in torch."""
    settings: TrainSettings
    """What it was trained with."""
    plant: dict[str, Any]
    """The numbers of the eye it was trained on."""
    episodes: int

    def __call__(self, observation: np.ndarray) -> np.ndarray:
        return np.tanh(self._gaussian(observation)[0])

    def explore(self, observation: np.ndarray, random: Random) -> np.ndarray:
        """Actions drawn from the policy, as in training."""
        return np.tanh(random.normal(*self._gaussian(observation)))

    def pulses(self, start: Fixation, goal: np.ndarray) -> np.ndarray:
        """The pulses (N, 6, 4) that take eyes to goals (N, 2), as azimuth and elevation in rad."""
        observation = coding.observe(start, goal)
        return coding.pulses(observation, self(observation), self.settings.scaling)

    def save(self, path: Path) -> None:
        settings = config.to_dict(self.settings)
        header = {"settings": settings, "plant": self.plant, "episodes": self.episodes}
        files.save_arrays(path, "policy", VERSION, header, self.networks)

    def _gaussian(self, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        for i in range(4):
            x = x * _sigmoid(x) if i else x
            x = x @ self.networks[f"actor.layers.{i}.weight"].T
            x += self.networks[f"actor.layers.{i}.bias"]
        mean, spread = np.split(x, 2, axis=-1)
        low, high = LOG_STD_RANGE
        return mean, np.exp(low + (high - low) * _sigmoid(spread + 2)) + least_spread(self.settings)


def load_policy(source: str | Path | None = None) -> Policy:
    """The policy in a training run's folder or in a file. By default, the shipped one."""
    path = SHIPPED if source is None else Path(source)
    if path.is_dir():
        path /= "policy.npz"
        if not path.exists():
            raise InputError(
                f"{source} holds no policy.npz. Name a finished `gazelab train` run, or finish "
                "this one with --resume."
            )
    header, networks = files.load_arrays(path, "policy", VERSION)
    try:
        settings = config.build(TrainSettings, header["settings"], str(path))
        policy = Policy(networks, settings, dict(header["plant"]), int(header["episodes"]))
        action = policy(np.zeros((1, coding.OBSERVATION_SIZE)))
        if action.shape != (1, coding.ACTIONS) or not np.isfinite(action).all():
            raise ValueError("its actor gives no valid action")
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path} is a damaged policy ({error}). Use another copy.") from error
    return policy


def _sigmoid(x: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(0.5 * x)
