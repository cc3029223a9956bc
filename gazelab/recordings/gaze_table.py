"""Eye-tracker recordings saved as delimited text. Every format takes this one path."""

from pathlib import Path

import numpy as np

from gazelab.errors import InputError
from gazelab.recordings import cells
from gazelab.recordings.clock import find_clock
from gazelab.recordings.columns import matching, titles
from gazelab.recordings.formats import details, recognize, search, stated_number
from gazelab.recordings.gaze_columns import (
    WANTED,
    EyeColumns,
    find_eyes,
    is_gaze_header,
    marked_lost,
    validity_columns,
)
from gazelab.recordings.gaze_formats import EYE_COLUMN, EYES, GAZE_FORMATS, PLAIN, TrackerFormat
from gazelab.recordings.gaze_samples import GazeSamples
from gazelab.recordings.screen import (
    Screen,
    check_on_screen,
    find_screen,
    from_centre,
    screen_to_gaze,
)
from gazelab.recordings.settings import GazeFormat
from gazelab.recordings.stamps import undo_rounding
from gazelab.recordings.table import Table, open_table
from gazelab.rotations import formulas


def read_gaze_table(path: Path, text: bytes, given: GazeFormat) -> GazeSamples:
    """Read a table, whose `text` comes from `read_utf8`."""
    table = open_table(path, is_gaze_header, WANTED, names=given.columns, text=text)
    form, table = recognize(table, GAZE_FORMATS)
    table, only_eye = _one_eye_a_row(table, form, given)
    eyes, time_column = find_eyes(table, form, given)
    clock = find_clock(table, form, given, time_column, eyes[0].columns[0])
    if not clock.is_settled:
        raise InputError(f"{path} does not state {clock.lack}.")
    heeded = eyes if given.min_confidence else []
    rules = {found.eye: validity_columns(table, form, found.eye) for found in heeded}
    columns = [column for found in eyes for column in found.columns]
    marks = list({column: None for some in rules.values() for column, _ in some})
    rows = table.read([*columns, *clock.columns], marks)
    stamps = clock.stamps(rows)
    timed = np.isfinite(stamps)
    if timed.sum() < 2:
        raise InputError(f"{path} has fewer than two rows with a time. Export it again.")
    kept = slice(None) if timed.all() else timed
    time, source = clock.seconds(path, undo_rounding(stamps[kept]))

    notes = [] if form is PLAIN else [f"The file has the {form.name} format."]
    notes += [source, f"Gaze comes from {titles(dict.fromkeys(columns))}."]
    gazes, doubt = {}, None
    for found in eyes:
        start = columns.index(found.columns[0])
        values = rows.values[:, start : start + len(found.columns)]
        for column, rule in rules.get(found.eye, []):
            lost = marked_lost(rows, column, rule, given.min_confidence)
            if newly := int((lost & np.isfinite(values[:, 0])).sum()):
                notes.append(f"Column {column.title!r} marks {newly} samples as lost.")
                values[lost] = np.nan
        gazes[found.eye or only_eye], doubt = _to_gaze(table, form, found, values[kept], given)
    return GazeSamples(time, gazes, tuple(notes), (doubt,) if doubt else ())


def _one_eye_a_row(table: Table, form: TrackerFormat, given: GazeFormat) -> tuple[Table, str]:
    """The table without the other eye's rows, and the eye whose rows remain, if the file says."""
    for column in matching(table.columns, EYE_COLUMN):
        first = table.first_cells(column)
        present = [eye for eye in ("left", "right") if cells.labelled(first, EYES[eye]).any()]
        if present and given.eye in ("left", "right"):
            return table.without(column, f"(?!{EYES[given.eye]}$).*"), given.eye
        if len(present) == 2:
            raise InputError(
                f"{table.path}: column {column.title!r} shows that the two eyes' rows take turns. "
                "Give --eye left or --eye right."
            )
    stated = search(form.eye, table.header.above) if form.eye else None
    return table, stated[1].lower() if stated else ""


