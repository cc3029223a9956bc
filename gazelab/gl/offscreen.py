"""One camera's view of a simulation, which survives pickling and forking.

A forked process inherits its parent's OpenGL driver without the driver's threads, and would wait
for them for ever. So there the frames are rendered by a new process, which runs this module.
"""

import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Sequence
from typing import Any, NamedTuple

import mujoco
import numpy as np

from gazelab import gl
from gazelab.errors import InputError

_POSES = (
    *("xpos", "xquat", "xmat", "geom_xpos", "geom_xmat", "site_xpos", "site_xmat", "cam_xpos"),
    *("cam_xmat", "light_xpos", "light_xdir", "flexvert_xpos"),
    *("ten_wrapadr", "ten_wrapnum", "wrap_obj", "wrap_xpos"),
)
"""The arrays of `MjData` that a picture is drawn from."""
_LOOKS = ("geom_rgba", "geom_size", "mat_rgba", "tendon_rgba", "light_diffuse", "cam_fovy")
"""The arrays of `MjModel` that may change its looks from one frame to the next."""


class Distortion(NamedTuple):
    """A linear map of the whole scene about a point, as lenses make.

    Attributes:
        matrix: Shape (3, 3), in the room's frame.
        centre: The point that stays; m, shape (3,).
        placed: A geom that is already where it is seen, so that only its shape changes.
    """

    matrix: np.ndarray
    centre: np.ndarray
    placed: int

    def __call__(self, point: np.ndarray) -> np.ndarray:
        """Where a point is seen."""
        return np.asarray(self.centre + self.matrix @ (point - self.centre))

    def undo(self, seen: np.ndarray) -> np.ndarray:
        """Where a point that is seen there really is."""
        return np.asarray(self.centre + np.linalg.solve(self.matrix, seen - self.centre))

    def apply(self, scene: mujoco.MjvScene) -> None:
        """Distort a scene that is about to be drawn. OpenGL takes any matrix as a geom's turn."""
        for geom in scene.geoms[: scene.ngeom]:
            geom.mat[:] = self.matrix @ geom.mat
            if geom.objid != self.placed:
                geom.pos[:] = self(geom.pos)


class Offscreen:
    """Renders a camera, or for -1 the default view, into `image`. OpenGL starts at the first frame.

    With `geom_groups` it draws only those, quickly: without shadows, reflections, sky or smoothed
    edges. Textures are then filtered only if `smooth`, which motion of under a pixel needs.
    """

    def __init__(
        self,
        data: mujoco.MjData,
        camera_id: int,
        width: int,
        height: int,
        geom_groups: Sequence[int] | None = None,
        smooth: bool = False,
    ) -> None:
        self._data, self._camera, self._looks = data, camera_id, (geom_groups, smooth)
        self.image = np.zeros((height, width, 3), np.uint8)
        self._painter: _LocalPainter | _RemotePainter | None = None
        self._owner = os.getpid()

    def render(self, distortion: Distortion | None = None) -> np.ndarray:
        """Draw the poses that are in the data now."""
        if self._painter is None or self._owner != os.getpid():
            self.close()
            kind = _RemotePainter if gl.is_inherited() else _LocalPainter
            self._painter = kind(self._data, self._camera, self.image.shape, *self._looks)
            self._owner = os.getpid()
        self._painter.paint(self.image, distortion)
        return self.image

    def close(self) -> None:
        if self._painter is not None and self._owner == os.getpid():
            self._painter.close()
        elif self._painter is not None:
            _inherited_painters.append(self._painter)
        self._painter = None

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_painter": None}


_inherited_painters: list[object] = []
"""A parent's painters are kept, since freeing one would call its driver."""


def only_groups(geom_groups: Sequence[int]) -> mujoco.MjvOption:
    """Drawing options that show these groups of geoms, and no sites or tendons."""
    options = mujoco.MjvOption()
    options.geomgroup[:] = [group in geom_groups for group in range(mujoco.mjNGROUP)]
    options.sitegroup[:] = options.tendongroup[:] = False
    return options


