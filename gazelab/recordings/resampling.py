"""Resamples and filters recorded motion, so that a rig's base can follow it."""

import numpy as np
from scipy.integrate import cumulative_trapezoid
from scipy.interpolate import CubicSpline
from scipy.signal import butter, sosfiltfilt

from gazelab import rotations
from gazelab.kernels import exact
from gazelab.recordings.motion_trace import MotionTrace
from gazelab.recordings.poses import Poses
from gazelab.rotations import tuples

RATE = 500.0  # Hz
CUTOFF = 0.2  # Hz
POSITION_CUTOFF = 25.0  # Hz

_SETTLING = 20.0  # s
_LEAK = 0.5  # 1/s


def even_angle(trace: MotionTrace, time: np.ndarray) -> np.ndarray:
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


def even_poses(poses: Poses, time: np.ndarray) -> tuple[np.ndarray, ...]:
    """The quaternion, body rate, position and velocity at evenly spaced times.

    Positions are low-passed with no lag, since a simulated accelerometer feels the second
    derivative of the tracker's noise. Rotation is the disturbance, and stays as it was recorded.
    """
    quat = rotations.continuous(poses.quat) * np.copysign(1, poses.quat[0, 0])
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
def integrate(angle: np.ndarray, velocity: np.ndarray, step: float) -> np.ndarray:
    """Orientation (N, 4) whose body rate is `velocity`, which gains a small term in place.

    Rotations do not commute, so even a rate with no mean makes the orientation drift. A weak
    pull towards exp(angle), which has no drift, removes that and leaves the faster motion alone.
    """
    quat = np.zeros((len(angle), 4))
    quat[0, 0] = 1.0
    turn = np.empty(3)
    for i in range(len(angle) - 1):
        w, x, y, z = quat[i, 0], quat[i, 1], quat[i, 2], quat[i, 3]
        goal = tuples.exponential(angle[i, 0], angle[i, 1], angle[i, 2])
        # Twice the vector part of conj(quat) * goal is the error, in the base's frame.
        error = tuples.product((w, -x, -y, -z), goal)
        for axis in range(3):
            pull = 2 * _LEAK * error[axis + 1]
            turn[axis] = angle[i + 1, axis] - angle[i, axis] + pull * step
            velocity[i, axis] += pull
        turned = tuples.product((w, x, y, z), tuples.exponential(turn[0], turn[1], turn[2]))
        for part in range(4):
            quat[i + 1, part] = turned[part]
    velocity[-1] = velocity[-2]
    return quat
