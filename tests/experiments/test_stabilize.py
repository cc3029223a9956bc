import json
import shutil
from pathlib import Path

import imageio.v2 as imageio
import numpy as np
import pandas as pd
import pytest

from gazelab import config
from gazelab.cli.main import main
from gazelab.errors import InputError
from gazelab.experiments.stabilize import unstabilized
from gazelab.experiments.stabilize.run import film_run
from gazelab.experiments.stabilize.settings import StabilizeSettings
from gazelab.reporting.settings import FilmSettings
from gazelab.stabilization.controller import HoldStill

KEPT_RUN = Path(__file__).parents[1] / "fixtures" / "stabilize_run"
SMALL_FILM = ["--video", "--film.width", "320", "--film.height", "180", "--film.fps", "5"]


def stabilize(out, *flags):
    assert main(["stabilize", "--out", str(out), *map(str, flags)]) == 0
    return json.loads((out / "summary.json").read_text())


def test_cerebellar_learns_to_steady_the_rendered_camera(tmp_path, read_report):
    summary = stabilize(tmp_path, "--controller", "cerebellar")
    trace = pd.read_csv(tmp_path / "trace.csv")
    last = trace[trace.time_s >= 9]
    slip = np.sqrt(np.mean(np.diff(last.true_u_deg) ** 2 + np.diff(last.true_v_deg) ** 2)) / 0.01
    assert summary["slip_deg_s"] == pytest.approx(slip, rel=1e-4)
    assert slip < 4 and summary["unstabilized_slip_deg_s"] > 25
    assert np.hypot(last.u_deg - last.true_u_deg, last.v_deg - last.true_v_deg).pow(2).mean() < 0.01
    assert last.vcr_lwpr_pitch_deg_s.std() > last.vcr_pd_pitch_deg_s.std()
    assert f"{slip:.2f}" in read_report(tmp_path)


def test_config_repeats_a_run_and_filming_changes_nothing(tmp_path):
    stabilize(
        tmp_path / "a", "--rig", "walk", "--duration", 2, "--retina", "geometric", "--seed", 7
    )
    stabilize(tmp_path / "b", "--config", tmp_path / "a" / "config.toml", *SMALL_FILM)
    assert (tmp_path / "a/trace.csv").read_bytes() == (tmp_path / "b/trace.csv").read_bytes()
    frames = imageio.mimread(tmp_path / "b" / "video.mp4")
    assert np.shape(frames) == (10, 180, 320, 3)
    assert np.abs(frames[0][20:, :120].astype(int) - frames[-1][20:, :120]).mean() > 2


def test_saved_models_help_from_the_first_second(tmp_path):
    flags = ["--retina", "geometric", "--duration"]
    models = tmp_path / "models.npz"
    stabilize(tmp_path / "learn", *flags, 10, "--save", models)
    fresh = stabilize(tmp_path / "fresh", *flags, 2, "--freeze")
    loaded = stabilize(tmp_path / "loaded", *flags, 2, "--freeze", "--load", models)
    assert loaded["slip_deg_s"] < 0.7 * fresh["slip_deg_s"]


def test_the_papers_presets_are_distinct_trials_of_its_controller():
    presets = [config.load(StabilizeSettings, path) for path in config.PRESETS.glob("vannucci-*")]
    assert {preset.controller for preset in presets} == {"cerebellar"}
    assert len(set(map(repr, presets))) == 6


