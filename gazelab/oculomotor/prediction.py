"""The flocculus learns to foresee how the target's velocity will change within pursuit's delay.

Each axis has one of the adaptive filters of `stabilization.predictive`, which reads the target's
recent accelerations. Its forecast counts only as far as its last forecasts came true. So a smooth
rhythm is followed without lag, and a sudden start is not overshot.
"""

import math

import numpy as np

from gazelab.kernels import Array, Record, Records, inlined
from gazelab.oculomotor.signals import DEGREE, FRAME, clipped, size
from gazelab.stabilization.predictive import adaptive_filter

HORIZON_FRAMES = 16
"""From the target's motion to the eye's."""
WINDOWS = ((0, 8), (8, 20), (20, 40))
"""Each tap is the mean acceleration between two numbers of frames ago."""
TAP_SCALE = 30.0
"""Takes a tap's change of velocity in a frame to about the size of the change over the horizon."""
MEMORY = 3.0
"""The filters forget with this time constant, in s."""
VARIANCE_RATE, CORRELATED_FRAMES = 0.1, 4.0
"""The `rate` and the `span` of `adaptive_filter.learn`."""
LEAST_ERROR = 0.5 * DEGREE
"""Errors of velocity below this are taken for noise."""
TRUST_TIME_CONSTANT = 0.7
TRUSTED = (0.25, 0.55)
"""The forecast comes into use as the share of the changes that it explains crosses this range."""
TOO_QUICK, QUICK_SHARE = (1.0, 2.8), 0.35
"""Pursuit falls to this share as the changes' power over the velocity's crosses this range. For a
sine that is from 1 to 2 Hz, over which people give up following."""
UNSTEADY = 0.35
"""A velocity is half trusted to last when the errors' power is this share of its square."""
COASTING, RECENT_FRAMES = 0.8, 4
"""The share of the recent acceleration that is carried on through a frame with no measurement."""
KEPT_FRAMES = 64

PREDICTION = np.dtype(
    [
        ("velocities", "f8", (KEPT_FRAMES, 2)),
        ("is_enabled", "f8", (2,)),  # Both channels may be read.
        ("frame", "i8"),
        ("gap", "i8"),  # The frames since the last measurement.
        ("velocity_power", "f8"),
        ("change_power", "f8"),
        ("error_power", "f8"),
    ]
)


def new_filters() -> Records:
    """The untrained filters of azimuth and elevation."""
    filters = np.zeros(2, adaptive_filter.FILTER)
    taps = len(WINDOWS)
    filters["near"][:, :taps], filters["far"][:, :taps] = np.transpose(WINDOWS)
    filters["channel"][1], filters["scale"], filters["taps"] = 1, TAP_SCALE, taps
    filters["covariance"][:, :taps, :taps] = np.eye(taps)
    filters["forgetting"], filters["tolerance"] = math.exp(-FRAME / MEMORY), 1e9
    filters["settled_variance"] = 1.0
    return filters


@inlined
def foreseen(prediction: Record, filters: Records, velocity: complex, is_measured: bool) -> complex:
    """How the target's velocity will differ from this one after the horizon.

    A velocity that is not measured, as in a saccade, is an old one. The memory then goes on as it
    was going, and is put right by the next one that is measured.
    """
    prediction.frame += 1
    frame, kept, gap = prediction.frame, prediction.velocities, prediction.gap
    if is_measured:
        last, prediction.gap = _recalled(kept, frame - gap - 1), 0
        for ago in range(gap + 1):
            _keep(kept, frame - ago, velocity + (last - velocity) * (ago / (gap + 1)))
        _learn(prediction, filters)
    else:
        prediction.gap = min(gap + 1, KEPT_FRAMES // 2)
        last = _recalled(kept, frame - 1)
        change = last - _recalled(kept, frame - 1 - RECENT_FRAMES)
        _keep(kept, frame, last + change * (COASTING / RECENT_FRAMES))
    explained = 1 - prediction.error_power / (prediction.change_power + 1e-300)
    trust = clipped((explained - TRUSTED[0]) / (TRUSTED[1] - TRUSTED[0]), 0.0, 1.0)
    return trust * (_recalled(kept, frame) + _forecast(prediction, filters, frame) - velocity)


@inlined
def followed_share(prediction: Record) -> float:
    """The share of the target's velocity that pursuit attempts. It is less for a quick rhythm."""
    quickness = prediction.change_power / (prediction.velocity_power + 1e-300)
    excess = clipped((quickness - TOO_QUICK[0]) / (TOO_QUICK[1] - TOO_QUICK[0]), 0.0, 1.0)
    return 1 - (1 - QUICK_SHARE) * excess


@inlined
def steadiness(prediction: Record, velocity: complex) -> float:
    """From 1 for a velocity that will last, to 0 for one that has lately changed unforeseen."""
    return float(1 / (1 + (prediction.error_power / (UNSTEADY * size(velocity) ** 2 + 1e-30)) ** 4))


@inlined
def _learn(prediction: Record, filters: Records) -> None:
    """Compare the change over the last horizon with the forecast that its start gives."""
    kept, then = prediction.velocities, prediction.frame - HORIZON_FRAMES
    change = _recalled(kept, prediction.frame) - _recalled(kept, then)
    error = change - _forecast(prediction, filters, then)
    for axis in range(2):
        wanted = change.imag if axis else change.real, 0.0, 0.0
        adaptive_filter.learn(
            filters[axis], wanted, LEAST_ERROR**2, VARIANCE_RATE, CORRELATED_FRAMES
        )
    rate = FRAME / TRUST_TIME_CONSTANT
    power = size(_recalled(kept, prediction.frame)) ** 2
    prediction.velocity_power += rate * (power - prediction.velocity_power)
    prediction.change_power += rate * (size(change) ** 2 - prediction.change_power)
    prediction.error_power += rate * (size(error) ** 2 + LEAST_ERROR**2 - prediction.error_power)


@inlined
def _forecast(prediction: Record, filters: Records, frame: int) -> complex:
    for axis in range(2):
        adaptive_filter.load_features(
            filters[axis], prediction.velocities, frame, prediction.is_enabled
        )
    return complex(adaptive_filter.output(filters[0], 0), adaptive_filter.output(filters[1], 0))


@inlined
def _recalled(kept: Array, frame: int) -> complex:
    return complex(kept[frame % KEPT_FRAMES, 0], kept[frame % KEPT_FRAMES, 1])


@inlined
def _keep(kept: Array, frame: int, velocity: complex) -> None:
    kept[frame % KEPT_FRAMES, 0], kept[frame % KEPT_FRAMES, 1] = velocity.real, velocity.imag
