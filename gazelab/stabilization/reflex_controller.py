"""What every built-in controller does first: check the readings and locate the joints."""

import gc
import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gazelab.errors import InputError
from gazelab.kernels import Array
from gazelab.rotations.compiled import euler_angles
from gazelab.stabilization import gains
from gazelab.stabilization.attitude import Attitude
from gazelab.stabilization.controller import Controller, Goal
from gazelab.stabilization.drive_model import first_order
from gazelab.stabilization.efference_copy import EfferenceCopy
from gazelab.stabilization.guard.supervisor import Guard
from gazelab.stabilization.head import Head
from gazelab.stabilization.head_imu import HeadImu
from gazelab.stabilization.image_motion import ImageMotion
from gazelab.stabilization.image_point import ImagePoint
from gazelab.stabilization.kinematics import NO_AXIS, Chain, Pose, joint_velocities
from gazelab.stabilization.minimum_jerk import SETTLING_LAGS
from gazelab.stabilization.readings import Readings
from gazelab.stabilization.rehearsal import rehearse
from gazelab.stabilization.sensing import Sensor
from gazelab.stabilization.settings import REFLEXES, ControllerSettings
from gazelab.stabilization.turning import QuickPhases, Reach

SILENT_TIME = 0.5
"""A required sensor that has given no good reading for this many seconds shows in `health`."""
LONG_DELAY = 0.15
"""After backing off, commands grow back from nothing if the gyro is this late (s), since an
untrained reflex then adds to the slip."""
TURN_TIME = 0.5
"""Seconds after the gaze has given way to a turn in which slip is not held against the reflexes."""
LEAST_INERTIA = 0.4
"""A drive whose inertia delays it by this share of a tick no longer jumps with each set point."""
GOAL_TIME = 2.0
"""Seconds for which the guard lets the gaze turn to a new goal."""


