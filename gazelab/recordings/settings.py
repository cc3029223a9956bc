"""What a user can tell the readers about a file that leaves it unsaid."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Literal

from gazelab.errors import InputError

Axis = Literal["x", "-x", "y", "-y", "z", "-z"]
GyroUnit = Literal["deg/s", "rad/s"]


@dataclass(frozen=True)
class GazeFormat:
    """How to read eye-tracker files. What a file states itself comes first."""

    screen_px: tuple[int, int] | None = None
    """The screen's width and height in pixels."""
    screen_cm: tuple[float, float] | None = None
    """The screen's width and height in centimetres."""
    distance_cm: float | None = None
    """From the eye to the screen's centre."""
    origin: Literal["corner", "center"] = "corner"
    """Where pixel (0, 0) lies: at the top left with y down, or in the middle with y up."""
    gaze_unit: Literal["px", "deg", "fraction"] | None = None
    """The unit of a table's gaze columns; a fraction is of the screen's width or height."""
    rate: float | None = None
    """Sampling rate in Hz, for a table with no time column or no time unit."""
    columns: tuple[str, ...] = ()
    """Titles of a table's columns, as X Y or TIME X Y, if they are not recognized."""
    eye: Literal["best", "left", "right", "both"] = "best"
    """Which eye of a binocular recording; the best is the one that was lost least."""


@dataclass(frozen=True)
class MotionSettings:
    """A file of recorded body motion, and how to read it."""

    motion: Path | None = None
    """A recorded IMU trace that turns the torso's base, in place of the rig."""
    rate: float | None = None
    """The motion file's sampling rate in Hz, if it does not say."""
    gyro_unit: GyroUnit | None = None
    """The unit of the motion file's gyro columns, if it does not say."""
    forward: Axis | None = None
    """The axis of the motion file's sensor that points forward."""
    up: Axis | None = None
    """The axis that points up, for a motion file without gravity."""

    def __post_init__(self) -> None:
        for field in fields(MotionSettings):
            if self.motion is None and getattr(self, field.name) != field.default:
                flag = field.name.replace("_", "-")
                raise InputError(f"--{flag} describes a recording. Add --motion FILE.")
