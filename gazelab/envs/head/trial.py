"""The one trial loop, which headless runs, the dm_control tasks and the viewer all consume."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple, Self

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from gazelab import config
from gazelab.envs.head import rigs
from gazelab.envs.head.disturbance import DURATIONS, Array, BaseDrive, frequency_schedule
from gazelab.envs.head.heads import SimulatedHead, make_head
from gazelab.envs.head.retina import Direction, GeometricRetina, RenderedRetina, Retina
from gazelab.envs.head.sensors import Sensors
from gazelab.envs.head.settings import TrialSettings
from gazelab.envs.head.spectacles import apparent_place
from gazelab.envs.head.target import target_path
from gazelab.errors import InputError, SimulationError
from gazelab.stabilization.readings import Readings

LONGEST_TICK = 0.01
"""A controller that is slower than this is called every few ticks."""

Control = Callable[[Readings, Direction | None, bool], ArrayLike]
"""Takes the readings, the gaze goal and whether to learn, and returns joint velocities."""


class Frame(NamedTuple):
    """The camera's latest frame, before any delay."""

    time: float
    direction: Direction | None
    """The target's (u, v) as the retina found it."""
    true_position: Array
    """The target's place at that moment in MuJoCo's camera frame: right, up, back; m."""


class Trial:
    """A head on a rig. Close it, or use it in a `with` block, to free the renderer.

    These attributes may be set between ticks:
        frequency: Of the platform or the torso, Hz.
        duration: When `run` ends, s; `math.inf` for never.
        target_path: The target's position as a function of time; see also `move_target`.
        dark: Whether the camera's frames are black.
        spectacles: The magnification of the lenses on the head.
        goal, learn: What `run` passes to the controller.

    And these describe the present tick:
        time, readings, command, frame, retina.image, and MuJoCo's `model` and `data`.
    """

    def __init__(self, settings: TrialSettings, head: SimulatedHead | None = None) -> None:
        self.settings = settings = config.checked(settings)
        self._head = head or make_head(settings)
        self.head = self._head.description
        self.recording = rigs.read_recording(settings)
        self.model = rigs.build_model(settings, self._head)
        self.data = mujoco.MjData(self.model)
        self._ticks_per_command = math.ceil(self.head.period / LONGEST_TICK - 1e-9)
        self.tick = self.head.period / self._ticks_per_command
        self._steps = math.ceil(self.tick / self.model.opt.timestep - 1e-9)
        self.model.opt.timestep = self.tick / self._steps
        self._steps_per_frame = self._steps / self.tick / self.head.camera.rate_hz
        self._target = self.data.mocap_pos[self.model.body("target").mocapid[0]]
        self._target_in_camera = self.data.sensor("target_in_camera").data
        kind = RenderedRetina if settings.retina == "rendered" else GeometricRetina
        self.retina: Retina = kind(self.model, self.head.camera)
        self.reset()

    def reset(self, seed: int | None = None) -> None:
        """Go back to time 0, with the settings' seed or another."""
        settings, model, data = self.settings, self.model, self.data
        seed = settings.seed if seed is None else seed
        mujoco.mj_resetData(model, data)
        self.time, self._ticks, self._frames = 0.0, 0, 0
        self.frequency, self.dark, self.learn = settings.frequency, False, True
        self.spectacles = settings.spectacles
        self.goal: Direction | None = None
        self.command = np.zeros(len(self.head.joints))

        motion = rigs.make_motion(settings, seed, self.recording)
        self.base = BaseDrive(model, data, motion, 0.0 if settings.has_frequency else 1.0)
        self._place_legs = getattr(motion, "place_legs", None)
        self._schedule = None
        if settings.schedule != "constant":
            stream = rigs.random_stream(seed, "motion")
            self._schedule = frequency_schedule(settings.schedule, stream)
        end = getattr(motion, "duration", None)
        if end is None:
            self.duration = settings.duration or DURATIONS[settings.schedule]
        else:
            self.duration = min(settings.duration or end, end)

        backlash = math.radians(settings.faults.backlash_deg)
        self.drive = self._head.make_drive(model, data, self.head, self.tick, backlash)
        stream = rigs.random_stream(seed, "sensors")
        self._sensors = Sensors(data, settings, self.head, self.tick, stream)
        stream = rigs.random_stream(seed, "target")
        self.target_path = target_path(settings, self._target.copy(), stream)
        mujoco.mj_forward(model, data)  # Spectacles need the head's pose.
        self._sense(with_frame=True)

    @property
    def finished(self) -> bool:
        return self.time + self.tick > self.duration + 1e-9

    def run(self, controller: Control) -> Iterator[Self]:
        """Yield at each tick to the end, when `command` holds the answer to `readings`."""
        while True:
            if self._ticks % self._ticks_per_command == 0:
                self.command = self._checked(controller(self.readings, self.goal, self.learn))
            yield self
            if self.finished:
                return
            self._advance()

    def step(self, command: ArrayLike) -> None:
        """Hold joint velocities (rad/s) for one control period."""
        self.command = self._checked(command)
        for _ in range(self._ticks_per_command):
            self._advance()

    def move_target(self, position: ArrayLike) -> None:
        """Hold the target at a place in the room (m) from the next tick on."""
        place = np.array(position, dtype=float)
        self.target_path = lambda time: place

    def push(self, force: ArrayLike = (0, 0, 0), torque: ArrayLike = (0, 0, 0)) -> None:
        """Press on the head until the next call; N and N m in the room's frame."""
        self.data.body("head").xfrc_applied = np.hstack([force, torque])

    def close(self) -> None:
        self.retina.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _advance(self) -> None:
        if self._schedule is not None:
            self.frequency = self._schedule(self.time)
        rate = self.frequency if self.settings.has_frequency else 1.0
        stopped = "sudden-stop" in self.settings.faults.at(self.time)
        self.base.advance(0.0 if stopped else rate, self.tick)
        self.drive.command(self.command)

        # A frame is taken at the physics step nearest its time, at most once a tick.
        first_step = self._ticks * self._steps
        frame_step = max(round(self._frames * self._steps_per_frame) - first_step, 1)
        if frame_step < self._steps:
            frame_time = self.time + self.tick * frame_step / self._steps
            self._place_target(frame_time)
            # After a step, poses and sensors still describe the moment before it.
            self.drive.step(frame_step + 1)
            self._take_frame(frame_time)
            if frame_step + 1 < self._steps:
                self.drive.step(self._steps - frame_step - 1)
        else:
            self.drive.step(self._steps)
        self._ticks += 1
        self.time = self._ticks * self.tick
        if abs(self.data.time - self.time) > self.tick / self._steps / 2:  # MuJoCo reset itself.
            raise SimulationError(
                f"The simulation diverged at {self.time:.2f} s. Use a gentler motion or push."
            )
        self._sense(with_frame=frame_step == self._steps)

    def _sense(self, with_frame: bool) -> None:
        self._place_target(self.time)
        if self._place_legs is not None:
            self._place_legs(self.data, self.base.clock)
        mujoco.mj_forward(self.model, self.data)
        if with_frame:
            self._take_frame(self.time)
        self.readings = self._sensors.read(self.time, self.drive.angles())

    def _place_target(self, time: float) -> None:
        self._target[:] = self.target_path(time)
        if self.spectacles != 1:
            ahead = time - self.data.time
            self._target[:] = apparent_place(self.data, self._target, self.spectacles, ahead)

    def _take_frame(self, time: float) -> None:
        dark = self.dark or "black-frames" in self.settings.faults.at(time)
        direction = self.retina.see(self.data, dark)
        self.frame = Frame(time, direction, self._target_in_camera.copy())
        self._sensors.send_frame(time, direction)
        self._frames += 1

    def _checked(self, command: ArrayLike) -> Array:
        try:
            velocities = np.array(command, dtype=float)
        except (TypeError, ValueError):
            velocities = np.empty(0)
        if velocities.shape != self.command.shape or not math.isfinite(velocities.sum()):
            names = ", ".join(joint.name for joint in self.head.joints)
            raise InputError(
                f"At {self.time:.2f} s the controller returned {command!r}. "
                f"It must return one finite velocity (rad/s) for each of: {names}."
            )
        return velocities
