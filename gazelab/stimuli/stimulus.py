"""What happens to a head during a trial."""

import dataclasses
import itertools
import math
from typing import Any, NamedTuple

from numpy.typing import ArrayLike

from gazelab.errors import InputError
from gazelab.stimuli.body_motion import BodyMotion
from gazelab.stimuli.signals import Constant, Delayed, Piecewise, Signal, as_signal

SIGNALS = ("frequency", "pace", "target", "light", "lens", "goal", "surround")


@dataclasses.dataclass(frozen=True)
class Stimulus:
    """The world as signals of time. Each is a constant, or a function of the time in seconds.

    Whatever is left as None stays as the trial's settings have it.

    Attributes:
        motion: The path of the head's base, such as a `BasePose` or a `Trajectory`. It decides the
            rig.
        frequency: Of the platform or the torso, in Hz. The rig takes it up in about 50 ms.
        pace: How fast the motion runs: 1 as it is, and 0 stopped.
        target: The target's offset from its place ahead of the eyes, as x forward, y left and
            z up in the room, or along a course that carries it; in m, shape (3,).
        light: Whether the camera sees anything.
        lens: The magnification of spectacles on the head.
        goal: Where the controller is told to look, as azimuth and elevation in rad. A function
            may return None, for no goal.
        duration: In s. With `phases` it is their sum, unless it is given.
        phases: A timeline. During each `Phase`, its signals replace those above.
        jumps: Whether the target jumps, so that slip is scored between its jumps.
        name: A few words for reports and films.
        surround: The azimuth of the drum (rad, to the right), with the scene "drum".
    """

    motion: BodyMotion | None = None
    frequency: Signal[float] | float | None = None
    pace: Signal[float] | float | None = None
    target: Signal[ArrayLike] | ArrayLike | None = None
    light: Signal[bool] | bool | None = None
    lens: Signal[float] | float | None = None
    goal: Signal[tuple[float, float] | None] | tuple[float, float] | None = None
    duration: float | None = None
    phases: tuple["Phase", ...] | list["Phase"] = ()
    jumps: bool | None = None
    name: str | None = None
    surround: Signal[float] | float | None = None

    def __post_init__(self) -> None:
        if self.duration is not None and not self.duration > 0:
            raise InputError(f"A stimulus must last longer than 0 s, not {self.duration}.")
        for name, duration, stimulus in self.phases:
            if not 0 < duration < math.inf:
                raise InputError(f"The phase {name!r} must last longer than 0 s, not {duration}.")
            if stimulus.motion or stimulus.duration or stimulus.phases:
                raise InputError(
                    f"The phase {name!r} may set only {', '.join(SIGNALS)}. Give the motion and "
                    "the phases to the whole stimulus, and stop the motion with pace=0."
                )

    def over(self, background: "World") -> "World":
        """The background, with all that this stimulus sets in place of its own."""
        given: dict[str, Any] = {
            name: as_signal(value) if name in SIGNALS else value
            for name in (*SIGNALS, "motion", "duration", "jumps", "name")
            if (value := getattr(self, name)) is not None
        }
        world = background._replace(**given)
        if self.phases:
            world = _with_phases(world, self.phases)
            world = world._replace(duration=self.duration or world.duration)
        sets_frequency = any(s.frequency is not None for s in (self, *(p[2] for p in self.phases)))
        if sets_frequency and not world.motion.is_cyclic:
            raise InputError("Only the platform and the torso have a frequency. Set the pace.")
        return world._replace(duration=min(world.duration, world.motion.duration))


class Phase(NamedTuple):
    """A named stretch of a timeline.

    Attributes:
        name: What `Trial.phase` says meanwhile.
        duration: In s.
        stimulus: The signals that it sets. Their time starts from 0 with the phase.
    """

    name: str
    duration: float
    stimulus: Stimulus = Stimulus()


class World(NamedTuple):
    """A `Stimulus` with nothing left unset, in which every signal is a function of time."""

    motion: BodyMotion
    duration: float
    name: str
    frequency: Signal[float] = Constant(1.0)
    pace: Signal[float] = Constant(1.0)
    target: Signal[ArrayLike] = Constant((0.0, 0.0, 0.0))
    light: Signal[bool] = Constant(True)
    lens: Signal[float] = Constant(1.0)
    goal: Signal[tuple[float, float] | None] = Constant(None)
    surround: Signal[float] = Constant(0.0)
    phases: tuple[str, ...] = ()
    phase: Signal[int] = Constant(0)
    """The present one of `phases`, counted from 0."""
    jumps: bool = False

    @property
    def steady_frequency(self) -> float | None:
        """The frequency (Hz) of a motion that repeats at one frequency, and otherwise None."""
        is_steady = self.motion.is_cyclic and isinstance(self.frequency, Constant)
        return self.frequency(0.0) if is_steady else None


def _with_phases(world: World, phases: tuple[Phase, ...] | list[Phase]) -> World:
    *starts, end = itertools.accumulate((duration for _, duration, _ in phases), initial=0.0)
    signals: dict[str, Any] = {"phase": Piecewise(starts, [*map(Constant, range(len(phases)))])}
    for name in SIGNALS:
        values = [getattr(stimulus, name) for _, _, stimulus in phases]
        if any(value is not None for value in values):
            pieces = [
                getattr(world, name) if value is None else Delayed(as_signal(value), start)
                for value, start in zip(values, starts, strict=True)
            ]
            signals[name] = Piecewise(starts, pieces)
    return world._replace(duration=end, phases=tuple(phase[0] for phase in phases), **signals)
