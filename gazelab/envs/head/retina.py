"""Where the left camera sees the target: in a rendered frame, or by projection."""

import copy
import math
from typing import Protocol

import mujoco
import numpy as np
from numpy.typing import NDArray

from gazelab import gl
from gazelab.errors import InputError
from gazelab.models.rig_scenes import DECORATION_GROUP
from gazelab.stabilization.head import Camera

Direction = tuple[float, float]
_FLAT_TEXTURE = mujoco.mjtTexture.mjTEXTURE_2D.value


class Retina(Protocol):
    image: NDArray[np.uint8] | None
    """The latest frame, RGB, if frames are rendered. The next frame overwrites it."""

    def see(self, data: mujoco.MjData, dark: bool) -> Direction | None:
        """Take a frame, and return the target's (u, v) in radians, or None if it is not seen."""

    def close(self) -> None: ...


class GeometricRetina:
    """Projects the target's centre. Like the tracker, it loses a ball that the edge cuts."""

    image: NDArray[np.uint8] | None = None

    def __init__(self, model: mujoco.MjModel, camera: Camera) -> None:
        self._sensor = model.sensor("target_in_camera").adr[0]
        self._radius = float(model.geom("target").size[0])
        self._half_width = camera.width_px / 2 / camera.focal_length_px
        self._half_height = camera.height_px / 2 / camera.focal_length_px

    def see(self, data: mujoco.MjData, dark: bool) -> Direction | None:
        right, up, back = data.sensordata[self._sensor : self._sensor + 3].tolist()
        in_view = (
            abs(right) + self._radius < -back * self._half_width
            and abs(up) + self._radius < -back * self._half_height
        )
        if dark or not in_view:
            return None
        return math.atan2(right, -back), math.atan2(up, math.hypot(right, back))

    def close(self) -> None:
        pass


class RenderedRetina:
    """Renders the room, with no shadows or smoothing, and finds the target by its colour."""

    def __init__(self, model: mujoco.MjModel, camera: Camera) -> None:
        from gazelab.stabilization.tracker import locate_target  # It loads numba.

        self._locate, self._camera = locate_target, camera
        model = copy.copy(model)
        model.vis.quality.offsamples = model.vis.quality.shadowsize = 0
        try:
            self._renderer = gl.renderer(model, camera.width_px, camera.height_px)
        except InputError as error:
            raise InputError(f"{error}\nOr run without OpenGL: --retina geometric") from error
        _use_nearest_texels(self._renderer)
        for flag in ("SHADOW", "REFLECTION", "SKYBOX", "HAZE"):
            self._renderer.scene.flags[getattr(mujoco.mjtRndFlag, f"mjRND_{flag}")] = False
        self._options = without_robot()
        self._view = mujoco.MjvCamera()
        self._view.type = mujoco.mjtCamera.mjCAMERA_FIXED
        self._view.fixedcamid = model.camera("left_eye").id
        self._pixels = np.zeros((camera.height_px, camera.width_px, 3), np.uint8)
        self.image: NDArray[np.uint8] | None = self._pixels

    def see(self, data: mujoco.MjData, dark: bool) -> Direction | None:
        if dark:
            self._pixels.fill(0)
        else:
            self._renderer.update_scene(data, self._view, self._options)
            self._renderer.render(out=self._pixels)
        return self._locate(self._pixels, self._camera)

    def close(self) -> None:
        self._renderer.close()


def without_robot() -> mujoco.MjvOption:
    """Drawing options for a head's own camera: the room and the target alone."""
    options = mujoco.MjvOption()
    options.geomgroup[DECORATION_GROUP:] = False
    options.sitegroup[:] = options.tendongroup[:] = False
    return options


def _use_nearest_texels(renderer: mujoco.Renderer) -> None:
    """Stop a new renderer from blending texels, which takes over half of a software frame.

    MuJoCo has no option for this. The target has no texture, so its pixels do not change.
    """
    from OpenGL import GL

    context = renderer._mjr_context
    for texture in context.texture[: context.ntexture][renderer.model.tex_type == _FLAT_TEXTURE]:
        GL.glBindTexture(GL.GL_TEXTURE_2D, int(texture))
        GL.glTexParameteri(GL.GL_TEXTURE_2D, GL.GL_TEXTURE_MIN_FILTER, GL.GL_NEAREST)
        GL.glTexParameteri(GL.GL_TEXTURE_2D, GL.GL_TEXTURE_MAG_FILTER, GL.GL_NEAREST)
