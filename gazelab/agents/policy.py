"""A trained policy and its file. Running one needs NumPy only."""

import dataclasses
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from gazelab import config, files
from gazelab.agents.settings import TrainSettings
from gazelab.agents.shipped import SHIPPED_POLICIES
from gazelab.envs.saccade.actions import ACTION_SIZE, to_pulses
from gazelab.envs.saccade.goals import Random
from gazelab.envs.saccade.observation import OBSERVATION_SIZE, observe
from gazelab.errors import InputError
from gazelab.models.eye.fixation import Fixation
from gazelab.sentences import listed

if TYPE_CHECKING:
    from gazelab.models.eye.plant import EyePlant

VERSION = 2
"""The settings of version 1 may name no kind of eye, and then take the default, elastic."""
SHIPPED = SHIPPED_POLICIES["elastic"]
"""The default policy."""
LOG_STD_RANGE = (-8.0, 0.0)
_BUILT_IN_TERMS = ("gazelab.envs.saccade.terms:jerk",)


def least_spread(settings: TrainSettings) -> np.ndarray:
    """What is added to each action's standard deviation. (24,)."""
    return np.repeat([0, 0, 0, settings.sac.gain_spread], 6)


@dataclasses.dataclass(frozen=True)
class Policy:
    """A trained policy. Call it with observations (N, 13) for its most likely actions (N, 24).

    Attributes:
        networks: The weights of the actor and of any critics, by their names in torch.
        settings: What it was trained with.
        plant: `EyePlant.describe()` of the eye that it was trained on.
        episodes: How many saccades it has practised.
    """

    networks: dict[str, np.ndarray]
    settings: TrainSettings
    plant: dict[str, Any]
    episodes: int

    def __call__(self, observation: np.ndarray) -> np.ndarray:
        return np.tanh(self._gaussian(observation)[0])

    def explore(self, observation: np.ndarray, random: Random) -> np.ndarray:
        """Actions drawn from the policy, as in training."""
        return np.tanh(random.normal(*self._gaussian(observation)))

    def pulses(self, start: Fixation, goal: np.ndarray) -> np.ndarray:
        """The pulses that take eyes to their goals.

        Args:
            start: The fixations of N eyes.
            goal: Azimuth and elevation in rad. (N, 2).

        Returns:
            Each muscle's V in rad/s, and its tp, tf and k in s. (N, 6, 4).
        """
        observation = observe(start, goal)
        return to_pulses(observation, self(observation), self.settings.scaling)

    def safe_settings(self) -> TrainSettings:
        """`settings` without the cost terms that would run code from the policy's author."""
        costs = {
            name: term
            for name, term in self.settings.costs.items()
            if term.file is None and term.function in _BUILT_IN_TERMS
        }
        return dataclasses.replace(self.settings, costs=costs)

    def plant_note(self, plant: "EyePlant") -> str:
        """A sentence if an eye differs from the one that the policy was trained on, else empty."""
        if changed := listed(plant.differences(self.plant)):
            return f"The policy was trained on another eye. This one differs in {changed}."
        return ""

    def save(self, path: Path) -> None:
        """Write a policy file, which `load_policy` reads."""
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
    """Read a trained policy. No code in the file is run.

    Args:
        source: The folder of a finished training, a policy file, or the name of a shipped policy:
            the string "elastic", which is the default, or "human".
    """
    is_named = isinstance(source, str) and source in SHIPPED_POLICIES
    path = SHIPPED_POLICIES[str(source)] if is_named else Path(source or SHIPPED)
    if path.is_dir():
        path /= "policy.npz"
        if not path.exists():
            raise InputError(
                f"{source} holds no policy.npz. Name a finished `gazelab train` run, or finish "
                "this one with --resume."
            )
    elif not path.exists():
        raise InputError(
            f"Cannot read {path}: there is no such file or folder. Check the path, or name a "
            f"shipped policy: {' or '.join(SHIPPED_POLICIES)}."
        )
    header, networks = files.load_arrays(path, "policy", VERSION)
    try:
        settings = config.build(TrainSettings, header["settings"], str(path))
        policy = Policy(networks, settings, dict(header["plant"]), int(header["episodes"]))
        action = policy(np.zeros((1, OBSERVATION_SIZE)))
        if action.shape != (1, ACTION_SIZE) or not np.isfinite(action).all():
            raise ValueError("its actor gives no valid action")
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path} is a damaged policy ({error}). Use another copy.") from error
    return policy


def _sigmoid(x: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(0.5 * x)
