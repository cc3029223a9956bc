"""How a saccade's components and muscles work together."""

import numpy as np

from gazelab import rotations
from gazelab.analysis.main_sequence import r_squared

PAIRS = ("LR-MR", "SR-IR", "SO-IO")


def at_peak(quat: np.ndarray, step: float = 0.001) -> tuple[np.ndarray, np.ndarray]:
    """Orientations (N, 4) and head-fixed angular velocities (N, 3) at the peak of (N, T, 4)."""
    velocity = rotations.angular_velocity(quat, step)
    peak = np.arange(len(quat)), np.linalg.norm(velocity, axis=-1).argmax(axis=1)
    return quat[peak], velocity[peak]


def cross_coupling(velocity: np.ndarray, direction: np.ndarray) -> tuple[np.ndarray, float]:
    """The rightward share of the peak angular velocity, and its R² against cos(direction) (Eq. 2).

    `velocity` is (N, 3), and `direction` (N,) in rad, counted upward from rightward.
    """
    share = -velocity[:, 2] / np.linalg.norm(velocity, axis=1)
    return share, r_squared(share, np.cos(direction))


def antagonist_correlations(command: np.ndarray) -> np.ndarray:
    """Pearson's r over time between the commands of each of `PAIRS`. (N, T, 6) -> (N, 3)."""
    centred = command - command.mean(axis=1, keepdims=True)
    norm = np.linalg.norm(centred, axis=1)
    products = np.sum(centred[..., ::2] * centred[..., 1::2], axis=1)
    return products / np.maximum(norm[:, ::2] * norm[:, 1::2], np.finfo(float).tiny)
