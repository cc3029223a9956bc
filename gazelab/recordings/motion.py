"""Recorded body motion, made ready to turn a rig's base."""

from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np
from scipy import fft
from scipy.integrate import cumulative_trapezoid
from scipy.interpolate import CubicSpline

from gazelab.errors import InputError
from gazelab.kernels import exact
from gazelab.recordings.imu import ImuTrace, read_imu
from gazelab.recordings.settings import Axis, GyroUnit, MotionSettings

RATE = 500.0  # Hz
CUTOFF = 0.2  # Hz
MIN_DURATION, MAX_DURATION = 2.0, 7200.0  # s

_MIN_FORWARD_ANGLE = np.radians(30)  # From the vertical.
_LONG = 50_000  # samples
_LEAK = 0.5  # 1/s


@dataclass(frozen=True)
class MotionRecording:
    """The base's rotation, sampled evenly at `RATE`. Frame: x forward, y left, z up.

    Attributes:
        time: (N,) s from 0.
        quat: (N, 4) w, x, y, z, from the base to the world. It starts at the identity.
        angular_velocity: (N, 3) rad/s in the base's frame; the rate of `quat`.
        recorded_angular_velocity: (N, 3) the same before slow motion was removed.
        sensor_tilt: Angle in rad between the vertical and the nearest of the sensor's axes.
        source_notes: How the file was read, in sentences.
    """

    time: np.ndarray
    quat: np.ndarray
    angular_velocity: np.ndarray
    recorded_angular_velocity: np.ndarray
    sensor_tilt: float
    source_notes: tuple[str, ...]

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
            "largest_rotation_deg": float(np.degrees(2 * np.arccos(self.quat[:, 0].min()))),
        }

    @property
    def notes(self) -> tuple[str, ...]:
        """Sentences for a report: how the file was read, and what was removed."""
        removed = (
            "Motion below {cutoff:g} Hz was removed: {removed_heading_range_deg:.1f}° of heading, "
            "{removed_pitch_range_deg:.1f}° of pitch and {removed_roll_range_deg:.1f}° of roll, or "
            "{removed_speed_rms_deg_s:.1f} of the recorded {recorded_speed_rms_deg_s:.1f} °/s RMS."
        )
        return (*self.source_notes, removed.format(cutoff=CUTOFF, **self.summary()))


def _rms_deg(vectors: np.ndarray) -> float:
    return float(np.degrees(np.sqrt(np.square(vectors).sum(axis=1).mean())))


def _unit_vector(axis: str) -> np.ndarray:
    return np.eye(3)["xyz".index(axis[-1])] * (-1 if axis[0] == "-" else 1)


def _levelling(path: Path, up: np.ndarray, forward: Axis) -> np.ndarray:
    """The (3, 3) matrix that takes the sensor's frame to x forward, y left, z up."""
    left = np.cross(up, _unit_vector(forward))
    if np.linalg.norm(left) < np.sin(_MIN_FORWARD_ANGLE):
        others = " or ".join(axis for axis in "xyz" if axis != forward[-1])
        raise InputError(
            f"{path}: the sensor's {forward[-1]} axis is nearly vertical, so it cannot point "
            f"forward. Give --forward {others}, with a minus sign if that axis points back."
        )
    left /= np.linalg.norm(left)
    return np.array([np.cross(left, up), left, up])


def _even_angle(trace: ImuTrace, time: np.ndarray) -> np.ndarray:
    """The integral of the angular velocity at evenly spaced times, (N, 3) rad.

    Sampling the integral averages a faster recording instead of aliasing it. The spline keeps
    the high frequencies of a slower one. Gaps are first bridged by straight lines, and samples
    that nearly coincide are thinned, since a spline would overshoot at either.
    """
    stamps, velocity = trace.time, trace.angular_velocity
    steps = np.diff(stamps)
    step = np.median(steps)
    if step <= 1 / RATE:
        angle = cumulative_trapezoid(velocity, stamps, axis=0, initial=0)
        return np.column_stack([np.interp(time, stamps, axis) for axis in angle.T])
    gaps = np.flatnonzero(steps > 3.5 * step)
    bridges = [np.linspace(stamps[i], stamps[i + 1], round(steps[i] / step))[1:-1] for i in gaps]
    knots = np.sort(np.concatenate([stamps[np.append(True, steps > step / 4)], *bridges]))
    velocity = np.column_stack([np.interp(knots, stamps, axis) for axis in velocity.T])
    return CubicSpline(knots, velocity).antiderivative()(time)


def high_pass(angle: np.ndarray) -> np.ndarray:
    """Remove what is slower than `CUTOFF` from (N, 3) angles sampled at `RATE`, with no lag.

    The gain is 1 / (1 + (CUTOFF / f)^8), a fourth-order Butterworth filter run both ways. It is
    applied to a sine series, so the result starts from zero and has no transient at either end.
    """
    length = count = len(angle)
    if length > _LONG:  # A little is mirrored onto the end, to reach a length that is fast.
        count = fft.next_fast_len(length - 1, real=True) + 1
        angle = np.pad(angle, [(0, count - length), (0, 0)], "reflect", reflect_type="odd")
    inner = (angle - np.linspace(angle[0], angle[-1], count))[1:-1]
    frequency = np.arange(1, count - 1) * RATE / (2 * (count - 1))
    gain = 1 / (1 + (CUTOFF / frequency) ** 8)
    filtered = [fft.idst(gain * fft.dst(axis, type=1), type=1) for axis in inner.T]
    return np.pad(np.column_stack(filtered), [(1, 1), (0, 0)])[:length]


