import dataclasses
import json
import shlex
import subprocess
import sys

import h5py
import imageio.v2 as imageio
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from gazelab import config, rotations
from gazelab.agents.policy import load_policy
from gazelab.agents.settings import TrainSettings
from gazelab.analysis.main_sequence import HUMAN_PEAK_DEG_S
from gazelab.cli.main import main
from gazelab.envs.saccade import goals, trial
from gazelab.experiments import saccade_criteria, saccade_laws
from gazelab.experiments.reproduce_saccades import trainings
from gazelab.experiments.reproduce_saccades.paper import FINDINGS
from gazelab.experiments.reproduce_saccades.settings import SaccadeReproductionSettings
from gazelab.models.eye.geometry import out_of_orbit

SMALL_FILM = shlex.split("--film.width 201 --film.height 120 --film.speed 1 --film-count 2")


@pytest.fixture
def targets(tmp_path):
    (tmp_path / "t.csv").write_text("azimuth_deg,elevation_deg\n10,0\n-5,12\n20,-20\n")
    return str(tmp_path / "t.csv")


def evaluate(out, *flags):
    assert main(["evaluate", "--out", str(out), *map(str, flags)]) == 0
    return pd.read_csv(out / "saccades.csv")


def test_the_table_follows_from_the_traces(tmp_path, targets):
    table = evaluate(tmp_path, "--targets", targets)
    with h5py.File(tmp_path / "traces.h5") as file:
        quat = file["quat"][:]
        assert file["command"].shape == file["tension_n"].shape == (3, 401, 6)
        assert file["time_s"][-1] == pytest.approx(0.4)
    gaze = np.degrees(rotations.gaze_angles(quat))
    assert_allclose(gaze[:, -1], [[10, 0], [-5, 12], [20, -20]], atol=0.6)
    assert_allclose(gaze[:, 0], [[0, 0], *gaze[:-1, -1]], atol=0.06)
    speed = np.degrees(np.linalg.norm(rotations.angular_velocity(quat, 0.001), axis=-1))
    assert_allclose(table["peak_velocity_deg_s"], speed.max(axis=1), rtol=1e-6)
    assert_allclose(table["amplitude_deg"], [10, 19.1, 40.2], atol=0.5)


def test_from_origin_repeats_and_its_config_repeats_the_run(tmp_path, targets):
    (tmp_path / "noisy.toml").write_text("noise.multiplicative = 0.2")
    flags = [
        "--targets",
        targets,
        "--from-origin",
        "--repeats",
        2,
        "--config",
        tmp_path / "noisy.toml",
    ]
    table = evaluate(tmp_path / "a", *flags)
    assert table["target"].tolist() == [1, 2, 3, 1, 2, 3]
    assert_allclose(table["start_azimuth_deg"], 0, atol=1e-9)
    assert table["error_deg"].nunique() == 6
    assert evaluate(tmp_path / "b", "--config", tmp_path / "a" / "config.toml").equals(table)


def test_another_plant_is_named(tmp_path, targets, capsys):
    (tmp_path / "eye.toml").write_text("eye.damping_nms_rad = 0.002")
    evaluate(tmp_path / "run", "--targets", targets, "--config", tmp_path / "eye.toml")
    assert "another eye. This one differs in the orbit's damping" in capsys.readouterr().out


def test_an_unreachable_target_is_refused_by_row_and_nothing_is_written(tmp_path, capsys):
    (tmp_path / "t.csv").write_text("azimuth_deg,elevation_deg\n10,0\n80,0\n")
    assert (
        main(["evaluate", "--targets", str(tmp_path / "t.csv"), "--out", str(tmp_path / "run")])
        == 2
    )
    assert "row 2 (line 3)" in capsys.readouterr().err
    assert not (tmp_path / "run").exists()


def test_a_policy_file_cannot_run_code(tmp_path, targets):
    (tmp_path / "code.py").write_text("raise SystemExit('ran')")
    policy = load_policy()
    term = {"function": "f", "weight": 1, "file": tmp_path / "code.py"}
    settings = config.updated(policy.settings, {"costs": {"theirs": term}})
    dataclasses.replace(policy, settings=settings).save(tmp_path / "p.npz")
    assert "theirs_cost" not in evaluate(
        tmp_path / "run", "--policy", tmp_path / "p.npz", "--targets", targets
    )


def test_filming_changes_no_result_and_record_leaves_the_run_alone(tmp_path, targets):
    plain = evaluate(tmp_path / "plain", "--targets", targets)
    assert evaluate(tmp_path / "filmed", "--targets", targets, "--video", *SMALL_FILM).equals(plain)
    with imageio.get_reader(tmp_path / "filmed" / "video.mp4") as film:
        meta = film.get_meta_data()
        assert (meta["codec"], meta["pix_fmt"][:7], meta["size"]) == ("h264", "yuv420p", (202, 120))
        assert np.abs(film.get_data(0).astype(int) - film.get_data(4)).max() > 100

    def state():
        return {path: path.stat().st_mtime_ns for path in (tmp_path / "plain").rglob("*")}

    before, out = state(), tmp_path / "film"
    assert (
        main(
            [
                "record",
                str(tmp_path / "plain"),
                "--film.format",
                "gif",
                *SMALL_FILM,
                "--out",
                str(out),
            ]
        )
        == 0
    )
    frames = imageio.mimread(out / "video.gif")
    assert len(frames) == np.ceil((plain["duration_ms"][:2] + 25).sum() * 0.03)
    assert state() == before


