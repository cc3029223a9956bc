"""Recorded body motion, made ready to move a rig's base."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np
from scipy.integrate import cumulative_trapezoid
from scipy.interpolate import CubicSpline
from scipy.signal import butter, sosfiltfilt

from gazelab import rotations
from gazelab.errors import InputError
from gazelab.kernels import exact
from gazelab.recordings.motion_files import read_log
from gazelab.recordings.motion_trace import MotionTrace, checked_trace
from gazelab.recordings.poses import Poses, nearest_axis, unit_vector, upright
from gazelab.recordings.settings import (
    Axis,
    GyroUnit,
    LengthUnit,
    MotionSettings,
    Signal,
    TimeUnit,
)
from gazelab.rotations import compiled

RATE = 500.0  # Hz
CUTOFF = 0.2  # Hz
POSITION_CUTOFF = 25.0  # Hz
MIN_DURATION, MAX_DURATION = 2.0, 7200.0  # s

_MIN_FORWARD_ANGLE = np.radians(30)  # From the vertical.
_MAX_UP_ANGLE = np.radians(60)  # The nearest axis is always within 55° of the vertical.
_SETTLING = 20.0  # s
_LEAK = 0.5  # 1/s


@dataclass(frozen=True)
class MotionRecording:
    """The base's motion, sampled evenly at `RATE`. Frame: x forward, y left, z up.

    A file with positions keeps its slow turns. From any other, they are removed.

    Attributes:
        time: (N,) s from 0.
        quat: (N, 4) w, x, y, z, from the base to the world. It starts facing the world's x, and
            without positions it starts at the identity.
        angular_velocity: (N, 3) rad/s in the base's frame; the rate of `quat`.
        recorded_angular_velocity: (N, 3) the same before slow motion was removed.
        sensor_tilt: Angle in rad between the vertical and the nearest of the sensor's axes.
        source_notes: How the file was read, in sentences.
        position: (N, 3) m in the world, from the start. None if the file has no positions.
        linear_velocity: (N, 3) m/s in the world; the rate of `position`.
    """

    time: np.ndarray
    quat: np.ndarray
    angular_velocity: np.ndarray
    recorded_angular_velocity: np.ndarray
    sensor_tilt: float
    source_notes: tuple[str, ...]
    position: np.ndarray | None = None
    linear_velocity: np.ndarray | None = None

    @property
    def duration(self) -> float:
        """Length in s."""
        return float(self.time[-1])

    def summary(self) -> dict[str, float]:
        """What was recorded, and how much of it was removed as heading change or drift."""
        removed = self.recorded_angular_velocity - self.angular_velocity
        roll, pitch, heading = np.degrees(np.ptp(removed.cumsum(axis=0), axis=0) / RATE).tolist()
        return {
            "duration_s": self.duration,
            "sensor_tilt_deg": float(np.degrees(self.sensor_tilt)),
            "recorded_speed_rms_deg_s": _rms_deg(self.recorded_angular_velocity),
            "replayed_speed_rms_deg_s": _rms_deg(self.angular_velocity),
            "removed_speed_rms_deg_s": _rms_deg(removed),
            "removed_roll_range_deg": roll,
            "removed_pitch_range_deg": pitch,
            "removed_heading_range_deg": heading,
            "largest_rotation_deg": float(np.degrees(2 * np.arccos(np.abs(self.quat[:, 0]).min()))),
            **self._travel(),
        }

    def _travel(self) -> dict[str, float]:
        if self.position is None:
            return {}
        # Steps of half a second leave out the sway and the tracker's noise.
        path = np.vstack([self.position[:: round(RATE / 2)], self.position[-1]])
        length = float(np.linalg.norm(np.diff(path, axis=0), axis=1).sum())
        w, x, y, z = self.quat.T
        heading = np.unwrap(np.arctan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z)))
        return {
            "path_length_m": length,
            "mean_speed_m_s": length / self.duration,
            "heading_range_deg": float(np.degrees(np.ptp(heading))),
        }

    @property
    def notes(self) -> tuple[str, ...]:
        """Sentences for a report: how the file was read, and what was removed."""
        if self.position is not None:
            whole = (
                f"No rotation was removed. Positions were low-passed at {POSITION_CUTOFF:g} Hz. "
                "The base travels {path_length_m:.1f} m at "
                "{mean_speed_m_s:.2f} m/s, and its heading spans {heading_range_deg:.0f}°."
            )
            return (*self.source_notes, whole.format(**self._travel()))
        removed = (
            "Motion below {cutoff:g} Hz was removed: {removed_heading_range_deg:.1f}° of heading, "
            "{removed_pitch_range_deg:.1f}° of pitch and {removed_roll_range_deg:.1f}° of roll, or "
            "{removed_speed_rms_deg_s:.1f} of the recorded {recorded_speed_rms_deg_s:.1f} °/s RMS."
        )
        return (*self.source_notes, removed.format(cutoff=CUTOFF, **self.summary()))


def _rms_deg(vectors: np.ndarray) -> float:
    return float(np.degrees(np.sqrt(np.square(vectors).sum(axis=1).mean())))


def _vertical(
    path: Path, trace: MotionTrace, given: MotionSettings, usual_up: Axis
) -> tuple[np.ndarray, str]:
    """The unit vector (3,) that points up in the sensor's frame, and where it comes from."""
    axis = given.up or usual_up
    if trace.up is None:
        if given.forward and axis[-1] == given.forward[-1]:
            raise InputError(
                f"{path} does not show gravity. Give --up, another axis than --forward."
            )
        return unit_vector(axis), f"The file shows no gravity, so {axis} is taken as up (see --up)"
    agreement = float(trace.up @ unit_vector(axis))
    if given.up is None or agreement > np.cos(_MAX_UP_ANGLE):
        return trace.up, "Gravity levels the sensor"
    if agreement < -np.cos(_MAX_UP_ANGLE):  # Files seldom state which sign they give to gravity.
        return -trace.up, f"Gravity levels the sensor, with its sign reversed to follow --up {axis}"
    if given.columns:
        return unit_vector(axis), f"Against the file's gravity, {axis} is taken as up"
    raise InputError(
        f"{path}: gravity shows that {nearest_axis(trace.up)} points up, not {axis}. Leave --up "
        "out, or name a table's columns in --columns to insist."
    )


