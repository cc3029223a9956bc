"""The adaptive baseline `rls`: a feed-forward filter trained by recursive least squares (RLS)."""

import math
from pathlib import Path

import numpy as np

from gazelab.errors import InputError
from gazelab.kernels import Array, kernel
from gazelab.stabilization import gains, model_file
from gazelab.stabilization.controller import Goal
from gazelab.stabilization.image_motion import ImageMotion
from gazelab.stabilization.kinematics import joint_velocities
from gazelab.stabilization.reflex_controller import ReflexController
from gazelab.stabilization.sensing import EXTRA_HOLD
from gazelab.stabilization.settings import OKR, PD, PURKINJE, VOR, Reflex

MAX_TAPS = 1000
"""The most past samples of each signal that the filter may read."""
LONGEST_DELAY = 1.0
"""No image is older than this many seconds when it teaches the filter."""
GYRO, IMAGE = range(2)


@kernel
def update(weights: Array, covariance: Array, x: Array, wanted: float, forgetting: float) -> None:
    """One step of exponentially weighted RLS, in place, towards `weights` · x = `wanted`."""
    gain = np.zeros(len(x))
    for i in range(len(x)):
        for j in range(len(x)):
            gain[i] += covariance[i, j] * x[j]
    scale = 1 / math.sqrt(forgetting + max((gain * x).sum(), 0.0))
    gain *= scale
    weights += gain * scale * (wanted - (weights * x).sum())
    for i in range(len(x)):
        own, row = gain[i], covariance[i]
        for j in range(len(x)):
            row[j] = (row[j] - own * gain[j]) / forgetting


