"""A Purkinje cell as an adaptive filter: a weighted sum of a bank of temporal basis functions.

The weights follow recursive least squares with forgetting. A sample counts in inverse proportion
to the recent squared error, so a start, a stop or a fault hardly moves what has been learned.
A filter with a low tolerance instead treats a sharp rise in its error as a new motion, and forgets.
"""

import math

import numpy as np

from gazelab.kernels import Array, Record, Records, inlined, kernel

MAX_TAPS = 96
SOON, NOW, NECK = range(3)
OUTPUTS = 3
"""A filter forecasts for three moments: when the eye can act, now, and when the neck can."""

Outputs = tuple[float, float, float]

FILTER = np.dtype(
    [
        ("covariance", "f8", (MAX_TAPS, MAX_TAPS)),
        ("weights", "f8", (OUTPUTS, MAX_TAPS)),
        # A tap is `scale` times the mean of `channel` from `near` to `far` ticks ago.
        ("channel", "i8", (MAX_TAPS,)),
        ("near", "i8", (MAX_TAPS,)),
        ("far", "i8", (MAX_TAPS,)),
        ("scale", "f8", (MAX_TAPS,)),
        ("features", "f8", (MAX_TAPS,)),
        ("gain", "f8", (MAX_TAPS,)),
        ("lost_prior", "f8", (MAX_TAPS,)),  # The prior information that forgetting has taken.
        ("taps", "i8"),
        ("forgetting", "f8"),
        ("error_variance", "f8"),
        ("settled_variance", "f8"),  # The error variance under which most was learned.
        ("tolerance", "f8"),  # An error variance this many times that one means a new motion.
        ("updates", "i8"),
        ("padding", "f8", (2,)),  # Keeps each filter's rows on cache lines.
    ]
)


@kernel
def unlearn(cells: Records) -> None:
    """Return filters, shape (axes, filters), to their prior."""
    for row in cells:
        for cell in row:
            cell.weights[:] = cell.lost_prior[:] = cell.covariance[: cell.taps, : cell.taps] = 0.0
            cell.error_variance, cell.settled_variance, cell.updates = 0.0, 1.0, 0
            for i in range(cell.taps):
                cell.covariance[i, i] = 1.0


@inlined
def load_features(cell: Record, sums: Array, tick: int, audible: Array) -> None:
    """Set the features to what they were at `tick`, from a ring of running sums.

    `audible` is 1 for each channel that the filter may read, and 0 for the others.
    """
    mask = len(sums) - 1
    for i in range(cell.taps):
        near = sums[(tick - cell.near[i]) & mask, cell.channel[i]]
        far = sums[(tick - cell.far[i]) & mask, cell.channel[i]]
        scale = audible[cell.channel[i]] * cell.scale[i]
        cell.features[i] = scale * (near - far) / (cell.far[i] - cell.near[i])


@inlined
def output(cell: Record, index: int) -> float:
    total = 0.0
    for i in range(cell.taps):
        total += cell.weights[index, i] * cell.features[i]
    return total


@inlined
def _correct(cell: Record, errors: Outputs, variance: float, growth: float) -> None:
    """With g in `cell.gain`: w += g e / variance, and P = growth (P - g gᵀ / variance)."""
    root = 1 / math.sqrt(variance)
    taps = cell.taps
    for i in range(taps):
        cell.gain[i] *= root
        for index in range(OUTPUTS):
            cell.weights[index, i] += cell.gain[i] * errors[index] * root
    for i in range(taps):
        own, row = cell.gain[i], cell.covariance[i]
        for j in range(taps):
            row[j] = row[j] - own * cell.gain[j]
            row[j] *= growth


@inlined
def _forget(cell: Record, keep: float) -> None:
    """Forget towards the prior w ~ N(0, I). With plain forgetting, P would keep growing at rest.

    Each tap in turn is given back the prior information that forgetting has taken from it.
    """
    tap = cell.updates % cell.taps
    cell.updates += 1
    for i in range(cell.taps):
        cell.lost_prior[i] = keep * cell.lost_prior[i] + 1 - keep
        cell.gain[i] = cell.covariance[tap, i]
    variance = cell.covariance[tap, tap] + keep / cell.lost_prior[tap]
    cell.lost_prior[tap] = 0.0
    errors = (-cell.weights[0, tap], -cell.weights[1, tap], -cell.weights[2, tap])
    _correct(cell, errors, variance, 1 / keep)


@kernel
def learn(cell: Record, wanted: Outputs, floor: float, rate: float, span: float) -> None:
    """Move the outputs for the loaded features towards `wanted`.

    Args:
        floor: A constant that is added to the error variance; (rad/s)².
        rate: The share of the error variance that each sample renews.
        span: The number of successive errors that count as one independent error.
    """
    taps = cell.taps
    errors = (wanted[0] - output(cell, 0), wanted[1] - output(cell, 1), wanted[2] - output(cell, 2))
    cell.error_variance += rate * (errors[0] ** 2 - cell.error_variance)
    spread = 0.0
    for i in range(taps):
        total, row = 0.0, cell.covariance[i]
        for j in range(taps):
            total += row[j] * cell.features[j]
        cell.gain[i] = total
        spread += total * cell.features[i]
    _correct(cell, errors, max(spread, 0.0) + span * (cell.error_variance + floor), 1.0)

    variance = cell.error_variance + floor
    excess = min(max(variance / (cell.tolerance * cell.settled_variance), 1.0), 1.5)
    cell.settled_variance *= excess
    cell.settled_variance += (1 - cell.forgetting) * (variance - cell.settled_variance)
    cell.settled_variance = min(cell.settled_variance, variance)
    _forget(cell, cell.forgetting / excess)
