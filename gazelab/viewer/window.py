"""A scene in MuJoCo's native window."""

import ctypes
import os
import shlex
import sys
import threading
import warnings
from collections import deque
from typing import Any

import mujoco
import numpy as np
from matplotlib.colors import to_rgb

from gazelab.errors import InputError
from gazelab.reporting import style
from gazelab.viewer.scene import Overlay, Plot, Scene

_COLOURS = (style.SKY, style.ORANGE, style.GREEN, style.RED, style.PURPLE, "white")
_GL_RENDERER = 0x1F01
_USE_WEB = "Add --web to view it in a browser."


def check_display() -> bool:
    """Refuse where a window cannot open, since MuJoCo would then hang or abort.

    Return whether the display draws in software, where shadows would nearly halve the frame rate.

    Call it before any renderer is made: a thread cannot mix EGL and GLX contexts.
    """
    if sys.platform == "darwin":
        from mujoco import viewer

        if viewer._MJPYTHON is None:
            raise InputError(
                f"On macOS a window needs MuJoCo's launcher: `mjpython {shlex.join(sys.argv)}`. "
                f"{_USE_WEB}"
            )
        return False
    if sys.platform == "linux" and not (os.getenv("DISPLAY") or os.getenv("WAYLAND_DISPLAY")):
        raise InputError(f"There is no display to open a window on. {_USE_WEB}")
    import glfw

    with warnings.catch_warnings():
        warnings.simplefilter("ignore", glfw.GLFWError)
        if not glfw.init():
            raise InputError(f"The display {os.getenv('DISPLAY', '')} does not answer. {_USE_WEB}")
        glfw.window_hint(glfw.VISIBLE, False)
        if not (probe := glfw.create_window(16, 16, "", None, None)):
            raise InputError(f"The display has no working OpenGL. {_USE_WEB}")
        glfw.make_context_current(probe)
        signature = ctypes.CFUNCTYPE(ctypes.c_char_p, ctypes.c_uint)
        address: Any = glfw.get_proc_address("glGetString")
        renderer = signature(address)(_GL_RENDERER) or b""
        glfw.terminate()
    return b"llvmpipe" in renderer


class Window:
    """MuJoCo's passive viewer, with the scene's overlays and keys."""

    def __init__(
        self, scene: Scene, model: mujoco.MjModel, data: mujoco.MjData, shadows: bool = True
    ) -> None:
        import glfw
        from mujoco import viewer

        self._scene = scene
        self._keys = {getattr(glfw, f"KEY_{action.key}"): action.key for action in scene.actions}
        self._pressed: deque[int] = deque()
        self._figures: dict[int, mujoco.MjvFigure] = {}
        model.light_castshadow[:] &= shadows
        earlier_threads = set(threading.enumerate())
        self._handle = viewer.launch_passive(
            model, data, key_callback=self._pressed.append, show_left_ui=False, show_right_ui=False
        )
        self._threads = set(threading.enumerate()) - earlier_threads
        with self._handle.lock():
            scene.viewpoint.apply(self._handle.cam)
            self._handle.perturb.select = model.body("target").id

    def is_running(self) -> bool:
        return self._handle.is_running()

    def show(self, overlay: Overlay) -> list[str]:
        handle = self._handle
        handle.sync()
        if (view := handle.viewport) is not None and self.is_running():
            self._draw(overlay, view)
        codes = [self._pressed.popleft() for _ in range(len(self._pressed))]
        return [self._keys[code] for code in codes if code in self._keys]

    def close(self) -> None:
        self._handle.close()
        for thread in self._threads:  # Python crashes if it exits while the window still draws.
            thread.join(timeout=10)

    def _draw(self, overlay: Overlay, view: mujoco.MjrRect) -> None:
        rows = [(f"[{a.key}] {a.label}", a.state()) for a in self._scene.actions]
        labels, values = zip(*rows, ("", ""), *overlay.readouts.items(), strict=True)
        self._handle.set_texts(
            [
                (None, mujoco.mjtGridPos.mjGRID_TOPLEFT, "\n".join(labels), "\n".join(values)),
                (None, mujoco.mjtGridPos.mjGRID_BOTTOMLEFT, self._scene.mouse_help, None),
            ]
        )
        right, top = view.left + view.width, view.bottom + view.height
        width = max(view.width * 3 // 10, 320)
        if overlay.inset is not None:
            height, inset_width = overlay.inset.shape[:2]
            top -= height
            place = mujoco.MjrRect(right - inset_width, top, inset_width, height)
            self._handle.set_images((place, overlay.inset))
        height = max(min((top - view.bottom) // len(overlay.plots), width * 3 // 4), 1)
        self._handle.set_figures(
            [
                (
                    mujoco.MjrRect(right - width, top - (index + 1) * height, width, height),
                    self._figure(index, plot),
                )
                for index, plot in enumerate(overlay.plots)
            ]
        )

    def _figure(self, index: int, plot: Plot) -> mujoco.MjvFigure:
        if index not in self._figures:  # A figure takes a megabyte, so it is reused.
            self._figures[index] = mujoco.MjvFigure()
        figure = self._figures[index]
        figure.title, figure.xlabel = plot.title, plot.x_label
        figure.xformat, figure.yformat, figure.minwidth = "%.0f", "%.3g", "000"
        figure.flg_legend, figure.flg_extend = len(plot.lines) > 1, False
        figure.figurergba[:], figure.gridrgb[:] = (0.1, 0.1, 0.1, 0.85), 0.35
        figure.gridsize[:], figure.linewidth = (6, 5), 2
        figure.range[:] = plot.x_range, (0, plot.y_max)
        for line, (name, y) in enumerate(plot.lines.items()):
            points = np.column_stack([plot.x, y])[-mujoco.mjMAXLINEPNT :]
            figure.linename[line], figure.linergb[line] = name, to_rgb(_COLOURS[line])
            figure.linepnt[line], figure.linedata[line, : points.size] = len(points), points.ravel()
        return figure
