"""The main sequence: how duration and peak speed grow with amplitude (Teixeira et al., Eq. 1)."""

import dataclasses

import numpy as np

# The norms of Collewijn et al. (1988), and of 100 people filmed at 220 Hz (PMC6143243).
HUMAN_DURATION_MS = (2.7, 23.0)
"""Slope a degree, and intercept."""
HUMAN_PEAK_DEG_S = {5: (213, 29), 15: (352, 50), 30: (455, 67)}
"""Mean and SD, by amplitude in degrees."""


@dataclasses.dataclass(frozen=True)
class MainSequence:
    """D = c1 A + c2 (a); peak × D = c3 A (b); so peak = c3 A / (c1 A + c2) (c)."""

    c1_ms_deg: float
    c2_ms: float
    c3: float
    r2_duration: float
    r2_product: float
    r2_peak: float

    def duration_ms(self, amplitude_deg: np.ndarray) -> np.ndarray:
        return self.c1_ms_deg * amplitude_deg + self.c2_ms

    def peak_deg_s(self, amplitude_deg: np.ndarray) -> np.ndarray:
        return 1000 * self.c3 * amplitude_deg / self.duration_ms(amplitude_deg)


def fit(amplitude_deg: np.ndarray, duration_ms: np.ndarray, peak_deg_s: np.ndarray) -> MainSequence:
    """Least-squares fits of (a) and (b), and how well each relation holds. Arrays are (N,)."""
    design = np.column_stack([amplitude_deg, np.ones(len(amplitude_deg))])
    c1, c2 = np.linalg.lstsq(design, duration_ms)[0]
    product = peak_deg_s * duration_ms / 1000
    c3 = amplitude_deg @ product / (amplitude_deg @ amplitude_deg)
    fitted = c1 * amplitude_deg + c2
    return MainSequence(
        c1_ms_deg=float(c1),
        c2_ms=float(c2),
        c3=float(c3),
        r2_duration=r_squared(duration_ms, fitted),
        r2_product=r_squared(product, c3 * amplitude_deg),
        r2_peak=r_squared(peak_deg_s, 1000 * c3 * amplitude_deg / fitted),
    )


def median_near(amplitude_deg: np.ndarray, values: np.ndarray, at_deg: float) -> float:
    """The median over the saccades within 15% of an amplitude. NaN if there are none."""
    near = np.abs(amplitude_deg - at_deg) <= 0.15 * at_deg
    return float(np.median(values[near])) if near.any() else np.nan


def r_squared(observed: np.ndarray, predicted: np.ndarray) -> float:
    """The coefficient of determination. NaN if the observations do not vary."""
    spread = np.sum((observed - observed.mean()) ** 2)
    return float(1 - np.sum((observed - predicted) ** 2) / spread) if spread > 0 else np.nan
