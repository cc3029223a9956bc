"""A table of motion: an IMU's export, or a trajectory. Every format takes this one path."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from gazelab.errors import InputError
from gazelab.recordings.cells import NUMBER
from gazelab.recordings.clock import find_clock
from gazelab.recordings.columns import parse_title
from gazelab.recordings.formats import recognize, search
from gazelab.recordings.imu_columns import (
    WANTED,
    find_columns,
    find_gyro_scale,
    is_imu_header,
    one_sensor,
)
from gazelab.recordings.imu_formats import IMU_FORMATS, PLAIN, TUM_TITLES
from gazelab.recordings.motion_trace import FORWARD_LACK, MotionLog, refuse_unstated
from gazelab.recordings.position_columns import LENGTH_LACK, find_length_scale, with_positions
from gazelab.recordings.settings import MotionSettings
from gazelab.recordings.stamps import unwrap
from gazelab.recordings.table import Table, open_table
from gazelab.recordings.text import HEAD_LINES, read_utf8

_LEAST_UNIX_NS = 1e17
# Comments that hold no titles, and then eight numbers with spaces between them.
_UNTITLED_TUM = re.compile(
    rb"(?:[ \t]*+(?:#(?!.*(?:q_?[wx0]|quat|gyr|acc))[^\r\n]*+)?(?:\r\n?+|\n)){0,%d}+"
    rb"[ \t]*(?:(?:%s)[ \t]+){7}(?:%s)[ \t]*[\r\n]"
    % (HEAD_LINES, NUMBER.encode(), NUMBER.encode()),
    re.IGNORECASE,
)


def read_table(path: Path, given: MotionSettings) -> MotionLog:
    """Read poses, or else a gyroscope, or else an orientation."""
    form, table = recognize(_open(path, given), IMU_FORMATS)
    found = find_columns(table, form, given)
    table = one_sensor(table, found.signal[0], given.imu_name)
    found = with_positions(table, form, found, given)
    clock = find_clock(table, form, given, found.time, found.signal[0])
    scale = find_gyro_scale(table, form, found.gyro, given) if found.gyro else None
    if not found.gyro and (given.gyro_unit or given.gyro_scale):
        reason = "is read as poses" if found.position else "has no gyroscope columns"
        raise InputError(f"{path} {reason}. Leave --gyro-unit and --gyro-scale out.")
    length = find_length_scale(table, form, found.position, given) if found.position else None
    unstated = {
        clock.lack: not clock.is_settled,
        "its gyroscope's unit (give --gyro-unit deg/s or rad/s)": found.gyro and not scale,
        LENGTH_LACK: found.position and not length,
        FORWARD_LACK: not given.forward,
    }
    refuse_unstated(path, unstated)
    assert given.forward is not None

    groups = [found.gyro, found.orientation, found.position, *found.accels]
    rows = table.read([column for group in (*groups, clock.columns) for column in group])
    ends = np.cumsum(list(map(len, groups)))
    rates, orientation, position, *accels, _ = np.split(rows.values, ends, axis=1)
    is_ned = form.world_z_is_down or bool(search(r"coordinate system\W+ned", table.header.above))
    return MotionLog(
        stamps=clock.stamps(rows),
        seconds=lambda stamps: clock.seconds(path, unwrap(stamps)),
        place=rows.line,
        place_name="line",
        forward=given.forward,
        rates=rates if found.gyro else None,
        scale=scale,
        orientation=orientation,
        orientation_is=found.orientation_is,
        inverse=form.inverse,
        position=position * length if length else None,
        world_up="-z" if is_ned else "z",
        world_is_fixed=is_ned or not found.position,
        accels=[form.accel_sign * accel for accel in accels],
        usual_up=form.up,
        notes=[] if form is PLAIN else [f"The file has the {form.name} format."],
    )


def _open(path: Path, given: MotionSettings) -> Table:
    """The file's table. A TUM trajectory often has no header, and is given the format's titles."""
    text = read_utf8(path)
    if not given.columns and _UNTITLED_TUM.match(text):
        table = open_table(path, is_imu_header, WANTED, names=range(1, 9), text=text)
        rows = [row for row in table.header.first_rows if len(row) == 8][:20]
        quats = np.genfromtxt([" ".join(row[4:]).replace(",", ".") for row in rows], ndmin=2)
        has_quaternions = quats.size and np.allclose(np.linalg.norm(quats, axis=1), 1, atol=0.05)
        if has_quaternions and not is_imu_header(table.columns):
            _check_scalar_last(path, quats, given)
            # Trackers that are scored on EuRoC write this layout with Unix times in ns.
            is_ns = float(rows[0][0].replace(",", ".")) > _LEAST_UNIX_NS
            titles = (f"timestamp ({given.time_unit or ('ns' if is_ns else 's')})", *TUM_TITLES[1:])
            columns = [parse_title(*title) for title in enumerate(titles)]
            return replace(table, header=replace(table.header, columns=columns))
    return open_table(path, is_imu_header, WANTED, names=given.columns, text=text)


def _check_scalar_last(path: Path, quats: np.ndarray, given: MotionSettings) -> None:
    """An upright body whose quaternion was written w, x, y, z would seem to be upside down."""
    if not given.up and np.square(quats[:, :2]).sum(axis=1).mean() > 0.93:  # Within 30° of that.
        raise InputError(
            f"{path} has no header. As a TUM trajectory (time, x, y, z, qx, qy, qz, qw) it is "
            "upside down. If that is so, give --up=-z. If qw comes first, give --columns 1 5 6 7 8 "
            "--columns-are quaternion --position-columns 2 3 4."
        )