def _levelling(path: Path, up: np.ndarray, forward: Axis) -> np.ndarray:
    """The (3, 3) matrix that takes the sensor's frame to x forward, y left, z up."""
    left = np.cross(up, unit_vector(forward))
    if np.linalg.norm(left) < np.sin(_MIN_FORWARD_ANGLE):
        others = " or ".join(axis for axis in "xyz" if axis != forward[-1])
        raise InputError(
            f"{path}: the sensor's {forward[-1]} axis is nearly vertical, so it cannot point "
            f"forward. Give --forward {others}, with a minus sign if that axis points back. If it "
            "is not vertical, give --up."
        )
    left /= np.linalg.norm(left)
    return np.array([np.cross(left, up), left, up])


def _even_angle(trace: MotionTrace, time: np.ndarray) -> np.ndarray:
    """The integral of the angular velocity at evenly spaced times, (N, 3) rad.

    Sampling the integral averages a faster recording instead of aliasing it. The spline keeps
    the high frequencies of a slower one.
    """
    stamps, velocity = trace.time, trace.angular_velocity
    if np.median(np.diff(stamps)) <= 1 / RATE:
        angle = cumulative_trapezoid(velocity, stamps, axis=0, initial=0)
        return np.column_stack([np.interp(time, stamps, axis) for axis in angle.T])
    return _spline(stamps, velocity).antiderivative()(time)


def _spline(stamps: np.ndarray, values: np.ndarray) -> CubicSpline:
    """A spline through (N, K) values.

    Gaps are first bridged by straight lines, and samples that nearly coincide are thinned, since
    a spline would overshoot at either.
    """
    steps = np.diff(stamps)
    step = np.median(steps)
    gaps = np.flatnonzero(steps > 3.5 * step)
    bridges = [np.linspace(stamps[i], stamps[i + 1], round(steps[i] / step))[1:-1] for i in gaps]
    knots = np.sort(np.concatenate([stamps[np.append(True, steps > step / 4)], *bridges]))
    values = np.column_stack([np.interp(knots, stamps, axis) for axis in values.T])
    return CubicSpline(knots, values)


