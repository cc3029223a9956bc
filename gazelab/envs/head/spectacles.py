"""Magnifying spectacles, which move with the head and not with the eye."""

import mujoco
import numpy as np

from gazelab.stimuli.signals import Array


def apparent_place(data: mujoco.MjData, place: Array, magnification: float, ahead: float) -> Array:
    """Where lenses show a point: `magnification` times as far off the head's x axis. m, (3,).

    So a turn of the head moves the image that many times as much, and a turn of the eye as much as
    ever. The head is taken as it will be `ahead` seconds after the pose in `data`.
    """
    forward, eye = data.body("head").xmat[::3], data.camera("left_eye").xpos
    forward = forward + ahead * np.cross(data.sensor("head_rate").data, forward)
    along = forward * forward.dot(place - eye)
    return eye + along + magnification * (place - eye - along)
