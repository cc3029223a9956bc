"""What Xsens, x-io, ROS and plain IMU exports call their columns, and what each format fixes."""

import re
from collections.abc import Sequence

import numpy as np
from scipy.spatial.transform import Rotation

from gazelab.errors import InputError
from gazelab.recordings.clock import xsens_tick
from gazelab.recordings.columns import Column, known_unit, matching, titles
from gazelab.recordings.settings import GyroUnit
from gazelab.recordings.table import Table

# Names, with the axis as the one group that matches.
_GYRO_WORD = "(?:gyr(?:o|oscope)?|ang(?:ular)?(?:vel(?:ocity)?|rate|speed)|rot(?:ation)?rate|omega)"
_GYRO = (
    rf".*{_GYRO_WORD}(?:rate|meas)?([xyz])(?:axis|cal)?|([xyz])(?:axis)?{_GYRO_WORD}|[gwω]([xyz])"
)
_TURN, _TURNS = "(roll|pitch|yaw)", ("roll", "pitch", "yaw")
_ANY_AXIS = r".*([xyz])(?:axis)?"
_ACCEL_WORD = "(?<!free)(?<!user)(?<!highg)(?<!angular)acc(?:el(?:erometer|eration)?)?"
_ACCEL = rf".*{_ACCEL_WORD}([xyz])(?:axis|cal)?|([xyz])(?:axis)?{_ACCEL_WORD}|a(?:rss)?([xyz])"
_QUAT = r".*(?:quat(?:ernion)?|ori(?:entation)?)q?([wxyz0-3])|q([wxyz0-3])"
RADIANS_PER = {"deg/s": np.pi / 180, "rad/s": 1.0}
WANTED = (
    "three gyroscope columns, such as gyro_x_deg_s, gyro_y_deg_s and gyro_z_deg_s, "
    "or the quaternion columns qw, qx, qy and qz"
)


def _by_axis(
    columns: list[Column], pattern: str, axes: Sequence[str] = "xyz"
) -> list[list[Column]]:
    """The matching columns of each axis, or [] unless every axis has one."""
    found: dict[str, list[Column]] = {axis: [] for axis in axes}
    for column in columns:
        if match := column.matches(pattern):
            found.get(match[match.lastindex or 0], []).append(column)
    return list(found.values()) if all(found.values()) else []


def gyro_columns(columns: list[Column]) -> list[list[Column]]:
    """The candidates for the gyroscope's x, y and z, or []."""
    rates = [column for column in columns if column.unit in RADIANS_PER]
    return (
        _by_axis(rates, _GYRO)
        or _by_axis(columns, _GYRO)
        or _by_axis(rates, _ANY_AXIS)
        or _by_axis(rates, f"(?:base|gyro)?{_TURN}(?:rate|speed)?", _TURNS)
        or _by_axis(columns, f"{_TURN}rate|gyro{_TURN}", _TURNS)
    )


def accel_columns(columns: list[Column]) -> list[list[Column]]:
    """The candidates for the accelerometer's x, y and z, or []."""
    return _by_axis(columns, _ACCEL)


def quat_columns(columns: list[Column]) -> list[list[Column]]:
    """The candidates for the quaternion's w, x, y and z, or []."""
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


def _units_above_header(preamble: str) -> set[str | None]:
    """The units of rate in lines such as "gyro in deg/s". "Range: 2000 deg/s" is not one."""
    lines = re.findall(r"^.*(?:unit|gyr|angular).*$", preamble.lower(), re.MULTILINE)
    words = re.split(r"[\s,;:=]+", " ".join(n for n in lines if not re.search("range|scale", n)))
    return {known_unit(word) for word in words} & set(RADIANS_PER)


def find_gyro_unit(
    table: Table, gyro: list[Column], given: GyroUnit | None
) -> tuple[str, str] | None:
    """The gyroscope's unit and who says so, or None if nobody does."""
    units = {column.unit for column in gyro} - {None} or _units_above_header(table.preamble)
    if len(units) > 1 or not units <= set(RADIANS_PER):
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


def logged_orientation(table: Table, quat: np.ndarray, line: np.ndarray) -> Rotation:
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
