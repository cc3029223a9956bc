"""Checks from a body's own motion that a trajectory's world has the usual axis up."""

from pathlib import Path

import numpy as np
from scipy.signal import welch

from gazelab.errors import InputError
from gazelab.recordings.poses import Poses
from gazelab.recordings.settings import Axis

_DOUBTFUL_SWING = np.radians(15)  # RMS, of the vertical as the sensor sees it.
_DOUBTFUL_CLIMB = 1.0  # m
_LEAST_TRAVEL = 0.5  # m
_DOUBTFUL_WANDER = 0.05  # m
_HEIGHTS = (0.1, 2.5)  # m
_LEAST_SWAY = 0.0005  # m RMS
_GAIT_BAND = (0.3, 6.0)  # Hz
_RATE = 25.0  # Hz
_LONGEST_SEEN = 600.0  # s


def check_world_up(path: Path, poses: Poses, axis: Axis) -> None:
    """Refuse to assume that `axis` is up, if the motion suggests another."""
    if doubt := _doubt(poses, "xyz".index(axis[-1])):
        raise InputError(
            f"{path} does not state which way is up, and it may not be the world's {axis}, since "
            f"the body {doubt}. Give --up, the sensor's own axis that points up: x, -x, y, -y, z "
            "or -z."
        )


def _doubt(poses: Poses, up: int) -> str | None:
    """What the body does that it would not do with this axis up. The surest signs come first."""
    # Row i of a matrix is the world's axis i, as the sensor sees it.
    swing = np.sqrt(poses.sampled_matrices.var(axis=0).sum(axis=1))
    if swing[up] > max(_DOUBTFUL_SWING, 2 * swing.min()):
        return f"turns about {'xyz'[swing.argmin()]}"
    span, reach = np.ptp(poses.position, axis=0), abs(poses.position[-1] - poses.position[0])[up]
    rival, along = sorted({0, 1, 2} - {up}, key=lambda axis: span[axis])
    if reach > max(_DOUBTFUL_CLIMB, span[along]):
        return f"travels {reach:.3g} m along it"
    is_straight = swing[rival] < _DOUBTFUL_SWING and span[along] > _LEAST_TRAVEL
    return _doubt_on_straight(poses, up, rival) if is_straight else None


def _doubt_on_straight(poses: Poses, up: int, rival: int) -> str | None:
    """Of the two axes across a straight path, the first sign that tells them apart decides."""
    time = np.arange(0, min(poses.time[-1], _LONGEST_SEEN), 1 / _RATE)
    ours, other = (np.interp(time, poses.time, poses.position[:, axis]) for axis in (up, rival))
    signs = {
        "stays at a height above the floor only in {}": _is_height,
        "bobs along {} with each step": _has_twice_the_rhythm,
        "keeps a steadier {}": _is_steadier,
    }
    for text, looks_vertical in signs.items():
        if looks_vertical(ours, other):
            return None
        if looks_vertical(other, ours):
            return text.format("xyz"[rival])
    return None


def _has_twice_the_rhythm(coordinate: np.ndarray, other: np.ndarray) -> bool:
    """A walker bobs with each step, and sways once in two steps."""
    return 1.85 < _rhythm(coordinate) / _rhythm(other) < 2.15


def _is_height(coordinate: np.ndarray, other: np.ndarray) -> bool:
    fits = [_HEIGHTS[0] < each.min() and each.max() < _HEIGHTS[1] for each in (coordinate, other)]
    return fits[0] and not fits[1]


def _is_steadier(coordinate: np.ndarray, other: np.ndarray) -> bool:
    """Beneath its sway, a body on level ground wanders only sideways."""
    window = np.hanning(min(len(other), round(2 * _RATE)))
    own, others = (
        np.ptp(np.convolve(each, window / window.sum(), "valid")) for each in (coordinate, other)
    )
    return bool(others > max(_DOUBTFUL_WANDER, 3 * own))


def _rhythm(coordinate: np.ndarray) -> float:
    """The frequency in Hz at which a coordinate oscillates most, or NaN if it has no such peak."""
    size = min(len(coordinate), round(8 * _RATE))
    frequencies, power = welch(coordinate, _RATE, nperseg=size, nfft=1024, detrend="linear")
    is_peak = (power > np.roll(power, 1)) & (power > np.roll(power, -1))
    is_peak &= (_GAIT_BAND[0] < frequencies) & (frequencies < _GAIT_BAND[1])
    is_peak &= power * _RATE / size > _LEAST_SWAY**2
    # Weighted by the frequency, so that a slow wander counts for less than a gait.
    return float(frequencies[(is_peak * power * frequencies).argmax()]) if is_peak.any() else np.nan
