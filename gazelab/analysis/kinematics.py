"""The saccade paper's duration rule, on speeds sampled every millisecond."""

import numpy as np

from gazelab.kernels import exact

THRESHOLD = 0.01
HOLD_MS = 10


@exact
def end_sample(speed: np.ndarray) -> np.ndarray:
    """The first sample after the peak from which speed stays under 1% of the peak for 10 ms.

    Args:
        speed: The speeds of N saccades, every millisecond, in any unit. (N, T).

    Returns:
        That sample's index, which is the duration in ms, or else the last index. (N,).
    """
    ends = np.full(len(speed), speed.shape[1] - 1)
    for n, row in enumerate(speed):
        peak, still = row.argmax(), 0
        for i in range(peak, len(row)):
            still = still + 1 if row[i] <= THRESHOLD * row[peak] else 0
            if still > HOLD_MS:
                ends[n] = i - HOLD_MS
                break
    return ends


def low_pass(speed: np.ndarray, cutoff_hz: float) -> tuple[np.ndarray, int]:
    """Filter speeds (..., T) with a Gaussian that is 3 dB down at the cutoff.

    Returns the filtered speeds, and how many samples the filter reaches to each side.
    """
    from scipy.ndimage import gaussian_filter1d

    sigma = 1000 * np.sqrt(np.log(2)) / (2 * np.pi * cutoff_hz)
    reach = int(np.ceil(4 * sigma))
    return gaussian_filter1d(speed, sigma, mode="nearest", radius=reach), reach


def ends_promptly(amplitude_deg: np.ndarray, duration_ms: np.ndarray) -> np.ndarray:
    """Whether a saccade of A degrees ends within 3 A + 60 ms, and so is no slow glide."""
    return duration_ms <= 3 * amplitude_deg + 60
