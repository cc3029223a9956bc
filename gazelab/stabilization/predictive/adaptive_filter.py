"""A Purkinje cell as an adaptive filter: a weighted sum of a bank of temporal basis functions.

The weights follow recursive least squares with forgetting. A sample counts in inverse proportion
to the recent squared error, so a start, a stop or a fault hardly moves what has been learned.
A filter with a low tolerance instead treats a sharp rise in its error as a new motion, and forgets.
"""

import math

import numpy as np

from gazelab.kernels import Array, Record, Records, inlined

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
        ("gain", "f8", (MAX_TAPS,)),  # The gains of the sample, and of the prior.
        ("prior_gain", "f8", (MAX_TAPS,)),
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


def unlearn(cells: Records) -> None:
    """Return filters to their prior."""
    is_used = np.arange(MAX_TAPS) < cells["taps"][..., None]
    cells["covariance"] = 0.0
    np.einsum("...ii->...i", cells["covariance"])[...] = is_used
    cells["weights"] = cells["lost_prior"] = cells["error_variance"] = cells["updates"] = 0
    cells["settled_variance"] = 1.0


@inlined
def load_features(cell: Record, sums: Array, tick: int, audible: Array) -> None:
    """Set the features to what they were at `tick`, from a ring of running sums.

    `audible` is 1 for each channel that the filter may read, and 0 for the others.
    """
    mask = len(sums) - 1
    for i in range(cell.taps):
        channel, near, far = cell.channel[i], cell.near[i], cell.far[i]
        total = sums[(tick - near) & mask, channel] - sums[(tick - far) & mask, channel]
        cell.features[i] = audible[channel] * cell.scale[i] * total / (far - near)


@inlined
def output(cell: Record, index: int) -> float:
    total = 0.0
    for i in range(cell.taps):
        total += cell.weights[index, i] * cell.features[i]
    return total


@inlined
def _padded(taps: int) -> int:
    """Whole vectors of four, for a quicker loop along a row. Unused taps are zero throughout."""
    return (taps + 3) // 4 * 4


@inlined
def _correct(cell: Record, gain: Array, errors: Outputs, variance: float) -> None:
    """With g in `gain`: w += g e / variance. It leaves g / √variance there."""
    root, weights = 1 / math.sqrt(variance), cell.weights
    for i in range(cell.taps):
        gain[i] *= root
        for index in range(OUTPUTS):
            weights[index, i] += gain[i] * errors[index] * root


@inlined
def _forget(cell: Record, keep: float) -> None:
    """Forget towards the prior w ~ N(0, I). With plain forgetting, P would keep growing at rest.

    Each tap in turn is given back the prior information that forgetting has taken from it. That
    and the sample each take a term g gᵀ from P, and one pass over P takes both.
    """
    taps, tap = cell.taps, cell.updates % cell.taps
    covariance, weights, lost, gain = cell.covariance, cell.weights, cell.lost_prior, cell.gain
    prior_gain = cell.prior_gain
    cell.updates += 1
    for i in range(taps):
        lost[i] = keep * lost[i] + 1 - keep
        prior_gain[i] = covariance[tap, i] - gain[tap] * gain[i]
    variance = prior_gain[tap] + keep / lost[tap]
    lost[tap] = 0.0
    _correct(cell, prior_gain, (-weights[0, tap], -weights[1, tap], -weights[2, tap]), variance)
    growth = 1 / keep
    for i in range(taps):
        first, second, row = gain[i], prior_gain[i], covariance[i]
        for j in range(_padded(taps)):
            row[j] = (row[j] - first * gain[j] - second * prior_gain[j]) * growth


@inlined
def learn(cell: Record, wanted: Outputs, floor: float, rate: float, span: float) -> None:
    """Move the outputs for the loaded features towards `wanted`.

    Args:
        floor: A constant that is added to the error variance; (rad/s)².
        rate: The share of the error variance that each sample renews.
        span: The number of successive errors that count as one independent error.
    """
    taps, features, gain = cell.taps, cell.features, cell.gain
    errors = (wanted[0] - output(cell, 0), wanted[1] - output(cell, 1), wanted[2] - output(cell, 2))
    cell.error_variance += rate * (errors[0] ** 2 - cell.error_variance)
    spread = 0.0
    for i in range(taps):
        total, row = 0.0, cell.covariance[i]
        for j in range(_padded(taps)):
            total += row[j] * features[j]
        gain[i] = total
        spread += total * features[i]
    variance = cell.error_variance + floor
    _correct(cell, gain, errors, max(spread, 0.0) + span * variance)

    excess = min(max(variance / (cell.tolerance * cell.settled_variance), 1.0), 1.5)
    cell.settled_variance *= excess
    cell.settled_variance += (1 - cell.forgetting) * (variance - cell.settled_variance)
    cell.settled_variance = min(cell.settled_variance, variance)
    _forget(cell, cell.forgetting / excess)
