"""A head inside any MuJoCo model: its sensors, its camera and its drives."""

import dataclasses
import math
from collections.abc import Callable, Sequence
from typing import NamedTuple, Self

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from gazelab.envs.head.describe import describe_head, element
from gazelab.envs.head.drive import MakeDrive
from gazelab.envs.head.retina import FlowVision, GeometricRetina, RenderedRetina, Retina
from gazelab.envs.head.sensors import Sensors
from gazelab.envs.head.servos import ServoDrive
from gazelab.envs.head.settings import MODEL_FAULTS, NOISE, ROOM_FAULTS, Faults, SensorNoise
from gazelab.errors import InputError
from gazelab.gl.offscreen import Distortion
from gazelab.stabilization.command import Command
from gazelab.stabilization.head import Head, SensorProfile
from gazelab.stabilization.readings import Direction, Readings
from gazelab.stabilization.vision import Ball, Flow, Image, Percept, Vision
from gazelab.stimuli.signals import Array

COMMANDS = {"velocity": "a velocity in rad/s", "position": "a set point in rad"}


@dataclasses.dataclass(frozen=True)
class MountSpec:
    """Which elements of a model are the head, and how good its sensors are.

    Attributes:
        joints: The hinges that turn the camera. Each needs one `position`, `velocity` or
            `intvelocity` actuator, and each is commanded by velocity.
        camera: The tracking camera. Its `fovy` and `resolution` are used.
        imu: The site of the inertial unit. The model needs no sensors.
        target: A body whose centre the camera tracks by geometry, without rendering.
        vision: In place of `target`, a `Vision` or a `Flow` that is given the rendered frames.
        from_pixels: Whether the readings also hold the frames, with the camera's delay and faults.
        smooth: Whether textures are filtered, which flow needs and which halves a software
            renderer's speed. By default they are, except for a `Ball`.
        sensors: "modern" or "paper": the sensors' errors and, without `head`, their delays.
        head: In place of `joints`, the whole description, whose joints the model has by name.
            A joint that it commands by position needs a `position` actuator.
        noise: Errors that replace the profile's.
        faults: Faults of the sensors, backlash, and the drives' gain.
        seed: Of the sensors' noise.
        geom_groups: The groups of geoms that the camera sees.
        tick: Seconds from one `read` and `command` to the next. By default, `head.period`.
        drive: Makes the drive, which by default is that of servos.
    """

    joints: Sequence[str] = ()
    camera: str = "left_eye"
    imu: str = "imu"
    target: str | None = None
    vision: Vision | Flow | None = None
    sensors: SensorProfile = "modern"
    head: Head | None = None
    noise: SensorNoise = SensorNoise()
    faults: Faults = Faults()
    seed: int = 0
    geom_groups: Sequence[int] = (0, 1, 2)
    tick: float | None = None
    drive: MakeDrive = ServoDrive
    from_pixels: bool = False
    smooth: bool | None = None

    def __post_init__(self) -> None:
        if isinstance(self.joints, str) or bool(self.joints) == (self.head is not None):
            raise InputError("Give a MountSpec either a list of joints or a head.")
        if self.target is not None and self.vision is not None:
            raise InputError("Give a MountSpec either a target or a vision, not both.")
        if self.from_pixels and self.vision is None:
            raise InputError("Frames are rendered only for a vision. Give from_pixels one.")
        if self.sensors not in NOISE:
            raise InputError(f"sensors must be {' or '.join(NOISE)}, not {self.sensors!r}.")
        if self.faults != self.faults.of_mount():
            raise InputError(
                "A mount has the faults of its sensors, backlash and drive_gain_factor. For any of "
                f"{', '.join(ROOM_FAULTS + MODEL_FAULTS)}, change your own model."
            )


class Frame(NamedTuple):
    """The camera's latest frame, before any delay."""

    time: float
    direction: Direction | None
    """The target's (u, v) as the retina found it, or None if it did not or the frame was lost."""
    flow: Array | None = None
    """Likewise, the camera's angular velocity as the image shows it, in rad/s."""