def _even_poses(poses: Poses, time: np.ndarray) -> tuple[np.ndarray, ...]:
    """The quaternion, body rate, position and velocity at evenly spaced times.

    Positions are low-passed with no lag, since a simulated accelerometer feels the second
    derivative of the tracker's noise. Rotation is the disturbance, and stays as it was recorded.
    """
    quat = poses.orientation.as_quat(scalar_first=True)
    # q and -q are one rotation. Each takes the sign that is nearer to the one before it.
    agreement = np.append(quat[0, 0], np.einsum("ij,ij->i", quat[1:], quat[:-1]))
    quat *= np.cumprod(np.where(agreement < 0, -1, 1))[:, None]
    turns, path = _spline(poses.time, quat), _spline(poses.time, poses.position)
    quat = turns(time)
    size = np.linalg.norm(quat, axis=1, keepdims=True)
    quat /= size
    rate = 2 * rotations.multiply(rotations.conjugate(quat), turns(time, 1) / size)[:, 1:]
    sections = butter(4, POSITION_CUTOFF, fs=RATE, output="sos")
    position = sosfiltfilt(sections, path(time), axis=0, padlen=round(RATE))
    return quat, rate, position - position[0], np.gradient(position, 1 / RATE, axis=0)


def high_pass(angle: np.ndarray) -> np.ndarray:
    """Remove what is slower than `CUTOFF` from (N, 3) angles sampled at `RATE`, with no lag.

    The gain is 1 / (1 + (CUTOFF / f)^8), a fourth-order Butterworth filter run both ways. Each end
    is first mirrored for as long as the filter needs to settle. SciPy's own padding cannot be
    longer than the recording, and would leave a transient at both ends of a short one.
    """
    extra = round(_SETTLING * RATE)
    padded = np.pad(angle.T, [(0, 0), (extra, extra)], "reflect", reflect_type="odd")
    sections = butter(4, CUTOFF, "highpass", fs=RATE, output="sos")
    return sosfiltfilt(sections, padded, padlen=0)[:, extra:-extra].T


@exact
def _integrate(angle: np.ndarray, velocity: np.ndarray, step: float) -> np.ndarray:
    """Orientation (N, 4) whose body rate is `velocity`, which gains a small term in place.

    Rotations do not commute, so even a rate with no mean makes the orientation drift. A weak
    pull towards exp(angle), which has no drift, removes that and leaves the faster motion alone.
    """
    quat = np.zeros((len(angle), 4))
    quat[0, 0] = 1.0
    turn = np.empty(3)
    for i in range(len(angle) - 1):
        w, x, y, z = quat[i, 0], quat[i, 1], quat[i, 2], quat[i, 3]
        goal = compiled.exponential(angle[i, 0], angle[i, 1], angle[i, 2])
        # Twice the vector part of conj(quat) * goal is the error, in the base's frame.
        error = compiled.product((w, -x, -y, -z), goal)
        for axis in range(3):
            pull = 2 * _LEAK * error[axis + 1]
            turn[axis] = angle[i + 1, axis] - angle[i, axis] + pull * step
            velocity[i, axis] += pull
        turned = compiled.product((w, x, y, z), compiled.exponential(turn[0], turn[1], turn[2]))
        for part in range(4):
            quat[i + 1, part] = turned[part]
    velocity[-1] = velocity[-2]
    return quat


