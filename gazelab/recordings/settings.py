"""What a user can tell the readers about a file that leaves it unsaid."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Annotated, Literal

from annotated_types import Gt, Interval

from gazelab.errors import InputError

Axis = Literal["x", "-x", "y", "-y", "z", "-z"]
GyroUnit = Literal["deg/s", "rad/s"]
TimeUnit = Literal["s", "ms", "us", "ns"]
LengthUnit = Literal["m", "cm", "mm", "in"]
Origin = Literal["corner", "bottom", "center"]
Signal = Literal["gyro", "euler-deg", "euler-rad", "quaternion"]

METRES_PER = {"m": 1.0, "cm": 0.01, "mm": 0.001, "in": 0.0254}


@dataclass(frozen=True)
class GazeFormat:
    """How to read eye-tracker files. A setting that contradicts a file is obeyed or refused."""

    screen_px: tuple[int, int] | None = None
    """The screen's width and height in pixels."""
    screen_cm: tuple[float, float] | None = None
    """The screen's width and height in centimetres."""
    distance_cm: float | None = None
    """From the eye to the screen's centre."""
    origin: Origin | None = None
    """Where (0, 0) lies: at the top left corner with y down, at the bottom left with y up, or in
    the center with y up. By default it is where the file's format puts it, or else the corner."""
    gaze_unit: Literal["px", "deg", "rad", "fraction"] | None = None
    """The unit of a table's gaze columns; a fraction is of the screen's width or height."""
    rate: float | None = None
    """Sampling rate in Hz, for a table with no time column or no time unit."""
    columns: tuple[str | int, ...] = ()
    """A table's columns, as X Y or TIME X Y, by their titles or by numbers from 1."""
    eye: Literal["best", "left", "right", "both"] = "best"
    """Which eye of a binocular recording; the best is the one that was lost least."""
    time_unit: TimeUnit | None = None
    """The unit of a table's time column, if it does not say."""
    flip: Literal["x", "y", "xy"] | None = None
    """Reverse these axes, for a file whose x grows to the left or whose angles grow downwards."""
    stretched: bool = False
    """The image was stretched to fill the screen, so its pixels were not square."""
    min_confidence: Annotated[float, Interval(ge=0, le=1)] = 0.6
    """A sample that the tracker trusts less is lost. With 0, its validity marks are ignored."""


@dataclass(frozen=True)
class MotionSettings:
    """A file of recorded body motion, and how to read it."""

    motion: Path | None = None
    """An IMU trace, trajectory, ROS bag or BVH file that moves the base, in place of the rig."""
    rate: float | None = None
    """The motion file's sampling rate in Hz, if it does not say."""
    gyro_unit: GyroUnit | None = None
    """The unit of the motion file's gyro columns, if it does not say."""
    forward: Axis | None = None
    """The axis of the motion file's sensor that points forward."""
    up: Axis | None = None
    """The sensor's axis that points up, for a motion file without gravity."""
    columns: tuple[str | int, ...] = ()
    """The motion file's columns, as X Y Z or TIME X Y Z, by their titles or by numbers from 1."""
    columns_are: Signal | None = None
    """What --columns names, if not a gyro: Euler angles as ROLL PITCH YAW, or W X Y Z."""
    time_unit: TimeUnit | None = None
    """The unit of the motion file's time column, if it does not say."""
    gyro_scale: Annotated[float, Gt(0)] | None = None
    """For a gyro that was logged in counts: one count, in the unit of --gyro-unit."""
    imu_name: str | None = None
    """Which sensor's rows to read, if the rows of several share the motion file."""
    position_columns: tuple[str | int, ...] = ()
    """The motion file's positions, as X Y Z, by their titles or by numbers from 1."""
    length_unit: LengthUnit | None = None
    """The unit of the motion file's positions, if it does not say."""
    length_scale: Annotated[float, Gt(0)] | None = None
    """For positions in any other unit: the size of that unit, in the unit of --length-unit."""
    rotation_only: bool = False
    """Leave the motion file's positions out, and remove its slow turns, as for an IMU trace."""
    topic: str | None = None
    """Which topic of a ROS bag to read, if several hold motion."""
    segment: str | None = None
    """Which segment of a BVH file's skeleton carries the head, such as Spine or Chest."""

    def __post_init__(self) -> None:
        for field in fields(MotionSettings):
            if self.motion is None and getattr(self, field.name) != field.default:
                flag = field.name.replace("_", "-")
                raise InputError(f"--{flag} describes a recording. Add --motion FILE.")
        if self.columns_are and not self.columns:
            raise InputError("--columns-are describes the columns that --columns names. Add it.")
        if self.length_scale and not self.length_unit:
            raise InputError("--length-scale is a size in the unit of --length-unit. Add it.")
        if self.rotation_only and (self.position_columns or self.length_unit):
            raise InputError(
                "--rotation-only reads no positions. Drop --position-columns and --length-unit."
            )

    @property
    def metres_per_unit(self) -> float | None:
        """The unit of the positions in m, if the user gives it."""
        return self.length_unit and METRES_PER[self.length_unit] * (self.length_scale or 1)