class Mount:
    """A head in your own model, for your own loop. It never steps the physics.

    Whenever `due` is true, pass what `read` returns to a controller, and its answer to `command`.
    Close it, or use it in a `with` block, to free the renderer.

    Args:
        model: Any compiled model.
        data: Its simulation. If its time goes back, the mount starts again.
        spec: Which of the model's elements are the head.

    Attributes:
        head: The description to build a controller with. Commands follow its joints' order.
        rest: The command that keeps every joint at its described zero, shape (joints,).
        steps: Physics steps from one tick to the next.
        dark: Whether the camera's frames are black. It may be set at any time.
        lenses: None, or a function that gives each rendered frame's `Distortion`. It may be set.
        frame: The camera's latest frame: its time (s), the target's direction (rad) and the flow.
    """

    _read_step: float
    _command_step: float
    _frame_step: float
    _frames: int
    _next_frame_step: int
    _shift_end: float | None

    def __init__(self, model: mujoco.MjModel, data: mujoco.MjData, spec: MountSpec) -> None:
        if data.model is not model:
            raise InputError("The data was not made from this model. Use mujoco.MjData(model).")
        self.data, self.spec, self.dark = data, spec, False
        self.lenses: Callable[[], Distortion | None] | None = None
        self.head = spec.head or _described(model, spec)
        for joint in self.head.joints if spec.drive is ServoDrive else ():
            element(model, "joint", joint.name)
        self._offsets = np.radians([joint.offset_deg for joint in self.head.joints])
        self._has_offsets = self._offsets.any()
        self.rest = self._offsets * [joint.command == "position" for joint in self.head.joints]
        self._tick = spec.tick or self.head.period
        self.steps = round(self._tick / model.opt.timestep)
        if not math.isclose(self.steps * model.opt.timestep, self._tick, rel_tol=1e-6):
            raise InputError(
                f"The head's tick of {self._tick:g} s is not a whole number of the model's time "
                f"steps of {model.opt.timestep:g} s. Change control_rate_hz, or the time step."
            )
        self._steps_per_frame = self.steps / self._tick / self.head.camera.rate_hz
        self._imu = element(model, "site", spec.imu).id
        self._retina = _retina(data, spec, self.head)
        self.reset()

    @property
    def due(self) -> bool:
        """Whether a tick has passed since the last `command`."""
        return self._is_due_at(self._step)

    @property
    def image(self) -> Image | None:
        """The latest frame's pixels, if frames are rendered. The next frame overwrites them."""
        return None if self._retina is None else self._retina.image

    def read(self) -> Readings:
        """Sample the sensors now, and return the delayed, noisy readings that have arrived."""
        step = self._step
        if step < self._read_step:
            self.reset()
        self._read_step, time = step, self._time(step)
        mujoco.mj_forward(self.data.model, self.data)
        if self._frame_step <= step - self.steps and self._next_frame_step <= step:
            self._frames = max(self._frames, math.floor(step / self._steps_per_frame))
            self.take_frame(step)
        angles = self.drive.angles() + self._offsets if self._has_offsets else self.drive.angles()
        readings = self._sensors.read(time, angles, self._shift_end)
        self.drive.sense(readings)
        return readings

    def command(self, command: Command | ArrayLike) -> None:
        """Hold a `Command`, or each joint's velocity (rad/s) or set point (rad), for a tick."""
        self.hold(self.accept(command))

    def accept(self, command: Command | ArrayLike) -> Array:
        """The first half of `command`: check it, start its shift, and return the rest."""
        given, shift = command if isinstance(command, Command) else (command, None)
        try:
            commands = np.array(given, dtype=float)
            is_fit = commands.shape == (len(self.head.joints),)
            is_fit = is_fit and math.isfinite(sum(commands.tolist()))
            if shift is not None:
                u, v = shift = float(shift[0]), float(shift[1])
                is_fit = is_fit and math.isfinite(u + v)
        except (TypeError, ValueError, IndexError):
            is_fit = False
        if not is_fit:
            wanted = ", ".join(f"{j.name} ({COMMANDS[j.command]})" for j in self.head.joints)
            raise InputError(
                f"At {self.data.time:.2f} s the controller returned {command!r}. It must return "
                f"one finite number for each of: {wanted}. A shift is a finite (u, v)."
            )
        if shift is not None:
            self._shift_end = self._time(self._step) + self.drive.start_shift(shift)
        return commands

    def hold(self, commands: Array) -> None:
        """The second half of `command`: send the drive what `accept` returned, for one tick."""
        step = self._step
        if not self._is_due_at(step):
            raise InputError(
                f"A head takes one command every {self.steps} physics steps. Send one only when "
                "`mount.due` is true."
            )
        self._command_step = step
        gain = self.spec.faults.drive_gain_factor
        if gain != 1 or self._has_offsets:
            commands = gain * (commands - self.rest)
        self.drive.command(commands)

    def reset(self) -> None:
        """Forget the readings on their way, and start the noise again from the spec's seed."""
        spec, data = self.spec, self.data
        backlash = math.radians(spec.faults.backlash_deg)
        self.drive = spec.drive(data, self.head, self._tick, backlash)
        noise = NOISE[spec.sensors].replaced_by(
            SensorNoise(encoder_step_deg=self.head.encoder_step_deg or None), spec.noise
        )
        rng = np.random.default_rng([spec.seed, 1])
        self._sensors = Sensors(data, self._imu, self.head, noise, spec.faults, self._tick, rng)
        self._read_step = self._command_step = self._frame_step = -math.inf
        self._frames = self._next_frame_step = 0
        self._shift_end = None
        self.frame = Frame(-math.inf, None)

    def steps_to_frame(self) -> int:
        """Physics steps until the next frame is due; at least 1."""
        return max(self._next_frame_step - self._step, 1)

    def take_frame(self, step: int) -> None:
        """Take a frame of the poses in `data`, which are those of that physics step.

        `read` does this at the first tick after a frame is due. A loop that wants frames at their
        exact times calls it between ticks, at most once a tick.
        """
        time = self._time(step)
        dark = self.dark or "black-frames" in self.spec.faults.at(time)
        lenses = None if self.lenses is None else self.lenses()
        percept = Percept() if self._retina is None else self._retina.see(time, dark, lenses)
        image = np.array(self.image) if self.spec.from_pixels else None
        is_delivered = self._sensors.send_frame(time, percept, image)
        self.frame = Frame(time, *percept) if is_delivered else Frame(time, None)
        self._frames, self._frame_step = self._frames + 1, step
        self._next_frame_step = round(self._frames * self._steps_per_frame)

    def close(self) -> None:
        """Free the renderer."""
        if self._retina is not None:
            self._retina.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def _step(self) -> int:
        return round(self.data.time / self._tick * self.steps)

    def _is_due_at(self, step: int) -> bool:
        return not 0 <= step - self._command_step < self.steps

    def _time(self, step: int) -> float:
        """Unlike MuJoCo's running sum, it gathers no rounding errors."""
        ticks, rest = divmod(step, self.steps)
        return ticks * self._tick + self._tick * rest / self.steps


def _described(model: mujoco.MjModel, spec: MountSpec) -> Head:
    head = describe_head(model, spec.joints, spec.camera, spec.imu, spec.sensors)
    noise = NOISE[spec.sensors].replaced_by(spec.noise)
    joints = tuple(dataclasses.replace(j, command="velocity", gain=1.0) for j in head.joints)
    return dataclasses.replace(head, joints=joints, encoder_step_deg=noise.encoder_step_deg or 0.0)


def _retina(data: mujoco.MjData, spec: MountSpec, head: Head) -> Retina | None:
    camera = element(data.model, "camera", spec.camera).id
    if spec.vision is not None:
        vision = FlowVision(spec.vision) if isinstance(spec.vision, Flow) else spec.vision
        smooth = not isinstance(vision, Ball) if spec.smooth is None else spec.smooth
        return RenderedRetina(data, camera, head.camera, vision, spec.geom_groups, smooth)
    if spec.target is not None:
        return GeometricRetina(
            data, camera, head.camera, element(data.model, "body", spec.target).id
        )
    return None
