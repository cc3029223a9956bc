"""Tendons coloured by tension."""

import mujoco
import numpy as np

# Pale blue when slack, through orange at rest, to deep red: darker is tenser, in any colour vision.
TENSIONS_N = (0.0, 0.15, 0.8)
COLOURS = np.array([[0.72, 0.85, 0.97], [0.95, 0.66, 0.3], [0.78, 0.08, 0.05]])


def colour_tendons(model: mujoco.MjModel, tension: np.ndarray) -> None:
    """Set the colour of each of the model's tendons from its tension, in N."""
    for channel in range(3):
        model.tendon_rgba[:, channel] = np.interp(tension, TENSIONS_N, COLOURS[:, channel])
