"""An IMU export, read into the sensor's own frame: Xsens, x-io, ROS or plain CSV."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.spatial.transform import Rotation

from gazelab.errors import InputError
from gazelab.recordings.clock import find_clock, row_counter, sample_times, unwrap, xsens_tick
from gazelab.recordings.columns import Column, matching, only, titles
from gazelab.recordings.settings import GyroUnit
from gazelab.recordings.table import Table, open_table

MAX_GAP = 0.25  # s
MAX_SPEED = np.radians(4000)  # rad/s, the range of the widest common gyroscopes.

# Names, with the axis as the one group that matches.
_GYRO_WORD = "(?:gyr(?:o|oscope)?|ang(?:ular)?(?:vel(?:ocity)?|rate|speed)|rot(?:ation)?rate|omega)"
_GYRO = (
    rf".*{_GYRO_WORD}(?:rate|meas)?([xyz])(?:axis|cal)?|([xyz])(?:axis)?{_GYRO_WORD}|[gwω]([xyz])"
)
_ANY_AXIS = r".*([xyz])(?:axis)?"
_ACCEL_WORD = "(?<!free)(?<!user)(?<!highg)(?<!angular)acc(?:el(?:erometer|eration)?)?"
_ACCEL = rf".*{_ACCEL_WORD}([xyz])(?:axis|cal)?|([xyz])(?:axis)?{_ACCEL_WORD}|a(?:rss)?([xyz])"
_QUAT = r".*(?:quat(?:ernion)?|ori(?:entation)?)q?([wxyz0-3])|q([wxyz0-3])"
_RADIANS_PER = {"deg/s": np.pi / 180, "rad/s": 1.0}
_WANTED = (
    "three gyroscope columns, such as gyro_x_deg_s, gyro_y_deg_s and gyro_z_deg_s, "
    "or the quaternion columns qw, qx, qy and qz"
)


@dataclass(frozen=True)
class ImuTrace:
    """An IMU's samples in its own frame.

    Attributes:
        time: (N,) s from the first sample, increasing but maybe uneven.
        angular_velocity: (N, 3) rad/s.
        up: (3,) unit vector opposite to gravity on average, or None if the file does not show it.
        notes: Where the rate and the units came from, in sentences.
    """

    time: np.ndarray
    angular_velocity: np.ndarray
    up: np.ndarray | None
    notes: tuple[str, ...]


def _by_axis(columns: list[Column], pattern: str, axes: str = "xyz") -> list[list[Column]]:
    """The matching columns of each axis, or [] unless every axis has one."""
    found: dict[str, list[Column]] = {axis: [] for axis in axes}
    for column in columns:
        if match := column.matches(pattern):
            found.get(match[match.lastindex or 0], []).append(column)
    return list(found.values()) if all(found.values()) else []


def _gyro_columns(columns: list[Column]) -> list[list[Column]]:
    rates = [column for column in columns if column.unit in _RADIANS_PER]
    return _by_axis(rates, _GYRO) or _by_axis(columns, _GYRO) or _by_axis(rates, _ANY_AXIS)


def _quat_columns(columns: list[Column]) -> list[list[Column]]:
    return (
        _by_axis(columns, _QUAT, "wxyz")
        or _by_axis(columns, _QUAT, "0123")
        or _by_axis(columns, "([wxyz])(?:element)?", "wxyz")
        or _by_axis(columns, "element([1-4])", "1234")
    )


def _format_gyro_unit(table: Table, gyro: list[Column]) -> tuple[str, str] | None:
    """The unit that the file's format fixes for its gyroscope, and that format's name."""
    if gyro[0].matches("fieldangularvelocityx"):
        return "rad/s", "ROS"
    if not gyro[0].matches("gyrx"):
        return None
    tick = xsens_tick(table)
    if tick == 1e-6 or re.search(r"devicetag|(xsens|movella) dot", table.preamble, re.IGNORECASE):
        return "deg/s", "Xsens DOT"
    counted = matching(table.columns, "(packet)?counter|sampletimefine")
    if tick == 1e-4 or (counted and re.search(r'^"?//', table.preamble, re.MULTILINE)):
        return "rad/s", "Xsens MT"
    return None


def _gyro_unit(table: Table, gyro: list[Column], given: GyroUnit | None) -> tuple[str, str] | None:
    """The gyroscope's unit and who says so, or None if nobody does."""
    units = {column.unit for column in gyro} - {None}
    if len(units) > 1 or not units <= set(_RADIANS_PER):
        raise InputError(
            f"{table.path}: the gyroscope columns {titles(gyro)} are not all in deg/s or all in "
            "rad/s. Export calibrated data in one of those units."
        )
    if units:
        known = str(units.pop()), "the header"
    elif fixed := _format_gyro_unit(table, gyro):
        known = fixed[0], f"the {fixed[1]} format"
    else:
        return (given, "--gyro-unit") if given else None
    if given and given != known[0]:
        raise InputError(
            f"{table.path}: {known[1]} gives the gyroscope's unit as {known[0]}, not {given}. "
            f"Leave --gyro-unit out, or write ({given}) after the columns' names."
        )
    return known


