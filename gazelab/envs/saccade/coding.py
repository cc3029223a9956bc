"""What a policy sees, and what its actions mean. Needs NumPy alone."""

import math
from typing import Any

import numpy as np

from gazelab import rotations
from gazelab.envs.saccade.settings import Scaling
from gazelab.models.eye.fixation import Fixation

ACTIONS = 24
"""Six steps, six pulse ends, six peak times and six gains, each in the order LR MR SR IR SO IO."""
OBSERVATIONS = {
    "orientation": slice(0, 3),  # azimuth and elevation / 0.35 rad, torsion / 0.1 rad
    "command": slice(3, 9),  # spindle angles / 0.5 rad
    "direction": slice(9, 11),  # the gaze error / size
    "size": slice(11, 13),  # size / 0.4 rad, and log(size / 0.15 rad)
}
OBSERVATION_SIZE = 13
LEAST_SIZE = 0.01


def observe(start: Fixation, goal: np.ndarray) -> np.ndarray:
    """Observations for goals given as azimuth and elevation. (N, 2) -> (N, 13)."""
    gaze = start.gaze
    error = goal - gaze
    size = np.linalg.norm(error, axis=-1, keepdims=True) + LEAST_SIZE
    torsion = rotations.torsion(start.quat)[..., None]
    parts = [gaze / 0.35, torsion / 0.1, start.command / 0.5, error / size]
    return np.concatenate([*parts, size / 0.4, np.log(size / 0.15)], axis=-1)


def size_of(observation: Any) -> Any:
    """The gaze error plus `LEAST_SIZE`, in rad. (N, 13) -> (N, 1). Takes torch tensors too."""
    return 0.4 * observation[..., 11:12]


def pulse_parameters(observation: Any, action: Any, scaling: Scaling) -> tuple[Any, Any, Any, Any]:
    """V, tp, tf and k, each (N, 6). Takes torch tensors too."""
    step = scaling.step * size_of(observation) * action[..., :6]
    end = scaling.end_ms / 1000 * math.exp(scaling.end_range) ** action[..., 6:12]
    peak = end * (0.5 + scaling.peak_range * action[..., 12:18])
    gain = scaling.gain_ms / 1000 * math.exp(scaling.gain_range) ** action[..., 18:]
    return step / end, peak, end, gain


def pulses(observation: np.ndarray, action: np.ndarray, scaling: Scaling) -> np.ndarray:
    """Actions, clipped to [-1, 1], as pulses for `gazelab.pulse_step`. (N, 24) -> (N, 6, 4)."""
    action = np.clip(np.asarray(action, dtype=float), -1, 1)
    return np.stack(pulse_parameters(observation, action, scaling), axis=-1)
