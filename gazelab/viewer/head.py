"""A head on its rig, with the controller running and open to the user's switches."""

import dataclasses
import math
from collections import deque
from collections.abc import Iterator
from functools import partial

import numpy as np

from gazelab.analysis.slip import CLEAR_VISION_DEG_S, image_velocity
from gazelab.envs.head.trial import Trial
from gazelab.experiments.measure import prepare_controller
from gazelab.experiments.stabilize.settings import StabilizeSettings
from gazelab.stabilization.command import Command
from gazelab.stabilization.readings import Direction, Readings
from gazelab.stabilization.settings import REFLEXES, Reflex
from gazelab.viewer.scene import Action, Key, Overlay, Plot, Viewpoint

PLOTTED_S = 5.0
FREQUENCY_STEP, MAX_FREQUENCY = 0.25, 5.0  # Hz
MAX_PUSH = np.array([60.0] * 3 + [6.0] * 3)  # N and N m: about twice what the neck can hold.

_BELOW_HEAD = np.array([0.0, 0.0, 0.12])
_REFLEX_KEYS: tuple[Key, ...] = ("6", "7", "8")


def _on_off(value: bool) -> str:
    return "on" if value else "off"


class HeadScene:
    """Runs a trial without end. A walk, a recording or a schedule starts over when done."""

    mouse_help = "Ctrl + right drag: move the target.\nDouble-click the head first to push it."

    def __init__(self, settings: StabilizeSettings) -> None:
        self._settings = settings
        self.trial = trial = Trial(settings)
        self.controller = controller = prepare_controller(settings, trial)
        self.model, self.data = trial.model, trial.data
        # From beyond the target, so that both it and the face are in view.
        head, target = self.data.body("head").xipos, self.data.body("target").xpos
        self.viewpoint = Viewpoint(target + np.array([0.75, 0.38, 0.25]), head - _BELOW_HEAD, 34.0)
        self._learn = not controller.frozen
        self._time_behind_s = 0.0
        self._slip: deque[float] = deque(maxlen=round(PLOTTED_S / trial.tick))
        self._is_periodic = trial.world.steady_frequency is not None
        self._ticks = self._run()
        self.actions = [
            Action(key, name.upper(), partial(self._switch, name), partial(self._state, name))
            for key, name in zip(_REFLEX_KEYS, REFLEXES, strict=True)
        ]
        self.actions.append(Action("9", "learning", self._switch_learning, self._learning_state))
        if self._is_periodic:
            self.actions += [
                Action("F8", "slower", partial(self._change_frequency, -FREQUENCY_STEP)),
                Action("F9", "faster", partial(self._change_frequency, FREQUENCY_STEP)),
            ]
        self.actions.append(Action("F10", "forget", self._forget))

    def advance(self, seconds: float) -> None:
        self._time_behind_s += seconds
        while self._time_behind_s >= 0:
            next(self._ticks)
            self._time_behind_s -= self.trial.tick

    def drag_target(self, position: np.ndarray) -> None:
        self.trial.move_target(position)

    def push(self, wrench: np.ndarray) -> None:
        self.trial.push(*np.split(np.clip(wrench, -MAX_PUSH, MAX_PUSH), 2))

    def overlay(self) -> Overlay:
        slip = np.array(self._slip or [0.0])
        last_second = slip[-round(1 / self.trial.tick) :]
        readouts = {
            "time": f"{self.trial.time:.1f} s",
            "slip, last second": f"{np.sqrt(np.mean(last_second**2)):.1f} deg/s RMS",
        }
        if self.trial.world.motion.is_cyclic:
            readouts["frequency"] = f"{self.trial.frequency:.2f} Hz"
        time = self.trial.tick * np.arange(1 - len(slip), 1)
        lines = {"slip": slip, "4 deg/s": np.full(len(slip), CLEAR_VISION_DEG_S)}
        usual = 80 if self.trial.world.jumps else 98  # Leave out saccades.
        y_max = 8 * 2 ** max(0, math.ceil(math.log2(np.percentile(slip, usual) / 8 + 1e-9)))
        plot = Plot("Retinal slip (deg/s)", "time (s)", (-PLOTTED_S, 0), y_max, time, lines)
        return Overlay(readouts, [plot], self._inset())

    def close(self) -> None:
        self.trial.close()

    def _run(self) -> Iterator[None]:
        trial = self.trial
        while True:
            if self._is_periodic:
                trial.duration = math.inf
            before = None
            for _ in trial.run(self._decide):
                direction = trial.target_direction()
                if before is not None:
                    slip = image_velocity(before + trial.hop, direction, trial.tick)
                    self._slip.append(math.degrees(math.hypot(*slip)))
                before = direction
                yield
            trial.reset()
            self.controller.reset()

    def _decide(self, readings: Readings, goal: Direction | None, learn: bool) -> Command:
        """Ask the present controller, which a key may have replaced."""
        return self.controller.decide(readings, goal, self._learn)

    def _inset(self) -> np.ndarray:
        """The camera's frame, or a blank one without rendering, with a cross on the centroid."""
        camera, frame = self.trial.head.camera, self.trial.mount.image
        shape = (camera.height_px, camera.width_px, 3)
        image = np.full(shape, 200, np.uint8) if frame is None else frame.copy()
        if (direction := self.trial.mount.frame.direction) is not None:
            u, v = direction
            x = int(camera.width_px / 2 + camera.focal_length_px * math.tan(u))
            y = int(camera.height_px / 2 - camera.focal_length_px * math.tan(v) / math.cos(u))
            image[y : y + 1, max(x - 14, 0) : x + 15] = 0
            image[max(y - 14, 0) : y + 15, x : x + 1] = 0
        stride = math.ceil(camera.width_px / 400)
        return image[::stride, ::stride]

    def _switch(self, reflex: Reflex) -> None:
        on = set(self.controller.reflexes) ^ {reflex}
        self.controller.reflexes = tuple(name for name in REFLEXES if name in on)

    def _state(self, reflex: Reflex) -> str:
        return _on_off(reflex in self.controller.reflexes)

    def _switch_learning(self) -> None:
        self._learn = not self._learn and not self.controller.frozen

    def _learning_state(self) -> str:
        return "frozen" if self.controller.frozen else _on_off(self._learn)

    def _change_frequency(self, change: float) -> None:
        highest = max(MAX_FREQUENCY, self.trial.settings.frequency)
        self.trial.frequency = min(max(self.trial.frequency + change, 0.0), highest)

    def _forget(self) -> None:
        reflexes = self.controller.reflexes
        untrained = dataclasses.replace(self._settings, load=None, freeze=False)
        self.controller = prepare_controller(untrained, self.trial)
        self.controller.reflexes = reflexes
