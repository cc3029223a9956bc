import dataclasses
import importlib.util
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from gazelab import config, runs
from gazelab.agents.policy import load_policy
from gazelab.agents.settings import TrainSettings
from gazelab.analysis.saccade_detection import detect_saccades
from gazelab.cli.main import main
from gazelab.experiments.compare import fit
from gazelab.experiments.compare.pairing import Pair, intervals, pair_up, repeat, track

AMPLITUDES = np.array([4.0, -4, 8, -8, 12, -12, 6, -6, 10, -10, 15, -15])
SCREEN = ["--screen-px", "1000", "800", "--screen-cm", "50", "40", "--distance-cm", "60"]


def write(path, time, gaze_deg):
    noisy = gaze_deg + np.random.default_rng(0).normal(0, 0.01, gaze_deg.shape)
    pd.DataFrame({"time_s": time, "x_deg": noisy[:, 0], "y_deg": noisy[:, 1]}).to_csv(path)
    return str(path)


def saccade(duration, peak_speed):
    return SimpleNamespace(duration=duration, peak_speed=peak_speed)


def person(pace=1.0):
    """Horizontal raised-cosine saccades of 25 + 2.5 A ms, every half second."""
    time = np.arange(3300) / 500
    durations = (0.025 + 0.0025 * np.abs(AMPLITUDES)) / pace
    phase = np.clip((time[:, None] - 0.5 * np.arange(1, 13)) / durations, 0, 1)
    azimuth = (phase - np.sin(2 * np.pi * phase) / (2 * np.pi)) @ AMPLITUDES
    return time, np.column_stack([azimuth, 0 * azimuth])


def test_a_recording_in_pixels_is_tabulated_and_reported(tmp_path, read_report):
    time, gaze = person()
    x = 499.5 + 1200 * np.tan(np.radians(gaze[:, 0]))
    path, out = tmp_path / "=me<b>.csv", tmp_path / "out"
    pd.DataFrame({"time_ms": 7000 + 1000 * time, "x_px": x, "y_px": 399.5}).to_csv(path)
    assert main(["compare", str(path), "--out", str(out)]) == 2
    assert not out.exists()
    assert main(["compare", *SCREEN, str(path), "--out", str(out)]) == 0
    recorded, model = (pd.read_csv(out / f"{who}_saccades.csv") for who in ("recorded", "model"))
    np.testing.assert_allclose(recorded.onset_s, 0.5 * np.arange(1, 13), atol=0.008)
    np.testing.assert_allclose(recorded.amplitude_deg, np.abs(AMPLITUDES), rtol=0.04)
    np.testing.assert_allclose(model.amplitude_deg, recorded.amplitude_deg, rtol=0.15)
    assert recorded.file[0] == "'=me<b>.csv"
    assert "<b>.csv" not in (out / "report.html").read_text()
    assert "=me<b>.csv" in read_report(out)


def test_a_saccade_beyond_the_policys_range_is_not_paired_with_a_smaller_one():
    shipped = load_policy()
    narrow = dataclasses.replace(shipped.settings, gaze_range_deg=5.5)
    time, gaze = person()
    noisy = np.radians(gaze + np.random.default_rng(0).normal(0, 0.01, gaze.shape))
    pairs = pair_up(
        dataclasses.replace(shipped, settings=narrow), [detect_saccades(time, noisy)], 0
    )
    sizes = np.degrees([(pair.recorded.amplitude, pair.model.amplitude) for pair in pairs])
    np.testing.assert_allclose(sizes.T, [[4, 4, 8, 8, 6, 6, 10, 10]] * 2, rtol=0.15)


def test_the_model_matches_a_recording_of_itself(tmp_path):
    random = np.random.default_rng(0)
    wanted = [
        SimpleNamespace(start=0, end=heading, amplitude=size)
        for heading, size in zip(
            random.normal(size=(12, 2)), np.radians(abs(AMPLITUDES)), strict=True
        )
    ]
    time, gaze, _ = track(repeat(load_policy(), wanted, random), 250, random)
    path = write(tmp_path / "self.csv", time, np.degrees(gaze))
    assert main(["compare", path, "--out", str(tmp_path / "out")]) == 0
    summary = runs.read_summary(tmp_path / "out")
    assert summary["saccades"] == summary["model_saccades"] == 12
    assert summary["peak_velocity_ratio"] == pytest.approx(1, abs=0.03)
    assert summary["duration_ratio"] == pytest.approx(1, abs=0.03)
    low, high = summary["duration_ratio_interval"]
    assert low < summary["duration_ratio"] < high < low + 0.1