def _to_gaze(
    table: Table, form: TrackerFormat, found: EyeColumns, values: np.ndarray, given: GazeFormat
) -> tuple[np.ndarray, str | None]:
    """Azimuth and elevation (N, 2) in rad from an eye's columns, and any doubt about them."""
    some = np.abs(values[:: 1 + len(values) // 50_000])
    some = some[some > 0]
    size = float(np.median(some)) if len(some) else np.nan
    unit = _unit(table.path, found, size, given)
    if unit == "vector":
        # Where the lines of sight diverge, Pupil puts their meeting point behind the eyes.
        x, y, z = values.T * np.where(values[:, 2] == 0, np.nan, np.sign(values[:, 2]))
        right, up = found.meaning.signs
        return np.array(formulas.angles(z, -right * x, up * y)).T, None
    if unit in ("deg", "rad"):
        gaze = np.radians(values) if unit == "deg" else values.copy()
        gaze[(np.abs(gaze) > np.pi).any(axis=1) | _marked_by_zeros(gaze)] = np.nan
        gaze[np.isnan(gaze).any(axis=1)] = np.nan
        return gaze, None
    text = details(table)
    pixels, lengths = (_stated_pair(patterns, text) for patterns in (form.pixels, form.size))
    distance = stated_number(form.distance, text)
    in_cm = (
        lengths and (lengths[0] * form.cm_per_unit, lengths[1] * form.cm_per_unit),
        distance and distance * form.cm_per_unit,
    )
    screen = find_screen(table.path, given, Screen(pixels), in_cm, unit == "px")
    origin = given.origin or found.meaning.origin
    scale = screen.pixels if unit == "px" else None
    right_of, above = from_centre(values[:, 0], values[:, 1], scale, origin)
    if origin == "center":
        right_of[_marked_by_zeros(values)] = np.nan
    is_known = bool(given.origin or (found.meaning.unit and (pixels or unit == "fraction")))
    check_on_screen(table.path, right_of, above, is_known)
    return screen_to_gaze(right_of, above, screen), screen.doubt


def _unit(path: Path, found: EyeColumns, size: float, given: GazeFormat) -> str:
    """The unit of gaze columns whose median size is `size`."""
    where = f"{path}: the columns {titles(dict.fromkeys(found.columns))}"
    stated = found.unit or found.meaning.unit
    may_overrule = given.columns and stated != "vector"
    if stated and given.gaze_unit not in (None, stated) and not may_overrule:
        raise InputError(
            f"{where} are in {stated}, not in {given.gaze_unit}. Leave --gaze-unit out, or name "
            "the columns in --columns."
        )
    unit = given.gaze_unit or stated
    if unit is None and size > 90 and given.screen_px:
        unit = "px"  # No angle of gaze is that large, and the user has described a screen.
    if unit is None:
        raise InputError(
            f"{where} state no unit. Give --gaze-unit deg or rad, or --gaze-unit px or fraction "
            "with --screen-px, --screen-cm and --distance-cm."
        )
    if size > {"deg": 90, "rad": np.pi / 2, "fraction": 10}.get(unit, np.inf):
        raise InputError(f"{where} are too large to be in {unit}. Check --gaze-unit.")
    if unit == "px" and size < 1 and given.origin != "center":
        raise InputError(f"{where} are too small to be pixels. Check --gaze-unit.")
    return unit


def _stated_pair(patterns: tuple[str, ...], text: str) -> tuple[float, float] | None:
    numbers = [number for pattern in patterns if (number := stated_number(pattern, text))]
    return (numbers[0], numbers[1]) if len(numbers) == 2 else None


def _marked_by_zeros(values: np.ndarray) -> np.ndarray:
    """Where (0, 0) means a lost sample: in a noisy recording, which is never exactly there."""
    zero = (values == 0).all(axis=1)
    if not zero.any():
        return zero
    repeats = (np.diff(values[~zero], axis=0) == 0).all(axis=1)
    return zero & (len(repeats) > 0 and repeats.mean() < 0.5)
