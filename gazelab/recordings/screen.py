"""From a point on a screen to a direction of gaze."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from pymovements.transforms.numpy import pix2deg

from gazelab.errors import InputError
from gazelab.recordings.settings import GazeFormat

_SPAN_DEG = (5, 125)  # Beyond these, a length was given in millimetres or metres.
_MARGIN = 0.5  # Of the screen's size. Trackers write lost samples as points further out.
_MAX_OFF_SCREEN = 0.4  # Of the samples.


@dataclass(frozen=True)
class Screen:
    """A flat screen that faces the eye.

    Attributes:
        pixels: Width and height.
        size_cm: Width and height.
        distance_cm: From the eye to the centre.
    """

    pixels: tuple[float, float]
    size_cm: tuple[float, float]
    distance_cm: float


def find_screen(path: Path, given: GazeFormat, pixels: tuple[float, float] | None) -> Screen:
    """The screen from the user's flags, and from the size in `pixels` if the file states one."""
    flags = {
        "--screen-px W H": pixels or given.screen_px,
        "--screen-cm W H": given.screen_cm,
        "--distance-cm D": given.distance_cm,
    }
    if missing := [flag for flag, value in flags.items() if value is None]:
        raise InputError(
            f"{path} holds points on a screen, and degrees need the screen's geometry. "
            f"Give {', '.join(missing)}."
        )
    for flag, value in flags.items():
        if not np.all((np.array(value) > 0) & np.isfinite(np.array(value))):
            raise InputError(f"{flag.split()[0]} must be positive, not {value}.")
    screen = Screen(*flags.values())  # type: ignore[arg-type]
    span = 2 * np.degrees(np.arctan(max(screen.size_cm) / 2 / screen.distance_cm))
    if not _SPAN_DEG[0] < span < _SPAN_DEG[1]:
        raise InputError(
            f"That screen would span {span:.1f}° of view. Give both --screen-cm and --distance-cm "
            "in centimetres."
        )
    return screen


def screen_to_gaze(path: Path, points: np.ndarray, screen: Screen) -> np.ndarray:
    """Azimuth and elevation, (N, 2) rad, of (N, 2) pixels from the top left. NaN where lost."""
    size = np.array(screen.pixels, float)
    distance = np.abs(points / size - 0.5).max(axis=1)
    # Trackers mark a lost sample as (0, 0), (-1, -1) or (-32768, -32768).
    marked = (points[:, 0] == points[:, 1]) & (points[:, 0] <= 0)
    seen = distance[np.isfinite(distance) & ~marked & (distance < 10)]
    if len(seen) and (off := np.mean(seen > 0.5)) > _MAX_OFF_SCREEN:
        raise InputError(
            f"{path}: {off:.0%} of the samples lie off a screen of {size[0]:g} x {size[1]:g} "
            "pixels. Check --screen-px, --origin and --gaze-unit."
        )
    points = np.where((marked | (distance > 0.5 + _MARGIN))[:, None], np.nan, points)
    angles = pix2deg(points, screen.pixels, screen.size_cm, screen.distance_cm, "upper left")
    right, down = np.radians(angles).T
    # Those are angles in the screen's two planes of symmetry; elevation is measured on a sphere.
    return np.column_stack([right, -np.arctan(np.tan(down) * np.cos(right))])
