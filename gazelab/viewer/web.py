"""A scene in MuJoCo's web viewer, served on loopback to whoever has its secret address."""

from collections import deque

import mujoco
import numpy as np
from mujoco.studio import launch_web, messages, plugin, ux, viewer_protocol, viewer_utils
from mujoco.studio.app import inputs
from mujoco.studio.dear_imgui import dear_imgui as imgui
from mujoco.studio.implot import implot

from gazelab.errors import InputError
from gazelab.viewer import guard
from gazelab.viewer.scene import Overlay, Plot, Scene

_PANEL_FLAGS = sum(
    int(getattr(imgui.WindowFlags, name))
    for name in ("NoTitleBar", "AlwaysAutoResize", "NoMove", "NoNav", "NoSavedSettings")
)
_PLOT_SIZE = (340, 220)


class _Panels(plugin.ViewerPlugin):
    """Runs on the viewer's thread: takes the browser's input, and draws the latest overlay."""

    def __init__(self, scene: Scene) -> None:
        self.overlay: Overlay | None = None
        self.pressed: deque[str] = deque()
        self._scene, self._mouse_state = scene, ux.UxState()
        self._texture = 0
        self._tendon_scene: mujoco.MjvScene | None = None
        self._uploaded_inset: np.ndarray | None = None

    @messages.handler
    def on_model(self, event: messages.PostModelEvent) -> None:
        self._scene.viewpoint.apply(self.viewer.camera)
        self.viewer.perturb.select = event.model.body("target").id
        self._tendon_scene = mujoco.MjvScene(event.model, maxgeom=1000)

    @messages.handler
    def on_update(self, event: messages.UpdateEvent) -> None:
        view = self.viewer
        status_bar = view.status_bar_window
        inputs.handle_mouse_events(
            view.model,
            view.data,
            view.camera,
            view.vis_options,
            view.perturb,
            self._mouse_state,
            move_camera=False,  # The browser does that.
            bottom_inset=status_bar[3] if status_bar else 0.0,
        )
        inputs.handle_vis_options_keyboard_events(view.vis_options, is_freecam_wasd=False)
        viewer_utils.apply_perturb(view, view.model, view.data)
        for action in self._scene.actions:
            name = f"N{action.key}" if action.key.isdigit() else action.key
            if imgui.IsKeyPressed(getattr(imgui.Key, name), repeat=False):
                self.pressed.append(action.key)
        self._draw_tendons()
        inset = self.overlay.inset if self.overlay else None
        if inset is not None and inset is not self._uploaded_inset:
            height, width = inset.shape[:2]
            rgba = np.dstack([inset, np.full((height, width), 255, np.uint8)])
            self._texture = view.upload_image(self._texture, rgba.tobytes(), width, height, 4)
            self._uploaded_inset = inset

    def _draw_tendons(self) -> None:
        """Send tendons as extra geoms, since their colours change and a model is sent once."""
        view = self.viewer
        if not view.model.ntendon or self._tendon_scene is None:
            return
        view.model.tendon_rgba[:] = self._scene.model.tendon_rgba
        options, everything = mujoco.MjvOption(), mujoco.mjtCatBit.mjCAT_ALL
        mujoco.mjv_updateScene(
            view.model, view.data, options, None, view.camera, everything, self._tendon_scene
        )
        geoms = self._tendon_scene.geoms[: self._tendon_scene.ngeom]
        view.extra_geoms = [geom for geom in geoms if geom.objtype == mujoco.mjtObj.mjOBJ_TENDON]
        view.vis_options.flags[mujoco.mjtVisFlag.mjVIS_TENDON] = False

    @messages.handler
    def on_build_gui(self, event: messages.BuildGuiEvent) -> None:
        if (overlay := self.overlay) is None:
            return
        imgui.SetNextWindowPos(imgui.Vec2(8, 8))
        imgui.Begin("keys", None, _PANEL_FLAGS)
        for action in self._scene.actions:
            if imgui.Button(f"[{action.key}] {action.label}  {action.state()}###{action.key}"):
                self.pressed.append(action.key)
        for label, value in overlay.readouts.items():
            imgui.TextUnformatted(f"{label}: {value}")
        for line in self._scene.mouse_help.splitlines():
            imgui.TextUnformatted(line)
        imgui.End()

        corner = imgui.Vec2(imgui.GetIO().DisplaySize.x - 8, 8)
        imgui.SetNextWindowPos(corner, pivot=imgui.Vec2(1, 0))
        imgui.Begin("plots", None, _PANEL_FLAGS)
        if self._uploaded_inset is not None:
            imgui.Image(self._texture, imgui.Vec2(*self._uploaded_inset.shape[1::-1]))
        for plot in overlay.plots:
            _build_plot(plot)
        imgui.End()


def _build_plot(plot: Plot) -> None:
    flags = int(implot.Flags.NoInputs) | int(implot.Flags.NoLegend) * (len(plot.lines) == 1)
    if not implot.BeginPlot(plot.title, imgui.Vec2(*_PLOT_SIZE), flags):
        return
    implot.SetupAxes(plot.x_label, "")
    implot.SetupAxesLimits(*plot.x_range, 0, plot.y_max, implot.Cond.Always)
    implot.SetupLegend(implot.Location.NorthEast)
    for name, y in plot.lines.items():
        implot.PlotLine(name, plot.x.tolist(), y.tolist())
    implot.EndPlot()


class Page:
    """MuJoCo's web viewer, with the scene's overlays and keys. Port 0 takes a free one."""

    def __init__(
        self, scene: Scene, model: mujoco.MjModel, data: mujoco.MjData, port: int = 0
    ) -> None:
        self._model, self._data, self._port = model, data, port
        self._panels = _Panels(scene)
        settings = viewer_protocol.ViewerConfig("gazelab", gfx="web", http_port=port, private=True)
        guard.install()
        self._handle = launch_web.launch(settings, plugins=[self._panels])

    def is_running(self) -> bool:
        try:
            return self._handle.is_running()
        except RuntimeError as error:  # An error on the viewer's thread is raised again here.
            if "port" not in str(error).lower():
                raise
            raise InputError(
                f"Cannot serve on port {self._port or 8080}. Choose another --port."
            ) from error

    def show(self, overlay: Overlay) -> list[str]:
        self._panels.overlay = overlay
        self._handle.sync(self._model, self._data)
        pressed = self._panels.pressed
        return [pressed.popleft() for _ in range(len(pressed))]

    def close(self) -> None:
        self._handle.close()
