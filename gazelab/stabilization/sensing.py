"""Screens one sensor's readings: only new, finite and plausible values get through."""

import math

import numpy as np

from gazelab.errors import InputError
from gazelab.stabilization.kernels import Array
from gazelab.stabilization.readings import Stamped

LATE = 0.025
"""How long a reading stands in for an overdue one, in seconds."""


class Sensor:
    """The state of one stream of readings.

    Attributes:
        value: The last good reading.
        stamp: When it arrived.
        is_new: Whether it came with this tick.
        is_current: Whether it is recent enough to act on.
        latency: The mean time from a sample to the tick that uses it, in seconds.
    """

    def __init__(
        self,
        name: str,
        size: int,
        lengths: tuple[float, float],
        delay_ms: float,
        period: float,
        can_freeze: bool = False,
    ) -> None:
        """`lengths` bounds a plausible reading's length. If the sensor `can_freeze`, a reading that
        repeats the last to the bit is taken for a stuck device, since a live one has noise."""
        self._name, self._lengths, self._can_freeze = name, lengths, can_freeze
        self._values: list[float] = []
        self._hold = period + LATE
        self._count = 0
        self._wait = 0.0
        self.delay = delay_ms / 1000
        self.value: Array = np.zeros(size)
        self.stamp = -math.inf
        self.is_new = self.is_current = False

    @property
    def latency(self) -> float:
        return self.delay + self._wait

    def update(self, reading: Stamped | None, now: float) -> None:
        self.is_new = False
        if reading is not None and self.stamp < reading.time:
            if self._count == 0 and abs(reading.time - now) > 60:
                raise InputError(
                    f"The {self._name} reading is stamped {reading.time} s, but the time is "
                    f"{now} s. Use one clock for both, in seconds."
                )
            if reading.time <= now + LATE:
                self._accept(np.array(reading.value, float), reading.time)
        self.is_current = self.is_new or now - self.stamp <= self._hold
        if self.is_current:
            self._count = min(self._count + 1, 200)
            self._wait += (min(now - self.stamp, 0.2) - self._wait) / self._count

    def _accept(self, value: Array, stamp: float) -> None:
        if value.shape != self.value.shape:
            raise InputError(
                f"The {self._name} reading has shape {value.shape}, not {self.value.shape}."
            )
        values = value.tolist()
        is_plausible = self._lengths[0] <= math.hypot(*values) <= self._lengths[1]
        if is_plausible and not (self._can_freeze and values == self._values):
            self.value, self._values, self.stamp, self.is_new = value, values, stamp, True
