"""What the tracking camera sees: in a rendered frame, or by projection."""

import math
from collections.abc import Callable, Sequence
from typing import Any, Protocol

import mujoco
import numpy as np

from gazelab.errors import InputError
from gazelab.gl.offscreen import Distortion, Offscreen
from gazelab.rotations import formulas
from gazelab.stabilization.head import Camera
from gazelab.stabilization.vision import Image, Percept, Vision
from gazelab.stimuli.signals import Array


class Retina(Protocol):
    image: Image | None
    """The latest frame, if frames are rendered. The next frame overwrites it."""

    def see(self, time: float, dark: bool, lenses: Distortion | None) -> Percept:
        """Take a frame, and return what it shows. Every number in that is finite."""

    def close(self) -> None: ...


class GeometricRetina:
    """Projects a body's origin. Like the ball's tracker, it loses a target that the edge cuts."""

    image: Image | None = None

    def __init__(self, data: mujoco.MjData, camera_id: int, camera: Camera, body_id: int) -> None:
        model = data.model
        self._data, self._camera, self._body = data, camera_id, body_id
        self._radius = float(model.geom_rbound[model.geom_bodyid == body_id].max(initial=0))
        self._half_width = camera.width_px / 2 / camera.focal_length_px
        self._half_height = camera.height_px / 2 / camera.focal_length_px

    def see(self, time: float, dark: bool, lenses: Distortion | None) -> Percept:
        data = self._data
        offset = data.xpos[self._body] - data.cam_xpos[self._camera]
        right, up, back = offset.dot(data.cam_xmat[self._camera].reshape(3, 3)).tolist()
        in_view = (
            abs(right) + self._radius < -back * self._half_width
            and abs(up) + self._radius < -back * self._half_height
        )
        if dark or not in_view:
            return Percept()
        u, v = camera_angles(right, up, back)
        return Percept((float(u), float(v)))

    def close(self) -> None:
        pass


class RenderedRetina:
    """Renders the camera's view, with no shadows or smoothed edges, and hands it to a `Vision`."""

    def __init__(
        self,
        data: mujoco.MjData,
        camera_id: int,
        camera: Camera,
        vision: Vision,
        geom_groups: Sequence[int],
        smooth: bool,
    ) -> None:
        self._vision, size = vision, (camera.width_px, camera.height_px)
        self._view = Offscreen(data, camera_id, *size, geom_groups, smooth)
        self.image: Image | None = self._view.image

    def see(self, time: float, dark: bool, lenses: Distortion | None) -> Percept:
        image = self._view.image
        if dark:
            image.fill(0)
        else:
            try:
                self._view.render(lenses)
            except InputError as error:
                raise InputError(f"{error}\nOr run without OpenGL: --retina geometric") from error
        return _checked(self._vision(image, time), time)

    def close(self) -> None:
        self._view.close()


class FlowVision:
    """The `Vision` that sees no target, and gives what a `Flow` measures."""

    def __init__(self, flow: Callable[[Image, float], Array | None]) -> None:
        self._flow = flow

    def __call__(self, image: Image, time: float, /) -> Percept:
        return Percept(flow=self._flow(image, time))


def _checked(percept: Any, time: float) -> Percept:
    """A user's percept, without the parts that are not finite."""
    target = flow = None
    try:
        if not isinstance(percept, Percept):
            raise TypeError
        if percept.target is not None:
            u, v = map(float, percept.target)
            target = (u, v) if math.isfinite(u + v) else None
        if percept.flow is not None:
            x, y, z = map(float, percept.flow)
            flow = np.array([x, y, z]) if math.isfinite(x + y + z) else None
    except (TypeError, ValueError) as error:
        raise InputError(
            f"At {time:.2f} s the vision returned {percept!r}. It must return Percept((u, v)) in "
            "rad, Percept(flow=(x, y, z)) in rad/s, one with both, or Percept() if it sees nothing."
        ) from error
    return Percept(target, flow)


def camera_angles(right: Any, up: Any, back: Any) -> tuple[Any, Any]:
    """u and v, in rad, of a point in the frame of MuJoCo's camera. It takes numbers or arrays."""
    return formulas.angles(-back, -right, up)


def camera_direction(position: Array) -> Array:
    """`camera_angles` for points. (3,) -> (2,), or (N, 3) -> (N, 2)."""
    return np.array(camera_angles(*position.T)).T
