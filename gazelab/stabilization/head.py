"""What a controller knows about a head: its joints, sensors and delays.

Axes and positions are given in the base frame (x forward, y left, z up) with every joint at zero.
"""

import functools
import math
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from gazelab import config, files
from gazelab.errors import InputError
from gazelab.rotations import formulas

Vector = tuple[float, float, float]
Quaternion = tuple[float, float, float, float]
SensorProfile = Literal["paper", "modern"]

VERSION = 3
"""Of head files. Each version added keys whose defaults are what the one before assumed."""
LONGEST_CHAIN, FASTEST_RATE_HZ = 12, 500
LONGEST_DELAY_MS = 300.0


def _require(condition: bool, message: str) -> None:
    if not condition:
        raise InputError(f"Head description: {message}.")


def _is_direction(vector: tuple[float, ...]) -> bool:
    return 0 < math.hypot(*vector) < math.inf


@dataclass(frozen=True)
class Joint:
    """A hinge whose drive follows a set point with a lag.

    With an error e from the set point, it turns at (e less `friction_deg`) / `time_constant_ms`.
    With inertia, it nears that velocity with the time constant `inertia_ms`.
    The set point is `gain` times a position command, or times the integral of a velocity command.
    """

    name: str
    axis: Vector
    """In the base frame (x forward, y left, z up), with every joint at zero. It is right-handed."""
    position_m: Vector
    """A point on the axis, in the same frame."""
    range_deg: tuple[float, float]
    """The lowest and the highest angle. The range includes 0."""
    part: Literal["neck", "eye"] = "neck"
    """Neck joints turn the whole head, and eye joints only the camera."""
    max_speed_deg_s: float = 300.0
    """The drive's top speed."""
    time_constant_ms: float = 30.0
    """The drive's lag."""
    follows: str | None = None
    """For a joint of the second eye, the joint of the first whose command it copies."""
    command: Literal["velocity", "position"] = "velocity"
    """What a controller's output for this joint is: rad/s, or a set point in rad."""
    gain: float = 1.0
    """The drive's steady motion over the motion that is commanded."""
    friction_deg: float = 0.0
    """The error from the set point that dry friction holds."""
    offset_deg: float = 0.0
    """The encoder's reading, and the position command, in the pose that is described as zero.

    It is for a joint whose own zero is outside its range. `range_deg` counts from this pose.
    """
    inertia_ms: float = 0.0
    """The inertia that the drive moves, over its damping. With 0 the drive is of first order."""

    def __post_init__(self) -> None:
        low, high = self.range_deg
        _require(_is_direction(self.axis), f"{self.name} needs a non-zero axis, such as [0, 0, 1]")
        _require(math.isfinite(sum(self.position_m)), f"position_m of {self.name} must be finite")
        _require(
            -360 <= low <= 0 <= high <= 360 and low < high,
            f"range_deg of {self.name} must be [low, high] around 0, within 360. For a range "
            "that excludes 0, count it from offset_deg",
        )
        _require(
            0 < self.max_speed_deg_s < math.inf, f"max_speed_deg_s of {self.name} must be positive"
        )
        _require(
            1 <= self.time_constant_ms <= 500, f"time_constant_ms of {self.name} must be 1 to 500"
        )
        _require(0 <= self.inertia_ms <= 300, f"inertia_ms of {self.name} must be 0 to 300")
        _require(0.2 <= self.gain <= 5, f"gain of {self.name} must be 0.2 to 5")
        _require(0 <= self.friction_deg <= 10, f"friction_deg of {self.name} must be 0 to 10")
        _require(abs(self.offset_deg) <= 360, f"offset_deg of {self.name} must be within 360")


