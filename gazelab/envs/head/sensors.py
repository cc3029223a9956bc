"""Turns exact signals into the delayed, noisy readings that a controller sees."""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import asdict
from itertools import count

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from gazelab import rotations
from gazelab.envs.head.disturbance import Array
from gazelab.envs.head.settings import NOISE, Faults, TrialSettings
from gazelab.stabilization.head import Head
from gazelab.stabilization.readings import Readings, Stamped

ORIENTATION_ERROR_BAND_HZ = (0.01, 0.05)
_BLOCK = 256
_ROUNDING = 1e-9


class SensorLink:
    """Hands samples over in order, each stamped with the time at which it arrived."""

    def __init__(self, delay_ms: float, faults: Faults, rng: np.random.Generator) -> None:
        self._delay = delay_ms / 1000 * (1 + faults.delay_error)
        self._jitter = faults.delay_jitter_ms / 1000
        self._rng = rng
        self._pending: deque[tuple[float, tuple[ArrayLike, ...]]] = deque()
        self._last_arrival = -math.inf
        self._latest: list[Stamped] = []

    def send(self, time: float, *values: ArrayLike) -> None:
        """Send values that were sampled together at `time` (s)."""
        arrival = time + self._delay
        if self._jitter:
            arrival += self._rng.uniform(-self._jitter, self._jitter)
            arrival = max(arrival, time, self._last_arrival + 1e-6)
        self._last_arrival = arrival
        self._pending.append((arrival, values))

    def receive(self, now: float) -> list[Stamped]:
        """Return the newest values to have arrived; none before the first."""
        while self._pending and self._pending[0][0] <= now + _ROUNDING:
            arrival, values = self._pending.popleft()
            self._latest = [Stamped(min(arrival, now), value) for value in values]
        return self._latest


class Sensors:
    """The IMU, the encoders and the camera's link to the controller, with their faults."""

    def __init__(
        self,
        data: mujoco.MjData,
        settings: TrialSettings,
        head: Head,
        tick: float,
        rng: np.random.Generator,
    ) -> None:
        overrides = {key: size for key, size in asdict(settings.noise).items() if size is not None}
        described = {"encoder_step_deg": head.encoder_step_deg} if head.encoder_step_deg else {}
        noise = asdict(NOISE[settings.sensors]) | described | overrides
        noise_rng, self._rng = rng.spawn(2)
        self._errors = _imu_errors(noise, tick, noise_rng)
        self._encoder_step = math.radians(noise["encoder_step_deg"])
        self._faults = settings.faults
        self._gyro = data.sensor("gyro").data
        self._accelerometer = data.sensor("accelerometer").data
        self._orientation = data.sensor("orientation").data
        self._imu_sample: tuple[Array, ...] = ()
        self._imu, self._encoders, self._camera = (
            SensorLink(delay, settings.faults, self._rng)
            for delay in (head.delays.imu_ms, head.delays.encoders_ms, head.delays.camera_ms)
        )

    def send_frame(self, time: float, direction: tuple[float, float] | None) -> None:
        """Send the tracker's (u, v) for a frame taken at `time`, or None if it saw no target."""
        if self._faults.dropped_frames and self._rng.random() < self._faults.dropped_frames:
            return
        if "nan-readings" in self._faults.at(time):
            direction = (math.nan, math.nan)
        self._camera.send(time, *([] if direction is None else [direction]))

    def read(self, time: float, angles: Array) -> Readings:
        """Sample the IMU and the encoders (`angles`, rad), and return what has arrived by now."""
        faults = self._faults.at(time)
        gyro_error, accelerometer_error, orientation_error = next(self._errors)
        if "frozen-imu" not in faults or not self._imu_sample:
            orientation = np.empty(4)
            mujoco.mju_mulQuat(orientation, orientation_error, self._orientation)
            gyro = self._gyro + gyro_error
            self._imu_sample = (gyro, orientation, self._accelerometer + accelerometer_error)
        imu = self._imu_sample
        if self._encoder_step:
            angles = np.rint(angles / self._encoder_step) * self._encoder_step
        if "nan-readings" in faults:
            imu, angles = tuple(value * math.nan for value in imu), angles * math.nan
        self._imu.send(time, *imu)
        self._encoders.send(time, angles)
        return Readings(
            time,
            *(self._imu.receive(time) or (None, None, None)),
            *(self._encoders.receive(time) or (None,)),
            *self._camera.receive(time),
        )


def _imu_errors(
    noise: dict[str, float], tick: float, rng: np.random.Generator
) -> Iterator[tuple[Array, Array, Array]]:
    """Yield each tick's gyro error, accelerometer error, and orientation error as a quaternion.

    The orientation's error about each world axis is three slow sinusoids whose amplitudes add up
    to the bound. Yaw also drifts at the rate of the gyro's bias.
    """
    bias = math.radians(noise["gyro_bias_deg_s"]) * rng.choice([-1.0, 1.0], 3)
    amplitudes = math.radians(noise["orientation_deg"]) * rng.dirichlet(np.ones(3), 3)
    rates = math.tau * rng.uniform(*ORIENTATION_ERROR_BAND_HZ, (3, 3))
    phases = rng.uniform(0, math.tau, (3, 3))
    for first in count(0, _BLOCK):
        time = tick * np.arange(first, first + _BLOCK)
        wander = (amplitudes * np.sin(rates * time[:, None, None] + phases)).sum(axis=2)
        tilt = np.column_stack([np.sqrt(1 - (wander**2).sum(axis=1) / 4), wander / 2])
        drift = np.zeros((_BLOCK, 4))
        drift[:, 0], drift[:, 3] = np.cos(bias[2] * time / 2), np.sin(bias[2] * time / 2)
        yield from zip(
            bias + rng.normal(0, math.radians(noise["gyro_deg_s"]), (_BLOCK, 3)),
            rng.normal(0, noise["accelerometer_m_s2"], (_BLOCK, 3)),
            rotations.multiply(drift, tilt),
            strict=True,
        )
