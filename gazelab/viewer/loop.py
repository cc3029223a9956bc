"""Runs a scene in real time on a display."""

import copy
import time
from collections.abc import Callable, Sequence
from typing import Protocol

import mujoco

from gazelab.viewer.scene import Overlay, Scene

FRAME_PERIOD = 1 / 60
LONGEST_FRAME = 0.25
"""The most that one frame advances the simulation, in s. With slower frames, it falls behind."""

_SHOWN_STATE = int(mujoco.mjtState.mjSTATE_INTEGRATION) & ~int(mujoco.mjtState.mjSTATE_XFRC_APPLIED)


class Display(Protocol):
    """A window or a page. It shows a copy of the scene's model and data, and may alter that."""

    def is_running(self) -> bool: ...

    def show(self, overlay: Overlay) -> Sequence[str]:
        """Draw a frame, apply the mouse to the copy, and return the keys pressed since the last."""

    def close(self) -> None: ...


OpenDisplay = Callable[[Scene, mujoco.MjModel, mujoco.MjData], Display]


def play(scene: Scene, open_display: OpenDisplay) -> None:
    """Run until the display is closed.

    The display gets a copy, so that the viewer's own reset key and sliders cannot corrupt the
    trial. Only a dragged target and a push are carried back.
    """
    model = copy.copy(scene.model)
    model.vis.global_.fovy = scene.viewpoint.fovy_deg
    data = mujoco.MjData(model)
    target = model.body("target").mocapid[0]
    actions = {str(action.key): action for action in scene.actions}
    scene.advance(0.0)  # The first tick may compile the controller.
    display = open_display(scene, model, data)
    try:
        last = time.perf_counter()
        while display.is_running():
            time.sleep(max(0.0, last + FRAME_PERIOD - time.perf_counter()))
            now = time.perf_counter()
            scene.advance(min(now - last, LONGEST_FRAME))
            last = now
            mujoco.mj_copyState(model, scene.data, data, _SHOWN_STATE)
            model.tendon_rgba[:] = scene.model.tendon_rgba
            mujoco.mj_forward(model, data)
            keys = display.show(scene.overlay())
            was_reset = data.time != scene.data.time
            if not was_reset and (data.mocap_pos[target] != scene.data.mocap_pos[target]).any():
                scene.drag_target(data.mocap_pos[target].copy())
            scene.push(data.xfrc_applied[model.body_mocapid < 0].sum(axis=0))
            for key in keys:
                actions[key].do()
    finally:
        display.close()
