"""A body's path through a file's world, and that world's axes."""

import functools
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from gazelab.errors import InputError
from gazelab.recordings.settings import Axis

MAX_TRAVEL_SPEED = 60.0  # m/s

_SAMPLES_SEEN = 20_000


@dataclass(frozen=True)
class Poses:
    """A sensor's poses in the file's world.

    Attributes:
        time: (N,) s, increasing.
        quat: (N, 4) w, x, y, z of unit length, from the sensor's frame to the world.
        position: (N, 3) m.
    """

    time: np.ndarray
    quat: np.ndarray
    position: np.ndarray

    @functools.cached_property
    def sampled_matrices(self) -> np.ndarray:
        """The rotation matrices (M, 3, 3) of enough poses to show their mean and their spread."""
        quat = self.quat[:: 1 + len(self.quat) // _SAMPLES_SEEN]
        return np.asarray(Rotation.from_quat(quat, scalar_first=True).as_matrix())

    @functools.cached_property
    def steps(self) -> np.ndarray:
        """The time (N - 1, 1) to each next pose, and at least the usual one, as stamps jitter."""
        steps = np.diff(self.time)
        return np.maximum(steps, np.median(steps))[:, None]


def unit_vector(axis: str) -> np.ndarray:
    """The (3,) vector of an axis such as "x" or "-z"."""
    return np.eye(3)["xyz".index(axis[-1])] * (-1 if axis[0] == "-" else 1)


def nearest_axis(vector: np.ndarray) -> Axis:
    """The axis that a (3,) vector points most nearly along."""
    axes: tuple[Axis, ...] = ("x", "y", "z", "-x", "-y", "-z")
    return axes[np.concatenate([vector, -vector]).argmax()]


def moves(position: np.ndarray) -> bool:
    """Whether (N, 3) positions ever change. A driver that has none to give repeats one."""
    known = position[np.isfinite(position).all(axis=1)]
    return bool((known != known[:1]).any())


def check_poses(poses: Poses, where: Callable[[int], str]) -> None:
    """Refuse a speed that shows a wrong unit of length, or a jump of the tracker."""
    speed = np.linalg.norm(np.diff(poses.position, axis=0) / poses.steps, axis=1)
    for index in np.flatnonzero(speed > MAX_TRAVEL_SPEED)[:1]:
        raise InputError(
            f"{where(index + 1)}: the position moves at {speed[index]:.0f} m/s, and the limit is "
            f"{MAX_TRAVEL_SPEED:g}. Check its unit (--length-unit). If the tracker jumped, split "
            "the file there, or give --rotation-only."
        )
