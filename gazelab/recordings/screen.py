"""From a point on a screen to a direction of gaze."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gazelab.errors import InputError
from gazelab.recordings.settings import GazeFormat, Origin
from gazelab.rotations import formulas

_SPAN_DEG = (5, 125)  # Beyond these, a length was given in the wrong unit.
_MARGIN = 0.5  # Of the screen's size. Trackers write lost samples as points further out.
_MAX_OFF_SCREEN = 0.4  # Of the samples.
_MAX_STRETCH = 1.12  # 1280 x 1024 pixels on a 4:3 monitor are 7% wider than they are high.
_DOUBTFUL_SCALE = 1.1


@dataclass(frozen=True)
class Screen:
    """A flat screen whose middle faces the eye. A file may state either part, or neither.

    Attributes:
        pixels: Width and height.
        extent: Width and height, over the distance from the eye.
        doubt: A sentence, if the user's geometry was obeyed against the file's.
    """

    pixels: tuple[float, float] | None = None
    extent: tuple[float, float] | None = None
    doubt: str | None = None


def find_screen(
    path: Path,
    given: GazeFormat,
    stated: Screen,
    stated_cm: tuple[tuple[float, float] | None, float | None] = (None, None),
    in_pixels: bool = True,
) -> Screen:
    """The screen from the user's flags and from the file.

    Args:
        path: The file.
        given: The flags. They are obeyed where they give lengths, which files often have wrong.
        stated: What the file states.
        stated_cm: The screen's size and distance, if the file states them one by one.
        in_pixels: Whether the gaze is in pixels, and not in fractions of the screen.
    """
    for name in ("screen_px", "screen_cm", "distance_cm"):
        value = getattr(given, name)
        if value is not None and not np.all((np.array(value) > 0) & np.isfinite(value)):
            raise InputError(f"--{name.replace('_', '-')} must be positive, not {value}.")
    pixels = _pixels(path, given, stated)
    own = stated.extent or _extent(*stated_cm)
    own = own if own and _SPAN_DEG[0] < _span_deg(own) < _SPAN_DEG[1] else None
    size, distance = given.screen_cm or stated_cm[0], given.distance_cm or stated_cm[1]
    is_given = bool(given.screen_cm or given.distance_cm)
    extent = _extent(size, distance) if is_given else own
    missing = ["--screen-px W H"] if in_pixels and not pixels else []
    if extent is None:
        lengths = {"--screen-cm W H": given.screen_cm, "--distance-cm D": given.distance_cm}
        missing += [flag for flag, value in lengths.items() if value is None]
    if extent is None or missing:
        raise InputError(
            f"{path} holds points on a screen, and degrees need the screen's geometry. "
            f"Give {', '.join(missing)}."
        )
    if not _SPAN_DEG[0] < _span_deg(extent) < _SPAN_DEG[1]:
        raise InputError(
            f"That screen would span {_span_deg(extent):.1f}° of view. Give both --screen-cm and "
            "--distance-cm in centimetres."
        )
    if not is_given:
        return Screen(pixels, extent)
    if pixels and size and given.screen_cm and not given.stretched:
        _check_square(path, pixels, size, own is not None)
    doubt = None
    if own and _differ(_span_deg(own), _span_deg(extent), _DOUBTFUL_SCALE):
        doubt = (
            f"By your flags the screen of {path.name} spans {_span_deg(extent):.1f}°, but by the "
            f"file's own account {_span_deg(own):.1f}°. The flags were used; leave out "
            "--screen-cm and --distance-cm to use the file's."
        )
    return Screen(pixels, extent, doubt)


def _pixels(path: Path, given: GazeFormat, stated: Screen) -> tuple[float, float] | None:
    if not (stated.pixels and given.screen_px):
        return stated.pixels or given.screen_px
    if np.abs(np.subtract(stated.pixels, given.screen_px)).max() > 2 and not given.columns:
        raise InputError(
            f"{path} states a screen of {_times(stated.pixels)} pixels, not "
            f"{_times(given.screen_px)}. Leave --screen-px out."
        )
    return given.screen_px


def _check_square(
    path: Path, pixels: tuple[float, float], size: tuple[float, float], has_own: bool
) -> None:
    if _differ(pixels[0] / pixels[1], size[0] / size[1], _MAX_STRETCH):
        own = " Leave out --screen-cm and --distance-cm to use the file's own resolution."
        raise InputError(
            f"{path}: {_times(pixels)} square pixels cannot fill {_times(size)} cm.{own * has_own} "
            "Give --screen-cm the size of the image itself, or add --stretched if it was stretched."
        )


def _extent(size: tuple[float, float] | None, distance: float | None) -> tuple[float, float] | None:
    return (size[0] / distance, size[1] / distance) if size and distance else None


def _span_deg(extent: tuple[float, float]) -> float:
    return float(2 * np.degrees(np.arctan(max(extent) / 2)))


def _differ(a: float, b: float, factor: float) -> bool:
    return max(a / b, b / a) > factor


def _times(size: tuple[float, float]) -> str:
    return f"{size[0]:g} x {size[1]:g}"


def from_centre(
    x: np.ndarray, y: np.ndarray, pixels: tuple[float, float] | None, origin: Origin
) -> tuple[np.ndarray, np.ndarray]:
    """How far right of the screen's centre and above it points lie, in widths and heights.

    Args:
        x: (N,) in pixels, or in fractions of the screen if `pixels` is None.
        y: (N,) likewise.
        pixels: The screen's width and height.
        origin: Where (0, 0) lies.
    """
    width, height = pixels or (1.0, 1.0)
    if origin == "center":
        return x / width, y / height
    half_pixel = 0.5 if pixels else 0.0
    right, away = (x - (width / 2 - half_pixel)) / width, (y - (height / 2 - half_pixel)) / height
    # Trackers mark a lost sample as (0, 0), (-1, -1) or (-32768, -32768).
    right[(x == y) & (x <= 0)] = np.nan
    return right, away if origin == "bottom" else -away


def check_on_screen(path: Path, right: np.ndarray, up: np.ndarray, origin_is_known: bool) -> None:
    """Refuse points that mostly miss the screen, as they do with the wrong origin or unit."""
    every = 1 + len(right) // 50_000
    distance = np.maximum(np.abs(right[::every]), np.abs(up[::every]))
    seen = distance[distance < 10]
    edge = 0.5 + _MARGIN * origin_is_known
    if len(seen) and (off := np.mean(seen > edge)) > _MAX_OFF_SCREEN:
        raise InputError(
            f"{path}: {off:.0%} of the samples lie off the screen. Check --screen-px and "
            "--gaze-unit, and give --origin corner, bottom or center."
        )


def screen_to_gaze(right: np.ndarray, up: np.ndarray, screen: Screen) -> np.ndarray:
    """Azimuth and elevation, (N, 2) rad, of points from `from_centre`. NaN where lost."""
    assert screen.extent is not None
    gaze = np.array(formulas.angles(1.0, -screen.extent[0] * right, screen.extent[1] * up)).T
    gaze[~(np.maximum(np.abs(right), np.abs(up)) <= 0.5 + _MARGIN)] = np.nan
    return gaze
