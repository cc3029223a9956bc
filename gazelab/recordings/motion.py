"""Recorded body motion, made ready to move a rig's base."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np

from gazelab import rotations
from gazelab.errors import InputError
from gazelab.recordings.levelling import levelling_matrix, sensor_vertical, upright, world_vertical
from gazelab.recordings.motion_files import read_log
from gazelab.recordings.motion_trace import checked_trace
from gazelab.recordings.resampling import (
    CUTOFF,
    POSITION_CUTOFF,
    RATE,
    derivative,
    even_angle,
    even_poses,
    high_pass,
    integrate,
)
from gazelab.recordings.settings import (
    Axis,
    GyroUnit,
    LengthUnit,
    MotionSettings,
    Signal,
    TimeUnit,
)

MIN_DURATION, MAX_DURATION = 2.0, 7200.0  # s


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
        heading = np.unwrap(rotations.euler_angles(self.quat)[:, 2])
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
    given = MotionSettings(
        motion=path,
        rate=rate,
        gyro_unit=gyro_unit,
        forward=forward,
        up=up,
        columns=tuple(columns),
        columns_are=columns_are,
        time_unit=time_unit,
        gyro_scale=gyro_scale,
        imu_name=imu_name,
        position_columns=tuple(position_columns),
        length_unit=length_unit,
        length_scale=length_scale,
        rotation_only=rotation_only,
        topic=topic,
        segment=segment,
    )
    log = read_log(path, given)
    trace = checked_trace(path, log, given)
    if not MIN_DURATION <= trace.time[-1] <= MAX_DURATION:
        raise InputError(
            f"{path} lasts {trace.time[-1]:.4g} s, and a recording must last from "
            f"{MIN_DURATION:g} to {MAX_DURATION:g} s. Check --time-unit and --rate."
        )
    vertical, level_note = sensor_vertical(path, trace, given, log.usual_up)
    if trace.poses:
        world_up, vertical = world_vertical(trace.poses, vertical)
        level_note = f"The world's {world_up} is taken as up (see --up), and levels the sensor"
    levelling = levelling_matrix(path, vertical, log.forward)

    steps = np.diff(trace.time)
    notes = [*trace.notes, f"{level_note}; its {log.forward} axis points forward."]
    if gaps := int((steps > 1.75 * np.median(steps)).sum()):
        notes.append(f"{gaps} gaps were bridged, the longest of {1000 * steps.max():.0f} ms.")
    tilt = float(np.arccos(min(1.0, np.abs(vertical).max())))

    time = np.arange(int(trace.time[-1] * RATE + 1e-6) + 1) / RATE
    if trace.poses:
        quat, velocity, *travel = even_poses(upright(trace.poses, levelling, world_up), time)
        return MotionRecording(time, quat, velocity, velocity, tilt, tuple(notes), *travel)
    recorded = even_angle(trace, time) @ levelling.T
    angle = high_pass(recorded)
    velocity = derivative(angle)
    quat = integrate(angle, velocity, 1 / RATE)
    return MotionRecording(time, quat, velocity, derivative(recorded), tilt, tuple(notes))


def motion_from_settings(settings: MotionSettings) -> MotionRecording:
    """Read the file that `settings.motion` names, with the settings that describe it."""
    options = {field.name: getattr(settings, field.name) for field in fields(MotionSettings)}
    return read_motion(options.pop("motion"), **options)
