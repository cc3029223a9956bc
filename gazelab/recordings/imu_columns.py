"""Which columns of an IMU export to read, and what their numbers mean."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from gazelab.errors import InputError
from gazelab.recordings import cells
from gazelab.recordings.columns import Column, known_unit, matching, only, titles
from gazelab.recordings.formats import details, stated_number
from gazelab.recordings.imu_formats import (
    ANGLES,
    IMU_FORMATS,
    PLAIN,
    SENSOR_NAME,
    ImuFormat,
    Titles,
)
from gazelab.recordings.settings import MotionSettings
from gazelab.recordings.table import Table

RADIANS_PER = {"deg/s": np.pi / 180, "rad/s": 1.0}
WANTED = (
    "gyroscope columns such as gyro_x_deg_s, gyro_y_deg_s and gyro_z_deg_s, or a quaternion's qw, "
    "qx, qy and qz. Name other columns with --columns [TIME] X Y Z, by title or by number from 1, "
    "with --time-unit, --gyro-unit or --columns-are, with the axes --forward and --up, and "
    "with any positions in --position-columns"
)

Group = tuple[Column, ...]


@dataclass(frozen=True)
class ImuColumns:
    """The columns to read.

    Attributes:
        gyro: x, y and z, or none.
        orientation: The columns of an orientation, or none.
        orientation_is: "quaternion", "matrix", "euler-deg" or "euler-rad".
        accels: x, y and z of each accelerometer that could belong to that sensor, the best first.
        time: The time column, if --columns names it.
        position: x, y and z in the world of the orientation, or none.
    """

    gyro: Group = ()
    orientation: Group = ()
    orientation_is: str = "quaternion"
    accels: tuple[Group, ...] = ()
    time: Column | None = None
    position: Group = ()

    @property
    def signal(self) -> Group:
        """The columns from which the motion comes."""
        return self.gyro or self.orientation


@dataclass(frozen=True)
class GyroScale:
    """What the gyroscope's numbers mean.

    Attributes:
        unit: "deg/s" or "rad/s".
        source: Who says so, for a report.
        count: The size of one count, in that unit.
        is_assumed: The unit is only a convention, so the values should be checked against it.
    """

    unit: str
    source: str
    count: float = 1.0
    is_assumed: bool = False


def is_imu_header(columns: list[Column]) -> bool:
    """Whether any format would find motion in these columns."""
    signals = {s for f in IMU_FORMATS for s in (*f.gyro, *f.quaternion, *f.euler_deg, *f.matrix)}
    return len(columns) > 2 and any(signal.find(columns) for signal in signals)


def one_sensor(table: Table, signal: Column, name: str | None) -> Table:
    """The rows of one sensor, if a column shows that several take turns in the table."""
    columns = matching(table.columns, SENSOR_NAME)
    if name is not None and not columns:
        raise InputError(f"{table.path} has no column that names sensors. Leave --imu-name out.")
    measured = ~cells.labelled(table.first_cells(signal), "")
    for column in columns:
        index, labels = cells.labels(table.first_cells(column)[measured])
        counts = Counter(labels[i] for i in index if labels[i])
        names = sorted(label for label, count in counts.items() if count > 2)
        if name is not None and name.lower() in names:
            return table.without(column, f"(?!{re.escape(name.lower())}$).*")
        if len(names) > 1 or (name is not None and column == columns[-1]):
            raise InputError(
                f"{table.path}: column {column.title!r} names the sensors {', '.join(names[:8])}. "
                "Choose one of them with --imu-name."
            )
    return table


def find_columns(table: Table, form: ImuFormat, given: MotionSettings) -> ImuColumns:
    """The columns that --columns names, or else the format's: a gyroscope's before any others."""
    filled = [column for column in table.columns if table.sample(column)]
    found: ImuColumns | None
    if given.columns:
        found = _named(table, given)
    else:
        found = recognized(table, form, filled) or recognized(table, form, table.columns)
    if found is None:
        raise InputError(f"{table.path} has the columns {titles(table.columns)}, not {WANTED}.")
    # The other signals must come from the same sensor, and be in the same frame.
    axes = _axes_of(found.gyro, (*form.gyro, *PLAIN.gyro))
    accels = nearest(groups_of((*form.accel, *PLAIN.accel), filled), found.signal, table)
    found = replace(found, accels=tuple(tuple(accel[i] for i in axes) for accel in accels))
    if found.gyro and axes == [0, 1, 2]:
        for quaternion in nearest(groups_of(form.quaternion, filled), found.gyro, table)[:1]:
            return replace(found, orientation=quaternion)
    return found


def groups_of(signals: Sequence[Titles], columns: Sequence[Column]) -> list[Group]:
    """The sets of columns of the first of these signals that has any."""
    return next((groups for signal in signals if (groups := signal.find(columns))), [])


def recognized(
    table: Table, form: ImuFormat, columns: list[Column], with_gyro: bool = True
) -> ImuColumns | None:
    """The gyroscope that the format knows among these columns, or else the orientation."""
    kinds = {
        "gyro": (*form.gyro, *PLAIN.gyro) if with_gyro else (),
        "quaternion": form.quaternion,
        "matrix": form.matrix,
        "euler-deg": form.euler_deg,
        "euler-rad": form.euler_rad,
    }
    for kind, signals in kinds.items():
        if groups := groups_of(signals, columns):
            meaning = "the gyroscope" if kind == "gyro" else "the orientation"
            remedy = "Choose with --columns [TIME] X Y Z, by title or by number from 1"
            remedy += "." if kind == "gyro" else ", and --columns-are."
            only([group[0] for group in groups], meaning, table.path, remedy)
            return ImuColumns(groups[0]) if kind == "gyro" else ImuColumns((), groups[0], kind)
    return None


def _named(table: Table, given: MotionSettings) -> ImuColumns:
    kind = given.columns_are or "gyro"
    layout = {"gyro": "X Y Z", "quaternion": "W X Y Z"}.get(kind, "ROLL PITCH YAW")
    named, size = table.named(given.columns), len(layout.split())
    if len(named) not in (size, size + 1):
        raise InputError(f"--columns takes {layout}, or TIME {layout}. See also --columns-are.")
    signal, time = tuple(named[-size:]), named[0] if len(named) > size else None
    if kind != "gyro":
        if kind.startswith("euler") and {c.unit for c in signal} & {"deg", "rad"} - {kind[-3:]}:
            raise InputError(f"{table.path}: {titles(signal)} do not fit --columns-are {kind}.")
        return ImuColumns((), signal, kind, time=time)
    are_angles = all(c.matches(ANGLES) and c.unit not in RADIANS_PER for c in signal)
    if not given.columns_are and (are_angles or groups_of(PLAIN.quaternion, named)):
        raise InputError(
            f"{table.path}: {titles(named)} seem to hold an orientation, and not a gyroscope's "
            "rates. Give --columns-are euler-deg, euler-rad, quaternion or gyro."
        )
    return ImuColumns(signal, time=time)


def _axes_of(gyro: Group, signals: Sequence[Titles]) -> list[int]:
    """The sensor's axis in each column. The user may have named them in another order."""
    for signal in signals:
        axes = [axis for column in gyro if (axis := signal.axis_of(column)) is not None]
        if sorted(axes) == [0, 1, 2]:
            return axes
    return [0, 1, 2]