@exact
def _integrate(angle: np.ndarray, velocity: np.ndarray, step: float) -> np.ndarray:
    """Orientation (N, 4) whose body rate is `velocity`, which gains a small term in place.

    Rotations do not commute, so even a rate with no mean makes the orientation drift. A weak
    pull towards exp(angle), which has no drift, removes that and leaves the faster motion alone.
    """
    quat = np.zeros((len(angle), 4))
    quat[0, 0] = 1.0
    for i in range(len(angle) - 1):
        w, x, y, z = quat[i]
        size = np.sqrt(angle[i, 0] ** 2 + angle[i, 1] ** 2 + angle[i, 2] ** 2) + 1e-12
        gw, scale = np.cos(size / 2), np.sin(size / 2) / size
        gx, gy, gz = scale * angle[i, 0], scale * angle[i, 1], scale * angle[i, 2]
        # Twice the vector part of conj(quat) * goal is the error, in the base's frame.
        ex = 2 * _LEAK * (w * gx - x * gw - y * gz + z * gy)
        ey = 2 * _LEAK * (w * gy + x * gz - y * gw - z * gx)
        ez = 2 * _LEAK * (w * gz - x * gy + y * gx - z * gw)
        a = (angle[i + 1, 0] - angle[i, 0] + ex * step) / 2
        b = (angle[i + 1, 1] - angle[i, 1] + ey * step) / 2
        c = (angle[i + 1, 2] - angle[i, 2] + ez * step) / 2
        norm = np.sqrt(1 + a * a + b * b + c * c)
        quat[i + 1, 0] = (w - x * a - y * b - z * c) / norm
        quat[i + 1, 1] = (x + w * a + y * c - z * b) / norm
        quat[i + 1, 2] = (y + w * b - x * c + z * a) / norm
        quat[i + 1, 3] = (z + w * c + x * b - y * a) / norm
        velocity[i, 0] += ex
        velocity[i, 1] += ey
        velocity[i, 2] += ez
    velocity[-1] = velocity[-2]
    return quat


def read_motion(
    path: str | Path,
    *,
    rate: float | None = None,
    gyro_unit: GyroUnit | None = None,
    forward: Axis | None = None,
    up: Axis | None = None,
) -> MotionRecording:
    """Read an IMU export, level it by gravity, and remove heading changes and drift.

    Args:
        path: Delimited text with gyroscope columns, or else quaternions.
        rate: Sampling rate in Hz, for a file that does not state it.
        gyro_unit: For a file that does not state it.
        forward: The sensor's axis that points forward. No file says how a sensor was mounted.
        up: The sensor's axis that points up, for a file that does not show gravity; z if None.
    """
    path = Path(path)
    mounting = "which of the sensor's axes points forward (give --forward x, -x, y, -y, z or -z)"
    trace = read_imu(path, rate, gyro_unit, also_unsaid=[] if forward else [mounting])
    assert forward is not None
    if not MIN_DURATION <= trace.time[-1] <= MAX_DURATION:
        raise InputError(
            f"{path} lasts {trace.time[-1]:.4g} s, and a recording must last from "
            f"{MIN_DURATION:g} to {MAX_DURATION:g} s. Check the time's unit and --rate."
        )
    if trace.up is not None:
        vertical, level_note = trace.up, "Gravity levels the sensor"
    elif (up or "z")[-1] == forward[-1]:
        raise InputError(f"{path} does not show gravity. Give --up, another axis than --forward.")
    else:
        vertical = _unit_vector(up or "z")
        level_note = f"The file does not show gravity, so {up or 'z'} is taken as up (see --up)"
    levelling = _levelling(path, vertical, forward)

    time = np.arange(int(trace.time[-1] * RATE + 1e-6) + 1) / RATE
    recorded = _even_angle(trace, time) @ levelling.T
    angle = high_pass(recorded)
    velocity = np.gradient(angle, 1 / RATE, axis=0)
    quat = _integrate(angle, velocity, 1 / RATE)

    steps = np.diff(trace.time)
    notes = [*trace.notes, f"{level_note}; its {forward} axis points forward."]
    if gaps := int((steps > 1.75 * np.median(steps)).sum()):
        notes.append(f"{gaps} gaps were bridged, the longest of {1000 * steps.max():.0f} ms.")
    tilt = float(np.arccos(min(1.0, np.abs(vertical).max())))
    return MotionRecording(
        time, quat, velocity, np.gradient(recorded, 1 / RATE, axis=0), tilt, tuple(notes)
    )


def motion_from_settings(settings: MotionSettings) -> MotionRecording:
    """Read the file that `settings.motion` names, with the settings that describe it."""
    options = {field.name: getattr(settings, field.name) for field in fields(MotionSettings)}
    return read_motion(options.pop("motion"), **options)
