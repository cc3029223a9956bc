"""Turns exact signals into the delayed, noisy readings that a controller sees."""

import math
from collections import deque
from dataclasses import asdict

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from gazelab import rotations
from gazelab.envs.head.settings import Faults, SensorNoise
from gazelab.stabilization.head import Head
from gazelab.stabilization.readings import Readings, Stamped
from gazelab.stabilization.vision import Image, Percept
from gazelab.stimuli.signals import Array

ORIENTATION_ERROR_BAND_HZ = (0.01, 0.05)
_BLOCK = 256
_ROUNDING = 1e-9
_SITE = int(mujoco.mjtObj.mjOBJ_SITE)

Sample = tuple[ArrayLike | None, ...]


class SensorLink:
    """Hands samples over in order, each stamped with the time at which it arrived.

    A sample has `width` values, which were taken together.
    """

    def __init__(
        self, width: int, delay_ms: float, jitter_ms: float, rng: np.random.Generator
    ) -> None:
        self._delay, self._jitter = delay_ms / 1000, jitter_ms / 1000
        self._rng = rng
        self._pending: deque[tuple[float, Sample]] = deque()
        self._last_arrival = -math.inf
        self._latest: list[Stamped | None] = [None] * width

    def send(self, time: float, values: Sample) -> None:
        """Send values that were sampled at `time` (s). None is a missing value."""
        arrival = time + self._delay
        if self._jitter:
            arrival += self._rng.uniform(-self._jitter, self._jitter)
            self._last_arrival = arrival = max(arrival, time, self._last_arrival + 1e-6)
        self._pending.append((arrival, values))

    def receive(self, now: float) -> list[Stamped | None]:
        """Return the newest values to have arrived."""
        pending = self._pending
        while pending and pending[0][0] <= now + _ROUNDING:
            arrival, values = pending.popleft()
            stamp = arrival if arrival < now else now
            self._latest = [None if value is None else Stamped(stamp, value) for value in values]
        return self._latest


class Sensors:
    """The IMU, the encoders and the camera's link to the controller, with their faults."""

    def __init__(
        self,
        data: mujoco.MjData,
        imu_site: int,
        head: Head,
        noise: SensorNoise,
        faults: Faults,
        tick: float,
        rng: np.random.Generator,
    ) -> None:
        noise_rng, self._rng = rng.spawn(2)
        self._errors = ImuErrors(asdict(noise), tick, noise_rng)
        self._encoder_step = math.radians(noise.encoder_step_deg or 0)
        self._data, self._site, self._faults = data, imu_site, faults
        self._body = int(data.model.site_bodyid[imu_site])
        self._mounting = data.model.site_quat[imu_site].copy()
        self._imu_sample: tuple[Array, ...] = ()
        delays, factor = head.delays, 1 + faults.delay_error
        camera_ms = max(factor * delays.camera_ms + faults.camera_delay_error_ms, 0.0)
        jitter = faults.delay_jitter_ms, self._rng
        self._imu = SensorLink(3, factor * delays.imu_ms, *jitter)
        self._encoders = SensorLink(1, factor * delays.encoders_ms, *jitter)
        self._camera = SensorLink(3, camera_ms, *jitter)

    def send_frame(self, time: float, percept: Percept, image: Image | None) -> bool:
        """Send what a frame that was taken at `time` showed, and perhaps the frame itself.

        Returns whether it will arrive whole.
        """
        if self._faults.dropped_frames and self._rng.random() < self._faults.dropped_frames:
            return False
        if "nan-readings" in self._faults.at(time):
            flow = None if percept.flow is None else percept.flow * math.nan
            self._camera.send(time, ((math.nan, math.nan), flow, None))
            return False
        self._camera.send(time, (percept.target, percept.flow, image))
        return True

    def read(self, time: float, angles: Array, shift_end: float | None) -> Readings:
        """Sample the IMU and the encoders (`angles`, rad), and return what has arrived by now."""
        faults, errors = self._faults.at(time), self._errors.draw()
        if "frozen-imu" not in faults or not self._imu_sample:
            self._imu_sample = self._sample_imu(*errors)
        imu = self._imu_sample
        if self._encoder_step:
            angles = np.rint(angles / self._encoder_step) * self._encoder_step
        if "nan-readings" in faults:
            imu, angles = tuple(value * math.nan for value in imu), angles * math.nan
        self._imu.send(time, imu)
        self._encoders.send(time, (angles,))
        gyro, orientation, accelerometer = self._imu.receive(time)
        (encoders,) = self._encoders.receive(time)
        target, flow, image = self._camera.receive(time)
        return Readings(
            time, gyro, orientation, accelerometer, encoders, target, shift_end, flow, image
        )

    def _sample_imu(self, gyro_error: Array, force_error: Array, tilt: Array) -> tuple[Array, ...]:
        """What MuJoCo's gyro, framequat and accelerometer would read at the site, plus errors."""
        data = self._data
        model, velocity, force, orientation = data.model, np.empty(6), np.empty(6), np.empty(4)
        mujoco.mj_objectVelocity(model, data, _SITE, self._site, velocity, 1)
        mujoco.mj_rnePostConstraint(model, data)
        mujoco.mj_objectAcceleration(model, data, _SITE, self._site, force, 1)
        mujoco.mju_mulQuat(orientation, data.xquat[self._body], self._mounting)
        mujoco.mju_mulQuat(orientation, tilt, orientation)
        return velocity[:3] + gyro_error, orientation, force[3:] + force_error


class ImuErrors:
    """Each tick's gyro error, accelerometer error, and orientation error as a quaternion.

    The orientation's error about each world axis is three slow sinusoids whose amplitudes add up
    to the bound. Yaw also drifts at the rate of the gyro's bias.
    """

    def __init__(self, noise: dict[str, float], tick: float, rng: np.random.Generator) -> None:
        self._noise, self._tick, self._rng = noise, tick, rng
        self._bias = math.radians(noise["gyro_bias_deg_s"]) * rng.choice([-1.0, 1.0], 3)
        self._amplitudes = math.radians(noise["orientation_deg"]) * rng.dirichlet(np.ones(3), 3)
        self._rates = math.tau * rng.uniform(*ORIENTATION_ERROR_BAND_HZ, (3, 3))
        self._phases = rng.uniform(0, math.tau, (3, 3))
        self._ticks = 0
        self._drawn: deque[tuple[Array, Array, Array]] = deque()

    def draw(self) -> tuple[Array, Array, Array]:
        if not self._drawn:
            self._draw_block()
        return self._drawn.popleft()

    def _draw_block(self) -> None:
        noise, rng = self._noise, self._rng
        time = self._tick * np.arange(self._ticks, self._ticks + _BLOCK)
        self._ticks += _BLOCK
        waves = self._amplitudes * np.sin(self._rates * time[:, None, None] + self._phases)
        wander = waves.sum(axis=2)
        tilt = np.column_stack([np.sqrt(1 - (wander**2).sum(axis=1) / 4), wander / 2])
        drift = rotations.from_rotation_vector(np.outer(time, [0, 0, self._bias[2]]))
        gyro = self._bias + rng.normal(0, math.radians(noise["gyro_deg_s"]), (_BLOCK, 3))
        force = rng.normal(0, noise["accelerometer_m_s2"], (_BLOCK, 3))
        self._drawn.extend(zip(gyro, force, rotations.multiply(drift, tilt), strict=True))
