"""The saccade detector that `compare` applies to recordings and to the model alike.

1. Samples go on an even grid. Spikes, and dropouts of up to 10 ms or one sample, are interpolated.
2. Velocity is a quadratic Savitzky-Golay derivative over 12 ms, or three samples if that is more.
3. Candidates are the runs outside Engbert and Kliegl's (2003) ellipse of six median-based
   standard deviations of velocity, whose half-axes are at least 30 deg/s.
4. Candidates less than 40 ms apart are one movement. The run that goes furthest is the saccade, and
   the rest is post-saccadic oscillation. A movement that touches lost data is dropped, and so is
   one within 50 ms of a blink (a loss of 50 ms or more), since that is the eyelid's.
5. The saccade begins and ends where the velocity along its direction crosses 20 deg/s, or three
   standard deviations if that is more.
6. It is kept if it is at least 1 deg long and an eye could have made it.
"""

from dataclasses import dataclass

import numpy as np
from pymovements.events import microsaccades
from pymovements.events.detection.microsaccades import compute_threshold
from scipy.ndimage import maximum_filter1d, minimum_filter1d
from scipy.signal import savgol_filter

from gazelab import rotations

MIN_AMPLITUDE = np.radians(1.0)

_MAX_DROPOUT = 0.010  # s
_FILTER_SPAN = 0.012  # s
_CANDIDATE_SDS, _MIN_CANDIDATE_SPEED = 6.0, np.radians(30)
_EDGE_SDS, _MIN_EDGE_SPEED = 3.0, np.radians(20)
_OSCILLATION_GAP = 0.040  # s
_MIN_BLINK = _BLINK_MARGIN = 0.050  # s
_MAX_PEAK_SPEED, _MAX_DURATION = np.radians(1200), 0.3
_LONGEST_GAP_KEPT = 0.2  # s of grid, however long the pause between two trials.


@dataclass(frozen=True)
class DetectedSaccade:
    """One detected saccade, in s and rad.

    Attributes:
        onset: On the recording's clock.
        duration: From onset to offset, each interpolated between samples.
        amplitude: The angle between the gaze at onset and at offset.
        peak_speed: The largest filtered speed.
        start: (2,) azimuth and elevation at onset.
        end: (2,) the same at offset.
        profile_time: (M,) from onset, reaching a little past both ends.
        profile_speed: (M,) filtered speed at those times.
    """

    onset: float
    duration: float
    amplitude: float
    peak_speed: float
    start: np.ndarray
    end: np.ndarray
    profile_time: np.ndarray
    profile_speed: np.ndarray


@dataclass(frozen=True)
class Detection:
    """A recording's saccades, and what the detector adapted to.

    Attributes:
        saccades: In order of time.
        rate: Sampling rate in Hz.
        noise: (2,) median-based standard deviation of horizontal and vertical velocity, rad/s.
    """

    saccades: list[DetectedSaccade]
    rate: float
    noise: np.ndarray


def filter_length(rate: float) -> int:
    """The number of samples under the derivative filter."""
    return 2 * max(1, round(_FILTER_SPAN * rate / 2 + 0.01)) + 1