class Rls(ReflexController):
    """Filtered-reference RLS, as used in active noise control. The neck stays still.

    The image's open-loop rate is the velocity at which the eye must turn to hold the target still.
    For pitch and for yaw, the eye's command is a weighted sum of past samples of the gyro and of
    that rate. The weights are fitted to the rate from inputs that have passed through a model of
    the delay and the drive, so they learn to undo both. A head without eyes uses its neck instead.

    Attributes:
        taps: How many samples of the gyro and of the image's rate each axis reads; shape (2,).
        weights: For pitch and yaw; shape (2, taps.sum()).
        covariance: The inverse correlation matrix of each axis's inputs.
    """

    tuning, gains_type = "rls", gains.RlsGains
    gains: gains.RlsGains
    idle_settings = frozenset({"lesion", "eligibility_trace"})
    learns = True

    @property
    def own_reflexes(self) -> tuple[Reflex, ...]:
        return "vor", "okr"

    @property
    def uses_neck(self) -> bool:
        return not self.chain.has_eyes

    def make_models(self) -> None:
        k, head = self.gains, self.head
        self.taps = np.ceil(np.array([k.gyro_s, k.image_s]) / head.period).astype(np.int64)
        if self.taps.max() > MAX_TAPS or k.memory_s < self.taps.sum() * head.period:
            raise InputError(
                f"gyro_s and image_s must each be at most {MAX_TAPS * head.period:g}, and "
                "memory_s must be at least their sum."
            )
        prior = np.repeat([k.gyro_prior, k.image_prior], self.taps) ** 2
        self.covariance = np.array([np.diag(prior)] * 2)
        self.weights = np.zeros((2, len(prior)))
        self.weights[:, 0] = k.reflex_prior
        self._largest_trace = prior.sum()

    def model_arrays(self) -> list[np.ndarray]:
        return [self.weights, self.covariance]

    def forget_vision(self) -> None:
        self._inputs[:, IMAGE] = self._filtered[:, IMAGE] = 0.0

    def reset(self) -> None:
        super().reset()
        self.gyro.hold += EXTRA_HOLD

    def restart(self) -> None:
        period = self.head.period
        self._image = ImageMotion(period)
        self._joints = self.chain.eye if self.chain.has_eyes else self.chain.neck
        # Both have the shape (axes, signals, ticks), with the newest sample first.
        self._inputs, self._filtered = np.zeros((2, 2, 2, MAX_TAPS + round(LONGEST_DELAY / period)))
        self._drive_velocity, self._disturbance = np.zeros((2, 2)), np.zeros(2)
        self._ticks, self._used_gyro = 0, False

    def respond(self, goal: Goal | None, learn: bool) -> None:
        k, period, joints = self.gains, self.head.period, self._joints
        then = self.then
        self.attitude.update(self.imu, then.head)
        if self.gyro.is_current:
            self._disturbance = (self.imu.rate - self.imu.neck_rate).dot(then.camera)[1:]
        uses_gyro = self.gyro.is_current and "vor" in self.reflexes

        age = self.target.delay + 1 / self.head.camera.rate_hz
        delay = math.ceil(age / period)
        image_rate = self._image_rate(goal, delay * period)
        self._push(np.column_stack([-self._disturbance * uses_gyro, np.nan_to_num(image_rate)]))
        # Inputs with a gap in them would teach wrong weights, so it waits as it does at the start.
        self._ticks = self._ticks + 1 if uses_gyro == self._used_gyro else 1
        self._used_gyro = uses_gyro
        learn = learn and self._ticks * period > k.wait_s and not self.is_turning
        is_blind = "okr" not in self.reflexes or self.now > self.target.stamp + 2 * LONGEST_DELAY
        if learn and not math.isnan(image_rate[0]):
            self._learn(image_rate, delay + 1)
        elif learn and uses_gyro and is_blind:  # Then only the gyro can teach.
            self._learn(self._inputs[:, GYRO, 0], round(self.gyro.latency / period + 0.5))

        pose = self.chain.pose(self.efference.angles)
        terms = self.weights * self._read(self._inputs)
        self.signals[VOR, PURKINJE] = pose.camera[:, 1:].dot(terms[:, : self.taps[GYRO]].sum(1))
        self.signals[OKR, PURKINJE] = pose.camera[:, 1:].dot(terms[:, self.taps[GYRO] :].sum(1))
        head_error = self.attitude.error(goal, pose.head)
        self.signals[OKR, PD] = k.centring * self.gaze_error(goal, pose, head_error)
        self.signals[~self.switches] = 0.0
        command = np.zeros(len(pose.axes))
        command[joints] = joint_velocities(pose.axes[joints], self.signals.sum((0, 1)), pose.gaze)
        self.efference.send(command, slice(0, len(command)))

    def save(self, path: str | Path) -> None:
        arrays = {"taps": self.taps, "weights": self.weights, "covariance": self.covariance}
        model_file.write(path, "rls", self.described, arrays)

    def load(self, path: str | Path) -> None:
        arrays, taps = model_file.read(path, "rls", self.described), np.empty_like(self.taps)
        model_file.fill({"taps": taps}, arrays, path)
        model_file.require(np.isin(taps, range(1, MAX_TAPS + 1)).all(), path)
        weights, covariance = np.empty((2, taps.sum())), np.empty((2, taps.sum(), taps.sum()))
        model_file.fill({"weights": weights, "covariance": covariance}, arrays, path)
        self.taps, self.weights, self.covariance = taps, weights, covariance
        self.remember()

    def _image_rate(self, goal: Goal | None, age: float) -> Array:
        """The open-loop rate in the tick that ended `age` seconds ago; NaN without frames.

        It is the slip plus the eye's own velocity according to the model of its drive. So an error
        in that model shows in it too, and is corrected.
        """
        self.pass_frame(self._image, goal)
        self._image.align(self.now, self.now)
        period, spread = self.head.period, self.inertial_delay  # Inertia evens out the velocity.
        start, end = (self.efference.ago(ago)[0] for ago in (age + period + spread, age - spread))
        pose, joints = self.chain.pose((start + end) / 2), self._joints
        own = (end - start)[joints].dot(pose.axes[joints]).dot(pose.camera) / (period + 2 * spread)
        return np.asarray(own[1:] + self._image.rate(self.now - age))

    def _push(self, sample: Array) -> None:
        """Add a sample, and the mean velocity in this tick of a drive that is commanded with it."""
        lag, period = self.efference.lag[-1], self.head.period
        change = -math.expm1(-period / lag) * (sample - self._drive_velocity)
        self._drive_velocity += change
        for line, value in (self._inputs, sample), (self._filtered, sample - lag / period * change):
            line[..., 1:] = line[..., :-1]
            line[..., 0] = value

    def _read(self, line: Array, delay: int = 0) -> Array:
        """The filter's inputs as they were `delay` ticks ago; shape (2, taps.sum())."""
        return np.hstack([line[:, signal, delay : delay + n] for signal, n in enumerate(self.taps)])

    def _learn(self, rates: Array, delay: int) -> None:
        """Fit the command of `delay` ticks ago to the rates that it should have had."""
        forgetting = math.exp(-self.head.period / self.gains.memory_s)
        for axis, x in enumerate(self._read(self._filtered, delay)):
            covariance = self.covariance[axis]
            # At rest, forgetting would make the covariance grow without limit.
            factor = forgetting if covariance.trace() < self._largest_trace else 1.0
            update(self.weights[axis], covariance, x, rates[axis], factor)