class ReflexController(Controller):
    """A controller whose commands are finite and keep to each joint's speed and range.

    Attributes:
        measured: The description that it was given, or a better one that the guard has measured.
        head: That description with first-order drives, which the reflexes work with.
        described: What `head` was at first.
        is_overridden: Whether a quick phase or the guard moves the joints in its place.
        setbacks: How often it has backed off in this trial.
        caution: How many of those times no wrong delay explained.
    """

    tuning: str
    """The table of tuned_gains.toml that holds its gains."""
    gains_type: type
    gains: Any
    idle_settings = frozenset({"lesion", "eligibility_trace", "freeze", "guard"})
    """The settings that it ignores. A subclass that learns lists fewer."""
    learns = False
    """Whether it has internal models, and so a guard."""
    grace = 0.0
    """Seconds at the start of a trial in which the guard lets it add to the slip."""
    return_time = 2.0
    """Seconds in which its commands would grow from nothing to their full size."""

    def __init__(self, head: Head, settings: ControllerSettings | None = None) -> None:
        self.measured, head = head, first_order(head)
        super().__init__(head, settings)
        self.gains = gains.select(self.gains_type, self.tuning, head, self.settings)
        self.chain, self.described = Chain(head), head
        self._has_servos = any(j.command == "position" and j.part == "neck" for j in head.joints)
        self.make_models()
        self.reset()

    @property
    def health(self) -> str:
        since = self.now - SILENT_TIME
        if since > self._started:
            if self.gyro.stamp < since:
                return "the gyro is frozen" if self.gyro.last_heard > since else "no gyro reading"
            if self.encoders.stamp < since:
                return "no encoder reading"
        return self._guard.reason or "ok"

    def warm_up(self) -> None:
        """Rehearse on a twin, and keep Python's garbage collector from scanning what is loaded."""
        twin = type(self)(self.measured, self.settings)
        if self.learns and self.settings.guard:
            twin._guard.reason = "rehearsing"  # It starts by backing off, so that is rehearsed too.
        rehearse(twin.decide, self.head)
        gc.collect()
        gc.freeze()

    def reset(self) -> None:
        head = self.head
        self.imu = HeadImu(head, self.chain)
        self.gyro, self._point = self.imu.gyro, ImagePoint(head)
        self.target = self._point.places
        delay = head.delays.encoders_ms
        self.encoders = Sensor("joint", len(head.joints), delay, head.period)
        self.efference = EfferenceCopy(head)
        self.attitude = Attitude(head.period)
        self._quick_phases, self._reach = QuickPhases(head), Reach(head)
        self._guard = Guard(self)
        self.signals[:] = 0.0
        self.now = self._shift_start = self._shift_end = self._quick_phase_end = -math.inf
        self._started, self._turned, self.is_overridden = math.inf, -math.inf, False
        self.setbacks = self.caution = 0
        self._goal: Goal | None = None
        self.remember()
        self.restart()

    def restart(self) -> None:
        """Start the reflexes from the present pose, at a new trial or after backing off."""

    def load_kernels(self) -> None:
        """Compile or load kernels ahead of their use, if that is quicker. A first tick calls it."""

    def make_models(self) -> None:
        """Make untrained internal models."""

    def model_arrays(self) -> list[np.ndarray]:
        """The arrays that learning changes in place."""
        return []

    def remember(self) -> None:
        """Keep the internal models as they are now, to return to if what is learned does harm."""
        self._remembered = [array.copy() for array in self.model_arrays()]
        for _ in self.forget():  # Memory is slow the first time that it is written.
            pass

    def forget(self) -> Iterator[None]:
        """Return to the remembered models, an array for each `yield`."""
        for array, remembered in zip(self.model_arrays(), self._remembered, strict=True):
            array[...] = remembered
            yield

    def forget_vision(self) -> None:
        """Drop what the OKR has learned from a camera whose delay was wrong."""

    def look_ahead(self) -> None:
        """Hold the gaze where it is now, in place of where it was. A quick phase calls this."""
        self.attitude.face_ahead()

    @property
    def then(self) -> Pose:
        """The pose at the time of the gyro's sample. The next tick overwrites it."""
        return self.imu.then

    @property
    def uses_neck(self) -> bool:
        """Whether the reflexes that are on move the neck."""
        return "vcr" in self.reflexes or not self.chain.has_eyes

    @property
    def inertial_delay(self) -> float:
        """The seconds of each delay in `head` that stand for inertia, or 0 if they hardly count."""
        delay = (self.head.delays.imu_ms - self.measured.delays.imu_ms) / 1000
        return delay if delay > LEAST_INERTIA * self.head.period else 0.0

    @property
    def is_turning(self) -> bool:
        """Whether the gaze has just given way to a turn, so that its slip is no error."""
        return self.now < self._turned + TURN_TIME

    @property
    def switches(self) -> NDArray[np.bool_]:
        """Whether the VCR, the VOR and the OKR are on."""
        return np.array([reflex in self.reflexes for reflex in REFLEXES])

    def __call__(self, readings: Readings, goal: Goal | None = None, learn: bool = True) -> Array:
        if not math.isfinite(readings.time + (0.0 if goal is None else goal[0] + goal[1])):
            raise InputError("The readings' time and the goal must be finite.")
        if readings.time < self.now:
            self.reset()  # The clock has started again, so this is a new trial.
        if self._started == math.inf:
            self._started = readings.time
            self.load_kernels()
        self.now = readings.time
        self._read_sensors(readings)
        self._override(goal)
        self.respond(goal, learn and not self.frozen)
        if self.learns and self.settings.guard:
            self._watch(goal)
        return self.efference.finish()

    def respond(self, goal: Goal | None, learn: bool) -> None:
        """Send each joint of the chain its command, through the efference copy."""
        raise NotImplementedError

    def _read_sensors(self, readings: Readings) -> None:
        point, efference = self._point, self.efference
        self.imu.read(readings, "vcr" not in self.reflexes and "vor" not in self.reflexes)
        self.encoders.update(readings.encoders, self.now)
        if self.head.imu.link == "head" and (self._has_servos or self.head is not self.measured):
            efference.joints["ripple"] = self._ripple()
        self.imu.to_head(efference, self.encoders)
        point.update(readings)
        if not point.is_target:
            if point.offset:  # The target was out of reach, so it is not waited for.
                self._quick_phases.let_go()
            point.offset = 0.0
        elif self.target.is_new:
            before, angles = point.offset, efference.ago(self.target.latency)[0]
            u = self.target.value.item(0) + before
            point.offset = self._reach.offset(angles, u, self.uses_neck)
            if point.offset != before:
                self._turned = self.now
                self.attitude.heading += point.offset - before

    def _ripple(self) -> Array | float:
        """What the gyro shows of the joints' velocities beyond the efference copy.

        The reflexes would take it for a disturbance, and ring.
        """
        if inertia := self.inertial_delay:
            return self.efference.smoothing(self.gyro.latency, inertia)
        return self.efference.ripple(self.gyro.latency) if self._has_servos else 0.0

    def _override(self, goal: Goal | None) -> None:
        """Let the guard or a quick phase move the joints, if either wants to."""
        velocities: Array | None = self._guard.velocities
        if self._guard.reason is None:
            is_free = goal is None and not self._point.is_target and self.encoders.is_current
            is_free = is_free and self.now > self._started + SILENT_TIME and bool(self.reflexes)
            axes = ((1, 2) if self.target.is_current else (2,)) if is_free else ()
            if duration := self._quick_phases.watch(self.efference.angles, axes):
                self.shift_gaze(duration + SETTLING_LAGS * max(self.efference.lag))
                latency = max(self.gyro.latency, self.target.latency)
                self._quick_phase_end = self._shift_end + latency
            velocities = self._quick_phases.velocities()
        if self.now <= self._quick_phase_end + self.head.period:
            self._point.look_ahead()
            self.look_ahead()
            self._turned = self.now
            if velocities is None:
                velocities = self.efference.override * 0.0  # A joint with NaN stays free.
        if velocities is not None or self.is_overridden:
            self.efference.override[:] = math.nan if velocities is None else velocities
        self.is_overridden = velocities is not None

    def _watch(self, goal: Goal | None) -> None:
        guard, efference = self._guard, self.efference
        encoders = self.encoders.value[efference.in_chain]
        guard.history.record(
            (self.now, self.encoders.stamp, self.gyro.stamp, self.target.stamp),
            (efference.set_points, encoders, self.imu.rate, self.target.value),
        )
        if goal is not self._goal:  # A turn to a new goal is no harm.
            if goal is None or self._goal is None or tuple(goal) != tuple(self._goal):
                guard.blind_until = self.now + GOAL_TIME
            self._goal = goal
        is_excused = self._point.has_jumped or self.is_shifting or self.is_turning
        if is_excused or (self.lesion and not guard.reason):
            guard.blind_until = max(guard.blind_until, self.now)
        if efference.authority < 1:
            rise = self.head.period / (self.return_time * (1 + self.caution))
            efference.authority = min(efference.authority + rise, 1.0)
        guard.update()

    def moving_joints(self) -> Array:
        moves = np.ones(len(self.efference.lag))
        moves[self.chain.neck] = "vcr" in self.reflexes or not self.chain.has_eyes
        return moves

    def refit(self, head: Head) -> None:
        self.measured, self.head = head, first_order(head)
        self.efference.set_drives(self.head)
        self.efference.joints["ripple"] = 0.0
        delays = self.head.delays
        for sensor in (self.gyro, self.imu.orientation, self.imu.accelerometer):
            sensor.set_delay(delays.imu_ms)
        self.encoders.set_delay(delays.encoders_ms)
        self.target.set_delay(delays.camera_ms)

    def resume(self, is_explained: bool) -> None:
        self.efference.authority = max(1 - self.gyro.latency / LONG_DELAY, 0.0)
        self.setbacks, self.caution = self.setbacks + 1, self.caution + (not is_explained)
        self.gains = gains.select(self.gains_type, self.tuning, self.head, self.settings)
        self.restart()
        self.look_ahead()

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
        is_blind = goal is not None or "okr" not in self.reflexes or is_smeared
        if is_blind or self._point.has_jumped:
            image.interrupt()
        if self.target.is_new and not is_blind:
            image.see(taken, *self.target.value.tolist())

    def send(self, pose: Pose, neck: Array, eye: Array, pursuit: Array) -> None:
        """Turn the neck and the eye at these angular velocities in the head frame.

        A head without eyes leaves `eye` out, and turns its neck by the `pursuit` as well.
        """
        chain, command = self.chain, np.empty(len(pose.axes))
        neck = neck if chain.has_eyes else neck + pursuit
        command[chain.neck] = joint_velocities(pose.axes[chain.neck], neck, NO_AXIS)
        command[chain.eye] = joint_velocities(pose.axes[chain.eye], eye, pose.gaze)
        self.efference.send(command, slice(0, len(command)))
