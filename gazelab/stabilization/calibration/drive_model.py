"""The drive that a calibration fits, and the first-order drive that is nearest to it.

With an error e from the set point, a lag τ, an inertia σ (mass over damping, in s) and dry
friction f, the joint's velocity v obeys τ σ v' = e − τ v − f sign(v).
"""

import math
from typing import NamedTuple

import numpy as np

from gazelab.kernels import Array, kernel
from gazelab.stabilization.calibration.recording import Series

STEP = 0.001
"""Of the simulation, in s."""
BAND_HZ = (1.0, 10.0)


class DriveModel(NamedTuple):
    """Times are in s, and friction is in rad."""

    gain: float
    lag: float
    inertia: float
    friction: float


def set_points(commands: Series, is_position: list[bool]) -> Array:
    """Each joint's mean set point, at a gain of 1, in each step from the first command on.

    Returns:
        Shape (joints, steps). A command holds until the next.
    """
    times = commands.times
    areas = np.diff(times)[:, None] * commands.values[:-1]
    integral = Series(times, np.vstack([0 * areas[:1], areas.cumsum(0)]))
    at_edges = integral.at(np.arange(times[0], times[-1], STEP))
    means = np.where(
        is_position, np.diff(at_edges, axis=0) / STEP, (at_edges[1:] + at_edges[:-1]) / 2
    )
    return np.ascontiguousarray(means.T)


@kernel
def simulate(points: Array, gain: float, lag: float, inertia: float, friction: float) -> Array:
    """The angle and the velocity at the start of each step, from rest; shape (2, steps).

    The velocity relaxes exactly towards a value that is held for the step. That value is solved
    for with the error at the step's middle, and with whatever friction best stops the joint.
    """
    motion = np.empty((2, len(points)))
    kept = math.exp(-STEP / inertia)
    kept_on_average = inertia / STEP * (1 - kept)
    mobility = 1 / (lag + (1 - kept_on_average) * STEP / 2)
    stopping = -kept / (1 - kept)
    angle, velocity = gain * points[0], 0.0
    for step in range(len(points)):
        motion[0, step], motion[1, step] = angle, velocity
        error = gain * points[step] - angle - kept_on_average * velocity * STEP / 2
        goal = max(stopping * velocity, (error - friction) * mobility)
        goal = min(goal, (error + friction) * mobility)
        angle += (goal + kept_on_average * (velocity - goal)) * STEP
        velocity = goal + kept * (velocity - goal)
    return motion


def first_order(drives: list[DriveModel]) -> tuple[list[float], float]:
    """The lags, and the one added delay, that best stand for drives with inertia from 1 to 10 Hz.

    A delay counts for every joint, so it is the least that any of these drives would take alone.
    Each lag is then the best for that delay. Errors are those of the complex logarithm of the
    response, so that gain and phase count alike.
    """
    s = 2j * np.pi * np.geomspace(*BAND_HZ, 24)
    lags = np.geomspace(0.001, 0.8, 1400)
    first = np.log(1 + lags[:, None] * s)
    misfits = [np.log(1 + d.lag * s + d.lag * d.inertia * s**2) - first for d in drives]

    def best_lag(misfit: Array, delays: Array | float) -> int:
        return int((abs(misfit - np.multiply.outer(delays, s)) ** 2).sum(1).argmin())

    own_delays = []
    for misfit in misfits:
        delays = misfit.imag @ s.imag / (s.imag @ s.imag)
        own_delays.append(delays[best_lag(misfit, delays)])
    delay = float(min(own_delays))
    return [float(lags[best_lag(misfit, delay)]) for misfit in misfits], delay
