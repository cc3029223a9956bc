"""Simulated saccades, sampled every millisecond from pulse onset."""

import dataclasses

import numpy as np

from gazelab.models.eye.fixation import Fixation
from gazelab.models.eye.plant import EyePlant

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
    actuator_length: np.ndarray
    actuator_force: np.ndarray
    """As MuJoCo has them. `tension` and `signed_tension` give the muscles' own."""
    end: np.ndarray
    """(N,), the sample at which each saccade ends."""
    settled: Fixation
    """Where each eye comes to rest afterwards."""
    settled_tension: np.ndarray
    """(N, 6) in N, and negative where a tendon is slack."""
    plant: EyePlant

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
        tension = self.tension(index)
        length = self.plant.actuators.lengths(self.actuator_length[index])
        slack = np.minimum(self.plant.signed_tension(self.command[index], length), 0)
        return np.where(tension > 0, tension, slack)

    def tension(self, index: tuple = (...,)) -> np.ndarray:
        """The tension at the indexed samples, in N."""
        return self.plant.actuators.tensions(self.actuator_force[index])
