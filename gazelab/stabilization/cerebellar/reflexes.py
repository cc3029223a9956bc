"""The paper's three reflexes as PD controllers, which alone are the baseline `pd`.

Every quantity is a rotation about the head's x, y and z. Each reflex has a reference and a state,
and its PD term acts on their difference:

    reflex  reference                          state
    VCR     -d, minus the disturbance          the head's angles on its base (Eq. 7 to 11)
    VOR     -In, minus the head's angles       the eye's angles, less the OKR's part (Eq. 12)
    OKR     the target's direction in space    the gaze's direction in space (Eq. 13)

Eq. 12 adds the OKR's output to the VOR's term. The eye receives that sum, and it is also the error
that teaches the VOR's internal model. `signals` lists the two parts under their own reflexes.
"""

import math

import numpy as np

from gazelab.kernels import Array, kernel
from gazelab.rotations.compiled import euler_angles
from gazelab.stabilization import gains
from gazelab.stabilization.cerebellar.gaze_shift import GazeShift
from gazelab.stabilization.cerebellar.overflow import Overflow
from gazelab.stabilization.controller import Goal
from gazelab.stabilization.delay_line import DelayLine, Differentiator
from gazelab.stabilization.image_motion import JUMP, JUMP_SPEED
from gazelab.stabilization.kinematics import NO_AXIS, Pose, joint_velocities
from gazelab.stabilization.reflex_controller import ReflexController
from gazelab.stabilization.sensing import EXTRA_HOLD
from gazelab.stabilization.settings import OKR, REFLEXES, VCR, VOR

LEAST_TURN = math.radians(5)
"""Nothing is learned while the heading follows the target faster than this, in rad/s."""

AnglesAndRates = tuple[Array, Array]
"""Angles about the head's x, y and z, and their rates."""


@kernel
def _fill_inertial_inputs(
    inputs: Array,
    head: AnglesAndRates,
    neck: AnglesAndRates,
    eye: AnglesAndRates,
    overflow: Array,
    pursuit: Array,
) -> None:
    """Set the reference and the state of the VCR and the VOR. The overflow counts as the neck's."""
    for order in range(2):  # The angles, and then their rates.
        for axis in range(3):
            extra, followed = overflow[3 * order + axis], pursuit[3 * order + axis]
            inputs[VCR, order, axis] = neck[order][axis] - head[order][axis]
            inputs[VCR, 2 + order, axis] = neck[order][axis] + extra
            inputs[VOR, order, axis] = -head[order][axis] - extra
            inputs[VOR, 2 + order, axis] = eye[order][axis] - extra - followed


@kernel
def _add_pursuit(pursuit: Array, okr: Array, by_neck: Array, period: float) -> None:
    """Update the OKR's summed output, and then its newest. The eye's share is kept within 1 rad."""
    for axis in range(3):
        total = pursuit[axis] + okr[axis] * period
        pursuit[axis] = min(max(total, by_neck[axis] - 1.0), by_neck[axis] + 1.0)
        pursuit[3 + axis] = okr[axis]


