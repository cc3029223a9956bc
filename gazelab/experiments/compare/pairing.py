"""The model repeats a person's saccades, and is measured as the person was."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.stats import trim_mean
from scipy.stats.mstats import trimmed_mean_ci

from gazelab import rotations
from gazelab.agents.policy import Policy
from gazelab.analysis.saccade_detection import DetectedSaccade, Detection, detect_saccades
from gazelab.envs.saccade.batch import Eyes
from gazelab.envs.saccade.saccades import SAMPLE_S

MAX_PAIRS = 400
"""The model repeats about this many saccades at most, drawn at random from all recordings."""

_LEAD_IN = 0.15  # s of fixation before each pulse.
_TRIM = 0.1  # Of the ratios, at each end.


@dataclass(frozen=True)
class Pair:
    """A recorded saccade, the index of its recording, and the model's saccade of the same size."""

    recording: int
    recorded: DetectedSaccade
    model: DetectedSaccade


def track(gaze: np.ndarray, rate: float, random: np.random.Generator) -> tuple[np.ndarray, ...]:
    """Simulated trials as a tracker at `rate` would record them, one after another with pauses.

    Args:
        gaze: (N, T, 2) azimuth and elevation, every millisecond from pulse onset.
        rate: In Hz. Each trial's samples fall at a random phase.

    Returns:
        Time (M,) in s, gaze (M, 2), and the time (N,) at which each trial begins.
    """
    simulated = np.arange(gaze.shape[1]) * SAMPLE_S
    clock = np.arange(0, _LEAD_IN + simulated[-1] - 1 / rate, 1 / rate)
    starts = np.arange(len(gaze)) * (clock[-1] + 1.0)
    samples = [
        np.column_stack([np.interp(clock + phase - _LEAD_IN, simulated, axis) for axis in trial.T])
        for trial, phase in zip(gaze, random.uniform(0, 1 / rate, len(gaze)), strict=True)
    ]
    return (starts[:, None] + clock).ravel(), np.concatenate(samples), starts


def repeat(
    policy: Policy, saccades: Sequence[DetectedSaccade], random: np.random.Generator
) -> np.ndarray:
    """The model's gaze (N, T, 2) in saccades of the same size and direction, centred ahead."""
    half = np.array([_half_step(saccade) for saccade in saccades])
    eyes = Eyes(policy.settings, len(saccades))
    rest = eyes.rest(len(saccades))
    start = eyes.saccade(rest, policy.pulses(rest, -half), random).settled
    goal = start.gaze + 2 * half
    return rotations.gaze_angles(eyes.saccade(start, policy.pulses(start, goal), random).quat)


def pair_up(policy: Policy, detections: Sequence[Detection], seed: int) -> list[Pair]:
    """Put the model through each recording's sampling rate, filter and thresholds.

    A saccade that is too large for the range in which the policy was trained gets no pair.
    """
    random, limit = np.random.default_rng(seed), np.radians(policy.settings.gaze_range_deg)
    reached = [
        [saccade for saccade in found.saccades if np.abs(_half_step(saccade)).max() <= limit]
        for found in detections
    ]
    share = min(1.0, MAX_PAIRS / max(sum(map(len, reached)), 1))
    chosen = [[saccade for saccade in some if random.random() < share] for some in reached]
    if not any(chosen):
        return []
    gaze = repeat(policy, [saccade for some in chosen for saccade in some], random)
    pairs = []
    for index, trials in enumerate(np.split(gaze, np.cumsum([len(some) for some in chosen])[:-1])):
        if not len(trials):
            continue
        time, tracked, starts = track(trials, detections[index].rate, random)
        found = detect_saccades(time, tracked, detections[index].noise).saccades
        # If a trial holds several, the largest is the last to be stored.
        by_trial = {
            int(np.searchsorted(starts, saccade.onset)) - 1: saccade
            for saccade in sorted(found, key=lambda saccade: saccade.amplitude)
        }
        pairs += [Pair(index, chosen[index][i], by_trial[i]) for i in sorted(by_trial)]
    return pairs


def ratios(pairs: Sequence[Pair]) -> tuple[float, float]:
    """The model's peak speed and duration over the recorded ones: 10% trimmed geometric means."""
    if not pairs:
        return np.nan, np.nan
    speed, duration = np.exp(trim_mean(_log_ratios(pairs), _TRIM))
    return float(speed), float(duration)


def intervals(pairs: Sequence[Pair]) -> list[tuple[float, float]] | None:
    """The 95% confidence interval of each of the two `ratios`, or None with under three pairs.

    They are Tukey and McLaughlin's intervals for a trimmed mean, and treat saccades as independent.
    """
    if len(pairs) < 3:
        return None
    bounds = np.exp([trimmed_mean_ci(logs, (_TRIM, _TRIM)) for logs in _log_ratios(pairs).T])
    return [(float(low), float(high)) for low, high in bounds]


def _half_step(saccade: DetectedSaccade) -> np.ndarray:
    """Half the saccade's amplitude, in its direction. (2,)."""
    heading = saccade.end - saccade.start
    return heading / np.linalg.norm(heading) * saccade.amplitude / 2


def _log_ratios(pairs: Sequence[Pair]) -> np.ndarray:
    each = [
        (p.model.peak_speed / p.recorded.peak_speed, p.model.duration / p.recorded.duration)
        for p in pairs
    ]
    return np.log(each)
