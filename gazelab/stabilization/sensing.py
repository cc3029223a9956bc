"""Checks one sensor's readings, and accepts only those that are new, finite and plausible."""

import math
from collections import deque

import numpy as np
from numpy.typing import ArrayLike

from gazelab.errors import InputError
from gazelab.kernels import Array
from gazelab.stabilization.readings import Stamped

LATE = 0.025
"""Seconds for which the last reading is still used when the next one is overdue."""
EXTRA_HOLD = 0.04
"""Seconds that are added to that by a controller which cannot forecast across a gap."""
NOISE_SAMPLES, LEAST_NOISE = 16, 1e-7
"""A sensor's noise is judged on this many readings, and anything smaller is rounding."""
PLAUSIBLE = {
    "joint": (0, 25),
    "target": (0, 2.2),
    "gyro": (0, 40),
    "flow": (0, 40),
    "orientation": (0.5, 2),
    "accelerometer": (0, 200),
}
"""The bounds on the Euclidean length of each kind of reading, in SI units."""


class Sensor:
    """The state of one stream of readings.

    Attributes:
        value: The last good reading.
        stamp: When it arrived.
        is_new: Whether it came with this tick.
        is_current: Whether it is recent enough to act on.
        length: Its Euclidean length.
        last_heard: When the last plausible reading arrived, even if it was a frozen one.
        is_repeating: Whether that reading was the same as the one before it, bit for bit.
        is_frozen: Whether it is taken to come from a stuck device.
        delay: The time from a sample to its arrival, in seconds.
        hold: Seconds for which a reading counts as current.
        latency: The mean time from a sample to the tick that uses it, in seconds.
    """

    def __init__(
        self,
        name: str,
        size: int,
        delay_ms: float,
        period: float,
        can_freeze: bool = False,
    ) -> None:
        """`name` is a key of `PLAUSIBLE`. Only a sensor that `can_freeze` is suspected when it
        repeats itself: encoders and trackers do that whenever nothing moves."""
        self._name, self._shape, self._can_freeze = name, (size,), can_freeze
        self._shortest, self._longest = PLAUSIBLE[name]
        self._recent: deque[list[float]] = deque(maxlen=NOISE_SAMPLES)
        self.hold = period + LATE
        self._count = 0
        self._mean_wait = 0.0
        self.delay = self.latency = delay_ms / 1000
        self.value: Array = np.zeros(size)
        self.length = 0.0
        self.stamp = self.last_heard = -math.inf
        self.is_new = self.is_current = self.is_repeating = self.is_frozen = False

    def set_delay(self, delay_ms: float) -> None:
        self.delay = delay_ms / 1000
        self.latency = self.delay + self._mean_wait

    def update(self, reading: Stamped | None, now: float, is_contradicted: bool = False) -> None:
        """Take the newest reading. `is_contradicted` says that it should not be repeating."""
        self.is_new = False
        if reading is not None and self.last_heard < (stamp := reading.time):
            if self._count == 0 and abs(stamp - now) > 60:
                raise InputError(
                    f"The {self._name} reading is stamped {stamp} s, but the time is {now} s. "
                    "Use one clock for both, in seconds."
                )
            if stamp <= now + LATE:
                self._accept(np.array(reading.value, float), stamp, is_contradicted)
        wait = now - self.stamp
        self.is_current = self.is_new or wait <= self.hold
        if self.is_current:
            self._note_wait(wait)

    def assume(self, value: ArrayLike, stamp: float, now: float) -> None:
        """Take a value that was worked out rather than read, and so needs no check."""
        self.value, self.is_new, self.is_current = np.array(value, float), True, True
        self.stamp = self.last_heard = stamp
        self._note_wait(now - stamp)

    def _note_wait(self, wait: float) -> None:
        if self._count < 200:
            self._count += 1
        self._mean_wait += ((wait if wait < 0.2 else 0.2) - self._mean_wait) / self._count
        self.latency = self.delay + self._mean_wait

    def _accept(self, value: Array, stamp: float, is_contradicted: bool) -> None:
        if value.shape != self._shape:
            raise InputError(
                f"The {self._name} reading has shape {value.shape}, not {self._shape}."
            )
        values = value.tolist()
        length = math.hypot(*values)
        if not self._shortest <= length <= self._longest:
            return
        self.last_heard = stamp
        if self._can_freeze:
            recent = self._recent
            self.is_repeating = values == recent[-1] if recent else False
            self.is_frozen = self.is_repeating and (
                self.is_frozen or is_contradicted or _is_noisy(recent)
            )
            if self.is_frozen:
                return
            recent.append(values)
        self.value, self.length, self.stamp, self.is_new = value, length, stamp, True


def _is_noisy(readings: deque[list[float]]) -> bool:
    """Whether any axis has noise. Fourth differences of noise change sign far more than motion."""
    if len(readings) < NOISE_SAMPLES or readings[-1] == readings[-2]:
        return False  # If the last reading was also a repeat, it has been judged already.
    differences = np.diff(readings, 4, axis=0)
    changes_sign = differences[1:] * differences[:-1] < -(LEAST_NOISE**2)
    return bool((changes_sign.mean(axis=0) > 0.5).any())