def read_motion(
    path: str | Path,
    *,
    rate: float | None = None,
    gyro_unit: GyroUnit | None = None,
    forward: Axis | None = None,
    up: Axis | None = None,
    columns: Sequence[str | int] = (),
    columns_are: Signal | None = None,
    time_unit: TimeUnit | None = None,
    gyro_scale: float | None = None,
    imu_name: str | None = None,
    position_columns: Sequence[str | int] = (),
    length_unit: LengthUnit | None = None,
    length_scale: float | None = None,
    rotation_only: bool = False,
    topic: str | None = None,
    segment: str | None = None,
) -> MotionRecording:
    """Read recorded motion, and level it by gravity.

    Poses are kept whole, with all six degrees of freedom. From a file without positions, heading
    changes and drift are removed.

    Args:
        path: A table of poses, of a gyroscope or of an orientation; a ROS bag; or a BVH file.
        rate: Sampling rate in Hz, for a file that does not state it.
        gyro_unit: For a file that does not state it.
        forward: The sensor's axis that points forward. No file says how a sensor was mounted.
        up: The sensor's axis that points up, for a file that does not show gravity.
        columns: X Y Z or TIME X Y Z, as titles or numbers from 1, if they are not recognized.
        columns_are: What `columns` names, if not a gyroscope: ROLL PITCH YAW, or W X Y Z.
        time_unit: Of the time column, for a file that does not state it.
        gyro_scale: One count in `gyro_unit`, for a gyroscope that was logged in counts.
        imu_name: Which sensor's rows to read, if the rows of several share the file.
        position_columns: X Y Z of the positions, if they are not recognized.
        length_unit: Of the positions, for a file that does not state it.
        length_scale: The size of the file's unit of length in `length_unit`, if it is another.
        rotation_only: Leave the positions out, and treat the rest as an IMU's trace.
        topic: Which topic of a bag to read, if several hold motion.
        segment: Which segment of a BVH file's skeleton to read.
    """
    path = Path(path)
    table = tuple(columns), columns_are, time_unit, gyro_scale, imu_name, tuple(position_columns)
    flags = (*table, length_unit, length_scale, rotation_only, topic, segment)
    given = MotionSettings(path, rate, gyro_unit, forward, up, *flags)
    log = read_log(path, given)
    trace = checked_trace(path, log, given)
    if not MIN_DURATION <= trace.time[-1] <= MAX_DURATION:
        raise InputError(
            f"{path} lasts {trace.time[-1]:.4g} s, and a recording must last from "
            f"{MIN_DURATION:g} to {MAX_DURATION:g} s. Check --time-unit and --rate."
        )
    vertical, level_note = _vertical(path, trace, given, log.usual_up)
    if trace.poses:
        world_up = nearest_axis(trace.poses.orientation.apply(vertical).mean(axis=0))
        vertical = trace.poses.orientation.inv().apply(unit_vector(world_up)).mean(axis=0)
        vertical /= np.linalg.norm(vertical)
        level_note = f"The world's {world_up} is taken as up (see --up), and levels the sensor"
    levelling = _levelling(path, vertical, log.forward)

    steps = np.diff(trace.time)
    notes = [*trace.notes, f"{level_note}; its {log.forward} axis points forward."]
    if gaps := int((steps > 1.75 * np.median(steps)).sum()):
        notes.append(f"{gaps} gaps were bridged, the longest of {1000 * steps.max():.0f} ms.")
    tilt = float(np.arccos(min(1.0, np.abs(vertical).max())))

    time = np.arange(int(trace.time[-1] * RATE + 1e-6) + 1) / RATE
    if trace.poses:
        quat, velocity, *travel = _even_poses(upright(trace.poses, levelling, world_up), time)
        return MotionRecording(time, quat, velocity, velocity, tilt, tuple(notes), *travel)
    recorded = _even_angle(trace, time) @ levelling.T
    angle = high_pass(recorded)
    velocity = np.gradient(angle, 1 / RATE, axis=0)
    quat = _integrate(angle, velocity, 1 / RATE)
    return MotionRecording(
        time, quat, velocity, np.gradient(recorded, 1 / RATE, axis=0), tilt, tuple(notes)
    )


def motion_from_settings(settings: MotionSettings) -> MotionRecording:
    """Read the file that `settings.motion` names, with the settings that describe it."""
    options = {field.name: getattr(settings, field.name) for field in fields(MotionSettings)}
    return read_motion(options.pop("motion"), **options)
