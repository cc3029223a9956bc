"""Simulated saccades, sampled every millisecond from pulse onset."""

import dataclasses

import mujoco
import numpy as np

from gazelab.models.eye import mechanics
from gazelab.models.eye.fixation import Fixation

SAMPLE_S = 0.001


@dataclasses.dataclass(frozen=True)
class Saccade:
    """One saccade from pulse onset to its end, as a cost function gets it."""

    time: np.ndarray
    """(T,) in s."""
    quat: np.ndarray
    """(T, 4), the orientation."""
    velocity: np.ndarray
    """(T, 3), the angular velocity in the globe's frame, in rad/s."""
    command: np.ndarray
    """(T, 6), the spindle angles from rest, in rad."""
    tension: np.ndarray
    """(T, 6) in N."""


@dataclasses.dataclass(frozen=True)
class Saccades:
    """N trials. Each array's first axes are (N, T), and fields are named as in `Saccade`."""

    pulses: np.ndarray
    """(N, 6, 4): V, tp, tf and k."""
    quat: np.ndarray
    velocity: np.ndarray
    speed: np.ndarray
    """What the duration rule reads, in rad/s: filtered if the commands are noisy."""
    command: np.ndarray
    length: np.ndarray
    """Of each tendon's path, in m."""
    end: np.ndarray
    """(N,), the sample at which each saccade ends."""
    settled: Fixation
    settled_tension: np.ndarray
    """(N, 6), signed as `signed_tension` is."""
    model: mujoco.MjModel

    def __len__(self) -> int:
        return len(self.end)

    def __getitem__(self, i: int) -> Saccade:
        during = (i, slice(self.end[i] + 1))
        time = np.arange(self.end[i] + 1) * SAMPLE_S
        trajectory = self.quat[during], self.velocity[during], self.command[during]
        return Saccade(time, *trajectory, self.tension(during))

    @property
    def duration(self) -> np.ndarray:
        return self.end * SAMPLE_S

    @property
    def ending(self) -> tuple[np.ndarray, np.ndarray]:
        """An index that picks each saccade's last sample."""
        return np.arange(len(self)), self.end

    def signed_tension(self, index: tuple = (...,)) -> np.ndarray:
        """The tension at the indexed samples, continued below zero where a tendon is slack."""
        return mechanics.signed_tension(self.model, self.command[index], self.length[index])

    def tension(self, index: tuple = (...,)) -> np.ndarray:
        return np.clip(self.signed_tension(index), 0, self.model.actuator_forcerange[:, 1])
