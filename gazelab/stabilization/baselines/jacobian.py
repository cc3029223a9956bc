"""The baselines `jacobian` and `jacobian_lead`: gyro feedback through the head's Jacobian."""

import math

import numpy as np

from gazelab.kernels import Array
from gazelab.rotations.compiled import euler_angles
from gazelab.stabilization import gains
from gazelab.stabilization.controller import Goal
from gazelab.stabilization.reflex_controller import ReflexController
from gazelab.stabilization.turning import MEAN_TIME


class Jacobian(ReflexController):
    """Inertial feedback as in Roncone et al. (2014) and the iCub's own gaze controller.

    The neck is given -J⁺ (k ω + k_p angle) and the eye -J⁺ k ω, where ω is the gyro's reading
    after the lead filter 1 + lead s / (1 + smoothing s). A slow visual loop centres the target.
    """

    tuning, gains_type = "jacobian", gains.JacobianGains
    gains: gains.JacobianGains

    def restart(self) -> None:
        self._smoothed: Array | None = None
        self._mean_gaze = 0.0

    def respond(self, goal: Goal | None, learn: bool) -> None:
        k, period = self.gains, self.head.period
        pose = self.chain.pose(self.efference.ago(self.encoders.latency)[0])
        rate = self.imu.rate
        self.attitude.update(self.imu, pose.head)
        if self._smoothed is None or not self.gyro.is_current:
            self._smoothed = rate if self.gyro.is_current else None
            change = np.zeros(3)
        else:
            change = -math.expm1(-period / k.smoothing_s) * (rate - self._smoothed) / period
            self._smoothed = self._smoothed + change * period

        vcr, vor, okr = self.signals[:, 0]
        vcr[:] = -k.neck_gain * (rate + k.neck_lead_s * change)
        head_error = self.attitude.error(goal, pose.head) * self.gyro.is_current
        vcr -= k.neck_kp * head_error
        if self.chain.has_eyes and self.uses_neck and self.sees_target(goal):
            gaze = head_error[2] + euler_angles(pose.camera)[2]
            self._mean_gaze += period / MEAN_TIME * (gaze - self._mean_gaze)
            self._mean_gaze -= self.attitude.follow(self._mean_gaze)
        vor[:] = -k.eye_gain * (rate + k.eye_lead_s * change)
        okr[:] = k.centring * self.gaze_error(goal, pose, head_error)
        self.signals[~self.switches] = 0.0
        self.send(pose, vcr, vor + okr, okr)


class JacobianLead(Jacobian):
    """The same, with a tuned lead filter."""

    tuning = "jacobian_lead"