class _LocalPainter:
    def __init__(
        self,
        data: mujoco.MjData,
        camera: int,
        shape: tuple[int, ...],
        groups: Sequence[int] | None,
        smooth: bool,
    ) -> None:
        self._data, self._view = data, mujoco.MjvCamera()
        if camera >= 0:
            self._view.type, self._view.fixedcamid = mujoco.mjtCamera.mjCAMERA_FIXED, camera
        else:
            mujoco.mjv_defaultFreeCamera(data.model, self._view)
        self._options = None if groups is None else only_groups(groups)
        make = gl.renderer if groups is None else _plain_renderer
        self._renderer = make(data.model, shape[1], shape[0])
        if groups is not None and not smooth:
            _use_nearest_texels(self._renderer)

    def paint(self, image: np.ndarray, distortion: Distortion | None) -> None:
        self._renderer.update_scene(self._data, self._view, self._options)
        if distortion is not None:
            distortion.apply(self._renderer.scene)
        self._renderer.render(out=image)

    def close(self) -> None:
        self._renderer.close()


class _RemotePainter:
    def __init__(self, data: mujoco.MjData, *arguments: Any) -> None:
        self._data = data
        command = [sys.executable, "-P", "-m", __name__]
        paths = {"PYTHONPATH": os.pathsep.join(path for path in sys.path if path)}
        pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self._process: Any = subprocess.Popen(command, env=os.environ | paths, **pipes)
        self._send((data, *arguments))

    def paint(self, image: np.ndarray, distortion: Distortion | None) -> None:
        data = self._data
        poses, looks = [getattr(data, n) for n in _POSES], [getattr(data.model, n) for n in _LOOKS]
        self._send((poses, looks, distortion))
        if self._process.stdout.readinto(image.reshape(-1)) < image.size:
            raise InputError("The process that renders for this forked one has ended.")

    def close(self) -> None:
        self._process.terminate()
        self._process.communicate()

    def _send(self, message: Any) -> None:
        pickle.dump(message, self._process.stdin, pickle.HIGHEST_PROTOCOL)
        self._process.stdin.flush()


def _plain_renderer(model: mujoco.MjModel, width: int, height: int) -> mujoco.Renderer:
    quality = model.vis.quality
    usual = quality.offsamples, quality.shadowsize
    quality.offsamples = quality.shadowsize = 0
    try:
        renderer = gl.renderer(model, width, height)
    finally:
        quality.offsamples, quality.shadowsize = usual
    for flag in ("SHADOW", "REFLECTION", "SKYBOX", "HAZE"):
        renderer.scene.flags[getattr(mujoco.mjtRndFlag, f"mjRND_{flag}")] = False
    return renderer


def _use_nearest_texels(renderer: mujoco.Renderer) -> None:
    """Stop a new renderer from blending texels, which takes over half of a software frame.

    MuJoCo has no option for this.
    """
    from OpenGL import GL

    context, is_flat = renderer._mjr_context, mujoco.mjtTexture.mjTEXTURE_2D.value
    for texture in context.texture[: context.ntexture][renderer.model.tex_type == is_flat]:
        GL.glBindTexture(GL.GL_TEXTURE_2D, int(texture))
        GL.glTexParameteri(GL.GL_TEXTURE_2D, GL.GL_TEXTURE_MIN_FILTER, GL.GL_NEAREST)
        GL.glTexParameteri(GL.GL_TEXTURE_2D, GL.GL_TEXTURE_MAG_FILTER, GL.GL_NEAREST)


def _serve() -> None:
    """Paint a frame for each set of poses that the parent sends, until it closes the pipe."""
    requests, frames = sys.stdin.buffer, sys.stdout.buffer
    data, camera, shape, *style = pickle.load(requests)
    painter, image = _LocalPainter(data, camera, shape, *style), np.empty(shape, np.uint8)
    while requests.peek(1):  # type: ignore[union-attr]
        poses, looks, distortion = pickle.load(requests)
        for owner, names, arrays in ((data, _POSES, poses), (data.model, _LOOKS, looks)):
            for name, array in zip(names, arrays, strict=True):
                getattr(owner, name)[:] = array
        painter.paint(image, distortion)
        frames.write(image.data)
        frames.flush()
    painter.close()


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
    _serve()
