"""Signals: functions of time in seconds. These are classes, so that a trial can be pickled."""

import bisect
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

T = TypeVar("T")
Array = NDArray[np.float64]
Signal = Callable[[float], T]


@dataclass(frozen=True)
class Constant(Generic[T]):
    value: T

    def __call__(self, time: float) -> T:
        return self.value


@dataclass(frozen=True)
class Ramp:
    """It rises from 0 by `slope` each second."""

    slope: float

    def __call__(self, time: float) -> float:
        return self.slope * time


@dataclass(frozen=True)
class Delayed(Generic[T]):
    """A signal whose own time starts at `start` seconds."""

    signal: Signal[T]
    start: float

    def __call__(self, time: float) -> T:
        return self.signal(time - self.start)


@dataclass(frozen=True)
class Piecewise(Generic[T]):
    """Each of `signals` from its time in `starts`, which rise from 0. The last one goes on."""

    starts: Sequence[float]
    signals: Sequence[Signal[T]]

    def __call__(self, time: float) -> T:
        return self.signals[bisect.bisect_right(self.starts, time + 1e-9) - 1](time)


class Wandering:
    """Smooth noise between 0.01 and 0.12 Hz, whose values are uniform from `low` to `high`."""

    def __init__(self, low: float, high: float, rng: np.random.Generator) -> None:
        self._low, self._span = low, high - low
        self._rates = math.tau * rng.uniform(0.01, 0.12, 16)
        self._phases = rng.uniform(0, math.tau, 16)

    def __call__(self, time: float) -> float:
        # A sum of n sinusoids is nearly normal, with variance n / 2.
        total = np.sin(self._rates * time + self._phases).sum()
        return self._low + self._span * (1 + math.erf(total / math.sqrt(len(self._rates)))) / 2


def as_signal(value: Any) -> Signal[Any]:
    """A function of time as it is, and anything else as a `Constant`."""
    return value if callable(value) else Constant(value)


def interpolate(samples: Array, interval: float, time: float) -> Array:
    """Read, along straight lines, rows that are `interval` apart from 0. The last one lasts."""
    place = min(time / interval, len(samples) - 1)
    row = min(int(place), len(samples) - 2)
    before: Array = samples[row]
    return before + (place - row) * (samples[row + 1] - before)


def staircase(values: Sequence[T], duration: float) -> Signal[T]:
    """Each value in turn, for `duration` seconds."""
    return Piecewise([duration * i for i in range(len(values))], [Constant(v) for v in values])
