"""Keeps the paper's reflexes from undoing a saccade, and has the neck follow it."""

import numpy as np

from gazelab.kernels import Array

FOLLOWING_TIME = 1.0
"""The time constant, in seconds, with which the neck takes a gaze shift over from the eye."""
PITCH_AND_YAW = np.array([0.0, 1.0, 1.0])


class GazeShift:
    """What saccades have added to the gaze, which the reflexes leave out of their errors.

    Attributes:
        joints: The summed saccades of each joint of the chain.
        by_eye, by_neck: The part of the shift that the eye and the neck now hold, as
            a turn about the head's x, y and z.
    """

    def __init__(self, joints: int, period: float) -> None:
        self.joints, self._uncommanded = np.zeros((2, joints))
        self.by_eye, self.by_neck = np.zeros((2, 3))
        self._share = period / FOLLOWING_TIME * PITCH_AND_YAW

    def update(self, uncommanded: Array, axes: Array, eye: slice, in_saccade: bool) -> None:
        """Move on by a tick. `uncommanded` is each joint's angle less its efference copy."""
        if in_saccade:
            step = (uncommanded - self._uncommanded)[eye]
            self.joints[eye] += step
            self.by_eye += step.dot(axes[eye])
        self._uncommanded[:] = uncommanded
        handed_over = self._share * self.by_eye
        self.by_eye -= handed_over
        self.by_neck += handed_over
