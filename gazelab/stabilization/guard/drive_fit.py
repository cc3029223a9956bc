"""Simulates one drive on the set points that it was sent, and fits it to its encoder."""

import math

import numpy as np

from gazelab.kernels import Array, in_place, inlined
from gazelab.stabilization.drive_model import advance, stepping
from gazelab.stabilization.kinematics import solve

DELAY, INERTIA, FRICTION, LOG_LAG, LOG_GAIN = range(5)
"""A drive's parameters, with the encoders' delay and the inertia in s, and the friction in rad."""
PRIOR_SD = np.array([0.1, 0.05, math.radians(0.3), 1.0, 0.3])
LOWEST = np.array([0.0, 0.0, 0.0, math.log(0.001), math.log(0.3)])
HIGHEST = np.array([0.3, 0.3, math.radians(5), math.log(0.5), math.log(3.0)])
SETTLING_TIME, HIGH_PASS_HZ = 0.5, 2.0
"""The start of a window is left out, and the error is high-passed, since offsets do no harm."""

Data = tuple[Array, Array, float, float]
"""The set points, the encoder's readings, the seconds between them, and 1 if the set point ramps
from each to the next or 0 if it jumps."""


@inlined
def _simulate(readings: Array, parameters: Array, data: Data) -> None:
    set_points, encoders, step, ramp = data
    lag, gain = math.exp(parameters[LOG_LAG]), math.exp(parameters[LOG_GAIN])
    share, by = -math.expm1(-step / lag), stepping(lag, parameters[INERTIA], step)
    moment = 1 + ramp * (1 / share - lag / step - 1)  # When in a step the set point is sampled.
    delay = parameters[DELAY] / step
    whole = math.floor(delay)
    speed = (encoders[whole + 3] - encoders[whole]) / (3 * step)
    speed = 0.0 if math.isnan(speed) else speed
    angle, turn = gain * set_points[0] - lag * speed, 0.0
    for sample in range(len(readings)):
        k = sample - whole - 1
        if k > 0:
            sent = set_points[k - 1] + moment * (set_points[k] - set_points[k - 1])
            turn, speed = advance(gain * sent - angle, speed, parameters[FRICTION], by)
            angle += turn
        readings[sample] = angle - (delay - whole) * turn


@inlined
def _fill_errors(errors: Array, parameters: Array, data: Data) -> float:
    """The high-passed difference between the encoder and the model. Returns its squares' sum."""
    _simulate(errors, parameters, data)
    _, encoders, step, _ = data
    mean, first = math.nan, round(SETTLING_TIME / step)
    smoothing = -math.expm1(-math.tau * HIGH_PASS_HZ * step)
    keep, decay, overlap, power = math.exp(-step / math.exp(parameters[LOG_LAG])), 1.0, 0.0, 1e-12
    delay = parameters[DELAY] / step
    for k in range(len(errors)):
        miss, error = encoders[k] - errors[k], 0.0
        if k > delay:
            mean = miss if math.isnan(mean) else mean + smoothing * (miss - mean)
        if k >= first and not math.isnan(mean):
            error = miss - mean
            overlap, power, decay = overlap + decay * error, power + decay**2, decay * keep
        errors[k] = error
    start, squares = overlap / power, 0.0  # What is left of the error in the model's first angle.
    for k in range(first, len(errors)):
        error = errors[k] = errors[k] - start
        start, squares = start * keep, squares + error**2
    return squares


@inlined
def _cost(errors: Array, parameters: Array, prior: Array, data: Data, weight: float) -> float:
    cost = _fill_errors(errors, parameters, data)
    for p in range(len(prior)):
        cost += weight * ((parameters[p] - prior[p]) / PRIOR_SD[p]) ** 2
    return cost


@inlined
def _copy(source: Array, to: Array) -> None:
    for i in range(len(source)):
        to[i] = source[i]


@in_place
def _fit(best: Array, prior: Array, free: Array, data: Data, weight: float, room: tuple) -> float:
    trial, system, rows = room  # The rows are each parameter's slopes, the errors, and new errors.
    count, damping = len(free), 0.01
    errors, new_errors = rows[count], rows[count + 1]
    cost = _cost(errors, best, prior, data, weight)
    for _ in range(7):
        for i in range(count):
            _copy(best, trial)
            trial[free[i]] += 0.01 * PRIOR_SD[free[i]]
            _fill_errors(new_errors, trial, data)
            for k in range(len(errors)):
                rows[i, k] = (errors[k] - new_errors[k]) / 0.01
        for i in range(count):
            for j in range(count + 1):
                total = 0.0
                for k in range(len(errors)):
                    total += rows[i, k] * rows[j, k]
                system[i, j] = total
            system[i, i] = (1 + damping) * system[i, i] + weight
            system[i, count] -= weight * (best[free[i]] - prior[free[i]]) / PRIOR_SD[free[i]]
        changes = system[count]
        solve(system, count, changes)
        _copy(best, trial)
        for i in range(count):
            trial[free[i]] += changes[i] * PRIOR_SD[free[i]]
        for p in range(len(trial)):
            trial[p] = min(max(trial[p], LOWEST[p]), HIGHEST[p])
        new_cost = _cost(new_errors, trial, prior, data, weight)
        if new_cost < cost:
            _copy(trial, best)
            _copy(new_errors, errors)
            cost, damping = new_cost, damping / 10
        else:
            damping = 30 * max(damping, 0.003)
    return cost


_simulate_now, _errors_now = in_place(_simulate), in_place(_fill_errors)


def simulated(parameters: Array, data: Data) -> Array:
    """What the encoder would read by the model, apart from an offset."""
    readings = np.empty(len(data[0]))
    _simulate_now(readings, parameters, data)
    return readings


def squared_error(parameters: Array, data: Data) -> float:
    """The summed square of the high-passed difference between the encoder and the model."""
    return float(_errors_now(np.empty(len(data[0])), parameters, data))


def fit(prior: Array, start: Array, free: Array, data: Data, floor: float) -> tuple[Array, float]:
    """Levenberg-Marquardt on the `free` parameters. Returns all of them and the squared error."""
    best, count, samples = start.copy(), len(free), len(data[0])
    room = np.empty_like(best), np.empty((count + 1, count + 1)), np.empty((count + 2, samples))
    return best, _fit(best, prior, free, data, 4 * floor / samples, room) + floor


def load_kernel() -> None:
    """Compile or load the one that even a trial with no harm needs."""
    squared_error(LOWEST, (np.zeros(9), np.zeros(9), 0.01, 0.0))
