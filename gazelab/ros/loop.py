"""The node's control loop, which stops the joints whenever it cannot steer them."""

import math
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from gazelab.errors import InputError
from gazelab.kernels import Array
from gazelab.ros.inputs import Inputs
from gazelab.ros.settings import NodeSettings
from gazelab.stabilization.calibration.controller import Calibration
from gazelab.stabilization.command import Command
from gazelab.stabilization.factory import make_controller
from gazelab.stabilization.head import load_head, save_head

Commands = dict[str, list[float]]
"""The values for the forward controller of each kind of joint, "position" and "velocity"."""

SETTLING_TIME = 2.0
"""After a calibration its controller runs on for this many seconds, to bring the joints to rest."""


class ControlLoop:
    """A controller, its inputs and a watchdog.

    Attributes:
        head: The description.
        inputs: Takes the messages.
        groups: For each kind of command that the head has, its joints in the order of the message.
        stop_reason: Why the joints are stopped, or None while the controller steers them.
    """

    def __init__(self, settings: NodeSettings) -> None:
        assert settings.head is not None
        settings.check_outputs()
        self.head = head = load_head(settings.head)
        if head.saccades:
            raise InputError(
                f"{settings.head}: a forward controller makes no saccades. Drop that key."
            )
        self._names = [joint.name for joint in head.joints]
        order = settings.command_order or self._names
        if sorted(order) != sorted(self._names):
            raise InputError(f"command_order must name each of {', '.join(self._names)} once.")
        kind_of = {joint.name: joint.command for joint in head.joints}
        kinds = sorted(set(kind_of.values()))
        self.groups = {kind: [name for name in order if kind_of[name] == kind] for kind in kinds}
        self._is_position = np.array([joint.command == "position" for joint in head.joints])

        self._settings, self._controller = settings, make_controller(settings.controller, head)
        if settings.load_models:
            self._controller.load(settings.load_models)
        if settings.save_models:  # A controller that has none refuses now, and not at shutdown.
            with tempfile.TemporaryDirectory() as folder:
                self._controller.save(Path(folder, "models.npz"))
        self.inputs = Inputs(head, settings)
        self.stop_reason: str | None = "starting"
        self._sent: Array | None = None
        self._now, self._calibration_end = -math.inf, math.inf

    def warm_up(self) -> None:
        self.inputs.warm_up()
        self._controller.warm_up()

    @property
    def health(self) -> str:
        """The text "ok", why the joints are stopped, or what the controller complains of."""
        return self.stop_reason or self._controller.health

    @property
    def is_finished(self) -> bool:
        """Whether a calibration has ended, and the joints have had time to come to rest."""
        return self._now >= self._calibration_end + SETTLING_TIME

    def tick(self, now: float) -> Commands:
        """The commands for this period. After a stop the controller starts a new trial."""
        if now < self._now:
            self.inputs.reset()
        is_late, self._now = now - self._now > self._settings.timeout_s + self.head.period, now
        if silence := self.inputs.silence(now):
            return self.stop(silence)
        if is_late and self.stop_reason is None:
            return self.stop("the node fell behind its control rate")
        controller = self._controller
        if self.stop_reason is not None:
            if self._calibration_end < math.inf:  # A reset would discard what it has measured.
                return self.stop(self.stop_reason)
            controller.reset()
        self.stop_reason = None
        answer: Any = controller(self.inputs.readings(now), None, self._settings.learn)
        command = np.array(answer.velocities if isinstance(answer, Command) else answer, float)
        if command.shape != self._is_position.shape or not np.isfinite(command).all():
            raise InputError(
                f"The controller returned {command}, not a finite number for each joint."
            )
        if isinstance(controller, Calibration) and controller.done:
            self._calibration_end = min(self._calibration_end, now)
        self._sent = command
        return self._grouped(command)

    def stop(self, reason: str) -> Commands:
        """Commands that stop the joints: no velocity, and for a position joint a fixed set point.

        That is where its encoder last read or, if the encoders are silent, its last set point.
        A position joint that has had no command yet gets none.
        """
        if self._sent is not None and self.stop_reason is None:
            encoders = self.inputs.readings(self._now).encoders
            is_known = self.inputs.topics["joint_states"].is_alive(self._now)
            if encoders is not None and is_known:
                offset = np.radians([joint.offset_deg for joint in self.head.joints])
                gain = np.array([joint.gain for joint in self.head.joints])
                self._sent = (np.asarray(encoders.value) - offset) / gain + offset
        self.stop_reason = reason
        if self._sent is None:
            return {k: [0.0] * len(names) for k, names in self.groups.items() if k == "velocity"}
        return self._grouped(np.where(self._is_position, self._sent, 0.0))

    def save(self) -> str | None:
        """Write what the settings ask for, and say so. Stop the joints first, since it is slow."""
        controller, settings = self._controller, self._settings
        if isinstance(controller, Calibration) and settings.save_head:
            if not controller.done:
                raise InputError("The calibration was interrupted, so no head file was written.")
            save_head(controller.result(), settings.save_head)
            remark = "" if controller.health == "ok" else f" Note: {controller.health}."
            return f"The measured head is in {settings.save_head}.{remark}"
        if settings.save_models:
            controller.save(settings.save_models)
            return f"The internal models are in {settings.save_models}."
        return None

    def _grouped(self, command: Array) -> Commands:
        values = dict(zip(self._names, command.tolist(), strict=True))
        return {kind: [values[name] for name in names] for kind, names in self.groups.items()}
