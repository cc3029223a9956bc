"""What every built-in controller does first: screen the readings and locate the joints."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gazelab.errors import InputError
from gazelab.stabilization import gains
from gazelab.stabilization.controller import Controller, Goal
from gazelab.stabilization.drives import Drives
from gazelab.stabilization.head import Head
from gazelab.stabilization.kernels import Array
from gazelab.stabilization.kinematics import NO_AXIS, Chain, Pose, joint_velocities
from gazelab.stabilization.readings import Readings
from gazelab.stabilization.sensing import Sensor
from gazelab.stabilization.settings import REFLEXES, ControllerSettings


class ReflexController(Controller):
    """A controller whose commands are finite and keep to each joint's speed and range."""

    tuning: str
    """The table of tuned_gains.toml that holds its gains."""
    gains_type: type
    gains: Any

    def __init__(self, head: Head, settings: ControllerSettings | None = None) -> None:
        super().__init__(head, settings)
        self.gains = gains.select(self.gains_type, self.tuning, head, self.settings)
        self.chain = Chain(head)
        self.reset()

    def reset(self) -> None:
        head, delays = self.head, self.head.delays
        imu = {"delay_ms": delays.imu_ms, "period": head.period}
        self.gyro = Sensor("gyro", 3, (0, 40), **imu, can_freeze=True)
        self.orientation = Sensor("orientation", 4, (0.5, 2), **imu, can_freeze=True)
        self.accelerometer = Sensor("accelerometer", 3, (0, 200), **imu, can_freeze=True)
        self.encoders = Sensor("joint", len(head.joints), (0, 25), delays.encoders_ms, head.period)
        self.target = Sensor("target", 2, (0, 2.2), delays.camera_ms, 1 / head.camera.rate_hz)
        self.drives = Drives(head)
        self.signals[:] = 0.0
        self.now = self._shift_start = self._shift_end = -math.inf

    @property
    def switches(self) -> NDArray[np.bool_]:
        """Whether the VCR, the VOR and the OKR are on."""
        return np.array([reflex in self.reflexes for reflex in REFLEXES])

    def __call__(self, readings: Readings, goal: Goal | None = None, learn: bool = True) -> Array:
        if not math.isfinite(readings.time + (0.0 if goal is None else goal[0] + goal[1])):
            raise InputError("The readings' time and the goal must be finite.")
        if readings.time < self.now:
            self.reset()  # The clock has started again, so this is a new trial.
        self.now = now = readings.time
        self.gyro.update(readings.gyro, now)
        self.orientation.update(readings.orientation, now)
        self.accelerometer.update(readings.accelerometer, now)
        self.encoders.update(readings.encoders, now)
        self.target.update(readings.target, now)
        if self.encoders.is_new:
            self.drives.anchor(self.encoders.value, self.encoders.latency)
        command = np.zeros(len(self.drives.lag))
        self.respond(command, goal, learn and not self.frozen)
        return self.drives.finish(command)

    def respond(self, command: Array, goal: Goal | None, learn: bool) -> None:
        """Fill in the chain's command, and `drives.send` its neck and its eye."""
        raise NotImplementedError

    def shift_gaze(self, duration: float) -> None:
        self._shift_start = self.now + self.head.period
        self._shift_end = self._shift_start + duration

    @property
    def is_shifting(self) -> bool:
        """Whether the newest frame was taken before the end of an announced gaze shift."""
        return max(self.target.stamp, self.now - 0.1) - self.target.delay < self._shift_end

    def sees_target(self, goal: Goal | None) -> bool:
        return goal is None and self.target.is_current and not self.is_shifting

    def image_error(self, goal: Goal | None) -> Array:
        """The turn about the camera's axes that would centre the target; zero without one."""
        u, v = self.target.value.tolist() if self.sees_target(goal) else (0.0, 0.0)
        return np.array([0.0, -v, -u])

    def send(self, command: Array, pose: Pose, neck: Array, eye: Array, pursuit: Array) -> None:
        """Turn the neck and the eye at these angular velocities in the head frame.

        A head without eyes leaves `eye` out, and turns its neck by the `pursuit` as well.
        """
        chain = self.chain
        neck = neck if chain.has_eyes else neck + pursuit
        command[chain.neck] = joint_velocities(pose.axes[chain.neck], neck, NO_AXIS)
        command[chain.eye] = joint_velocities(pose.axes[chain.eye], eye, pose.gaze)
        self.drives.send(command, slice(0, len(command)))
