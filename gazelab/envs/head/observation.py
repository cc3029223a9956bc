"""What an agent of the head's tasks observes, and what it may command."""

from collections import OrderedDict
from typing import Any, Literal

import numpy as np

from gazelab.envs.flat import PIXELS
from gazelab.errors import InputError
from gazelab.stabilization.head import Head
from gazelab.stabilization.readings import Readings, Stamped
from gazelab.stabilization.vision import Image
from gazelab.stimuli.signals import Array

VisionName = Literal["ball", "flow"]


class Observer:
    """Turns the delayed readings into named arrays. One that has not arrived reads as at rest.

    Args:
        head: The head's description.
        vision: Whether the camera gives the ball's direction or the flow.
        from_pixels: Whether it gives its frames in place of either.
        binning: How many of a frame's pixels, each way, are averaged into one.
    """

    def __init__(self, head: Head, vision: VisionName, from_pixels: bool, binning: int) -> None:
        self._head, self._binning = head, binning
        self._sight = PIXELS if from_pixels else {"ball": "target", "flow": "flow"}[vision]
        self._offsets = np.radians([joint.offset_deg for joint in head.joints])
        height, width = head.camera.height_px, head.camera.width_px
        if binning != 1 and not from_pixels:
            raise InputError("pixel_binning would do nothing without from_pixels. Leave it out.")
        if not isinstance(binning, int) or binning < 1 or height % binning or width % binning:
            raise InputError(
                f"pixel_binning must be a whole number that divides {width} and {height}, the "
                f"camera's size. It is {binning!r}."
            )
        self._black = np.zeros((height // binning, width // binning, 3), np.uint8)

    def __call__(self, readings: Readings) -> OrderedDict[str, Any]:
        observation: OrderedDict[str, Any] = OrderedDict(
            gyro=_value(readings.gyro, (0, 0, 0)),
            orientation=_value(readings.orientation, self._head.imu.quaternion),
            accelerometer=_value(readings.accelerometer, (0, 0, 9.81)),
            encoders=_value(readings.encoders, self._offsets),
        )
        name = self._sight
        if name == PIXELS:
            frame = readings.image
            observation[name] = self._black.copy() if frame is None else self._binned(frame.value)
        else:
            frame, unseen = (
                (readings.flow, (0, 0, 0)) if name == "flow" else (readings.target, (0, 0))
            )
            observation[name] = _value(frame, unseen)
        observation[f"{name}_seen"] = np.array([float(frame is not None)])
        observation[f"{name}_age"] = np.array(
            [0.0 if frame is None else readings.time - frame.time]
        )
        return observation

    def _binned(self, image: Any) -> Image:
        if self._binning == 1:
            return np.array(image)
        import cv2  # It is slow to import.

        height, width, _ = self._black.shape
        return np.asarray(
            cv2.resize(image, (width, height), interpolation=cv2.INTER_AREA), np.uint8
        )


def _value(reading: Stamped | None, at_rest: Any) -> Array:
    return np.array(at_rest if reading is None else reading.value, dtype=float)


def command_bounds(head: Head) -> tuple[Array, Array]:
    """The commands that reach each joint's top speed either way, or each end of its range."""
    bounds = [
        np.divide(joint.range_deg, joint.gain) + joint.offset_deg
        if joint.command == "position"
        else np.array([-1, 1]) * joint.max_speed_deg_s / joint.gain
        for joint in head.joints
    ]
    low, high = np.radians(bounds).T
    return low, high
