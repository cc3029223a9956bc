"""Finds which way is up in a recording, and turns it to x forward, y left and z up."""

from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from gazelab import rotations
from gazelab.errors import InputError
from gazelab.recordings.motion_trace import MotionTrace
from gazelab.recordings.poses import Poses, nearest_axis, unit_vector
from gazelab.recordings.settings import Axis, MotionSettings

_MIN_FORWARD_ANGLE = np.radians(30)  # From the vertical.
_MAX_UP_ANGLE = np.radians(60)  # The nearest axis is always within 55° of the vertical.


def sensor_vertical(
    path: Path, trace: MotionTrace, given: MotionSettings, usual_up: Axis
) -> tuple[np.ndarray, str]:
    """The unit vector (3,) that points up in the sensor's frame, and where it comes from."""
    axis = given.up or usual_up
    if trace.up is None:
        if given.forward and axis[-1] == given.forward[-1]:
            raise InputError(
                f"{path} does not show gravity. Give --up, another axis than --forward."
            )
        return unit_vector(axis), f"The file shows no gravity, so {axis} is taken as up (see --up)"
    agreement = float(trace.up @ unit_vector(axis))
    if given.up is None or agreement > np.cos(_MAX_UP_ANGLE):
        return trace.up, "Gravity levels the sensor"
    if agreement < -np.cos(_MAX_UP_ANGLE):  # Files seldom state which sign they give to gravity.
        return -trace.up, f"Gravity levels the sensor, with its sign reversed to follow --up {axis}"
    if given.columns:
        return unit_vector(axis), f"Against the file's gravity, {axis} is taken as up"
    raise InputError(
        f"{path}: gravity shows that {nearest_axis(trace.up)} points up, not {axis}. Leave --up "
        "out, or name a table's columns in --columns to insist."
    )


def levelling_matrix(path: Path, up: np.ndarray, forward: Axis) -> np.ndarray:
    """The (3, 3) matrix that takes the sensor's frame to x forward, y left, z up."""
    left = np.cross(up, unit_vector(forward))
    if np.linalg.norm(left) < np.sin(_MIN_FORWARD_ANGLE):
        others = " or ".join(axis for axis in "xyz" if axis != forward[-1])
        raise InputError(
            f"{path}: the sensor's {forward[-1]} axis is nearly vertical, so it cannot point "
            f"forward. Give --forward {others}, with a minus sign if that axis points back. If it "
            "is not vertical, give --up."
        )
    left /= np.linalg.norm(left)
    return np.array([np.cross(left, up), left, up])


def world_vertical(poses: Poses, rough_up: np.ndarray) -> tuple[Axis, np.ndarray]:
    """The world's axis that is nearest to the sensor's `rough_up`, and its mean in that frame."""
    mean = poses.sampled_matrices.mean(axis=0)
    axis = nearest_axis(mean @ rough_up)
    up = unit_vector(axis) @ mean
    return axis, up / np.linalg.norm(up)


def upright(poses: Poses, levelling: np.ndarray, world_up: Axis) -> Poses:
    """The base's poses in a world with z up, whose origin and x are where it starts and faces.

    Args:
        poses: The sensor's, in the file's world.
        levelling: (3, 3) from the sensor's frame to the base's: x forward, y left, z up.
        world_up: The axis of the file's world that points up.
    """
    to_sensor = Rotation.from_matrix(levelling.T).as_quat(scalar_first=True)
    stood_up, _ = Rotation.align_vectors([[0, 0, 1]], [unit_vector(world_up)])
    ahead = stood_up.apply(rotations.gaze_vector(rotations.multiply(poses.quat[0], to_sensor)))
    to_world = Rotation.from_rotvec([0, 0, -np.arctan2(ahead[1], ahead[0])]) * stood_up
    # Both products are linear in the quaternion, so one matrix does them.
    bases = rotations.multiply(np.eye(4), to_sensor)
    quat = poses.quat @ rotations.multiply(to_world.as_quat(scalar_first=True), bases)
    return Poses(poses.time, quat, (poses.position - poses.position[0]) @ to_world.as_matrix().T)