def _even_grid(time: np.ndarray, gaze: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """Evenly spaced time (M,) and gaze (M, 2), NaN where lost or paused, and the rate."""
    seen = np.isfinite(gaze).all(axis=1)
    time, gaze = time[seen], gaze[seen]
    # A spike is one sample that is reached and left again faster than any eye moves.
    moves = np.diff(gaze, axis=0)
    too_fast = np.hypot(*moves.T) > np.maximum(_MAX_PEAK_SPEED * np.diff(time), MIN_AMPLITUDE)
    spikes = 1 + np.flatnonzero(too_fast[:-1] & too_fast[1:])
    time, gaze = np.delete(time, spikes), np.delete(gaze, spikes, axis=0)
    steps = np.diff(time)
    usual = np.percentile(steps, 50, method="lower")
    rate = float(1 / steps[np.abs(steps / usual - 1) < 0.51].mean())
    strides = np.minimum(steps * rate, round(_LONGEST_GAP_KEPT * rate))
    if np.mean(np.abs(strides - np.round(strides)) < 0.3) > 0.95:
        strides = np.maximum(np.round(strides), 1)  # An even camera whose stamps jitter.
    position = np.append(0, np.cumsum(strides))
    grid = np.arange(int(position[-1]) + 1)
    even = np.column_stack([np.interp(grid, position, axis) for axis in gaze.T])
    for gap in np.flatnonzero(strides > 1.5 + max(1, _MAX_DROPOUT * rate)):
        even[int(position[gap]) + 1 : int(np.ceil(position[gap + 1]))] = np.nan
    return np.interp(grid, position, time), even, rate


def _velocity(gaze: np.ndarray, rate: float) -> np.ndarray:
    """(M, 2) rad/s along the sphere; NaN wherever the filter touches a lost sample."""
    velocity = savgol_filter(gaze, filter_length(rate), 2, 1, 1 / rate, axis=0, mode="nearest")
    velocity[:, 0] *= np.cos(gaze[:, 1])
    return velocity


def _movements(velocity: np.ndarray, noise: np.ndarray, rate: float) -> list[np.ndarray]:
    """Groups of candidate runs, each (runs, 2) of first and last sample."""
    radius = np.maximum(_CANDIDATE_SDS * noise, _MIN_CANDIDATE_SPEED)
    runs = microsaccades(velocity, minimum_duration=0, threshold=radius, threshold_factor=1).frame
    bounds = runs.select("onset", "offset").to_numpy().astype(int)
    if not len(bounds):
        return []
    pauses = bounds[1:, 0] - bounds[:-1, 1]
    return np.split(bounds, np.flatnonzero(pauses > _OSCILLATION_GAP * rate) + 1)


def _crossing(along: np.ndarray, threshold: float) -> float | None:
    """How many samples after the first, the peak, `along` falls to the threshold."""
    below = np.flatnonzero(along <= threshold)
    if not len(below) or below[0] == 0:
        return None
    i = below[0]
    return float(i - (threshold - along[i]) / (along[i - 1] - along[i]))


def _measure(
    time: np.ndarray, gaze: np.ndarray, velocity: np.ndarray, run: slice, edge: float, rate: float
) -> DetectedSaccade | None:
    """The saccade around a candidate run, if it is one."""
    heading = velocity[run].sum(axis=0)
    reach = int(_MAX_DURATION * rate)
    near = slice(max(run.start - reach, 0), run.stop + reach)
    time, gaze, velocity = time[near], gaze[near], velocity[near]
    along = velocity @ heading / max(np.linalg.norm(heading), 1e-12)
    run = slice(run.start - near.start, run.stop - near.start)
    peak = run.start + int(np.argmax(along[run]))
    before, after = _crossing(along[peak::-1], edge), _crossing(along[peak:], edge)
    if before is None or after is None:
        return None
    first, last = peak - before, peak + after
    inside = slice(int(first), int(np.ceil(last)) + 1)
    samples = np.arange(inside.start, inside.stop)
    start, end = np.transpose([np.interp([first, last], samples, axis) for axis in gaze[inside].T])
    amplitude, duration = float(rotations.separation(start, end)), (last - first) / rate
    peak_speed = float(np.hypot(*velocity[inside].T).max())
    # No eye covers most of a saccade in 4 ms: that is a spike, or two trials joined.
    is_jump = rate > 240 and np.hypot(*np.diff(gaze[inside], axis=0).T).max() > 0.75 * amplitude
    possible = peak_speed < _MAX_PEAK_SPEED and duration < _MAX_DURATION and not is_jump
    if not (possible and amplitude >= MIN_AMPLITUDE):
        return None
    shown = np.arange(max(int(first - 0.02 * rate), 0), min(int(last + 0.04 * rate), len(time)))
    onset = float(np.interp(first, samples, time[inside]))
    profile = (shown - first) / rate, np.hypot(*velocity[shown].T)
    return DetectedSaccade(onset, duration, amplitude, peak_speed, start, end, *profile)


def detect_saccades(
    time: np.ndarray, gaze: np.ndarray, noise: np.ndarray | None = None
) -> Detection:
    """Find the saccades of at least 1 deg.

    Args:
        time: (N,) s, increasing. It may be uneven and have gaps.
        gaze: (N, 2) azimuth and elevation in rad, NaN where lost.
        noise: Another detection's, to apply its thresholds; by default this recording's own.
    """
    if np.isfinite(gaze).all(axis=1).sum() < 2:
        return Detection([], float(1 / np.median(np.diff(time))), np.zeros(2))
    time, gaze, rate = _even_grid(time, gaze)
    velocity = _velocity(gaze, rate)
    lost = np.isnan(velocity[:, 0])
    if lost.all():
        return Detection([], rate, np.zeros(2))
    noise = compute_threshold(velocity, "engbert2015") if noise is None else noise
    edge = max(_EDGE_SDS * float(np.mean(noise)), _MIN_EDGE_SPEED)
    blinks = minimum_filter1d(np.isnan(gaze[:, 0]), round(_MIN_BLINK * rate))
    spoilt = lost | maximum_filter1d(blinks, round((_MIN_BLINK + 2 * _BLINK_MARGIN) * rate))
    saccades = []
    for runs in _movements(velocity, noise, rate):
        if spoilt[max(runs[0, 0] - 1, 0) : runs[-1, 1] + 2].any():
            continue
        slices = (slice(first, last + 1) for first, last in runs)
        furthest = max(slices, key=lambda run: np.hypot(*velocity[run].sum(axis=0)))
        if saccade := _measure(time, gaze, velocity, furthest, edge, rate):
            saccades.append(saccade)
    return Detection(saccades, rate, noise)
