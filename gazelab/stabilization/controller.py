"""The interface that every controller has, and the controller that does nothing."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from gazelab.errors import InputError
from gazelab.stabilization.command import Command
from gazelab.stabilization.head import Head
from gazelab.stabilization.readings import Direction, Readings
from gazelab.stabilization.settings import REFLEXES, TERMS, ControllerSettings, Reflex

if TYPE_CHECKING:
    from gazelab.stabilization.saccade_trigger import SaccadeTrigger

Array = NDArray[np.float64]
Goal = Direction


class Controller:
    """Turns readings into joint commands. Subclass it, and override `__call__`.

    Args:
        head: The description of the head that it drives.
        settings: Its reflexes, lesion and gains. By default, every reflex with the tuned gains.

    Attributes:
        reflexes: The reflexes that are on. It may be set between ticks.
        signals: The last tick's output of each reflex (VCR, VOR, OKR) and term (PD, LWPR,
            Purkinje) as an angular velocity about the head's x, y and z; rad/s, shape (3, 3, 3).
        lesion: Whether the internal models are silenced. It may be set between ticks.
        frozen: Whether `freeze` has been called.
        idle_settings: The settings that this class ignores, which the commands therefore refuse.
    """

    signals: Array = np.zeros((len(REFLEXES), len(TERMS), 3))
    idle_settings: frozenset[str] = frozenset()
    _trigger: "SaccadeTrigger | None" = None
    _held: Array | None = None

    def __init__(self, head: Head, settings: ControllerSettings | None = None) -> None:
        self.head = head
        self.settings = settings or ControllerSettings()
        self.reflexes = self.settings.reflexes
        self.signals = np.zeros_like(Controller.signals)
        self.lesion = self.settings.lesion
        self.frozen = False
        if head.saccades:
            from gazelab.stabilization.saccade_trigger import SaccadeTrigger  # It loads numba.

            self._trigger = SaccadeTrigger(head)

    def __call__(self, readings: Readings, goal: Goal | None = None, learn: bool = True) -> Array:
        """Return a command for each of the head's joints, shape (joints,).

        It is a velocity in rad/s or, for a joint with `command = "position"`, a set point in rad.

        Args:
            readings: The newest reading of each sensor. Call once every `head.period`.
            goal: Where to look: azimuth (to the right) and elevation (up) in space, in radians
                from the base's heading at the start. With None the gaze rests on the tracked
                target, or stays where it is if there is none.
            learn: Whether the internal models learn from this tick.
        """
        return self._hold(readings)

    def decide(self, readings: Readings, goal: Goal | None = None, learn: bool = True) -> Command:
        """Return the whole `Command`: the velocities of `__call__`, and any gaze shift.

        Trials call this in place of `__call__`, with the same arguments. On a head that makes
        `saccades`, and with no goal, a target that jumps gets a shift and at most one correction.
        A subclass that makes its own shifts may return a `Command` from `__call__` instead.
        """
        shift = None
        if self._trigger is not None:
            shift, duration = self._trigger(readings, may_shift=goal is None)
            if duration is not None:
                self.shift_gaze(duration)
        answer: Any = self(readings, goal, learn)
        return answer if isinstance(answer, Command) else Command(answer, shift)

    @property
    def own_reflexes(self) -> tuple[Reflex, ...]:
        """The reflexes that it has. To switch any other in `reflexes` changes nothing."""
        return () if "reflexes" in self.idle_settings else REFLEXES

    @property
    def health(self) -> str:
        """The text "ok", or a short reason why the controller cannot do its work."""
        return "ok"

    def warm_up(self) -> None:
        """Compile and load everything now, so that no later tick waits for that."""

    def reset(self) -> None:
        """Start a new trial: forget the motion so far and keep what has been learned."""
        self._held = None

    def shift_gaze(self, duration: float) -> None:
        """Announce that something else, such as a saccade, moves the eye for `duration` seconds.

        Call it on the tick on which that movement starts, and add the movement to the command.
        A call during the movement revises how long it has left.
        """

    def freeze(self) -> None:
        """Stop learning for good, and run on what has been learned."""
        self.frozen = True

    def save(self, path: str | Path) -> None:
        """Write the internal models to a file."""
        raise InputError(_NO_MODELS.format(verb="save"))

    def load(self, path: str | Path) -> None:
        """Replace the internal models with those in a file written by `save`."""
        raise InputError(_NO_MODELS.format(verb="load"))

    def _hold(self, readings: Readings) -> Array:
        """No velocity, and for a position servo the set point that keeps its first angle."""
        if self._held is not None:
            return self._held.copy()
        joints = self.head.joints
        zeros = angles = np.radians([joint.offset_deg for joint in joints])
        encoders = None if readings.encoders is None else np.array(readings.encoders.value, float)
        if encoders is not None and encoders.shape == zeros.shape and np.isfinite(encoders).all():
            angles = encoders
        held: Array = zeros + (angles - zeros) / [joint.gain for joint in joints]
        held[[joint.command == "velocity" for joint in joints]] = 0.0
        self._held = held.copy() if angles is encoders else None
        return held


class HoldStill(Controller):
    """The controller `none`: it holds every joint, and makes no saccades."""

    idle_settings = frozenset(
        {"reflexes", "lesion", "eligibility_trace", "gains", "freeze", "guard"}
    )

    def decide(self, readings: Readings, goal: Goal | None = None, learn: bool = True) -> Command:
        return Command(self(readings, goal, learn))


_NO_MODELS = "This controller has no internal models to {verb}. Use predictive, cerebellar or rls."