@dataclass(frozen=True)
class Imu:
    """An inertial unit on the head or on the base."""

    position_m: Vector = (0.0, 0.0, 0.0)
    """In the base frame (x forward, y left, z up), with every joint at zero."""
    quaternion: Quaternion = (1.0, 0.0, 0.0, 0.0)
    """Orientation (w, x, y, z) of the sensor's own axes."""
    link: Literal["head", "base"] = "head"
    """The head is the link after the last neck joint. The base is the trunk that carries it."""

    def __post_init__(self) -> None:
        _require(math.isfinite(sum(self.position_m)), "the IMU's position_m must be finite")
        _require(_is_direction(self.quaternion), "the IMU needs a non-zero quaternion")


@dataclass(frozen=True)
class Camera:
    """A pinhole camera on the chain's last link. It looks along its own x, with z up."""

    position_m: Vector = (0.0, 0.0, 0.0)
    """In the base frame (x forward, y left, z up), with every joint at zero."""
    quaternion: Quaternion = (1.0, 0.0, 0.0, 0.0)
    """Its orientation (w, x, y, z) in that frame."""
    width_px: int = 320
    height_px: int = 240
    vertical_field_deg: float = 50.0
    rate_hz: float = 60.0
    """Frames a second."""

    def __post_init__(self) -> None:
        _require(math.isfinite(sum(self.position_m)), "the camera's position_m must be finite")
        _require(_is_direction(self.quaternion), "the camera needs a non-zero quaternion")
        _require(
            16 <= self.width_px <= 4096 and 16 <= self.height_px <= 4096,
            "width_px and height_px must be 16 to 4096",
        )
        _require(1 <= self.vertical_field_deg <= 170, "vertical_field_deg must be 1 to 170")
        _require(5 <= self.rate_hz <= 1000, "the camera's rate_hz must be 5 to 1000")

    @property
    def focal_length_px(self) -> float:
        """f = (height / 2) / tan(field / 2)."""
        return self.height_px / 2 / math.tan(math.radians(self.vertical_field_deg) / 2)

    def direction_of(self, column: float, row: float) -> tuple[float, float]:
        """The direction (u to the right, v up) in rad of a pixel, counted from 0 at top left."""
        left, up = (self.width_px - 1) / 2 - column, (self.height_px - 1) / 2 - row
        u, v = formulas.angles(self.focal_length_px, left, up)
        return float(u), float(v)


@dataclass(frozen=True)
class Delays:
    """How long before its time stamp each sensor's reading was sampled."""

    imu_ms: float = 100.0
    encoders_ms: float = 100.0
    camera_ms: float = 100.0

    def __post_init__(self) -> None:
        for name, delay in vars(self).items():
            _require(0 <= delay <= LONGEST_DELAY_MS, f"delays.{name} must be 0 to 300")


@dataclass(frozen=True)
class Head:
    """A serial chain from the base through the neck and one eye to the tracking camera.

    Attributes:
        joints: Its hinges. Encoder readings and commands have an entry for each, in this order.
        imu: The inertial unit's place and orientation.
        camera: The tracking camera's place, orientation and intrinsics.
        delays: Each sensor's delay, in ms.
        control_rate_hz: How often the controller is called.
        name: For people to read.
        encoder_step_deg: The encoders' resolution. Within a step, a joint is taken to do as it
            was told.
        saccades: Whether the controller asks the drive for a gaze shift when the target jumps.
        listing: Whether an eye that can roll rests in Listing's plane, and not upright.
    """

    joints: tuple[Joint, ...]
    imu: Imu = Imu()
    camera: Camera = Camera()
    delays: Delays = Delays()
    control_rate_hz: float = 100.0
    name: str = "head"
    encoder_step_deg: float = 0.0
    saccades: bool = False
    listing: bool = False

    def __post_init__(self) -> None:
        names = [joint.name for joint in self.joints]
        _require(
            1 <= len(self.chain) <= LONGEST_CHAIN,
            f"list 1 to {LONGEST_CHAIN} [[joints]] from the base to the camera",
        )
        _require(len(set(names)) == len(names), "give each joint a name of its own")
        parts = [joint.part for joint in self.chain]
        _require(parts == sorted(parts, reverse=True), "list the neck's joints before the eye's")
        leaders = [joint.name for joint in self.chain if joint.part == "eye"]
        for joint in self.joints:
            _require(
                joint.follows is None or (joint.part == "eye" and joint.follows in leaders),
                f"{joint.name} must be an eye joint that follows one of {leaders}",
            )
        _require(bool(leaders) or not self.saccades, 'saccades need a joint with part = "eye"')
        _require(
            20 <= self.control_rate_hz <= FASTEST_RATE_HZ,
            f"control_rate_hz must be 20 to {FASTEST_RATE_HZ}",
        )
        _require(0 <= self.encoder_step_deg <= 5, "encoder_step_deg must be 0 to 5")

    @property
    def chain(self) -> tuple[Joint, ...]:
        """The joints that move the tracking camera, from the base outwards."""
        return tuple(joint for joint in self.joints if joint.follows is None)

    @property
    def sensor_profile(self) -> SensorProfile:
        """The profile whose tuned gains suit this head: `modern` up to an IMU delay of 15 ms."""
        return "modern" if self.delays.imu_ms <= 15 else "paper"

    @functools.cached_property
    def period(self) -> float:
        """Seconds between control ticks."""
        return 1 / self.control_rate_hz


