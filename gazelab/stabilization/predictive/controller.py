"""The default controller. docs/controllers.md explains how its parts fit together."""

import functools
import math
from pathlib import Path

import numpy as np

from gazelab.kernels import Array
from gazelab.kernels.aside import compiling_aside
from gazelab.stabilization import gains, model_file
from gazelab.stabilization.controller import Goal
from gazelab.stabilization.guard import drive_fit, supervisor
from gazelab.stabilization.head import Head, icub_head
from gazelab.stabilization.image_motion import ImageMotion
from gazelab.stabilization.predictive import filter_bank, forecast, reflexes
from gazelab.stabilization.predictive.chatter import Chatter
from gazelab.stabilization.predictive.filter_bank import ROTATION, VISION
from gazelab.stabilization.predictive.forecast import OUTPUT_SHAPE, Forecast
from gazelab.stabilization.predictive.reflexes import IN_IMAGE, IN_SPACE, KEPT
from gazelab.stabilization.predictive.self_motion import MOTION, sense_motion
from gazelab.stabilization.predictive.vor_gain import VorGain
from gazelab.stabilization.reflex_controller import ReflexController
from gazelab.stabilization.settings import ControllerSettings

REACH_TIME, LONGEST_REACH = 0.01, 5
"""Seconds in which the gaze is brought to the wanted velocity. It is lengthened, by at most this
factor, after chatter or after harm that has no known cause. A drive that is not as described rings
when it is driven hard."""
FOLLOWING_TIME = 2.0
"""Seconds after a gaze shift in which the neck follows it. The VOR's gain does not learn in
that time, because it would mistake the parallax of so short a turn for an error of gain."""
UNIT_GAIN, NO_GAIN = np.ones(3), np.zeros(3)

Aim = tuple[int, tuple[float, float]]
"""Where the aim is, and its azimuth and elevation there."""


