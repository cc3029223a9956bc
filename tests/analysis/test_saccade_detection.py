"""Raised-cosine saccades, whose peak speed is 2 A / T, in noise."""

import numpy as np
import pytest

from gazelab.analysis.saccade_detection import detect_saccades

ONSETS = np.array([0.3, 0.8, 1.3, 1.8])
AMPLITUDES = np.array([3.0, -8.0, 15.0, -6.0])  # deg, along a diagonal through the origin.
DURATIONS = 0.025 + 0.0025 * np.abs(AMPLITUDES)


def recording(rate, noise=0.02, wobble=0.0):
    time = np.arange(round(2.3 * rate)) / rate
    phase = np.clip((time[:, None] - ONSETS) / DURATIONS, 0, 1)
    since = np.maximum(time[:, None] - ONSETS - DURATIONS, 0)
    ringing = wobble * np.sin(2 * np.pi * 35 * since) * np.exp(-since / 0.025)
    path = (phase - np.sin(2 * np.pi * phase) / (2 * np.pi)) @ AMPLITUDES
    gaze = np.outer(path - ringing @ np.sign(AMPLITUDES), [0.8, 0.6])
    return time, np.radians(gaze + np.random.default_rng(0).normal(0, noise, gaze.shape))


def measures(time, gaze):
    found = detect_saccades(time, gaze).saccades
    return np.array([(s.onset, s.duration, s.amplitude, s.peak_speed) for s in found]).T


@pytest.mark.parametrize("rate", [120, 250, 500, 1000, 2000])
def test_measures_match_the_closed_form(rate):
    onset, duration, amplitude, peak = measures(*recording(rate))
    np.testing.assert_allclose(onset, ONSETS, atol=0.008)
    np.testing.assert_allclose(duration, DURATIONS, atol=0.013)
    np.testing.assert_allclose(np.degrees(amplitude), np.abs(AMPLITUDES), rtol=0.06)
    tolerance = 0.1 if rate >= 500 else 0.2  # The filter lowers the peak of a short saccade.
    np.testing.assert_allclose(np.degrees(peak), 2 * np.abs(AMPLITUDES) / DURATIONS, rtol=tolerance)


def test_oscillation_is_neither_a_saccade_nor_part_of_one():
    np.testing.assert_allclose(measures(*recording(500, wobble=1.5))[1], DURATIONS, atol=0.008)


def test_blinks_spikes_dropouts_and_joined_trials_make_no_saccades():
    time, gaze = recording(500)
    gaze[270:280, 1] -= np.radians(np.linspace(0, 5, 10))  # The lid comes down,
    gaze[280:330] = np.nan
    gaze[330:345, 1] -= np.radians(np.linspace(5, 0, 15))  # and goes up.
    gaze[412] = np.nan  # In the middle of a saccade.
    gaze[[520, 690]] += 0.2
    gaze[790:] += 0.05
    time[1050:] += 3.0
    gaze[1050:] -= 0.1
    np.testing.assert_allclose(measures(time, gaze)[0], ONSETS, atol=0.008)


def test_stamps_rounded_to_milliseconds_give_the_true_rate():
    time, gaze = recording(120)
    assert detect_saccades(np.round(time, 3), gaze).rate == pytest.approx(120, abs=0.1)


@pytest.mark.parametrize("value", [0.0, np.nan])
def test_a_still_or_unseen_eye_has_none(value):
    assert detect_saccades(np.arange(100) / 500, np.full((100, 2), value)).saccades == []
