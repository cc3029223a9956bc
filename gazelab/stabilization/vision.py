"""From a camera's pixels to what a controller is told of them."""

from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from gazelab.stabilization.head import Camera
from gazelab.stabilization.readings import Direction

Image = NDArray[np.uint8]
"""RGB with the top row first, shape (height, width, 3)."""


class Percept(NamedTuple):
    """What one image shows.

    Attributes:
        target: The target's direction (u to the right, v up) in rad, or None if it is not seen.
            `Camera.direction_of` gives it for a pixel.
        flow: The camera's angular velocity since the last image, in rad/s in its own frame,
            shape (3,), or None if it is not known.
    """

    target: Direction | None = None
    flow: NDArray[np.float64] | None = None


class Vision(Protocol):
    """Any function or object that turns one eye's images, in order, into percepts.

    Args:
        image: RGB with the top row first, uint8, shape (height, width, 3). The next frame may
            overwrite it, so copy what you keep.
        time: When the image was taken, in s. It starts again from 0 with each trial.

    Returns:
        A `Percept`.
    """

    def __call__(self, image: Image, time: float, /) -> Percept: ...


class Ball:
    """The `Vision` that finds a red, green or blue ball, by `tracker.locate_target`.

    Args:
        camera: The intrinsics, usually `head.camera`.
        channel: The ball's colour: 0 for red, 1 for green or 2 for blue.
    """

    def __init__(self, camera: Camera, channel: int = 0) -> None:
        self._camera, self._channel = camera, channel

    def __call__(self, image: Image, time: float, /) -> Percept:
        from gazelab.stabilization.tracker import locate_target  # It loads numba, which is slow.

        return Percept(locate_target(image, self._camera, self._channel))