class Predictive(ReflexController):
    """Cancels the disturbance that it forecasts for the moment its command will act.

    Attributes:
        filters: The adaptive filters.
        vor: The VOR's adaptive gain. With `filters` it is all that is learned.
    """

    tuning, gains_type = "predictive", gains.PredictiveGains
    gains: gains.PredictiveGains
    idle_settings = frozenset({"eligibility_trace"})
    learns = True

    def __init__(self, head: Head, settings: ControllerSettings | None = None) -> None:
        self.vor = VorGain(head.period)
        super().__init__(head, settings)

    def make_models(self) -> None:
        self.filters = filter_bank.make_filters(self.gains, self.head.period)

    def model_arrays(self) -> list[np.ndarray]:
        return list(self.filters.view(np.uint8))

    def forget_vision(self) -> None:
        self._forecast.forget_vision()
        self._image.interrupt()
        if not self.frozen:
            visual = slice(VISION.start, None)
            for array, kept in zip(
                self.model_arrays()[visual], self._remembered[visual], strict=True
            ):
                array[...] = kept

    def look_ahead(self) -> None:
        self._motion["has_aim"] = False

    def restart(self) -> None:
        period, k = self.head.period, self.gains
        self.vor.reset()
        catch_up = k.catch_up if self.chain.has_eyes else k.neck_catch_up
        self._forecast = Forecast(k, period, catch_up, self.chain.has_eyes)
        self._image = ImageMotion(period)
        self._motion = np.zeros(1, MOTION)
        self._reflexes = state = np.zeros(1, reflexes.REFLEX_STATE)
        for name in reflexes.GAINS:
            state[name] = vars(k)[name]
        state["neck_memory"] = memory = math.exp(-period / k.neck_smoothing_s)
        state["listing"] = self.head.listing
        self._neck_time = self.efference.lag[0] + period / 2 + period * memory / (1 - memory)
        self._chatter, self._catch_up = Chatter(len(self.head.chain)), catch_up
        self._set_reach_time(max(period, REACH_TIME) * (1 + 2 * self.caution))

    def _set_reach_time(self, seconds: float) -> None:
        period = self.head.period
        self._reach_time = min(seconds, LONGEST_REACH * max(period, REACH_TIME))
        # Slip depends on the mean velocity in a tick, so the eye overshoots by a fraction of its
        # present error. This is the same as aiming at a blend of the forecasts for later and now.
        self._reflexes["lead_gain"] = lead_gain = (1 + self._catch_up) * period / self._reach_time
        self._look_ahead = period / lead_gain
        # A drive's velocity rises on a concave curve, so its mean leads its ends by T² / 12 τ.
        early = min(period / (12 * self.efference.lag[-1]), 0.5) * self.chain.has_eyes
        self._reflexes["last_gain"] = 1 / (1 / lead_gain + early)

    def load_kernels(self) -> None:
        _load_kernels()

    def respond(self, goal: Goal | None, learn: bool) -> None:
        has_vor = "vor" in self.reflexes or (not self.chain.has_eyes and "vcr" in self.reflexes)
        vor_gain = (UNIT_GAIN if self.lesion else self.vor.gain) if has_vor else NO_GAIN
        self._sense_motion(vor_gain)
        aim, age = self._read_camera(goal, learn and has_vor and not self.lesion)
        times = (
            self.gyro.latency,
            age + self.head.period / 2,
            self._reach_time,
            0.0,
            self._neck_time,
        )
        expected = self._forecast.step(self.filters, times, vor_gain, learn, self.lesion)
        self._act(expected, vor_gain, aim)
        if not self.chain.has_eyes and self._chatter(self.efference.velocities):
            self._set_reach_time(2 * self._reach_time)

    def save(self, path: str | Path) -> None:
        arrays = {"vor_gain": self.vor.gain, **filter_bank.to_arrays(self.filters)}
        model_file.write(path, "predictive", self.described, arrays)

    def load(self, path: str | Path) -> None:
        arrays, vor = model_file.read(path, "predictive", self.described), VorGain(self.head.period)
        model_file.fill({"vor_gain": vor.gain}, arrays, path)
        model_file.require((vor.gain > 0).all(), path)
        filters = filter_bank.from_arrays(arrays, self.gains, self.head.period, path)
        self.filters, self.vor = filters, vor
        self.remember()

    def _body(self) -> tuple[np.ndarray, ...]:
        """The records that both kernels work on."""
        efference, imu, attitude = self.efference, self.imu.state, self.attitude.state
        return self._motion, imu, attitude, self.chain.state, efference.state, efference.joints

    def _sense_motion(self, vor_gain: Array) -> None:
        is_dark = vor_gain is not NO_GAIN and not self.target.is_current
        times = self.encoders.latency, self._look_ahead
        filled = self._forecast.sample, self._forecast.cameras
        self._image.turn(*sense_motion(*self._body(), *filled, vor_gain, *times, is_dark))

    def _read_camera(self, goal: Goal | None, teaches_vor: bool) -> tuple[Aim, float]:
        """Fill in the visual channels. Returns the aim, and those channels' age (s)."""
        image, now, target, gyro_age = self._image, self.now, self.target, self.gyro.latency
        sample = self._forecast.sample
        self.pass_frame(image, goal)
        place = image.align(now - gyro_age, now - self.encoders.latency)
        age = max(gyro_age, self.encoders.latency, target.delay) + 1 / self.head.camera.rate_hz
        sample[VISION.start], sample[VISION.start + 1] = pitch, yaw = image.rate(now - age)
        is_seen = not math.isnan(pitch)
        is_following = "vcr" in self.reflexes and now < self._shift_end + FOLLOWING_TIME
        teaches_vor = teaches_vor and self.chain.has_eyes and not is_following
        if teaches_vor and is_seen and self.gyro.is_current:
            disturbance = math.hypot(*sample.tolist()[ROTATION])
            self.vor.learn((pitch, yaw), image.head_rate(age - gyro_age), disturbance)
        if goal is not None:
            return (IN_SPACE, (float(goal[0]), float(goal[1]))), age
        if (is_shifting := self.is_shifting) or place is None:
            return (IN_IMAGE if is_shifting else KEPT, (0.0, 0.0)), age
        if is_seen:  # The target has moved on since the frame was taken.
            late = max(target.latency - gyro_age, 0.0)
            place = place[0] + pitch * late, place[1] + yaw * late
        return (IN_IMAGE, (-place[1], -place[0])), age

    def _act(self, expected: Array, vor_gain: Array, aim: Aim) -> None:
        self.signals.fill(0.0)
        is_on = "vcr" in self.reflexes, vor_gain is not NO_GAIN, "okr" in self.reflexes
        reflexes.respond(
            self._reflexes, *self._body(), expected, vor_gain, self.signals, is_on, *aim
        )


@functools.cache
def _load_kernels() -> None:
    """After an install, half of them compile here and half on another core."""
    with compiling_aside(forecast.step_kernel, forecast.load_kernel, drive_fit.load_kernel):
        twin = Predictive(icub_head())
        twin.imu.to_head(twin.efference, twin.encoders)
        twin.efference.ago(0.0)
        twin._sense_motion(UNIT_GAIN)
        twin._act(np.zeros(OUTPUT_SHAPE), UNIT_GAIN, (KEPT, (0.0, 0.0)))
        twin.efference.finish()
        supervisor.load_kernels()
