"""A small motion of the joints, and the delay with which each sensor shows it."""

import math

import numpy as np

from gazelab.kernels import Array

DURATION, BAND_HZ = 2.0, (2.5, 8.0)
"""The probe is measured for this long (s), and has these frequencies."""
SHARE, LEAST_SPEED = 0.2, math.radians(2)
"""Its RMS speed is this share of the uncontrolled slip, and at least this (rad/s)."""
LEAST_COHERENCE, LEAST_ADVANTAGE = 0.6, 0.05
"""A delay is believed if it has this share of a perfect fit, and this much more than the stated."""

_DELAYS = np.arange(-0.3, 0.3, 0.004)


def velocities(set_points: Array, moves: Array, slip: float, period: float, seed: int) -> Array:
    """A sum of sinusoids for each joint, and a slow return to its mean; shape (ticks, joints).

    Args:
        set_points: The last seconds of each joint's; shape (joints, samples).
        moves: Whether each joint may move.
        slip: What no control would leave, in rad/s.
        period: Seconds between ticks.
        seed: Of the sinusoids' phases.
    """
    count = round(2 * DURATION / period)
    frequencies = np.fft.rfftfreq(count, period)
    band = (frequencies >= BAND_HZ[0]) & (frequencies <= min(BAND_HZ[1], 0.3 / period))
    spectrum = np.zeros((len(band), len(moves)), complex)
    phases = np.random.default_rng(seed).uniform(0, math.tau, (band.sum(), len(moves)))
    spectrum[band] = np.exp(1j * phases)
    waves, speed = np.fft.irfft(spectrum, count, axis=0), max(SHARE * slip, LEAST_SPEED)
    waves *= moves * speed / (waves.std() * math.sqrt(max(moves.sum(), 1)))
    away = set_points[:, -1] - set_points.mean(axis=1)
    return np.asarray(waves - np.clip(away / DURATION, -speed / 2, speed / 2))


def relative_delay(seen: Array, own: Array, stated: float, step: float) -> float:
    """How much later `seen` shows the probe than `own` does, in s.

    This is a generalized cross-correlation. Each frequency counts by the share of `seen` that the
    joints' motion could explain, so a strong disturbance at a few frequencies hardly matters.

    Args:
        seen, own: Angular velocities, shape (axes, samples).
        stated: The delay that is returned unless another fits clearly better.
        step: Seconds between samples.
    """
    is_known = np.isfinite(seen) & np.isfinite(own)
    frequencies = np.fft.rfftfreq(seen.shape[1], step)
    band = (frequencies >= BAND_HZ[0]) & (frequencies <= BAND_HZ[1])
    tapered = np.where(is_known, [seen, own], 0.0) * np.hanning(seen.shape[1])
    y, x = np.fft.rfft(tapered)[:, :, band]
    scale = np.abs(x) ** 2 + np.abs(y) ** 2 + 0.2 * np.mean(np.abs(x) ** 2) + 1e-12
    cross, perfect = (y * x.conj() / scale).sum(axis=0), (np.abs(y * x) / scale).sum()
    delays = np.append(_DELAYS, stated)
    phases = math.tau * np.outer(delays, frequencies[band]) + np.angle(cross)
    scores = np.cos(phases).dot(np.abs(cross))
    least = max(LEAST_COHERENCE * perfect, scores[-1] + LEAST_ADVANTAGE * perfect)
    return float(delays[scores.argmax()]) if scores.max() > least else stated
