"""Two limits on how little slip a controller can leave: the linear bound, and translation."""

import math
from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from gazelab import rotations
from gazelab.analysis.linear_bound import OpenLoopTrial, linear_bound
from gazelab.analysis.slip import SCORED_TIME
from gazelab.envs.head.settings import TrialSettings
from gazelab.envs.head.trace import Trace, run_trial
from gazelab.experiments.reproduce_stabilization.plan import BoundCase
from gazelab.stabilization.controller import Controller, Goal
from gazelab.stabilization.head import Head, icub_head
from gazelab.stabilization.kinematics import Chain
from gazelab.stabilization.readings import Readings

ONSET_TIME = 1.0
"""Seconds after which an oscillation has become steady."""


class Recorder(Controller):
    """Holds every joint still, and keeps the readings of each tick."""

    def __init__(self, head: Head) -> None:
        super().__init__(head)
        self.readings: list[Readings] = []

    def __call__(
        self, readings: Readings, goal: Goal | None = None, learn: bool = True
    ) -> np.ndarray:
        self.readings.append(readings)
        return super().__call__(readings)

    def trial(self, slip: np.ndarray) -> OpenLoopTrial:
        """The readings beside the slip from each tick to the next, shape (ticks - 1, axes).

        The encoders are left out, because the joints do not move. Frames arrive at another rate
        than the ticks, so the target's direction is given twice: the newest one, and one that is
        interpolated for a frame ago.
        """
        target = self._stream("target", 2)
        frames = np.unique(target[np.isfinite(target[:, 0])], axis=0)
        then = np.array([each.time for each in self.readings]) - 1 / self.head.camera.rate_hz
        interpolated = [np.interp(then, frames[:, 0], column) for column in frames[:, 1:].T]
        orientation = rotations.rotation_vector(self._stream("orientation", 4)[:, 1:])
        gyro, force = self._stream("gyro", 3)[:, 1:], self._stream("accelerometer", 3)[:, 1:]
        readings = np.column_stack([gyro, force, orientation, target[:, 1:], *interpolated])
        return OpenLoopTrial(readings[:-1], slip)

    def _stream(self, sensor: str, size: int) -> np.ndarray:
        """A row for each tick: the time of the newest reading, and its value."""
        stamped = (getattr(readings, sensor) for readings in self.readings)
        return np.array([[s.time, *s.value] if s else [math.nan] * (1 + size) for s in stamped])


def bound(case: BoundCase) -> np.ndarray:
    """The linear bound in °/s for each test seed, over 5 s of an oscillation or all of a walk."""
    settings, rate = case.settings, icub_head().control_rate_hz
    if settings.is_periodic:  # Nothing learns, so a short trial is as good as a long one.
        settings = replace(settings, duration=ONSET_TIME + case.history_s + SCORED_TIME)
    training, tests = (
        [open_loop_trial(replace(settings, seed=seed)) for seed in seeds]
        for seeds in (case.training_seeds, case.test_seeds)
    )
    start = len(tests[0].slip) - round(SCORED_TIME * rate) if settings.is_periodic else 0
    return linear_bound(training, tests, round(case.history_s * rate), start)


def open_loop_trial(settings: TrialSettings, head: Head | None = None) -> OpenLoopTrial:
    """The readings and the slip (°/s) of a head, by default the iCub's, with no control."""
    recorder = Recorder(head or icub_head(settings.sensors))
    trace = run_trial(settings, recorder, head=head)
    return recorder.trial(np.column_stack([trace["slip_u_deg_s"], trace["slip_v_deg_s"]])[1:])


def translation_slip(trace: Trace, head: Head) -> float:
    """The vertical slip (°/s RMS) that is left if the camera's rotation is cancelled perfectly.

    The camera keeps the path that it has in the trace. The slip is then the rate of the target's
    elevation in the room, as seen from the camera.
    """
    chain = Chain(head)
    angles = np.radians(np.column_stack([trace[f"{j.name}_angle_deg"] for j in head.chain]))
    in_camera = rotations.vector_of(np.radians([trace["true_u_deg"], trace["true_v_deg"]]).T)
    in_head = [chain.pose(q).camera @ vector for q, vector in zip(angles, in_camera, strict=True)]
    head_angles = np.column_stack([trace[f"head_{axis}_deg"] for axis in ("yaw", "pitch", "roll")])
    in_room = Rotation.from_euler("ZYX", head_angles, degrees=True).apply(in_head)
    rates = np.diff(np.degrees(rotations.angles_of(in_room)[:, 1])) / np.diff(trace["time_s"])
    return float(np.sqrt(np.mean(rates**2)))
