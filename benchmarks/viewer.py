"""The window's frame rate beside a bare MuJoCo passive viewer of the same model.

Run: python benchmarks/viewer.py     (with no display: xvfb-run -s "-screen 0 1500x1000x24" ...)
"""

import contextlib
import time

import mujoco

from gazelab.envs.subject.settings import SubjectSettings
from gazelab.experiments.evaluate.settings import EvaluateSettings
from gazelab.experiments.stabilize.settings import StabilizeSettings
from gazelab.viewer.eye import EyeScene
from gazelab.viewer.head import HeadScene
from gazelab.viewer.loop import Controls, play
from gazelab.viewer.scene import Overlay, Scene
from gazelab.viewer.subject import LiveSubjectScene
from gazelab.viewer.window import Window, check_display

WARM_UP_S, SECONDS = 2.0, 6.0


class TimedWindow(Window):
    """Closes by itself, and notes the wall clock and the scene's clock at each frame."""

    def __init__(self, scene: Scene, model: mujoco.MjModel, data: mujoco.MjData) -> None:
        super().__init__(scene, model, data, shadows=not in_software)
        self.data, self.start = data, time.perf_counter() + WARM_UP_S

    def is_running(self) -> bool:
        return time.perf_counter() < self.start + SECONDS

    def show(self, controls: Controls, overlay: Overlay) -> list[int]:
        if time.perf_counter() > self.start:
            frames.append((time.perf_counter(), self.data.time))
        return super().show(controls, overlay)


def bare_rate(scene: Scene) -> float:
    """Frames a second with no physics, controller or panels. Setting a text waits for a frame."""
    from mujoco import viewer

    scene.model.vis.global_.fovy = scene.viewpoint.fovy_deg
    scene.model.light_castshadow[:] &= not in_software
    with viewer.launch_passive(
        scene.model, scene.data, show_left_ui=False, show_right_ui=False
    ) as window:
        scene.viewpoint.apply(window.cam)
        start, count = time.perf_counter() + WARM_UP_S, 0
        while (now := time.perf_counter()) < start + SECONDS:
            window.sync()
            window.set_texts((None, None, str(count), None))
            count += now > start
    time.sleep(1)  # Its thread is still closing the window.
    return count / SECONDS


frames: list[tuple[float, float]] = []
in_software = check_display()
SCENES = {
    "eye": lambda: EyeScene(EvaluateSettings()),
    "subject": lambda: LiveSubjectScene(SubjectSettings()),
    "platform": lambda: HeadScene(StabilizeSettings()),
    "platform, geometric": lambda: HeadScene(StabilizeSettings(retina="geometric")),
}
print(f"{'scene':22}{'frames/s':>10}{'bare':>8}{'ratio':>8}{'x real time':>13}")
for name, make in SCENES.items():
    frames.clear()
    with contextlib.closing(make()) as scene:
        scene.advance(WARM_UP_S)  # A first run compiles the kernels here.
        play(scene, TimedWindow)
        bare = bare_rate(scene)
    (first, first_clock), (last, last_clock) = frames[0], frames[-1]
    rate, pace = (len(frames) - 1) / (last - first), (last_clock - first_clock) / (last - first)
    print(f"{name:22}{rate:10.1f}{bare:8.1f}{rate / bare:8.2f}{pace:13.2f}")
