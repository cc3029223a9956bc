"""What every built-in controller does first: check the readings and locate the joints."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gazelab.errors import InputError
from gazelab.kernels import Array
from gazelab.rotations.compiled import euler_angles
from gazelab.stabilization import gains
from gazelab.stabilization.controller import Controller, Goal
from gazelab.stabilization.efference_copy import EfferenceCopy
from gazelab.stabilization.head import Head
from gazelab.stabilization.image_motion import ImageMotion
from gazelab.stabilization.inertial import InertialSensors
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
    idle_settings = frozenset({"lesion", "eligibility_trace", "freeze"})
    """The settings that it ignores. A subclass that learns lists fewer."""

    def __init__(self, head: Head, settings: ControllerSettings | None = None) -> None:
        super().__init__(head, settings)
        self.gains = gains.select(self.gains_type, self.tuning, head, self.settings)
        self.chain = Chain(head)
        self.reset()

    def reset(self) -> None:
        head, delays = self.head, self.head.delays
        self._imu = imu = InertialSensors(head)
        self.gyro, self.orientation = imu.gyro, imu.orientation
        self.accelerometer = imu.accelerometer
        self.encoders = Sensor("joint", len(head.joints), (0, 25), delays.encoders_ms, head.period)
        self.target = Sensor("target", 2, (0, 2.2), delays.camera_ms, 1 / head.camera.rate_hz)
        self.efference = EfferenceCopy(head)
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
        self._imu.update(readings)
        self.encoders.update(readings.encoders, now)
        self.target.update(readings.target, now)
        if self.encoders.is_new:
            self.efference.anchor(self.encoders.value, self.encoders.latency)
        command = np.zeros(len(self.efference.lag))
        self.respond(command, goal, learn and not self.frozen)
        return self.efference.finish(command)

    def respond(self, command: Array, goal: Goal | None, learn: bool) -> None:
        """Fill in the chain's command, and `efference.send` its neck and its eye."""
        raise NotImplementedError

    def shift_gaze(self, duration: float) -> None:
        start = self.now + self.head.period
        if start > self._shift_end:  # Otherwise this revises a shift that is under way.
            self._shift_start = start
        self._shift_end = start + duration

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

    def gaze_error(self, goal: Goal | None, pose: Pose, head_error: Array) -> Array:
        """The turn in the head frame that would centre the target or, if there is one, the goal.

        `head_error` is the head's turn away from the goal, from `Attitude.error`.
        """
        error = pose.camera.dot(self.image_error(goal))
        if goal is not None:
            error[1:] = -(head_error + euler_angles(pose.camera))[1:]
        return error

    def pass_frame(self, image: ImageMotion, goal: Goal | None) -> None:
        """Give `image` the new frame, if there is one and the OKR may use it."""
        taken = self.target.stamp - self.target.delay
        # Frames from before a saccade, which arrive during it, still show how the image moves.
        is_smeared = self._shift_start < taken < self._shift_end
        if goal is not None or "okr" not in self.reflexes or is_smeared:
            image.interrupt()
        elif self.target.is_new:
            image.see(taken, *self.target.value.tolist())

    def send(self, command: Array, pose: Pose, neck: Array, eye: Array, pursuit: Array) -> None:
        """Turn the neck and the eye at these angular velocities in the head frame.

        A head without eyes leaves `eye` out, and turns its neck by the `pursuit` as well.
        """
        chain = self.chain
        neck = neck if chain.has_eyes else neck + pursuit
        command[chain.neck] = joint_velocities(pose.axes[chain.neck], neck, NO_AXIS)
        command[chain.eye] = joint_velocities(pose.axes[chain.eye], eye, pose.gaze)
        self.efference.send(command, slice(0, len(command)))
