"""The slip that the best fixed linear forecast from a head's readings would leave."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view
from scipy.linalg import cho_factor, cho_solve

from gazelab.errors import InputError

RIDGES = (1e-9, 1e-7, 1e-5, 1e-4, 1e-3, 1e-2, 1e-1)
"""The penalties that are tried, per sample, on the weights of standardized readings."""
MAX_WEIGHTS = 10_000
"""The most weights that a forecast may have: its channels times its taps."""


class OpenLoopTrial(NamedTuple):
    """A trial with every joint held still, sampled once a control tick.

    Attributes:
        readings: What each sensor has delivered by each tick, in any units; shape (ticks,
            channels). NaN means that there is no reading, and then the last one is used.
        slip: The slip between each tick and the next; shape (ticks, axes).
    """

    readings: np.ndarray
    slip: np.ndarray


def linear_bound(
    training: Sequence[OpenLoopTrial], tests: Sequence[OpenLoopTrial], taps: int, start: int = 0
) -> np.ndarray:
    """Fit one linear forecast of the slip, and return the RMS slip that it leaves in each test.

    A drive that is known exactly can be inverted, so a controller could cancel all that is
    forecast. The forecast is a ridge regression on the last `taps` readings of every channel. Its
    penalty is the one that does best on the last quarter of the training trials when fitted on the
    others. Little training data makes the bound too high. A controller that is nonlinear or that
    adapts can do better than the bound.

    Args:
        training: At least two trials to fit on.
        tests: Other trials of the same condition.
        taps: How many ticks of readings the forecast uses.
        start: The first tick of each trial that is fitted and scored.

    Returns:
        The RMS length of the remaining slip, in the unit of `slip`; shape (len(tests),).
    """
    _check([*training, *tests], len(training), taps, start)
    samples = np.vstack([_filled(trial.readings) for trial in training])
    varies = np.ptp(samples, axis=0) > 0
    mean, deviation = samples.mean(axis=0)[varies], samples.std(axis=0)[varies]

    def features(trial: OpenLoopTrial) -> np.ndarray:
        scaled = (_filled(trial.readings)[:, varies] - mean) / deviation
        padded = np.pad(scaled, ((taps - 1, 0), (0, 0)), "edge")
        windows = sliding_window_view(padded, taps, axis=0)[start:]
        return np.column_stack([windows.reshape(len(windows), -1), np.ones(len(windows))])

    def sums(trials: Sequence[OpenLoopTrial]) -> tuple[np.ndarray, np.ndarray]:
        size = varies.sum() * taps + 1
        xx, xy = np.zeros((size, size)), np.zeros((size, trials[0].slip.shape[1]))
        for trial in trials:
            x = features(trial)
            xx += x.T @ x
            xy += x.T @ trial.slip[start:]
        return xx, xy

    held_out = max(len(training) // 4, 1)
    (xx, xy), (held_xx, held_xy) = sums(training[:-held_out]), sums(training[-held_out:])

    def held_out_error(ridge: float) -> float:  # Less a constant, the slip's sum of squares.
        weights = _ridge_regression(xx, xy, ridge)
        return float(np.sum(weights * (held_xx @ weights - 2 * held_xy)))

    weights = _ridge_regression(xx + held_xx, xy + held_xy, min(RIDGES, key=held_out_error))
    errors = [trial.slip[start:] - features(trial) @ weights for trial in tests]
    return np.array([np.sqrt(np.mean(np.sum(error**2, axis=1))) for error in errors])


def _ridge_regression(xx: np.ndarray, xy: np.ndarray, ridge: float) -> np.ndarray:
    samples = xx[-1, -1]  # The last feature is the constant 1.
    return cho_solve(cho_factor(xx + ridge * samples * np.eye(len(xx)), overwrite_a=True), xy)


def _filled(readings: np.ndarray) -> np.ndarray:
    """Each gap holds the last reading. The time before the first reading holds the first."""
    return pd.DataFrame(readings).ffill().bfill().fillna(0.0).to_numpy(float)


def _check(trials: Sequence[OpenLoopTrial], training: int, taps: int, start: int) -> None:
    if training < 2:
        raise InputError("The bound needs at least two training trials, to choose its penalty.")
    widths = [array.shape[1:] for array in trials[0]]
    for readings, slip in trials:
        is_alike = [readings.shape[1:], slip.shape[1:]] == widths
        if not (readings.ndim == slip.ndim == 2 and is_alike and len(readings) == len(slip)):
            raise InputError(
                "Every trial needs readings of shape (ticks, channels) and slip of shape (ticks, "
                f"axes), with the same widths. One has {readings.shape} and {slip.shape}."
            )
        if not 0 <= start < len(slip):
            raise InputError(f"start must be a tick of every trial, but one has {len(slip)} ticks.")
        if np.isinf(readings).any() or not np.isfinite(slip).all():
            raise InputError("The slip must be finite, and a reading must be finite or NaN.")
    if not 1 <= taps <= MAX_WEIGHTS / max(widths[0][0], 1):
        raise InputError(f"taps times the number of channels must be from 1 to {MAX_WEIGHTS}.")
