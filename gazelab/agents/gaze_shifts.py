"""Saccades by the trained policy, on top of any controller of the biomimetic head."""

import numpy as np
import wrapt

from gazelab import rotations
from gazelab.agents.policy import Policy
from gazelab.envs.head.tendon_drive import TendonDrive
from gazelab.envs.head.trial import Trial
from gazelab.errors import InputError
from gazelab.models.eye import build, mechanics
from gazelab.models.eye.settings import EyeSettings
from gazelab.rotations.compiled import from_quaternion
from gazelab.stabilization.controller import Array, Controller, Goal
from gazelab.stabilization.readings import Readings

MIRROR = np.array([[-1.0, 1.0], [1.0, 1.0]])
"""Takes an azimuth and elevation to the left eye's reflection, and to the right eye."""


class WithGazeShifts(wrapt.ObjectProxy):
    """The controller that it wraps, which now also looks at a target that jumps.

    It uses the readings and the drive's efference copy. Of the trial it touches only that drive.
    """

    def __init__(self, controller: Controller, trial: Trial, policy: Policy) -> None:
        super().__init__(controller)
        stock = mechanics.describe(build.bare_model(EyeSettings()))
        if changed := mechanics.differences(policy.plant, stock):
            raise InputError(
                f"The policy was trained on an eye that differs in {', '.join(changed)}, and the "
                "biomimetic head has the stock eye. Use a policy that was trained on that."
            )
        self._self_trial, self._self_policy = trial, policy
        self._self_end: float | None = None
        self._self_drive: TendonDrive | None = None

    def __call__(self, readings: Readings, goal: Goal | None = None, learn: bool = True) -> Array:
        drive = self._self_trial.drive
        assert isinstance(drive, TendonDrive)
        if drive is not self._self_drive:  # The trial has started again.
            self._self_drive, self._self_end = drive, None
        command = self.decide(readings._replace(shift_end=self._self_end), goal, learn)
        if command.shift is not None:
            pulses = self._pulses(drive, np.array(command.shift))
            self._self_end = readings.time + drive.start_saccade(pulses)
        return np.asarray(command.velocities)

    def _pulses(self, drive: TendonDrive, place: Array) -> Array:
        """Both eyes' pulses to the direction in which the left one saw the target.

        The frame is old, but the VOR has since held the target in its place in the image.
        """
        start = drive.fixation
        reflected = from_quaternion(start.quat[0]) @ rotations.vector_of(place * MIRROR[0])
        goal = rotations.angles_of(reflected) * MIRROR[0]
        eye_range = min(joint.range_deg[1] for joint in self.head.chain[-3:-1])
        reach = np.radians(min(eye_range, self._self_policy.settings.gaze_range_deg))
        return self._self_policy.pulses(start, np.clip(goal, -reach, reach) * MIRROR)
