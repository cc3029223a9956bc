"""Fits the drives and the encoders' delay to some seconds of history, a little in each tick."""

import math
from collections.abc import Generator
from dataclasses import replace
from typing import Any

import numpy as np

from gazelab.kernels import Array
from gazelab.stabilization.guard.drive_fit import (
    DELAY,
    FRICTION,
    INERTIA,
    LOG_GAIN,
    LOG_LAG,
    Data,
    fit,
    simulated,
    squared_error,
)
from gazelab.stabilization.guard.history import Excerpt
from gazelab.stabilization.head import Head

PLAIN = np.array([LOG_LAG, LOG_GAIN])
WITH_FRICTION = np.r_[FRICTION, PLAIN]
WITH_INERTIA, WITH_DELAY = np.r_[INERTIA, WITH_FRICTION], np.r_[DELAY, WITH_FRICTION]
"""The sets of parameters that are fitted."""
LEAST_ERROR = math.radians(0.01)
"""An RMS error of this size, beside the encoders' steps, is no reason to change the model."""
FAR, PROOF = 0.2, 0.12
"""A model is far off if it misses this share of the motion. One that is not gives way only to one
with this share of its squared error."""
LEAST_CHANGE, LARGE_CHANGE = 0.005, 0.015
"""A delay changes by at least the first (s). Up to the second, a change of the lag does as well."""
DRIVE_EVIDENCE, FRICTION_EVIDENCE, INERTIA_EVIDENCE, DELAY_EVIDENCE = 0.4, 0.6, 0.6, 0.6
"""A new drive must cut the squared error to the first share. A new friction, inertia or delay
must cut what is then left to its own share."""


def _fit_drive(prior: Array, data: Data, floor: float) -> tuple[Array, float]:
    """On slow motion friction looks like a lag, so it changes only if the lag cannot explain it."""
    fits = [fit(prior, prior, free, data, floor) for free in (PLAIN, WITH_FRICTION)]
    return fits[int(fits[1][1] < FRICTION_EVIDENCE * fits[0][1])]


def _fit_inertia(prior: Array, data: Data, floor: float) -> tuple[Array, float]:
    """It starts from at least the inertia that damps the drive critically."""
    start = prior.copy()
    start[INERTIA] = max(prior[INERTIA], math.exp(prior[LOG_LAG]) / 4)
    return fit(prior, start, WITH_INERTIA, data, floor)


def _problems(head: Head, window: Excerpt, step: float) -> tuple[list[Array], list[Data]]:
    """Each chain joint's stated parameters, and the data to fit them to."""
    parameters, data, delay = [], [], head.delays.encoders_ms / 1000
    for joint, sent, read in zip(head.chain, window.set_points, window.encoders, strict=True):
        lag, friction = joint.time_constant_ms / 1000, math.radians(joint.friction_deg)
        inertia = joint.inertia_ms / 1000
        parameters.append(np.array([delay, inertia, friction, math.log(lag), math.log(joint.gain)]))
        data.append((sent, read, step, float(joint.command == "velocity")))
    return parameters, data


def modelled(head: Head, window: Excerpt, step: float) -> Excerpt:
    """The window with the encoders that the drives' models give, which have no steps."""
    problems = zip(*_problems(head, window, step), strict=True)
    return window._replace(encoders=np.array([simulated(each, data) for each, data in problems]))


def refit_drives(
    head: Head, window: Excerpt, step: float, is_needed: bool, delay_evidence: float
) -> Generator[None, None, Head]:
    """The head with the drives and the encoders' delay that the window shows beyond doubt.

    It yields after each small piece of work, and returns `head` itself if nothing has changed.

    No real drive is just like the model, so on motion at one frequency some other numbers always
    fit better, and may fit worse at every other frequency. Unless a change `is_needed`, it
    therefore takes a large error or a far better fit. The delay changes only if that cuts the
    squared error to the share `delay_evidence`.
    """
    floor = window.encoders.shape[1] * (
        math.radians(head.encoder_step_deg) ** 2 / 12 + LEAST_ERROR**2
    )
    delay = head.delays.encoders_ms / 1000
    priors, data = _problems(head, window, step)
    before, motion = [], []
    for prior, each in zip(priors, data, strict=True):
        before.append(squared_error(prior, each) + floor)
        motion.append(squared_error(prior, (np.zeros_like(each[0]), *each[1:])))
    doubtful = [j for j, cost in enumerate(before) if DRIVE_EVIDENCE * cost > 1.5 * floor]
    fits = {}
    for j in doubtful:
        yield
        fits[j] = _fit_drive(priors[j], data[j], floor)
    if not doubtful:
        return head

    worst, shifted = max(doubtful, key=lambda j: fits[j][1]), []
    for start in (delay, delay / 2, min(1.5 * delay + 0.03, 0.3)):
        yield
        guess = np.r_[start, priors[worst][1:]]
        shifted.append(fit(priors[worst], guess, WITH_DELAY, data[worst], floor))
    parameters, cost = min(shifted, key=lambda each: each[1])
    least = min(fits[worst][1], DRIVE_EVIDENCE * before[worst], motion[worst] / 10 + floor)
    yield
    heavy = _fit_inertia(priors[worst], data[worst], floor)[1]
    if heavy < min(cost, least, INERTIA_EVIDENCE * fits[worst][1]):
        cost = math.inf  # Inertia explains what would otherwise look like a delay.
        for j in doubtful:
            yield
            inert = _fit_inertia(priors[j], data[j], floor)
            fits[j] = inert if inert[1] < fits[j][1] else fits[j]
    change = abs(parameters[DELAY] - delay) if cost < least else 0.0
    is_proven = cost < delay_evidence * fits[worst][1]
    if change > LARGE_CHANGE and not is_proven:
        return head  # A lag that stood in for this delay would be worse than no change.
    if is_proven and change > (LEAST_CHANGE if is_needed else LARGE_CHANGE):
        delay = float(parameters[DELAY])
        for j in doubtful:
            yield
            priors[j][DELAY] = delay
            before[j] = squared_error(priors[j], data[j]) + floor
            fits[j] = _fit_drive(priors[j], data[j], floor)

    joints = {joint.name: joint for joint in head.joints}
    for j, (parameters, cost) in fits.items():
        evidence = DRIVE_EVIDENCE if is_needed or before[j] > FAR**2 * motion[j] else PROOF
        if cost < min(evidence * before[j], motion[j] / 10 + floor):
            found: dict[str, Any] = {
                "time_constant_ms": min(max(1000 * math.exp(parameters[LOG_LAG]), 1.0), 500.0),
                "inertia_ms": 1000 * float(parameters[INERTIA]),
                "gain": math.exp(parameters[LOG_GAIN]),
                "friction_deg": math.degrees(parameters[FRICTION]),
            }
            for joint in head.joints:
                if head.chain[j].name in (joint.name, joint.follows):
                    joints[joint.name] = replace(joint, **found)
    if delay != head.delays.encoders_ms / 1000:
        head = replace(head, delays=replace(head.delays, encoders_ms=1000 * delay))
    fitted = tuple(joints.values())
    return head if fitted == head.joints else replace(head, joints=fitted)
