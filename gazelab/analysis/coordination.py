"""How a saccade's components and muscles work together."""

import numpy as np

from gazelab import rotations
from gazelab.analysis.main_sequence import r_squared

PAIRS = ("LR-MR", "SR-IR", "SO-IO")


def at_peak(quat: np.ndarray, step: float = 0.001) -> tuple[np.ndarray, np.ndarray]:
    """Each saccade's state at its peak speed.

    Args:
        quat: The orientations during N saccades, as w, x, y, z. (N, T, 4).
        step: The time between samples, in s.

    Returns:
        The orientations (N, 4), and the angular velocities in the head's frame in rad/s, (N, 3).
    """
    velocity = rotations.angular_velocity(quat, step)
    peak = np.arange(len(quat)), np.linalg.norm(velocity, axis=-1).argmax(axis=1)
    return quat[peak], velocity[peak]


def cross_coupling(velocity: np.ndarray, direction: np.ndarray) -> tuple[np.ndarray, float]:
    """How straight oblique saccades are (Eq. 2).

    Args:
        velocity: The angular velocities at peak speed, as `at_peak` gives them. (N, 3).
        direction: Each saccade's direction in rad, counted upward from rightward. (N,).

    Returns:
        The rightward share of each velocity, (N,), and its R² against cos(direction). Both are
        NaN if an eye did not move.
    """
    speed = np.linalg.norm(velocity, axis=1)
    share = -velocity[:, 2] / np.where(speed > 0, speed, np.nan)
    return share, r_squared(share, np.cos(direction))


def antagonist_correlations(command: np.ndarray) -> np.ndarray:
    """How the two muscles of a pair work against each other.

    Args:
        command: The commands during N saccades, in the order LR MR SR IR SO IO. (N, T, 6).

    Returns:
        Pearson's r over time for LR-MR, SR-IR and SO-IO. (N, 3).
    """
    centred = command - command.mean(axis=1, keepdims=True)
    norm = np.linalg.norm(centred, axis=1)
    products = np.sum(centred[..., ::2] * centred[..., 1::2], axis=1)
    return products / np.maximum(norm[:, ::2] * norm[:, 1::2], np.finfo(float).tiny)
