"""Resamples and filters recorded motion, so that a rig's base can follow it."""

import math

import numpy as np
from scipy.integrate import cumulative_trapezoid
from scipy.signal import butter, sosfilt_zi

from gazelab import rotations
from gazelab.kernels import Array, exact, in_place
from gazelab.recordings.motion_trace import MotionTrace
from gazelab.recordings.poses import Poses
from gazelab.recordings.spline import INTEGRAL, SLOPE, Spline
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
    return _spline(stamps, velocity)(time, INTEGRAL)


def _spline(stamps: np.ndarray, values: np.ndarray) -> Spline:
    """A spline through (N, K) values.

    Gaps are first bridged by straight lines, and samples that nearly coincide are thinned, since
    a spline would overshoot at either.
    """
    steps = np.diff(stamps)
    step = np.median(steps)
    gaps = np.flatnonzero(steps > 3.5 * step)
    is_apart = steps > step / 4
    if not len(gaps) and is_apart.all():
        return Spline(stamps, values)
    bridges = [np.linspace(stamps[i], stamps[i + 1], round(steps[i] / step))[1:-1] for i in gaps]
    knots = np.sort(np.concatenate([stamps[np.append(True, is_apart)], *bridges]))
    return Spline(knots, np.column_stack([np.interp(knots, stamps, axis) for axis in values.T]))


def even_poses(poses: Poses, time: np.ndarray) -> tuple[np.ndarray, ...]:
    """The quaternion, body rate, position and velocity at evenly spaced times.

    Positions are low-passed with no lag, since a simulated accelerometer feels the second
    derivative of the tracker's noise. Rotation is the disturbance, and stays as it was recorded.
    """
    turns = _spline(poses.time, rotations.continuous(poses.quat) * np.copysign(1, poses.quat[0, 0]))
    quat, rate = turns(time), np.empty((len(time), 3))
    _normalize(quat, turns(time, SLOPE), rate)
    path = _spline(poses.time, poses.position)(time)
    position = _filtered(path, butter(4, POSITION_CUTOFF, fs=RATE, output="sos"), round(RATE))
    position -= position[0].copy()
    return quat, rate, position, derivative(position)


@in_place
def _normalize(quat: Array, change: Array, rate: Array) -> None:
    """Give each quaternion q the length 1, and find its body rate, 2 q* dq/dt."""
    for i in range(len(quat)):
        q = quat[i]
        scale = 1 / math.sqrt(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3])
        for part in range(4):
            q[part] *= scale
        _, x, y, z = tuples.product((q[0], -q[1], -q[2], -q[3]), change[i])
        tuples.store(rate[i], tuples.scaled(2 * scale, (x, y, z)))


def derivative(samples: np.ndarray) -> np.ndarray:
    """Central differences of (N, K) samples at `RATE`. `np.gradient` takes three times as long."""
    rates = np.empty(samples.shape)
    np.subtract(samples[2:], samples[:-2], out=rates[1:-1])
    rates[[0, -1]] = 2 * (samples[[1, -1]] - samples[[0, -2]])
    rates *= RATE / 2
    return rates


def high_pass(angle: np.ndarray) -> np.ndarray:
    """Remove what is slower than `CUTOFF` from (N, 3) angles sampled at `RATE`, with no lag.

    The gain is 1 / (1 + (CUTOFF / f)^8), a fourth-order Butterworth filter run both ways. Each end
    is first mirrored for as long as the filter needs to settle, which may be longer than the file.
    """
    sections = butter(4, CUTOFF, "highpass", fs=RATE, output="sos")
    return _filtered(angle, sections, round(_SETTLING * RATE))


def _filtered(samples: np.ndarray, sections: np.ndarray, extra: int) -> np.ndarray:
    """What `sosfiltfilt` gives for (N, K) samples, with `extra` ones mirrored at each end."""
    padded = np.pad(samples, [(extra, extra), (0, 0)], "reflect", reflect_type="odd")
    padded, rest = np.ascontiguousarray(padded), sosfilt_zi(sections)[..., None]
    for first, step in (0, 1), (len(padded) - 1, -1):
        _filter(padded, sections, rest * padded[first], first, step)
    return padded[extra:-extra]


@in_place
def _filter(samples: Array, sections: Array, states: Array, first: int, step: int) -> None:
    """Second-order sections in the transposed direct form II, from one end to the other."""
    for count in range(len(samples)):
        row = samples[first + step * count]
        for s in range(len(sections)):
            b0, b1, b2, _, a1, a2 = sections[s]
            for k in range(len(row)):
                given = row[k]
                row[k] = answer = b0 * given + states[s, 0, k]
                states[s, 0, k] = b1 * given - a1 * answer + states[s, 1, k]
                states[s, 1, k] = b2 * given - a2 * answer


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