DELAYS: dict[SensorProfile, Delays] = {
    "paper": Delays(100.0, 100.0, 100.0),
    "modern": Delays(10.0, 10.0, 40.0),
}


def icub_head(sensors: SensorProfile = "paper") -> Head:
    """The iCub head, version 2, with the base frame on the torso's pitch axis.

    Kinematics are from iKin (robotology/icub-main), ranges from robotology/robots-configuration.
    The drives' time constants and the `modern` delays are assumed.

    Args:
        sensors: "paper" for 100 ms of delay on every reading, or "modern" for 10 ms on the IMU
            and the encoders and 40 ms on the camera.
    """
    eye = Joint("eyes_tilt", (0, -1, 0), (0.0564, 0, 0.3469), (-30, 30), "eye", 300.0, 12.0)
    left, right = (0.0564, 0.034, 0.3469), (0.0564, -0.034, 0.3469)
    left_pan = replace(eye, name="left_eye_pan", axis=(0, 0, -1), position_m=left)
    joints = (
        Joint("neck_pitch", (0, -1, 0), (0.0055, 0, 0.2553), (-30, 22)),
        Joint("neck_roll", (1, 0, 0), (0.0055, 0, 0.2648), (-20, 20)),
        Joint("neck_yaw", (0, 0, 1), (0.0055, 0, 0.2648), (-45, 45)),
        eye,
        left_pan,
        replace(left_pan, name="right_eye_pan", position_m=right, follows="left_eye_pan"),
    )
    imu = Imu((-0.013, -0.0066, 0.3756))
    return Head(joints, imu, Camera(left), DELAYS[sensors], name="icub", encoder_step_deg=0.088)


def load_head(path: str | Path) -> Head:
    """Read a head description from a TOML file whose keys are the fields of `Head`.

    Args:
        path: The file. Each key has its unit in its name.
    """
    return config.build(Head, config.read(Path(path), VERSION), str(path))


def save_head(head: Head, path: str | Path) -> None:
    """Write a head description as the TOML file that `load_head` reads.

    Args:
        head: The description, such as a calibration's result.
        path: The file. An earlier one is replaced only once the new one is complete.
    """
    import tomli_w

    content = config.to_dict(config.build(Head, config.to_dict(head), "Head description"))
    text = tomli_w.dumps({"version": VERSION, **content})
    # The library gives each number of a vector a line of its own, which is hard to read and edit.
    text = re.sub(
        r"\[\n((?: +[-+.\de]+,\n)+)\]", lambda m: f"[{' '.join(m[1].split())[:-1]}]", text
    )
    files.write_text(Path(path), text)
