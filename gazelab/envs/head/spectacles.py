"""Magnifying spectacles, which move with the head and not with the eye."""

import mujoco
import numpy as np

from gazelab.gl.offscreen import Distortion


def lenses(data: mujoco.MjData, magnification: float) -> Distortion:
    """Lenses show each point `magnification` times as far off the head's x axis through the eye.

    So a turn of the head moves the image that many times as much, and a turn of the eye as much as
    ever. The target is not moved, since a trial puts it where it is seen.
    """
    forward, eye = data.body("head").xmat[::3], data.camera("left_eye").xpos.copy()
    matrix = magnification * np.eye(3) + (1 - magnification) * np.outer(forward, forward)
    return Distortion(matrix, eye, data.model.geom("target").id)