class Pd(ReflexController):
    """The reflexes without their internal models.

    Attributes:
        inputs: Each reflex's reference and state with their rates; shape (3, 4, 3).
        is_active: Whether each reflex is on and has current readings.
    """

    tuning = "pd"
    gains_type: type = gains.ReflexGains
    gains: gains.ReflexGains

    def reset(self) -> None:
        super().reset()
        for sensor in (self.gyro, self.encoders, self.target):
            sensor.hold += EXTRA_HOLD

    def restart(self) -> None:
        k, period = self.gains, self.head.period
        self.inputs = np.zeros((3, 4, 3))
        self.is_active = [False] * 3
        self._law = np.array(
            [
                [[k.vcr_kp, k.vcr_kd, -k.vcr_kp, -k.vcr_kd]],
                [[k.vor_kp, k.vor_kd, -k.vor_kp, -k.vor_kd * k.vor_eye_feedback]],
                [[k.okr_kp, k.okr_kd, -k.okr_kp, -k.okr_kd]],
            ]
        )
        self._offset: Array | None = None
        self._offset_share = -math.expm1(-period / k.encoder_smoothing_s)
        self._last_frame, self._has_jumped = (-math.inf, self.target.value), False
        self._past_gaze = DelayLine(3, period)
        self._rates = Differentiator(6, period, k.differentiator_s)
        self._pursuit, self._pursued_by_neck = np.zeros(6), np.zeros(3)
        self._past_pursuit = DelayLine(self._pursuit.size, period)
        self._shift = GazeShift(len(self.head.chain), period)
        self._overflow = Overflow(self.efference.lag[0], self.efference.lag[-1], period)

    def look_ahead(self) -> None:
        super().look_ahead()
        self._pursuit[:] = self._pursued_by_neck[:] = 0.0
        self._shift.by_eye[:] = self._shift.by_neck[:] = 0.0
        self._overflow.clear()

    def respond(self, goal: Goal | None, learn: bool) -> None:
        pose = self._sense(goal)
        self.signals[:, :1] = self._law @ self.inputs
        if not all(self.is_active):
            self.signals[np.logical_not(self.is_active)] = 0.0
        self.adapt(learn and not self.is_overridden and not self.is_turning)
        vcr, vor, okr = self.signals.sum(axis=1)
        _add_pursuit(self._pursuit, okr, self._pursued_by_neck, self.head.period)
        self._past_pursuit.push(self._pursuit)
        if self.chain.has_eyes:
            if self.is_active[VCR] and self.is_active[OKR]:
                by_eye = self._pursuit[2] - self._pursued_by_neck[2]
                turn = self.attitude.follow(by_eye)
                self._pursued_by_neck[2] += turn
                if abs(turn) > LEAST_TURN * self.head.period:
                    self._turned = self.now
            self._turn_neck_and_eye(pose, vcr, vor + okr)
        else:
            self.send(pose, vcr, vor + okr, okr)

    def adapt(self, learn: bool) -> None:
        """Add the internal models' outputs to `signals`. Here there are none."""

    def _turn_neck_and_eye(self, pose: Pose, neck_rate: Array, eye_rate: Array) -> None:
        neck, eye, command = self.chain.neck, self.chain.eye, np.empty(len(pose.axes))
        axes = pose.axes[neck]
        command[neck] = wanted = joint_velocities(
            axes, neck_rate + self._overflow.return_rate, NO_AXIS
        )
        self.efference.send(command, neck)
        overflow = self._overflow.update((wanted - command[neck]).dot(axes))
        eye_rate = eye_rate + overflow if "vor" in self.reflexes else eye_rate
        command[eye] = joint_velocities(pose.axes[eye], eye_rate, pose.gaze)
        self.efference.send(command, eye)

    def _joints(self) -> tuple[Pose, Array]:
        """The pose and the joint velocities at the time of the gyro's sample.

        They come from the efference copy. The encoders correct its angles only slowly, because an
        encoder reading whose delay varies would otherwise look like a quick movement.
        """
        angles, velocities = self.efference.ago(self.gyro.latency)
        shift, uncommanded = self._shift, self.efference.uncommanded
        in_saccade = self.now - self.encoders.latency < self._shift_end + self.head.period
        offset = uncommanded - shift.joints
        if self._offset is not None and not in_saccade:
            self._offset += self._offset_share * (offset - self._offset)
            angles += self._offset - offset
        elif self._offset is None and self.encoders.is_new:
            self._offset = offset
        pose = self.chain.pose(angles)
        shift.update(uncommanded, pose.axes, self.chain.eye, in_saccade)
        return pose, velocities

    def _target_jumped(self) -> bool:
        """Whether the target moved too fast between the last two frames for the OKR to follow."""
        target = self.target
        if target.is_new:
            (before, place), self._last_frame = self._last_frame, (target.stamp, target.value)
            gap = max(target.stamp - before, 1 / self.head.camera.rate_hz)
            self._has_jumped = math.dist(place, target.value) > JUMP + JUMP_SPEED * gap
        return self._has_jumped

    def _sense(self, goal: Goal | None) -> Pose:
        chain, inputs, shift, age = self.chain, self.inputs, self._shift, self.gyro.latency
        pose, rates = self._joints()
        head_rate = self.imu.rate
        self.attitude.update(self.imu, pose.head)
        head = self.attitude.error(goal, pose.head) - shift.by_neck * (goal is None)
        is_sensed = self.gyro.is_current and self.encoders.is_current
        sees_target = is_sensed and self.sees_target(goal) and not self._target_jumped()
        has_readings = zip(REFLEXES, (is_sensed, is_sensed, sees_target), strict=True)
        self.is_active = [sensed and name in self.reflexes for name, sensed in has_readings]

        pursuit = self._past_pursuit.ago(age + self.efference.lag[-1])
        neck = euler_angles(pose.head), rates[chain.neck].dot(pose.axes[chain.neck])
        eye_angles = euler_angles(pose.camera) - shift.by_eye + self._pursued_by_neck
        eye = eye_angles, rates[chain.eye].dot(pose.axes[chain.eye])
        _fill_inertial_inputs(
            inputs, (head, head_rate), neck, eye, self._overflow.ago(age), pursuit
        )

        self._past_gaze.push(head + eye_angles)
        gaze = self._past_gaze.ago(self.target.latency - age)  # When the frame was taken.
        directions = np.concatenate((gaze + self.image_error(goal), gaze))
        inputs[OKR, ::2] = directions.reshape(2, 3)
        inputs[OKR, 1::2] = self._rates(directions).reshape(2, 3)
        if not sees_target:
            self._rates.restart()
        return pose
