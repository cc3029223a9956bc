"""Gain and phase at one frequency, and agreement within a band of frequencies."""

import numpy as np


def phasor(time: np.ndarray, signal: np.ndarray, frequency: float) -> complex:
    """The c for which Re(c exp(2πi f t)) plus a constant best fits the signal."""
    angle = 2 * np.pi * frequency * time
    basis = np.column_stack([np.cos(angle), -np.sin(angle), np.ones_like(angle)])
    real, imaginary, _ = np.linalg.lstsq(basis, signal)[0]
    return complex(real, imaginary)


def compensation(
    time: np.ndarray, slip: np.ndarray, unstabilized_slip: np.ndarray, frequency: float
) -> tuple[float, float]:
    """The gain and phase (rad) of G = 1 - slip / unstabilized slip, at a frequency (Hz).

    Perfect compensation has gain 1 and phase 0. A negative phase is a lag.
    """
    response = 1 - phasor(time, slip, frequency) / phasor(time, unstabilized_slip, frequency)
    return abs(response), float(np.angle(response))


def band_error(
    signal: np.ndarray, reference: np.ndarray, rate: float, band: tuple[float, float]
) -> float:
    """RMS of signal - reference over RMS of reference, within a band (Hz). Shapes (N, axes).

    The band-pass is a 4th-order Butterworth filter, run forwards and backwards.
    """
    from scipy.signal import butter, sosfiltfilt  # SciPy is slow to import.

    band_pass = butter(4, band, "bandpass", fs=rate, output="sos")
    error, size = (
        np.linalg.norm(sosfiltfilt(band_pass, part, axis=0, padlen=len(part) - 1))
        for part in (signal - reference, reference)
    )
    return float(error / size) if size else float("nan")
