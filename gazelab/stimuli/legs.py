"""Legs that follow the pelvis. They are drawn only: they carry no load."""

import numpy as np
from scipy.spatial.transform import Rotation

from gazelab.stimuli.signals import Array

# These lengths (m) match models/walk/walk.xml.
PELVIS_HEIGHT = 0.61
HIPS = np.array([[0, 0.06, -0.08], [0, -0.06, -0.08]])
SEGMENT_LENGTH = 0.26
ANKLE_HEIGHT = 0.05
FOOT_LIFT = 0.045


def ankle_paths(
    time: Array, lift_offs: Array, heel_strikes: Array, step_length: float, step_width: float
) -> Array:
    """The left and right ankles, the right swinging first; m, shape (2, time, 3)."""
    ankles = np.zeros((2, len(time), 3))
    ankles[:] = [[[0, step_width / 2, ANKLE_HEIGHT]], [[0, -step_width / 2, ANKLE_HEIGHT]]]
    for step, (lift_off, strike) in enumerate(zip(lift_offs, heel_strikes, strict=True)):
        swing = np.pi * np.clip((time - lift_off) / (strike - lift_off), 0, 1)
        ankle = ankles[(step + 1) % 2]
        ankle[:, 0] += step_length * (2 if step else 1) * (1 - np.cos(swing)) / 2
        ankle[:, 2] += FOOT_LIFT * np.sin(swing)
    return ankles


def segment_poses(pelvis: Array, ankles: Array) -> Array:
    """Position and quaternion of the left, then the right, thigh, shank and foot.

    Args:
        pelvis: Its x, y, z, roll, pitch and yaw; shape (time, 6).
        ankles: From `ankle_paths`.

    Returns:
        Shape (time, 6, 7).
    """
    turn = Rotation.from_euler("XYZ", pelvis[:, 3:])
    level = np.tile([1.0, 0, 0, 0], (len(pelvis), 1))
    poses = []
    for hip_offset, ankle in zip(HIPS, ankles, strict=True):
        hip = pelvis[:, :3] + [0, 0, PELVIS_HEIGHT] + turn.apply(hip_offset)
        reach = np.linalg.norm(hip - ankle, axis=1, keepdims=True)
        forward = np.cross([0, 1, 0], hip - ankle)
        forward /= np.linalg.norm(forward, axis=1, keepdims=True)
        bend = np.sqrt(np.maximum(SEGMENT_LENGTH**2 - (reach / 2) ** 2, 0))
        knee = (hip + ankle) / 2 + bend * forward
        poses += [_segment(hip, knee), _segment(knee, ankle), np.hstack([ankle, level])]
    return np.stack(poses, axis=1)


def _segment(top: Array, bottom: Array) -> Array:
    """A body at `top` whose -z points at `bottom`, by the shortest rotation."""
    x, y, z = (top - bottom).T
    quaternion = np.column_stack([np.sqrt(x**2 + y**2 + z**2) + z, -y, x, np.zeros_like(x)])
    return np.hstack([top, quaternion / np.linalg.norm(quaternion, axis=1, keepdims=True)])
