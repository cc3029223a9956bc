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
from gazelab.viewer.scene import (
    Action,
    Key,
    Meters,
    Mouse,
    Overlay,
    Plot,
    Sight,
    Viewpoint,
    axis_limit,
)

PLOTTED_S = 5.0
FREQUENCY_STEP, MAX_FREQUENCY = 0.25, 5.0  # Hz
MAX_PUSH = np.array([60.0] * 3 + [6.0] * 3)  # N and N m: about twice what the neck can hold.

_BELOW_HEAD = np.array([0.0, 0.0, 0.12])
_REFLEX_KEYS: dict[Reflex, Key] = {"vcr": "6", "vor": "7", "okr": "8"}
_REFLEX_NAMES = {
    "vcr": "vestibulocollic (VCR)",
    "vor": "vestibulo-ocular (VOR)",
    "okr": "optokinetic (OKR)",
}
_MOUSE_HELP = {
    "target": "Ctrl + right drag moves the target. Double-click the head to push that instead.",
    "head": "Ctrl + right drag pushes the head, and Ctrl + left drag twists it. Double-click "
    "elsewhere to move the target instead.",
}


class HeadScene:
    """Runs a trial without end. A walk, a recording or a schedule starts over when done."""

    changing_geoms: tuple[str, ...] = ()

    def __init__(self, settings: StabilizeSettings) -> None:
        self._settings = settings
        self.title = f"Controller: {settings.controller}"
        self.mouse_help = _MOUSE_HELP
        self.trial = trial = Trial(settings)
        self.controller = controller = prepare_controller(settings, trial)
        self.model, self.data = trial.model, trial.data
        # From beyond the target, so that both it and the face are in view.
        head, target = self.data.body("head").xipos, self.data.body("target").xpos
        self.viewpoint = Viewpoint(target + np.array([0.9, 0.14, 0.2]), head - _BELOW_HEAD, 25.0)
        self._learn = not controller.frozen
        self._time_behind_s = 0.0
        self._slip: deque[float] = deque(maxlen=round(PLOTTED_S / trial.tick))
        self._outputs = deque([np.zeros((len(REFLEXES), 3))], maxlen=round(1 / trial.tick))
        self._is_target_moved = False
        self._is_periodic = trial.world.steady_frequency is not None
        self._ticks = self._run()
        self.actions = list(self._actions())

    def advance(self, seconds: float) -> None:
        self._time_behind_s += seconds
        while self._time_behind_s >= 0:
            next(self._ticks)
            self._time_behind_s -= self.trial.tick

    def follow(self, mouse: Mouse) -> None:
        if mouse.target is not None:
            self.trial.move_target(mouse.target)
            self._is_target_moved = True
        self.trial.push(*np.split(np.clip(mouse.push, -MAX_PUSH, MAX_PUSH), 2))

    def overlay(self) -> Overlay:
        slip = np.array(self._slip or [0.0])
        last_second = slip[-round(1 / self.trial.tick) :]
        readouts = {
            "time": f"{self.trial.time:.1f} s",
            "slip, last second": f"{np.sqrt(np.mean(last_second**2)):.1f} °/s RMS",
        }
        if self.trial.world.motion.is_cyclic:
            readouts["frequency"] = f"{self.trial.frequency:.2f} Hz"
        time = self.trial.tick * np.arange(1 - len(slip), 1)
        lines = {"slip": slip, "limit of clear vision": np.full(len(slip), CLEAR_VISION_DEG_S)}
        usual = 80 if self.trial.world.jumps else 98  # Leave out saccades.
        y_range = 0, axis_limit(float(np.percentile(slip, usual)), 8)
        plot = Plot("Retinal slip (°/s)", "s", (-PLOTTED_S, 0), y_range, time, lines)
        eye = self.data.camera("left_eye")
        reach = np.linalg.norm(self.data.body("target").xpos - eye.xpos)
        sight = Sight(eye.xpos.copy(), eye.xpos - reach * eye.xmat[2::3], radius=0.002)
        return Overlay(readouts, [plot], [sight], self._inset(), self._shares())

    def close(self) -> None:
        self.trial.close()

    def _actions(self) -> Iterator[Action]:
        for reflex in self.controller.own_reflexes:
            switch, is_on = partial(self._switch, reflex), partial(self._is_on, reflex)
            yield Action("Reflexes", _REFLEX_KEYS[reflex], _REFLEX_NAMES[reflex], switch, is_on)
        if "freeze" not in self.controller.idle_settings:
            learning = partial(Action, "Internal models")
            yield learning("9", "learning", self._switch_learning, self._learning_state)
            yield learning("F10", "forget", self._forget)
        if self._is_periodic:
            yield Action("Motion", "F8", "slower", partial(self._change_frequency, -FREQUENCY_STEP))
            yield Action("Motion", "F9", "faster", partial(self._change_frequency, FREQUENCY_STEP))
        yield Action("View", "End", "reset target", self._reset_target)

    def _shares(self) -> Meters | None:
        """Each reflex's RMS command over the last second, as a share of the three together."""
        speeds = np.sqrt(np.sum(np.square(self._outputs), axis=(0, 2)))
        shares = dict(zip(REFLEXES, (speeds / max(speeds.sum(), 1e-9)).tolist(), strict=True))
        bars = {
            f"{shares[reflex]:.0%} {_REFLEX_NAMES[reflex]}": shares[reflex]
            for reflex in self.controller.own_reflexes
        }
        return Meters("Each reflex's share of the work", bars) if bars else None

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
                self._outputs.append(self.controller.signals.sum(axis=1))
                yield
            self._start_over()

    def _start_over(self) -> None:
        self.trial.reset()
        self.controller.reset()
        self._is_target_moved = False

    def _reset_target(self) -> None:
        """Give the target back to the stimulus, which takes a new start of the trial."""
        if self._is_target_moved:
            frequency = self.trial.frequency
            self._start_over()
            self._ticks = self._run()
            if self._is_periodic:
                self.trial.frequency = frequency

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

    def _is_on(self, reflex: Reflex) -> bool:
        return reflex in self.controller.reflexes

    def _switch_learning(self) -> None:
        self._learn = not self._learn and not self.controller.frozen

    def _learning_state(self) -> bool | str:
        return "is frozen" if self.controller.frozen else self._learn

    def _change_frequency(self, change: float) -> None:
        highest = max(MAX_FREQUENCY, self.trial.settings.frequency)
        self.trial.frequency = min(max(self.trial.frequency + change, 0.0), highest)

    def _forget(self) -> None:
        reflexes = self.controller.reflexes
        untrained = dataclasses.replace(self._settings, load=None, freeze=False)
        self.controller = prepare_controller(untrained, self.trial)
        self.controller.reflexes = reflexes