def nearest(groups: list[Group], signal: Group, table: Table) -> list[Group]:
    """Those groups that could belong to the same sensor as `signal`.

    They share the most words with its title. Where all sensors have the same titles, it is the
    nearest group, on the side on which the first group stands of the first such signal.
    """
    shared = [len(set(group[0].name.split()) & set(signal[0].name.split())) for group in groups]
    groups = [group for group, count in zip(groups, shared, strict=True) if count == max(shared)]
    if len(groups) < 2 or groups[0][0].title != groups[1][0].title:
        return groups
    first = next(column for column in table.columns if column.title == signal[0].title)
    if groups[0][0].index < first.index:
        return [group for group in groups if group[0].index < signal[0].index][-1:]
    return [group for group in groups if group[0].index > signal[0].index][:1]


def find_gyro_scale(
    table: Table, form: ImuFormat, gyro: Group, given: MotionSettings
) -> GyroScale | None:
    """The gyroscope's unit, or None if neither the file nor the user says.

    A flag that contradicts the file is refused, unless --columns names the columns too.
    """
    flagged = given.gyro_unit and GyroScale(given.gyro_unit, "--gyro-unit", given.gyro_scale or 1)
    stated = _stated_scale(table, form, gyro)
    if stated is None:
        other_units = {column.unit for column in gyro} - {None, (given.gyro_unit or "")[:3]}
        if other_units and not given.gyro_scale and not (given.columns and flagged):
            raise InputError(
                f"{table.path}: the gyroscope columns {titles(gyro)} are not all calibrated in "
                "deg/s or all in rad/s. Give --gyro-unit, and the size of a count in --gyro-scale."
            )
        return flagged or None
    unit, count = given.gyro_unit or stated.unit, given.gyro_scale or stated.count
    if (unit, count) == (stated.unit, stated.count):
        return replace(stated, is_assumed=stated.is_assumed and not flagged)
    if stated.is_assumed or given.columns:
        return GyroScale(unit, "the flags", count)
    flag = "--gyro-unit" if unit != stated.unit else "--gyro-scale"
    raise InputError(
        f"{table.path}: {stated.source} gives the gyroscope's unit as {_size(stated)}, not "
        f"{_size(GyroScale(unit, flag, count))}. Leave {flag} out, or name the columns in "
        "--columns to insist."
    )


def _size(scale: GyroScale) -> str:
    return scale.unit if scale.count == 1 else f"{scale.count:g} {scale.unit}"


def _stated_scale(table: Table, form: ImuFormat, gyro: Group) -> GyroScale | None:
    """The unit from the titles, or else from the text above them, or else from the format."""
    units = {column.unit for column in gyro} - {None}
    if not units & set(RADIANS_PER):
        units = _units_above_header(table.header.above) or units
    if units:
        unit = str(units.pop())
        return GyroScale(unit, "the header") if not units and unit in RADIANS_PER else None
    is_own = any(all(s.axis_of(column) is not None for column in gyro) for s in form.gyro)
    count = stated_number(form.gyro_scale, details(table)) if form.gyro_scale else 1.0
    if form.gyro_unit and is_own and count:
        return GyroScale(form.gyro_unit, f"the {form.name} format", count, form.unit_is_convention)
    return None


def _units_above_header(text: str) -> set[str | None]:
    """The units of rate in lines such as "gyro in deg/s". "Range: 2000 deg/s" is not one."""
    lines = re.findall(r"^.*(?:unit|gyr|angular).*$", text.lower(), re.MULTILINE)
    plain = " ".join(line for line in lines if not re.search("range|scale|bias|noise", line))
    words = re.split(r"[\s,;:=]+", re.sub(r"\d\s*(deg|°|dps|rad)", "", plain))
    return {known_unit(word) for word in words} & set(RADIANS_PER)
