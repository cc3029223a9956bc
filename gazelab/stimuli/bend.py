"""Bends a straight walk round a corner, and keeps its sway as the walker feels it."""

import math

import numpy as np
from scipy.integrate import cumulative_trapezoid
from scipy.spatial.transform import Rotation

from gazelab.stimuli.course import Course, extent_of, smoothed
from gazelab.stimuli.signals import Array


class Bend:
    """A path whose heading rises as half a cosine over its middle, and a walker's place on it.

    Args:
        time: Even times from 0, in s, shape (N,).
        forward: How far the straight walk has got at each; m, shape (N,).
        angle: Of the whole turn, to the left, in rad.
        length: Of the part of the path that turns, in m.

    Attributes:
        course: The walker's place and heading, without the surge of each step.
    """

    def __init__(self, time: Array, forward: Array, angle: float, length: float) -> None:
        self._angle, self._length = angle, length
        self._start = (forward[0] + forward[-1] - length) / 2
        self._along = np.linspace(forward[0] - 1, forward[-1] + 1, len(time))
        tangents = self._turn(self._along).apply([1, 0, 0])
        self._path = cumulative_trapezoid(tangents, self._along, axis=0, initial=0)
        self._path[:, 0] += self._along[0]

        progress = smoothed(forward[:, None], time[1])[:, 0]
        self._straight, self._bent = np.outer(progress, [1, 0, 0]), self._point(progress)
        self._frames = self._turn(progress)
        self.course = Course(time, self._bent, self._heading(progress), extent_of(self._bent))

    def pelvis(self, straight: Array) -> Array:
        """The pelvis's x, y, z, roll, pitch and yaw, from those of the straight walk; (N, 6)."""
        angles = (self._frames * Rotation.from_euler("XYZ", straight[:, 3:])).as_euler("XYZ")
        return np.hstack([self._carried(straight[:, :3]), np.unwrap(angles, axis=0)])

    def planted(self, ankles: Array) -> Array:
        """Move the straight walk's (2, N, 3) ankles, so that once bent they do not slide."""
        to_walker, moved = self._frames.inv(), []
        for ankle in ankles:
            along = ankle[:, 0]
            on_floor = self._point(along) + self._turn(along).apply(ankle * [0, 1, 1])
            moved.append(self._straight + to_walker.apply(on_floor - self._bent))
        return np.array(moved)

    def poses(self, straight: Array) -> Array:
        """The limbs' positions and quaternions, from those of the straight walk; (N, limbs, 7)."""
        poses = []
        for limb in straight.swapaxes(0, 1):
            turned = self._frames * Rotation.from_quat(limb[:, 3:], scalar_first=True)
            poses.append(np.hstack([self._carried(limb[:, :3]), turned.as_quat(scalar_first=True)]))
        return np.stack(poses, axis=1)

    def _carried(self, points: Array) -> Array:
        return np.asarray(self._bent + self._frames.apply(points - self._straight))

    def _heading(self, along: Array) -> Array:
        share = np.clip((along - self._start) / self._length, 0, 1)
        return np.asarray(self._angle * (1 - np.cos(math.pi * share)) / 2)

    def _turn(self, along: Array) -> Rotation:
        return Rotation.from_rotvec(np.outer(self._heading(along), [0, 0, 1]))

    def _point(self, along: Array) -> Array:
        return np.column_stack([np.interp(along, self._along, axis) for axis in self._path.T])
