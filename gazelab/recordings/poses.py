"""A body's path through a file's world: its checks, and its change to gazelab's frames."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from gazelab.errors import InputError
from gazelab.recordings.settings import Axis

MAX_TRAVEL_SPEED = 60.0  # m/s

_DOUBTFUL_SWING = np.radians(15)  # RMS, of the vertical as the sensor sees it.
_DOUBTFUL_CLIMB = 1.0  # m
_SAMPLES_SEEN = 20_000


@dataclass(frozen=True)
class Poses:
    """A sensor's poses in the file's world.

    Attributes:
        time: (N,) s, increasing.
        orientation: N rotations from the sensor's frame to the world.
        position: (N, 3) m.
    """

    time: np.ndarray
    orientation: Rotation
    position: np.ndarray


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
    steps = np.diff(poses.time)
    steps = np.maximum(steps, np.median(steps))  # Stamps jitter more than positions do.
    speed = np.linalg.norm(np.diff(poses.position, axis=0), axis=1) / steps
    for index in np.flatnonzero(speed > MAX_TRAVEL_SPEED)[:1]:
        raise InputError(
            f"{where(index + 1)}: the position moves at {speed[index]:.0f} m/s, and the limit is "
            f"{MAX_TRAVEL_SPEED:g}. Check its unit (--length-unit). If the tracker jumped, split "
            "the file there, or give --rotation-only."
        )


def check_world_up(path: Path, poses: Poses, axis: Axis) -> None:
    """Refuse to assume that `axis` is up, if the body turns about another or travels along it."""
    index = "xyz".index(axis[-1])
    # Row i of a matrix is the world's axis i, as the sensor sees it.
    seen = poses.orientation[:: 1 + len(poses.time) // _SAMPLES_SEEN].as_matrix()
    swing = np.sqrt(seen.var(axis=0).sum(axis=1))
    reach = np.abs(poses.position[-1] - poses.position[0])
    if swing[index] > max(_DOUBTFUL_SWING, 2 * swing.min()):
        doubt = f"turns about {'xyz'[swing.argmin()]}"
    elif reach[index] > max(
        _DOUBTFUL_CLIMB, np.delete(np.ptp(poses.position, axis=0), index).max()
    ):
        doubt = f"travels {reach[index]:.3g} m along it"
    else:
        return
    raise InputError(
        f"{path} does not state which way is up, and it may not be the world's {axis}, since the "
        f"body {doubt}. Give --up, the sensor's own axis that points up: x, -x, y, -y, z or -z."
    )


def upright(poses: Poses, levelling: np.ndarray, world_up: Axis) -> Poses:
    """The base's poses in a world with z up, whose origin and x are where it starts and faces.

    Args:
        poses: The sensor's, in the file's world.
        levelling: (3, 3) from the sensor's frame to the base's: x forward, y left, z up.
        world_up: The axis of the file's world that points up.
    """
    base = poses.orientation * Rotation.from_matrix(levelling.T)
    stood_up, _ = Rotation.align_vectors([[0, 0, 1]], [unit_vector(world_up)])
    ahead = (stood_up * base[0]).apply([1, 0, 0])
    to_world = Rotation.from_rotvec([0, 0, -np.arctan2(ahead[1], ahead[0])]) * stood_up
    return Poses(poses.time, to_world * base, to_world.apply(poses.position - poses.position[0]))