def test_evaluating_needs_neither_torch_nor_gl(tmp_path):
    code = (
        "import os, sys; os.environ['MUJOCO_GL'] = 'disable'; from gazelab.cli.main import main; "
        f"assert main(['evaluate', '--count', '3', '--out', r'{tmp_path}']) == 0; "
        "assert 'torch' not in sys.modules; assert main(['doctor']) == 2"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    assert "apt-get install" in done.stderr


def test_the_shipped_policy_has_its_config_and_shows_the_laws(tmp_path, read_report):
    policy = load_policy()
    assert policy.settings == config.load(TrainSettings, "shipped-policy")
    assert main(["reproduce", "saccades", "--quick", "--seed", "7", "--out", str(tmp_path)]) == 0
    figures = json.loads((tmp_path / "summary.json").read_text())["shipped"]
    assert figures.keys() - {"ran_away"} == set(saccade_laws.BATTERY_FIGURES)
    assert figures["mean_error_deg"] < 0.2
    assert figures["clean_fraction"] >= 0.99
    assert figures["listing_fitted_sd_deg"] < 1
    assert all(
        target.met(figures) for target in saccade_criteria.CRITERIA if "Median" in target.name
    )
    text = read_report(tmp_path)
    assert "scale is calibrated" in text and "more accurate than people" in text
    assert ("peak speed is above the human range" in text) == any(
        figures[f"peak_{at}deg_deg_s"] > mean + 2 * sd
        for at, (mean, sd) in HUMAN_PEAK_DEG_S.items()
    )


@pytest.mark.parametrize("flags", [[], ["--repeats", 3, "--video", *SMALL_FILM]])
def test_an_eye_that_ran_away_has_no_figures(tmp_path, wild_policy, capsys, flags, read_report):
    table = evaluate(tmp_path, "--policy", wild_policy, *flags)
    assert "ran away" in capsys.readouterr().out and "ran away" in read_report(tmp_path)
    summary = json.loads((tmp_path / "summary.json").read_text())
    assert summary["ran_away"] is True
    assert all(summary[name] is None for name in saccade_laws.TABLE_FIGURES)
    with h5py.File(tmp_path / "traces.h5") as file:
        assert len(file["quat"]) == len(table) == summary["saccades"] < 100
        lost = out_of_orbit(file["quat"][:]).any(axis=1)
    assert np.flatnonzero(lost).tolist() == [len(table) - 1]


@pytest.mark.parametrize(("episodes", "ran_away"), [(1, True), (500, False)])
def test_the_shortest_trainings_are_reported(
    tmp_path, monkeypatch, episodes, ran_away, read_report
):
    """The first policy winds its tendons up, and the second lets them all go slack."""
    if not ran_away:  # A slack eye is slow to settle, so the report gets fewer saccades.
        chained = goals.chained_targets
        monkeypatch.setattr(saccade_laws, "DONDERS_PATHS", 10)
        monkeypatch.setattr(
            goals, "chained_targets", lambda random, n, **axes: chained(random, min(n, 25), **axes)
        )
    assert main(["train", "--episodes", str(episodes), "--out", str(tmp_path)]) == 0
    summary = json.loads((tmp_path / "summary.json").read_text())
    assert summary["ran_away"] is ran_away
    assert (summary["mean_error_deg"] is None) == ran_away
    assert load_policy(tmp_path).episodes >= episodes
    assert ("ran away" if ran_away else "less accurate than people") in read_report(tmp_path)


def test_a_finding_says_that_an_eye_ran_away():
    finding = next(f for f in FINDINGS if f.against == "reference")
    good = dict.fromkeys(saccade_laws.BATTERY_FIGURES, 1.0)
    lost = dict.fromkeys(good, np.nan) | {"ran_away": True}
    results = {"reference": [good, lost], finding.training: [good, good]}
    assert (finding.row(results)["Ours"], finding.row(results)["Reproduced"]) == ("ran away", False)
    assert "ran away" in finding.reason(results)
    assert {row["eye"] for row in saccade_criteria.scorecard({"eye": lost})} == {"ran away"}


def test_the_grid_and_the_large_saccades_are_what_single_eyes_do():
    policy = load_policy()
    battery = saccade_laws.run_battery(policy, policy.settings, seed=3)
    figures, random = saccade_laws.battery_figures(battery), np.random.default_rng(0)
    gaze = np.degrees(rotations.gaze_angles(battery.grid)).mean(axis=1)
    assert_allclose(gaze, saccade_laws.DONDERS_GRID_DEG, atol=0.3)

    worst = np.radians(saccade_laws.DONDERS_GRID_DEG[battery.donders_sd_deg.argmax()])
    columns = ("goal_azimuth_deg", "goal_elevation_deg")
    paths = np.radians([np.column_stack([s.table[c] for c in columns]) for s in battery.paths])
    paths[-1] = worst
    *_, last = trial.follow(policy, policy.settings, paths, random)
    again = last.table["torsion_400ms_deg"].std()
    assert figures["donders_sd_deg"] < figures["donders_worst_sd_deg"] == pytest.approx(again, 0.1)

    across = np.radians([[-21, -21], [21, 21], [-21, 21], [21, -21], [-30, 0], [30, 0]])
    table = trial.joined(trial.visit(policy, policy.settings, across, random)).table
    assert figures["peak_60deg_deg_s"] == pytest.approx(
        table["peak_velocity_deg_s"][1::2].mean(), 0.1
    )


def test_the_reproduction_trains_the_shipped_policy_and_varies_it(tmp_path):
    plan = trainings.from_scratch(SaccadeReproductionSettings(), tmp_path)
    assert plan["default"][0].settings == load_policy().settings
    start = plan["default"][1]
    varied = trainings.continued([start], 500, tmp_path)["duration-10"][0].settings
    assert (varied.start_from, varied.seed, varied.weights.duration) == (start.folder, 1, 10)
    assert (varied.learner, varied.sac.critic) == ("paper", "structured")