def test_a_users_controller_is_scored(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "examples")
    flags = ["--retina", "geometric", "--sensors", "modern", "--duration", 6]
    summary = stabilize(tmp_path, "--controller", "own_controller:GyroToEyes", *flags)
    assert summary["slip_deg_s"] < 0.3 * summary["unstabilized_slip_deg_s"]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--frequency nan", "frequency"),
        ("--duration 0", "duration"),
        ("--controller best", "predictive"),
        ("--head robot.toml", "robot.toml"),
        ("--rate 100", "--motion"),
        ("--rig walk --schedule random", "--schedule"),
        ("--rig walk --frequency 5", "--frequency would do nothing"),
        ("--schedule random --frequency 5", "--frequency would do nothing"),
        ("--walk.steps 3", "--walk.steps would do nothing"),
        ("--faults.passing frozen-imu --faults.start-s 20", "the trial ends at 14 s"),
        ("--faults.passing frozen-imu --rig walk --walk.steps 3", "the trial ends at"),
        ("--faults.start-s 2", "--faults.passing names no fault"),
        ("--controller none --gains bogus 1", "--gains would do nothing"),
        ("--controller pd --lesion", "--lesion would do nothing"),
        ("--film.fps 5", "there is no --video"),
        ("--controller none --save new.npz", "no internal models"),
        ("--save mine.npz", "--overwrite"),
        ("--load mine.npz", "mine.npz"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(
    tmp_path, monkeypatch, capsys, flags, cause
):
    monkeypatch.chdir(tmp_path)
    Path("mine.npz").write_text("mine")
    assert main(["stabilize", "--retina", "geometric", *flags.split()]) == 2
    assert cause in capsys.readouterr().err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_a_kept_run_is_filmed_in_slow_motion_and_left_as_it_was(tmp_path):
    before = {path: path.read_bytes() for path in KEPT_RUN.iterdir()}
    film_run(KEPT_RUN, tmp_path / "film.gif", FilmSettings("gif", 256, 144, fps=10, speed=0.05))
    assert len(imageio.mimread(tmp_path / "film.gif")) == 20
    assert before == {path: path.read_bytes() for path in KEPT_RUN.iterdir()}


def test_a_truncated_trace_is_refused(tmp_path):
    run = shutil.copytree(KEPT_RUN, tmp_path / "run")
    (run / "trace.csv").write_bytes((run / "trace.csv").read_bytes()[:-100])
    with pytest.raises(InputError, match="damaged"):
        film_run(run, tmp_path / "film.mp4", FilmSettings())


def test_a_stored_config_runs_with_the_defaults_that_do_nothing(tmp_path):
    flags = ["--rig", "walk", "--controller", "none", "--duration", 1, "--retina", "geometric"]
    first = stabilize(tmp_path / "a", *flags)
    assert "start_s = 7.0" in (tmp_path / "a" / "config.toml").read_text()
    assert stabilize(tmp_path / "b", "--config", tmp_path / "a" / "config.toml") == first


def test_idle_settings_can_be_set_back_to_their_defaults():
    idle = {"frequency": 3, "lesion": True, "faults": {"start_s": 1, "dropped_frames": 0.5}}
    kept = {"rig": "walk", "controller": "pd", "faults": {"dropped_frames": 0.5}}
    settings = config.updated(StabilizeSettings(), {**kept, **idle})
    assert settings.without_idle() == config.updated(StabilizeSettings(), kept)


@pytest.mark.parametrize(("turn", "shake", "has_verdict"), [(60, 0.5, False), (3, 30, True)])
def test_a_replay_that_lost_most_of_its_motion_gets_no_verdict(tmp_path, turn, shake, has_verdict):
    time = np.arange(0, 10, 0.01)
    rates = {"x": 0 * time, "y": shake * np.sin(4 * np.pi * time), "z": turn + 0 * time}
    table = pd.DataFrame({"time_s": time, **{f"gyro_{a}_deg_s": r for a, r in rates.items()}})
    table.to_csv(tmp_path / "turn.csv", index=False)
    flags = ["--motion", tmp_path / "turn.csv", "--forward", "x", "--retina", "geometric"]
    summary = stabilize(tmp_path / "run", *flags, "--sensors", "modern")
    removed = 1 - shake / np.sqrt(shake**2 + 2 * turn**2)
    assert summary["motion"]["removed_share"] == pytest.approx(removed, abs=0.005)
    assert f"{removed:.0%} of" in summary["verdict"]
    assert ("clear vision" in summary["verdict"]) == has_verdict


@pytest.mark.parametrize("dropped", [1, 0.4])
def test_a_frame_that_never_arrives_does_not_show_the_target(tmp_path, dropped):
    flags = ["--retina", "geometric", "--sensors", "modern", "--duration", 8]
    summary = stabilize(tmp_path, *flags, "--faults.dropped-frames", dropped)
    assert summary["target_in_view"] == pytest.approx(1 - dropped, abs=0.06)
    assert summary["slip_deg_s"] < 4 and "seen for only" in summary["verdict"]
    assert ("clear vision" in summary["verdict"]) == (dropped < 1)


@pytest.mark.parametrize(("name", "is_worse"), [("jacobian", True), ("none", False)])
def test_the_verdict_says_when_a_controller_does_harm(tmp_path, name, is_worse):
    flags = ["--retina", "geometric", "--duration", 3, "--frequency", 3, "--controller", name]
    assert ("worse than no control" in stabilize(tmp_path, *flags)["verdict"]) == is_worse


def test_jumps_are_not_slip(tmp_path):
    flags = ["--retina", "geometric", "--controller", "none", "--frequency", 0, "--duration", 4]
    summary = stabilize(tmp_path, *flags, "--target-motion", "jumping")
    assert summary["gaze_shifts"]["jumps"] >= 2
    assert summary["slip_deg_s"] < 0.01 and summary["unstabilized_slip_deg_s"] < 0.01


def test_spells_of_bad_health_are_told_in_the_verdict_the_summary_and_the_report(
    tmp_path, monkeypatch
):
    def health(self):
        return "<no> gyro" if 0.5 <= self.time < 0.75 else "ok"

    def call(self, readings, goal, learn):
        self.time = readings.time + 1e-6
        return np.zeros(6)

    monkeypatch.setattr(HoldStill, "health", property(health))
    monkeypatch.setattr(HoldStill, "__call__", call)
    summary = stabilize(tmp_path, "--controller", "none", "--retina", "geometric", "--duration", 1)
    assert summary["health"] == [{"start_s": 0.5, "end_s": 0.75, "reason": "<no> gyro"}]
    assert summary["unhealthy_s"] == pytest.approx(0.25)
    assert 'not ok for 0.25 s from 0.50 to 0.75 s: "<no> gyro". It was ok' in summary["verdict"]
    assert "&lt;no&gt; gyro</td>" in (tmp_path / "report.html").read_text("utf-8")


def test_a_second_core_measures_the_same_slip_with_no_control(tmp_path, monkeypatch):
    flags = ["--rig", "walk", "--retina", "geometric", "--duration", 2, "--controller", "none"]
    alone = stabilize(tmp_path / "alone", *flags)
    monkeypatch.setattr(unstabilized, "LEAST_DURATION", 0)
    monkeypatch.setattr(unstabilized, "has_spare_core", lambda: True)
    monkeypatch.setattr(unstabilized, "measure_unstabilized", None)  # The other process has it.
    helped = stabilize(tmp_path / "helped", *flags)
    assert helped["unstabilized_slip_deg_s"] == alone["unstabilized_slip_deg_s"] > 1
