"""Offscreen rendering that needs no setting. MuJoCo is imported only when a renderer is made."""

import ctypes
import importlib
import os
import sys
from typing import TYPE_CHECKING

from gazelab.errors import InputError

if TYPE_CHECKING:
    import mujoco

DEBIAN_PACKAGES = "libegl1 libgl1 libopengl0 libegl-mesa0 libgl1-mesa-dri"
INSTALL_COMMAND = f"sudo apt-get install -y {DEBIAN_PACKAGES}"


def choose_backend() -> None:
    """Set MUJOCO_GL on Linux, unless the user has. Elsewhere MuJoCo's own choice works."""
    if sys.platform != "linux" or os.environ.get("MUJOCO_GL"):
        return
    if _egl_has_device():
        backend = "egl"
    elif _library("libOSMesa.so.8"):
        backend = "osmesa"
    elif os.environ.get("DISPLAY") and _library("libGL.so.1"):
        backend = "glfw"
    else:
        backend = "disable"
    os.environ["MUJOCO_GL"] = backend


def renderer(model: "mujoco.MjModel", width: int, height: int) -> "mujoco.Renderer":
    """An offscreen renderer of any size. Keep it for all frames, and close it when done."""
    import mujoco
    from mujoco.rendering.classic import gl_context

    buffer = model.vis.global_
    buffer.offwidth, buffer.offheight = width, height
    backend = os.environ.get("MUJOCO_GL", "default")
    try:
        if backend in ("egl", "osmesa"):
            # MuJoCo reads MUJOCO_GL once, and the caller may have imported it before gazelab.
            gl_context.GLContext = importlib.import_module(f"mujoco.{backend}").GLContext
        return mujoco.Renderer(model, height, width)
    except Exception as error:  # each backend fails with its own types
        raise InputError(
            f"Rendering needs OpenGL, which does not work here (MUJOCO_GL={backend}). "
            f"On Debian or Ubuntu, install it with: {INSTALL_COMMAND}"
        ) from error


def check() -> str:
    """Make sure that rendering works, before a long run depends on it. Returns GL's renderer."""
    import mujoco

    with renderer(mujoco.MjModel.from_xml_string("<mujoco/>"), 64, 64):
        from OpenGL import GL

        return GL.glGetString(GL.GL_RENDERER).decode()


def _library(name: str) -> ctypes.CDLL | None:
    try:
        return ctypes.CDLL(name)
    except OSError:
        return None


def _egl_has_device() -> bool:
    """Whether EGL has a driver behind it; the library alone is only a dispatcher."""
    egl = _library("libEGL.so.1")
    if egl is None or not (_library("libOpenGL.so.0") or _library("libGL.so.1")):
        return False
    egl.eglGetProcAddress.restype = ctypes.c_void_p
    address = egl.eglGetProcAddress(b"eglQueryDevicesEXT")
    if not address:
        return False
    count = ctypes.c_int()
    signature = ctypes.CFUNCTYPE(ctypes.c_uint, ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p)
    return bool(signature(address)(0, None, ctypes.byref(count))) and count.value > 0
