"""An IMU export, read into the sensor's own frame: Xsens, x-io, ROS or plain CSV."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.interpolate import CubicSpline

from gazelab.errors import InputError
from gazelab.recordings.clock import find_clock, row_counter, sample_times, unwrap
from gazelab.recordings.columns import only
from gazelab.recordings.imu_formats import (
    RADIANS_PER,
    WANTED,
    accel_columns,
    find_gyro_unit,
    gyro_columns,
    logged_orientation,
    quat_columns,
)
from gazelab.recordings.settings import GyroUnit
from gazelab.recordings.table import open_table

MAX_GAP = 0.25  # s
MAX_SPEED = np.radians(4000)  # rad/s, the range of the widest common gyroscopes.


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
    table = open_table(path, lambda c: bool(gyro_columns(c) or quat_columns(c)), WANTED)
    filled = [column for column in table.columns if table.sample(column)] or table.columns
    gyro = [only(axis, "the gyroscope", path) for axis in gyro_columns(filled)]
    quat = [only(axis, "the orientation", path) for axis in quat_columns(filled)]
    accel = [axis[0] for axis in accel_columns(filled)]
    if not gyro and not quat:
        raise InputError(f"{path} has no values in its first rows. It needs {WANTED}.")
    clock = find_clock(table, rate)
    unit = find_gyro_unit(table, gyro, gyro_unit) if gyro else None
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
        orientation = logged_orientation(table, quats[logged], rows.line[logged])
        up = _gravity(orientation.inv().apply([0, 0, 1])) if up is None else up
    if unit:
        velocity = rates[whole] * RADIANS_PER[unit[0]]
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
