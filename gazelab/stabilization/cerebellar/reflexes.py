"""The paper's three reflexes as PD controllers, which alone are the baseline `pd`.

Every quantity is a rotation about the head's x, y and z. Each reflex has a reference and a state,
and its PD term acts on their difference:

    reflex  reference                          state
    VCR     -d, minus the disturbance          the head's angles on its base (Eq. 7 to 11)
    VOR     -In, plus what the OKR has asked   the eye's angles in the head (Eq. 12)
    OKR     the target's direction in space    the gaze's direction in space (Eq. 13)
"""

import numpy as np

from gazelab.kernels import Array
from gazelab.rotations.compiled import euler_angles
from gazelab.stabilization import gains
from gazelab.stabilization.attitude import Attitude
from gazelab.stabilization.cerebellar.gaze_shift import GazeShift
from gazelab.stabilization.controller import Goal
from gazelab.stabilization.delay_line import DelayLine, Differentiator
from gazelab.stabilization.kinematics import Pose
from gazelab.stabilization.reflex_controller import ReflexController
from gazelab.stabilization.settings import OKR, VCR, VOR


class Pd(ReflexController):
    """The reflexes without their internal models.

    Attributes:
        inputs: Each reflex's reference and state with their rates; shape (3, 4, 3).
        is_sensed: Whether each reflex has current readings; shape (3,).
    """

    tuning = "pd"
    gains_type: type = gains.ReflexGains
    gains: gains.ReflexGains

    def reset(self) -> None:
        super().reset()
        k, period = self.gains, self.head.period
        self.inputs = np.zeros((3, 4, 3))
        self.is_sensed = np.zeros(3, bool)
        self._law = np.array(
            [
                [[k.vcr_kp, k.vcr_kd, -k.vcr_kp, -k.vcr_kd]],
                [[k.vor_kp, k.vor_kd, -k.vor_kp, -k.vor_kd * k.vor_eye_feedback]],
                [[k.okr_kp, k.okr_kd, -k.okr_kp, -k.okr_kd]],
            ]
        )
        self._attitude = Attitude(self.chain.imu, period)
        self._joint_rates = Differentiator(len(self.head.chain), period, k.differentiator_s)
        self._slip = Differentiator(3, period, k.differentiator_s)
        self._pursuit = np.zeros((2, 3))  # The OKR's summed output, and the output itself.
        self._past_pursuit = DelayLine(self._pursuit.size, period)
        self._shift = GazeShift(len(self.head.chain), period)

    def respond(self, command: Array, goal: Goal | None, learn: bool) -> None:
        pose = self._sense(goal)
        self.signals[:, :1] = self._law @ self.inputs
        self.adapt(learn)
        self.signals[~(self.switches & self.is_sensed)] = 0.0
        vcr, vor, okr = self.signals.sum(axis=1)
        self._pursuit[0] += okr * self.head.period
        self._pursuit[0].clip(-1.0, 1.0, out=self._pursuit[0])
        self._pursuit[1] = okr
        self._past_pursuit.push(self._pursuit.ravel())
        self.send(command, pose, vcr, vor + okr, okr)

    def adapt(self, learn: bool) -> None:
        """Add the internal models' outputs to `signals`. Here there are none."""

    def _sense(self, goal: Goal | None) -> Pose:
        chain, inputs = self.chain, self.inputs
        angles = self.efference.ago(self.encoders.latency)[0]
        pose, shift = chain.pose(angles), self._shift
        in_saccade = self.now - self.encoders.latency < self._shift_end + self.head.period
        shift.update(self.efference.uncommanded, pose.axes, chain.eye, in_saccade)
        rates = self._joint_rates(angles - shift.joints)
        head_rate = chain.imu.dot(self.gyro.value) * self.gyro.is_current
        self._attitude.update(head_rate, self.orientation, pose.head)
        head = self._attitude.error(goal, pose.head) - shift.by_neck * (goal is None)
        self.is_sensed[:] = self.gyro.is_current and self.encoders.is_current
        self.is_sensed[OKR] &= self.sees_target(goal)

        neck, neck_rate = euler_angles(pose.head), rates[chain.neck].dot(pose.axes[chain.neck])
        inputs[VCR] = neck - head, neck_rate - head_rate, neck, neck_rate

        eye = euler_angles(pose.camera) - shift.by_eye
        eye_rate = rates[chain.eye].dot(pose.axes[chain.eye])
        pursuit = self._past_pursuit.ago(self.encoders.latency + self.efference.lag[-1])
        inputs[VOR] = -head, -head_rate, eye - pursuit[:3], eye_rate - pursuit[3:]

        error = self.image_error(goal)
        if not self.is_sensed[OKR]:
            self._slip.restart()
        slip = self._slip(error) if self.is_sensed[OKR] else error
        gaze, gaze_rate = head + eye, head_rate + eye_rate
        inputs[OKR] = gaze + error, gaze_rate + slip, gaze, gaze_rate
        return pose
