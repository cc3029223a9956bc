"""The checks that every log of motion goes through, whether a table, a bag or a BVH file."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from gazelab import rotations
from gazelab.errors import InputError
from gazelab.kernels import Array, in_place
from gazelab.recordings.imu_columns import RADIANS_PER, GyroScale
from gazelab.recordings.poses import Poses, check_poses, unit_vector
from gazelab.recordings.settings import Axis, MotionSettings
from gazelab.recordings.spline import Spline
from gazelab.recordings.stamps import in_order, usual_step
from gazelab.recordings.world_up import check_world_up
from gazelab.rotations import tuples

MAX_GAP = 0.25  # s
MAX_SPEED = np.radians(4000)  # rad/s, the range of the widest common gyroscopes.

_MAX_STEPS_BACK = 2  # A stamp that is earlier by more samples than this is not jitter.
_DOUBTFUL_SPEED = np.radians(360)  # rad/s RMS
_DOUBTFUL_TILT, _TILT_SPAN = np.radians(20), 0.25  # rad RMS within that many s.
_SAMPLES_FOR_GRAVITY = 50_000

FORWARD_LACK = "which of the sensor's axes points forward (give --forward x, -x, y, -y, z or -z)"


@dataclass(frozen=True, kw_only=True)
class MotionLog:
    """What a reader found in a file, one row for each sample. NaN marks a missing value.

    Attributes:
        stamps: (N,) in the file's own unit.
        seconds: Turns stamps into seconds from the first, and says where they come from.
        place: (N,) where each sample stands in the file, from 1.
        place_name: What `place` counts: "line", "message" or "frame".
        forward: The sensor's axis that points forward.
        rates: (N, 3) the gyroscope. With None, the orientation is differentiated.
        scale: What the numbers in `rates` mean.
        orientation: (N, 3, 4 or 9) of the sensor in the world, as `orientation_is` says.
        orientation_is: "quaternion" (w, x, y, z), "matrix", "euler-deg" or "euler-rad".
        inverse: The orientation turns the world into the sensor's frame, not the other way.
        position: (N, 3) m in the world. It needs an orientation, and no `rates`.
        world_up: The world's axis that points up.
        world_is_fixed: If not, `world_up` is only what is usual, and --up overrules it.
        accels: (N, 3) of each accelerometer that could level the sensor, the best first.
        usual_up: The sensor's axis that points up on most devices that write this format.
        notes: What kind of file this is, in sentences.
    """

    stamps: np.ndarray
    seconds: Callable[[np.ndarray], tuple[np.ndarray, str]]
    place: np.ndarray
    place_name: str
    forward: Axis
    rates: np.ndarray | None = None
    scale: GyroScale | None = None
    orientation: np.ndarray
    orientation_is: str = "quaternion"
    inverse: bool = False
    position: np.ndarray | None = None
    world_up: Axis = "z"
    world_is_fixed: bool = False
    accels: Sequence[np.ndarray] = ()
    usual_up: Axis = "z"
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class MotionTrace:
    """A sensor's samples in its own frame.

    Attributes:
        time: (N,) s from the first sample, increasing but maybe uneven.
        angular_velocity: (N, 3) rad/s. With poses it is rough, and serves only to check them.
        up: (3,) unit vector opposite to gravity on average, or None if the file does not show it.
        poses: The sensor's path through the file's world, if the file has positions.
        notes: Where the rate and the units came from, in sentences.
    """

    time: np.ndarray
    angular_velocity: np.ndarray
    up: np.ndarray | None
    poses: Poses | None
    notes: tuple[str, ...]


def refuse_unstated(path: Path, unstated: Mapping[str, object]) -> None:
    """Name, in one error, all that is lacking: the keys whose values are true."""
    if lacks := [what for what, is_lacking in unstated.items() if is_lacking]:
        raise InputError(f"{path} does not state {', nor '.join(lacks)}.")


def checked_trace(path: Path, log: MotionLog, given: MotionSettings) -> MotionTrace:
    """The samples that are whole and in order. What cannot be right is refused."""
    signal = log.orientation if log.rates is None else log.rates
    if log.rates is None and log.orientation_is == "quaternion":
        signal = np.where(signal.any(axis=1, keepdims=True), signal, np.nan)  # None was known yet.
    if log.position is not None:
        signal = np.hstack([signal, log.position])
    kept, stamps = _complete_rows(path, signal, log.stamps)
    time, source = log.seconds(stamps)
    place = log.place[kept]
    ordered = _check_steps(path, time, lambda index: f"{log.place_name} {place[index]}")
    kept, time = kept[ordered], time[ordered]
    notes = [*log.notes, source]
    if left_out := len(signal) - len(kept):
        notes.append(f"{left_out} rows with a missing value or an early stamp were left out.")

    def where(index: int) -> str:
        return f"{path}, {log.place_name} {log.place[kept[index]]}"

    gravity = next((accel for accel in log.accels if _mean_direction(accel) is not None), None)
    world_up, poses = unit_vector(log.world_up), None
    if log.rates is not None:
        scale = log.scale
        assert scale is not None
        rates = log.rates[kept] if left_out else log.rates
        velocity = rates * (scale.count * RADIANS_PER[scale.unit])
        notes.append(f"The gyroscope is in {scale.unit}, according to {scale.source}.")
        # A driver that has no orientation to give writes zeros.
        has_orientation = np.abs(np.linalg.norm(log.orientation, axis=1) - 1) < 0.05
        if gravity is None and has_orientation.mean() > 0.5:
            gravity = np.full((len(signal), 3), np.nan)
            gravity[has_orientation] = _seen(world_up, _quaternions(log, has_orientation))
        if scale.is_assumed:
            _check_unit(path, scale, time, velocity, None if gravity is None else gravity[kept])
    else:
        rows = kept if left_out else slice(None)
        _check_lengths(log.orientation_is, log.orientation[rows], where)
        quat = _quaternions(log, rows)
        if log.position is not None:
            poses = Poses(time, quat, log.position[rows])
            check_poses(poses, where)
        if gravity is None and (log.world_is_fixed or not given.up):
            gravity = _seen(world_up, _thinned(quat))
            if poses and not log.world_is_fixed:
                check_world_up(path, poses, log.world_up)
        turns = np.zeros((len(time), 3))
        _fill_turns(turns, quat)
        if poses is None:
            # A spline's derivative keeps the 8 Hz content of a 50 Hz log, which differences damp.
            velocity = Spline(time, turns.cumsum(axis=0)).slopes
        else:
            velocity = turns
            velocity[1:] /= poses.steps
        notes.append("Angular velocity is differentiated from the orientation.")
    is_too_fast = np.abs(velocity) > MAX_SPEED
    for index, axis in np.argwhere(is_too_fast)[:1] if is_too_fast.any() else ():
        raise InputError(
            f"{where(index)}: {np.degrees(abs(velocity[index, axis])):.0f} deg/s is beyond any "
            "gyroscope's range. Check that sample, and the units of the time and the gyroscope."
        )
    up = None if gravity is None else _mean_direction(gravity)
    return MotionTrace(time, velocity, up, poses, tuple(notes))


@in_place
def _fill_turns(turns: Array, quat: Array) -> None:
    """The rotation vector from each orientation's predecessor to it, in the sensor's frame."""
    for i in range(1, len(quat)):
        before = quat[i - 1]
        w, x, y, z = tuples.product((before[0], -before[1], -before[2], -before[3]), quat[i])
        sine = math.sqrt(x * x + y * y + z * z) + 1e-100
        scale = math.copysign(2 * math.atan2(sine, abs(w)) / sine, w)
        tuples.store(turns[i], tuples.scaled(scale, (x, y, z)))


def _complete_rows(path: Path, signal: np.ndarray, stamps: np.ndarray) -> tuple[np.ndarray, ...]:
    """The indices of the rows that hold a sample, and their stamps."""
    whole = np.isfinite(signal).all(axis=1) & np.isfinite(stamps)
    # Where columns differ in length, Delsys fills the shorter ones up with zeros.
    whole[1:] &= (stamps[1:] != 0) | (signal[1:] != 0).any(axis=1)
    if whole.sum() < 8:
        remedy = "Record for longer"
        if len(whole) >= 8:
            remedy = "The others lack a value, so look for a column that is empty"
        raise InputError(f"{path} has only {whole.sum()} complete rows. {remedy}.")
    return np.flatnonzero(whole), stamps[whole]


def _check_steps(path: Path, time: np.ndarray, place: Callable[[int], str]) -> np.ndarray:
    """Refuse long gaps and real steps back, and return which samples are in order."""
    steps = np.diff(time)
    backwards = steps < -_MAX_STEPS_BACK * usual_step(time)
    for index in np.flatnonzero(backwards | (steps > MAX_GAP + 1e-9))[:1]:
        where = f"{time[index]:.3f} s after its start ({place(index + 1)})"
        if backwards[index]:
            raise InputError(f"{path}: time runs backwards {where}. Sort the rows or split there.")
        raise InputError(
            f"{path} has a gap of {steps[index]:.3g} s, {where}. Gaps of up to {MAX_GAP:g} s are "
            "bridged; split the file there, or check --time-unit and --rate."
        )
    return in_order(time)


def _thinned(rows: np.ndarray) -> np.ndarray:
    """Enough of them to show gravity."""
    return rows[:: 1 + len(rows) // _SAMPLES_FOR_GRAVITY]


def _mean_direction(vectors: np.ndarray) -> np.ndarray | None:
    """The mean direction of (N, 3) vectors, unless they have none, as with gravity removed."""
    vectors = _thinned(vectors)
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


def _check_lengths(kind: str, values: np.ndarray, where: Callable[[int], str]) -> None:
    if kind in ("quaternion", "matrix"):
        size = np.linalg.det(values.reshape(-1, 3, 3)) if kind == "matrix" else _lengths(values)
        for index in np.flatnonzero(np.abs(size - 1) > 0.05)[:1]:
            raise InputError(
                f"{where(index)}: the {kind} {values[index].tolist()} is not a "
                "rotation, since its size is not 1. Correct or delete the row."
            )


def _lengths(rows: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("ij,ij->i", rows, rows))


def _quaternions(log: MotionLog, rows: np.ndarray | slice) -> np.ndarray:
    """The rotation (N, 4) from the sensor's frame to the world, in each of the rows."""
    values, kind = log.orientation[rows], log.orientation_is
    if kind == "quaternion":
        quat = values / _lengths(values)[:, None]
    elif kind == "matrix":
        quat = Rotation.from_matrix(values.reshape(-1, 3, 3)).as_quat(scalar_first=True)
    else:
        quat = rotations.from_euler(np.radians(values) if kind == "euler-deg" else values)
    return np.ascontiguousarray(rotations.conjugate(quat) if log.inverse else quat)


def _seen(direction: np.ndarray, quat: np.ndarray) -> np.ndarray:
    """A direction of the world in the sensor's frame, for each orientation; (N, 3)."""
    return np.asarray(Rotation.from_quat(quat, scalar_first=True).apply(direction, inverse=True))