def _orientation(table: Table, quat: np.ndarray, line: np.ndarray) -> Rotation:
    """The rotation from the sensor's frame to a world whose z is up."""
    wrong = np.flatnonzero(np.abs(np.linalg.norm(quat, axis=1) - 1) > 0.05)
    if len(wrong):
        raise InputError(
            f"{table.path}, line {line[wrong[0]]}: the quaternion {quat[wrong[0]].tolist()} does "
            "not have length 1. Correct or delete the row."
        )
    orientation = Rotation.from_quat(quat, scalar_first=True)
    header = [column.title.lower() for column in table.columns]
    if "element 1" in header or header == ["time (s)", "w", "x", "y", "z"]:
        return orientation.inv()  # The x-IMU and the NGIMU log the world relative to the sensor.
    if re.search(r"coordinate system\W+ned", table.preamble, re.IGNORECASE):
        return Rotation.from_rotvec([np.pi, 0, 0]) * orientation
    return orientation


def _gravity(vectors: np.ndarray) -> np.ndarray | None:
    """The mean direction of (N, 3) vectors, unless they have none, as with gravity removed."""
    vectors = vectors[np.isfinite(vectors).all(axis=1)]
    if not len(vectors):
        return None
    mean = vectors.mean(axis=0)
    size = np.linalg.norm(mean)
    return mean / size if size > 0.5 * np.linalg.norm(vectors, axis=1).mean() else None


def _check_steps(path: Path, time: np.ndarray, line: np.ndarray) -> None:
    steps = np.diff(time)
    for index in np.flatnonzero((steps <= 0) | (steps > MAX_GAP + 1e-9))[:1]:
        where = f"{time[index]:.3f} s after its start (line {line[index + 1]})"
        if steps[index] <= 0:
            raise InputError(f"{path}: time runs backwards {where}. Sort the rows or split there.")
        raise InputError(
            f"{path} has a gap of {steps[index]:.3g} s, {where}. Gaps of up to {MAX_GAP:g} s are "
            "bridged; split the file there, or check the time's unit and --rate."
        )


def read_imu(
    path: Path, rate: float | None, gyro_unit: GyroUnit | None, also_unsaid: list[str]
) -> ImuTrace:
    """Read gyroscope columns, or else quaternions.

    Args:
        path: The file.
        rate: Sampling rate in Hz, for a file that does not state it.
        gyro_unit: For a file that does not state it.
        also_unsaid: What else the caller lacks, so that one message names every missing flag.
    """
    table = open_table(path, lambda c: bool(_gyro_columns(c) or _quat_columns(c)), _WANTED)
    filled = [column for column in table.columns if table.sample(column)] or table.columns
    gyro = [only(axis, "the gyroscope", path) for axis in _gyro_columns(filled)]
    quat = [only(axis, "the orientation", path) for axis in _quat_columns(filled)]
    accel = [axis[0] for axis in _by_axis(filled, _ACCEL)]
    if not gyro and not quat:
        raise InputError(f"{path} has no values in its first rows. It needs {_WANTED}.")
    clock = find_clock(table, rate)
    unit = _gyro_unit(table, gyro, gyro_unit) if gyro else None
    unsaid = [] if clock.is_settled else ["its sampling rate or time unit (give --rate HZ)"]
    if gyro and unit is None:
        unsaid.append("its gyroscope's unit (give --gyro-unit deg/s or rad/s)")
    if unsaid := unsaid + also_unsaid:
        raise InputError(f"{path} does not state {', nor '.join(unsaid)}.")

    rows = table.read([*gyro, *quat, *accel, *([clock.column] if clock.column else [])])
    rates, quats, accels, stamps = np.split(
        rows.values, np.cumsum([len(gyro), len(quat), len(accel)]), axis=1
    )
    stamps = stamps[:, 0] if clock.column else row_counter(rows.line)
    whole = np.isfinite(rates if gyro else quats).all(axis=1) & np.isfinite(stamps)
    if whole.sum() < 8:
        raise InputError(f"{path} has only {whole.sum()} complete rows. Record for longer.")
    line = rows.line[whole]
    time = sample_times(table, clock, unwrap(stamps[whole]))
    _check_steps(path, time, line)
    notes = [f"Times come from {clock.describe()}."]
    if not whole.all():
        notes.append(f"{(~whole).sum()} rows with a missing value were left out.")

    up = _gravity(accels) if accel else None
    if quat and (up is None or not gyro):
        logged = whole & np.isfinite(quats).all(axis=1)
        orientation = _orientation(table, quats[logged], rows.line[logged])
        up = _gravity(orientation.inv().apply([0, 0, 1])) if up is None else up
    if unit:
        velocity = rates[whole] * _RADIANS_PER[unit[0]]
        notes.append(f"The gyroscope is in {unit[0]}, according to {unit[1]}.")
    else:
        turned = (orientation[:-1].inv() * orientation[1:]).as_rotvec()
        # A spline's derivative keeps the 8 Hz content of a 50 Hz log, which differences damp.
        velocity = CubicSpline(time, np.vstack([np.zeros(3), turned]).cumsum(axis=0))(time, 1)
        notes.append("Angular velocity is differentiated from the quaternions.")
    for index in np.flatnonzero(np.abs(velocity).max(axis=1) > MAX_SPEED)[:1]:
        raise InputError(
            f"{path}, line {line[index]}: {np.degrees(np.abs(velocity[index]).max()):.0f} deg/s "
            "is beyond any gyroscope's range. Check that row, --gyro-unit and --rate."
        )
    return ImuTrace(time, velocity, up, tuple(notes))