def test_the_intervals_cover_the_true_ratio_95_times_in_100():
    random = np.random.default_rng(0)
    covered = []
    for scatter in np.exp(random.normal(0, 0.2, (200, 20, 2))):
        pairs = [Pair(0, saccade(1, 1), saccade(1.3 * a, 0.8 * b)) for a, b in scatter]
        bounds = zip(intervals(pairs), (0.8, 1.3), strict=True)
        covered += [low < true < high for (low, high), true in bounds]
    assert np.mean(covered) == pytest.approx(0.95, abs=0.03)


def test_the_verdict_counts_what_was_dropped_and_the_config_repeats_it(tmp_path, capsys):
    time, gaze = person()
    gaze[490:498] = gaze[1030:1100] = np.nan
    path = tmp_path / "bare.txt"
    np.savetxt(path, np.column_stack([1000 * time, gaze]))
    flags = ["--columns", "1", "2", "3", "--time-unit", "ms", "--gaze-unit", "deg"]
    assert main(["compare", str(path), *flags, "--out", str(tmp_path / "a")]) == 0
    said = " ".join(capsys.readouterr().out.split())
    assert "10 saccades" in said
    assert "2 candidates were dropped: 1 touched lost data" in said
    assert "95% interval" in said
    again = ["--config", str(tmp_path / "a" / "config.toml"), "--out", str(tmp_path / "b")]
    assert main(["compare", *again]) == 0
    assert runs.read_summary(tmp_path / "b")["dropped_candidates"]["blink"] == 1


def test_a_recording_without_saccades_is_reported_but_not_fitted(tmp_path, capsys):
    path = write(tmp_path / "still.csv", np.arange(500) / 500, np.ones((500, 2)))
    assert main(["compare", path, "--fit", "--out", str(tmp_path / "out")]) == 2
    assert main(["compare", path, "--out", str(tmp_path / "out")]) == 0
    assert "No saccade" in capsys.readouterr().out
    assert "peak_velocity_deg_s" in pd.read_csv(tmp_path / "out" / "recorded_saccades.csv")


def test_fit_lowers_the_energy_weight_for_a_fast_person(tmp_path, monkeypatch, read_report):
    """With a stand-in for the search's choice, since so short a training learns nothing."""
    monkeypatch.setattr(fit, "best", lambda candidates: candidates[-1])
    path, out = write(tmp_path / "fast.csv", *person(pace=1.6)), tmp_path / "out"
    effort = ["--search.candidates", "1", "--search.episodes", "500"]
    assert main(["compare", path, "--fit", *effort, "--out", str(out)]) == 0
    fitted, shipped = config.load(TrainSettings, out / "fitted.toml"), load_policy().settings
    assert fitted.weights.energy < shipped.weights.energy / 2
    assert dataclasses.replace(fitted, weights=shipped.weights) == shipped
    assert load_policy(out).settings == fitted
    assert "Peak speed, model / recorded" in read_report(out)


@pytest.mark.parametrize("exponent", [0.18, 0.25, 0.33])
def test_the_search_finds_the_weight_of_an_eye_that_follows_a_power_law(monkeypatch, exponent):
    shipped = load_policy()
    true = shipped.settings.weights.energy * 5

    def paired(policy, *_):
        slower = (policy.settings.weights.energy / true) ** exponent
        return [Pair(0, saccade(1, 1), saccade(slower, 1 / slower))] * 10

    def retrained(policy, energy, *_):
        settings = config.updated(policy.settings, {"weights": {"energy": energy}})
        return dataclasses.replace(policy, settings=settings)

    monkeypatch.setattr(fit, "pair_up", paired)
    monkeypatch.setattr(fit, "retrained", retrained)
    found = fit.search(fit.Candidate(shipped, paired(shipped)), [], fit.SearchSettings(), 0)
    assert fit.best(found).policy.settings.weights.energy == pytest.approx(true, rel=0.06)


def test_a_missing_extra_is_named(monkeypatch, capsys):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    assert main(["compare", "gaze.csv"]) == 2
    assert ".[compare]" in capsys.readouterr().err
