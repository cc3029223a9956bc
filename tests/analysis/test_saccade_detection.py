"""Raised-cosine saccades, whose peak speed is 2 A / T, in noise."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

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


@settings(max_examples=60)
@given(
    rate=st.sampled_from([120, 500, 1000]),
    losses=st.lists(st.tuples(st.floats(0, 2.3), st.floats(0.001, 0.12)), max_size=12),
    rows_are_missing=st.booleans(),
)
def test_dropouts_lose_only_the_saccades_near_them(rate, losses, rows_are_missing):
    time, gaze = recording(rate)
    is_clear = np.ones(len(ONSETS), bool)
    for start, length in losses:
        gaze[(time >= start) & (time < start + length)] = np.nan
        is_clear &= (start > ONSETS + DURATIONS + 0.08) | (start + length < ONSETS - 0.08)
    kept = np.isfinite(gaze[:, 0]) | (not rows_are_missing)
    found = detect_saccades(time[kept], gaze[kept]).saccades
    nearest = [int(np.abs(ONSETS - saccade.onset).argmin()) for saccade in found]
    assert set(np.flatnonzero(is_clear)) <= set(nearest)
    assert len(set(nearest)) == len(nearest)
    for index, saccade in zip(nearest, found, strict=True):
        assert np.degrees(saccade.amplitude) == pytest.approx(abs(AMPLITUDES[index]), rel=0.08)
        assert np.isfinite([saccade.duration, saccade.peak_speed, *saccade.profile_speed]).all()


def test_a_pause_between_trials_is_not_a_blink():
    time, gaze = recording(500)
    end = np.searchsorted(time, ONSETS[1] + DURATIONS[1] + 0.025)
    paused = np.where(np.arange(len(time)) < end, time, time + 2)
    assert len(detect_saccades(paused, gaze).saccades) == 4
    gaze[end : end + 40] = np.nan
    found = detect_saccades(time, gaze)
    assert (len(found.saccades), found.dropped) == (3, {"blink": 1})


def test_each_dropped_candidate_has_its_reason():
    time, gaze = recording(500)
    gaze[660:668] = np.nan  # 16 ms, inside the third saccade.
    gaze[300:, 0] += np.radians(np.minimum(np.arange(len(time) - 300) * 0.1, 0.6))
    gaze[1050:] += 0.05
    found = detect_saccades(time, gaze)
    assert len(found.saccades) == 3
    assert found.dropped == {"lost_data": 1, "small": 1, "impossible": 1}


def test_two_cameras_that_take_turns_give_their_joint_rate():
    time, gaze = recording(1200)
    taken = np.isin(np.arange(len(time)) % 10, [0, 1])
    found = detect_saccades(time[taken], gaze[taken])
    assert found.rate == pytest.approx(240, abs=1)
    amplitudes = np.degrees([saccade.amplitude for saccade in found.saccades])
    np.testing.assert_allclose(amplitudes, np.abs(AMPLITUDES), rtol=0.06)


def test_stamps_rounded_to_milliseconds_give_the_true_rate():
    time, gaze = recording(120)
    assert detect_saccades(np.round(time, 3), gaze).rate == pytest.approx(120, abs=0.1)


@pytest.mark.parametrize("value", [0.0, np.nan])
def test_a_still_or_unseen_eye_has_none(value):
    assert detect_saccades(np.arange(100) / 500, np.full((100, 2), value)).saccades == []
