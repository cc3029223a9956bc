"""Eye-tracker recordings saved as delimited text, in pixels or degrees."""

import re
from pathlib import Path

import numpy as np

from gazelab.errors import InputError
from gazelab.recordings.clock import find_clock, row_counter, sample_times
from gazelab.recordings.columns import Column, only, parse_title, titles
from gazelab.recordings.screen import find_screen, screen_to_gaze
from gazelab.recordings.settings import GazeFormat
from gazelab.recordings.table import open_table

_FILLER = "(?:gaze|point|por|pog|pos|position|eye|pix|pixel|screen|angle|coord|coordinate|2d)*"
_EYE = "(left|right|l|r)?"
_AXES = {"x": "x|azimuth|az|horizontal|hor|yaw", "y": "y|elevation|el|vertical|ver|pitch"}
_NAME = {
    axis: f"{_FILLER}{_EYE}{_FILLER}(?:{words}){_FILLER}{_EYE}{_FILLER}"
    for axis, words in _AXES.items()
}
_WANTED = (
    "gaze columns such as x_px and y_px, or x_deg and y_deg (name others with --columns TIME X Y)"
)
Pair = tuple[Column, Column]


def _unit(column: Column) -> str | None:
    return "px" if column.unit and re.search(r"\b(mcs|adcs)?px$", column.unit) else column.unit


def _candidates(columns: list[Column]) -> dict[str, dict[str, list[Column]]]:
    """The columns that could be gaze, by eye ("" if unnamed) and axis."""
    found: dict[str, dict[str, list[Column]]] = {}
    for column in columns:
        for axis, pattern in _NAME.items():
            if (match := column.matches(pattern)) and _unit(column) in (None, "px", "deg", "rad"):
                eye = {"l": "left", "r": "right", "": ""}[(match[1] or match[2] or "")[:1]]
                found.setdefault(eye, {"x": [], "y": []})[axis].append(column)
    return {eye: axes for eye, axes in found.items() if all(axes.values())}


def _gaze_columns(path: Path, columns: list[Column]) -> dict[str, Pair]:
    """Each eye's x and y column: in degrees if the file has them, or else in pixels."""
    found = _candidates(columns)
    if "left" in found and "right" in found:
        found.pop("", None)  # The eyes' average, which jumps when one of them is lost.
    pairs = {}
    for eye, axes in found.items():
        units = [_unit(column) for column in axes["x"]]
        unit = next(unit for unit in ("deg", "rad", "px", None) if unit in units)
        x, y = ([c for c in axes[axis] if _unit(c) == unit] for axis in "xy")
        if not y:
            raise InputError(f"{path}: give the columns {titles(x + axes['y'])} the same unit.")
        pairs[eye] = only(x, "gaze (see --columns)", path), only(y, "gaze (see --columns)", path)
    return pairs


def _named(columns: list[Column], wanted: tuple[str, ...]) -> list[Column]:
    """The columns with the wanted titles, or [] unless all are there."""
    by_title = {(column.name, column.unit): column for column in columns}
    keys = [(column.name, column.unit) for column in (parse_title(0, title) for title in wanted)]
    return [by_title[key] for key in keys] if all(key in by_title for key in keys) else []


def _to_gaze(path: Path, pair: Pair, values: np.ndarray, given: GazeFormat) -> np.ndarray:
    """Azimuth and elevation, (N, 2) rad, from a pair of columns."""
    stated = _unit(pair[0])
    unit = stated if stated in ("px", "deg", "rad") else given.gaze_unit
    finite = np.abs(values[np.isfinite(values)])
    if unit is None and len(finite) and np.median(finite) > 90 and given.screen_px:
        unit = "px"  # No angle of gaze is that large, and the user has described a screen.
    if unit is None:
        raise InputError(
            f"{path}: the columns {titles(pair)} state no unit. Give --gaze-unit deg, or "
            "--gaze-unit px or fraction with --screen-px, --screen-cm and --distance-cm."
        )
    if unit in ("deg", "rad"):
        gaze = np.radians(values) if unit == "deg" else values.copy()
        gaze[(np.abs(gaze) > np.pi).any(axis=1) | _marked_by_zeros(gaze)] = np.nan
        if len(finite) and np.median(finite) > (90 if unit == "deg" else np.pi / 2):
            raise InputError(
                f"{path}: the columns {titles(pair)} are too large to be gaze angles in {unit}. "
                "Check their unit."
            )
        return gaze
    screen = find_screen(path, given, (1000, 1000) if unit == "fraction" else None)
    points = values * screen.pixels if unit == "fraction" else values
    if given.origin == "center":
        points = np.where(_marked_by_zeros(values)[:, None], np.nan, points)
        points = points * [1, -1] + (np.array(screen.pixels) - 1) / 2
    return screen_to_gaze(path, points, screen)


def _marked_by_zeros(values: np.ndarray) -> np.ndarray:
    """Where (0, 0) means a lost sample: in a noisy recording, which is never exactly there."""
    zero = (values == 0).all(axis=1)
    repeats = (np.diff(values[~zero], axis=0) == 0).all(axis=1)
    return zero & (len(repeats) > 0 and repeats.mean() < 0.5)


def read_gaze_table(path: Path, given: GazeFormat) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """Time (N,) in s from the first sample, and each eye's azimuth and elevation (N, 2) in rad."""
    time_column = None
    if given.columns:
        if len(given.columns) not in (2, 3):
            raise InputError("--columns takes two or three titles: X Y, or TIME X Y.")
        wanted = f"the columns {', '.join(given.columns)}, which --columns names"
        table = open_table(path, lambda columns: bool(_named(columns, given.columns)), wanted)
        *times, x, y = _named(table.columns, given.columns)
        pairs, time_column = {"": (x, y)}, times[0] if times else None
    else:
        table = open_table(path, lambda columns: bool(_candidates(columns)), _WANTED)
        pairs = _gaze_columns(path, table.columns)
    clock = find_clock(table, given.rate, time_column)
    if not clock.is_settled:
        raise InputError(f"{path} does not state its sampling rate or time unit. Give --rate HZ.")
    columns = [column for pair in pairs.values() for column in pair]
    rows = table.read([*columns, *([clock.column] if clock.column else [])])
    values = rows.values[np.isfinite(rows.values[:, -1])] if clock.column else rows.values
    if len(values) < 2:
        raise InputError(f"{path} has fewer than two rows with a time. Export it again.")
    stamps = values[:, -1] if clock.column else row_counter(rows.line)
    gaze = {
        eye: _to_gaze(path, pair, values[:, 2 * i : 2 * i + 2], given)
        for i, (eye, pair) in enumerate(pairs.items())
    }
    return sample_times(table, clock, stamps), gaze
