"""Which columns of an eye tracker's table hold gaze, and which mark it as lost."""

import re
from dataclasses import dataclass

import numpy as np

from gazelab.errors import InputError
from gazelab.recordings import cells
from gazelab.recordings.columns import Column, matching, only, titles
from gazelab.recordings.gaze_formats import (
    AXES,
    EYES,
    GAZE_FORMATS,
    PLAIN,
    VALIDITY,
    GazeTitles,
    TrackerFormat,
    Validity,
)
from gazelab.recordings.settings import GazeFormat
from gazelab.recordings.table import Rows, Table

WANTED = (
    "gaze columns such as x_px and y_px, or x_deg and y_deg. Name other columns with --columns "
    "[TIME] X Y, by title or by number from 1, with --time-unit or --rate, --gaze-unit and --origin"
)

# Each unit's spellings, the most useful unit first. Tobii's DACS is the screen, and its MCS is
# the stimulus, which need not fill the screen.
_UNITS = (
    ("deg", "deg"),
    ("rad", "rad"),
    ("px", "((dacs|adcs) ?)?px"),
    (None, ""),
    ("px", "mcs ?px"),
    ("fraction", "norm(alized)?"),
)


@dataclass(frozen=True)
class EyeColumns:
    """Where one eye's gaze is.

    Attributes:
        eye: "left", "right", or "" if the titles do not say.
        columns: x and y, and z for a vector.
        meaning: What the format says about them.
        unit: The unit that their titles state.
    """

    eye: str
    columns: tuple[Column, ...]
    meaning: GazeTitles
    unit: str | None


def is_gaze_header(columns: list[Column]) -> bool:
    """Whether any format would find gaze in these columns."""
    meanings = {meaning for form in GAZE_FORMATS for meaning in form.gaze}
    return any(all(_by_axis(columns, meaning, eye)) for meaning in meanings for eye in EYES)


def find_eyes(
    table: Table, form: TrackerFormat, given: GazeFormat
) -> tuple[list[EyeColumns], Column | None]:
    """Each eye's columns, and the time column if --columns names it."""
    meanings = (*form.gaze, *PLAIN.gaze)
    if given.columns:
        named = table.named(given.columns)
        for meaning in meanings:  # The format still says what its own columns mean.
            for found in _eyes(table, named, meaning):
                if list(found.columns) in (named, named[1:]):
                    return [found], named[0] if len(named) > len(found.columns) else None
        if len(named) not in (2, 3):
            raise InputError("--columns takes two or three columns: X Y, or TIME X Y.")
        unit = next((_UNITS[rank][0] for c in named[-2:] if (rank := _rank(c)) is not None), None)
        time = named[0] if len(named) == 3 else None
        return [EyeColumns("", tuple(named[-2:]), PLAIN.gaze[0], unit)], time
    choices = [eyes for meaning in meanings if (eyes := _eyes(table, table.columns, meaning))]
    if not choices:
        raise InputError(f"{table.path} has the columns {titles(table.columns)}, not {WANTED}.")
    filled = (eyes for eyes in choices if any(table.sample(eye.columns[0]) for eye in eyes))
    return next(filled, choices[0]), None


def _title(pattern: str, eye: str, axis: str = "x") -> str:
    return pattern.replace("{eye}", EYES[eye]).replace("{axis}", AXES[axis])


def _rank(column: Column) -> int | None:
    """The place of the column's unit in `_UNITS`."""
    fits = (re.fullmatch(spellings, column.unit or "") for _, spellings in _UNITS)
    return next((rank for rank, fit in enumerate(fits) if fit), None)


def _by_axis(columns: list[Column], meaning: GazeTitles, eye: str) -> list[list[Column]]:
    if meaning.unit == "vector":
        return [matching(columns, _title(meaning.pattern, eye, axis)) for axis in "xyz"]
    columns = [column for column in columns if _rank(column) is not None]
    return [matching(columns, _title(meaning.pattern, eye, axis)) for axis in "xy"]


def _eyes(table: Table, columns: list[Column], meaning: GazeTitles) -> list[EyeColumns]:
    """Each eye's columns with these titles: in degrees if the file has them, or else in pixels."""
    found = {eye: axes for eye in EYES if all(axes := _by_axis(columns, meaning, eye))}
    if "left" in found and "right" in found:
        found.pop("", None)  # The eyes' average, which jumps when one of them is lost.
    eyes = []
    for eye, axes in found.items():
        best = min((rank for c in axes[0] if (rank := _rank(c)) is not None), default=None)
        alike = [[column for column in axis if _rank(column) == best] for axis in axes]
        if not all(alike):
            every = titles(column for axis in axes for column in axis)
            raise InputError(f"{table.path}: give the columns {every} the same unit.")
        remedy = "Choose with --columns [TIME] X Y, by title or by number from 1."
        chosen = tuple(only(axis, "gaze", table.path, remedy) for axis in alike)
        unit = None if best is None or meaning.unit == "vector" else _UNITS[best][0]
        eyes.append(EyeColumns(eye, chosen, meaning, unit))
    return eyes


def validity_columns(table: Table, form: TrackerFormat, eye: str) -> list[tuple[Column, Validity]]:
    """The columns that mark an eye's lost samples, each with its rule."""
    return [
        (column, rule)
        for rule in (*form.validity, *VALIDITY)
        for title in dict.fromkeys(_title(rule.pattern, name) for name in (eye, ""))
        for column in matching(table.columns, title)
    ]


def marked_lost(rows: Rows, column: Column, rule: Validity, min_confidence: float) -> np.ndarray:
    """Which rows (N,) a column marks as lost. It must have been read as labels."""
    marks = rows.labels[column]
    if rule.lost is None:
        confidence = cells.numbers(marks, decimal_comma=True)
        # A confidence may also be in percent, or on a scale of its own.
        return confidence < min_confidence * max(1.0, np.nanmax(confidence, initial=0))
    if rule.only_with and set(cells.labels(marks)[1]) - {""} != rule.only_with:
        return np.zeros(len(marks), bool)
    return cells.labelled(marks, rule.lost)
