"""An IMU export, read into the sensor's own frame. Every format takes this one path."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.spatial.transform import Rotation

from gazelab.errors import InputError
from gazelab.recordings.clock import find_clock
from gazelab.recordings.formats import recognize, search
from gazelab.recordings.imu_columns import (
    RADIANS_PER,
    WANTED,
    GyroScale,
    find_columns,
    find_gyro_scale,
    is_imu_header,
    one_sensor,
)
from gazelab.recordings.imu_formats import IMU_FORMATS, PLAIN, ImuFormat
from gazelab.recordings.settings import Axis, MotionSettings
from gazelab.recordings.stamps import in_order, unwrap, usual_step
from gazelab.recordings.table import Table, open_table

MAX_GAP = 0.25  # s
MAX_SPEED = np.radians(4000)  # rad/s, the range of the widest common gyroscopes.

_MAX_STEPS_BACK = 2  # A stamp that is earlier by more samples than this is not jitter.
_DOUBTFUL_SPEED = np.radians(360)  # rad/s RMS
_DOUBTFUL_TILT, _TILT_SPAN = np.radians(20), 0.25  # rad RMS within that many s.
_SAMPLES_FOR_GRAVITY = 50_000


@dataclass(frozen=True)
class ImuTrace:
    """An IMU's samples in its own frame.

    Attributes:
        time: (N,) s from the first sample, increasing but maybe uneven.
        angular_velocity: (N, 3) rad/s.
        up: (3,) unit vector opposite to gravity on average, or None if the file does not show it.
        usual_up: The axis that points up on most devices that write this format.
        notes: Where the rate and the units came from, in sentences.
    """

    time: np.ndarray
    angular_velocity: np.ndarray
    up: np.ndarray | None
    usual_up: Axis
    notes: tuple[str, ...]


def read_imu(path: Path, given: MotionSettings) -> ImuTrace:
    """Read a gyroscope's columns, or else an orientation's. One error names all missing flags."""
    table = open_table(path, is_imu_header, WANTED, names=given.columns)
    form, table = recognize(table, IMU_FORMATS)
    found = find_columns(table, form, given)
    table = one_sensor(table, found.signal[0], given.imu_name)
    clock = find_clock(table, form, given, found.time, found.signal[0])
    scale = find_gyro_scale(table, form, found.gyro, given) if found.gyro else None
    if not found.gyro and (given.gyro_unit or given.gyro_scale):
        raise InputError(
            f"{path} has no gyroscope columns. Leave --gyro-unit and --gyro-scale out."
        )
    unstated = {
        clock.lack: not clock.is_settled,
        "its gyroscope's unit (give --gyro-unit deg/s or rad/s)": found.gyro and not scale,
        "which of the sensor's axes points forward (give --forward x, -x, y, -y, z or -z)": (
            not given.forward
        ),
    }
    if any(unstated.values()):
        lacks = [what for what, is_lacking in unstated.items() if is_lacking]
        raise InputError(f"{path} does not state {', nor '.join(lacks)}.")

    groups = [found.gyro, found.orientation, *found.accels]
    rows = table.read([column for group in (*groups, clock.columns) for column in group])
    rates, logged, *accels, _ = np.split(rows.values, np.cumsum(list(map(len, groups))), axis=1)
    accels = [form.accel_sign * accel for accel in accels]
    signal = rates if found.gyro else logged
    if not found.gyro and found.orientation_is == "quaternion":
        signal[~signal.any(axis=1)] = np.nan  # The sensor had no orientation yet.
    kept, stamps = _complete_rows(path, signal, clock.stamps(rows))
    time, source = clock.seconds(path, unwrap(stamps))
    ordered = _check_steps(path, time, rows.line[kept])
    kept, time = kept[ordered], time[ordered]
    line = rows.line[kept]
    notes = [source] if form is PLAIN else [f"The file has the {form.name} format.", source]
    if left_out := len(signal) - len(kept):
        notes.append(f"{left_out} rows with a missing value or an early stamp were left out.")

    gravity = next((accel for accel in accels if _mean_direction(accel) is not None), None)
    if scale:
        velocity = (rates[kept] if left_out else rates) * (scale.count * RADIANS_PER[scale.unit])
        notes.append(f"The gyroscope is in {scale.unit}, according to {scale.source}.")
        # A driver that has no orientation to give writes zeros.
        has_orientation = np.abs(np.linalg.norm(logged, axis=1) - 1) < 0.05
        if gravity is None and has_orientation.mean() > 0.5:
            gravity = np.full((len(logged), 3), np.nan)
            turns = _orientation(table, form, found.orientation_is, logged[has_orientation])
            gravity[has_orientation] = turns.inv().apply([0, 0, 1])
        if scale.is_assumed:
            _check_unit(path, scale, time, velocity, None if gravity is None else gravity[kept])
    else:
        _check_lengths(path, found.orientation_is, logged[kept], line)
        orientation = _orientation(table, form, found.orientation_is, logged[kept])
        gravity = orientation.inv().apply([0, 0, 1]) if gravity is None else gravity
        turned = (orientation[:-1].inv() * orientation[1:]).as_rotvec()
        # A spline's derivative keeps the 8 Hz content of a 50 Hz log, which differences damp.
        velocity = CubicSpline(time, np.vstack([np.zeros(3), turned]).cumsum(axis=0))(time, 1)
        notes.append("Angular velocity is differentiated from the orientation.")
    for index, axis in np.argwhere(np.abs(velocity) > MAX_SPEED)[:1]:
        raise InputError(
            f"{path}, line {line[index]}: {np.degrees(abs(velocity[index, axis])):.0f} deg/s is "
            "beyond any gyroscope's range. Check that row, --gyro-unit, --gyro-scale and --rate."
        )
    up = None if gravity is None else _mean_direction(gravity)
    return ImuTrace(time, velocity, up, form.up, tuple(notes))


def _complete_rows(path: Path, signal: np.ndarray, stamps: np.ndarray) -> tuple[np.ndarray, ...]:
    """The indices of the rows that hold a sample, and their stamps."""
    whole = np.isfinite(signal).all(axis=1) & np.isfinite(stamps)
    # Where columns differ in length, Delsys fills the shorter ones up with zeros.
    whole[1:] &= (stamps[1:] != 0) | (signal[1:] != 0).any(axis=1)
    if whole.sum() < 8:
        raise InputError(f"{path} has only {whole.sum()} complete rows. Record for longer.")
    return np.flatnonzero(whole), stamps[whole]


def _check_steps(path: Path, time: np.ndarray, line: np.ndarray) -> np.ndarray:
    """Refuse long gaps and real steps back, and return which samples are in order."""
    steps = np.diff(time)
    backwards = steps < -_MAX_STEPS_BACK * usual_step(time)
    for index in np.flatnonzero(backwards | (steps > MAX_GAP + 1e-9))[:1]:
        where = f"{time[index]:.3f} s after its start (line {line[index + 1]})"
        if backwards[index]:
            raise InputError(f"{path}: time runs backwards {where}. Sort the rows or split there.")
        raise InputError(
            f"{path} has a gap of {steps[index]:.3g} s, {where}. Gaps of up to {MAX_GAP:g} s are "
            "bridged; split the file there, or check --time-unit and --rate."
        )
    return in_order(time)


def _mean_direction(vectors: np.ndarray) -> np.ndarray | None:
    """The mean direction of (N, 3) vectors, unless they have none, as with gravity removed."""
    vectors = vectors[:: 1 + len(vectors) // _SAMPLES_FOR_GRAVITY]
    vectors = vectors[np.isfinite(vectors).all(axis=1) & vectors.any(axis=1)]
    if not len(vectors):
        return None
    mean = vectors.mean(axis=0)
    size = np.linalg.norm(mean)
    # Gravity is about 1 in g, and more in any other unit. Less than half of that is only a bias.
    return mean / size if size > 0.5 * max(np.linalg.norm(vectors, axis=1).mean(), 1) else None


def _check_unit(
    path: Path, scale: GyroScale, time: np.ndarray, velocity: np.ndarray, gravity: np.ndarray | None
) -> None:
    """Refuse rates that are doubtful in rad/s: very fast, or tilts that gravity does not show."""
    speed = np.sqrt(np.square(velocity).sum(axis=1).mean())
    unseen_tilt = False
    span = max(round(_TILT_SPAN / usual_step(time)), 1)
    if gravity is not None and len(time) > 2 * span:
        with np.errstate(invalid="ignore"):
            up = gravity / np.linalg.norm(gravity, axis=1, keepdims=True)
        angle = np.cumsum(velocity * np.gradient(time)[:, None], axis=0)
        tilts = np.cross(up[span:], angle[span:] - angle[:-span]), up[span:] - up[:-span]
        by_gyro, by_gravity = (np.sqrt(np.nansum(np.square(tilt)) / len(tilt)) for tilt in tilts)
        unseen_tilt = by_gyro > max(_DOUBTFUL_TILT, 5 * by_gravity)
    if speed > _DOUBTFUL_SPEED or unseen_tilt:
        raise InputError(
            f"{path}: {scale.source} is in rad/s, which would make this motion "
            f"{np.degrees(speed):.0f} deg/s RMS. That is doubtful, and some drivers write deg/s. "
            "Give --gyro-unit deg/s, or --gyro-unit rad/s if the motion was really so fast."
        )


def _check_lengths(path: Path, kind: str, values: np.ndarray, line: np.ndarray) -> None:
    if kind in ("quaternion", "matrix"):
        size = (
            np.linalg.det(values.reshape(-1, 3, 3))
            if kind == "matrix"
            else np.hypot.reduce(values.T)
        )
        for index in np.flatnonzero(np.abs(size - 1) > 0.05)[:1]:
            raise InputError(
                f"{path}, line {line[index]}: the {kind} {values[index].tolist()} is not a "
                "rotation, since its size is not 1. Correct or delete the row."
            )


def _orientation(table: Table, form: ImuFormat, kind: str, values: np.ndarray) -> Rotation:
    """The rotation from the sensor's frame to a world whose z is up."""
    if kind == "quaternion":
        orientation = Rotation.from_quat(values, scalar_first=True)
    elif kind == "matrix":
        orientation = Rotation.from_matrix(values.reshape(-1, 3, 3))
    else:
        orientation = Rotation.from_euler("xyz", values, degrees=kind == "euler-deg")
    orientation = orientation.inv() if form.inverse else orientation
    if form.world_z_is_down or search(r"coordinate system\W+ned", table.header.above):
        return Rotation.from_rotvec([np.pi, 0, 0]) * orientation
    return orientation
