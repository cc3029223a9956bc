import contextlib
import json
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

from gazelab import files, runs
from gazelab.cli.main import main
from gazelab.errors import InputError
from gazelab.experiments.sweep.plan import plan
from gazelab.experiments.sweep.results import means, write
from gazelab.experiments.sweep.settings import SweepSettings, load_sweep

HEAD = 'experiment = "stabilize"\n[settings]\nretina = "geometric"\nduration = 1\n[grid]\n'
CONTROLLERS = """
import os, pathlib, time
from gazelab.stabilization.controller import Controller

class Raises(Controller):
    def __call__(self, *args):
        raise ZeroDivisionError("on purpose")

class Crashes(Controller):
    def __call__(self, *args):
        os._exit(1)

class HangsOnce(Controller):
    def __call__(self, readings, *args):
        mark = pathlib.Path(__file__).with_name("pid")
        if readings.time > 0.5 and not mark.exists():
            mark.with_suffix(".new").write_text(str(os.getpid()))
            mark.with_suffix(".new").rename(mark)
            time.sleep(600)
        return super().__call__(readings, *args)
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    (tmp_path / "faulty.py").write_text(CONTROLLERS)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def wait_for(condition):
    deadline = time.monotonic() + 180
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@contextlib.contextmanager
def python(*arguments):
    process = subprocess.Popen([sys.executable, *arguments], stderr=subprocess.DEVNULL)
    try:
        yield process
    finally:
        process.kill()
        process.wait()


def test_failures_do_not_stop_the_rest_and_finished_runs_are_skipped(folder, read_report):
    grid = folder / "grid.toml"
    grid.write_text(HEAD + 'controller = ["faulty:Crashes", "faulty:Raises", "none"]\n')
    with pytest.raises(SystemExit, match="1"):
        main(["sweep", "grid.toml", "--workers", "1"])
    out = folder / "runs" / "grid"
    each = pd.read_csv(out / "runs.csv")
    assert each.status.tolist() == ["failed", "failed", "finished"]
    assert "crashed" in each.error[0] and "ZeroDivisionError: on purpose" in each.error[1]
    # The platform's unstabilized slip is about 25.6 deg/s a hertz, once it is up to speed.
    assert pd.read_csv(out / "results.csv").slip_deg_s_mean[2] == pytest.approx(25.6, rel=0.1)
    text = read_report(out)
    assert "on purpose" in text and "With no control" in text and "above the human range" in text

    written = (out / each.folder[2] / "trace.csv").stat().st_mtime_ns
    grid.write_text(HEAD + 'controller = ["none"]\n')
    assert main(["sweep", "grid.toml"]) == 0
    assert runs.read_summary(out)["skipped"] == 1
    assert (out / each.folder[2] / "trace.csv").stat().st_mtime_ns == written
    assert main(["sweep", str(out / "config.toml"), "--out", str(out)]) == 0
    assert main(["sweep", "grid.toml", "--seed", "5"]) == 2  # It would drop a result.


def test_a_cluster_finishes_the_run_of_a_worker_that_is_killed(folder):
    pytest.importorskip("distributed")
    (folder / "grid.toml").write_text(HEAD + 'controller = ["faulty:HangsOnce", "none"]\n')
    local = ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"]
    local += ["--scheduler-file", "scheduler.json"]
    worker = ["-m", "dask", "worker", *local, "--no-nanny", "--nthreads", "1"]
    worker += ["--local-directory", str(folder)]
    with (
        ThreadPoolExecutor(1) as thread,
        python("-m", "dask", "scheduler", *local, "--port", "0"),
        python(*worker) as first,
        python(*worker) as second,
    ):
        contact = folder / "scheduler.json"
        wait_for(lambda: contact.exists() and contact.read_text().endswith("}"))
        address = json.loads(contact.read_text())["address"]
        sweep = thread.submit(main, ["sweep", "grid.toml", "--scheduler", address, "--out", "out"])
        wait_for(lambda: (folder / "pid").exists() or sweep.done())
        {first.pid: first, second.pid: second}[int((folder / "pid").read_text())].kill()
        assert sweep.result(180) == 0
    table = pd.read_csv(folder / "out" / "results.csv")
    assert table.finished_runs.tolist() == [1, 1]
    assert table.slip_deg_s_mean[0] == table.slip_deg_s_mean[1]


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_ctrl_c_ends_the_workers_too(folder):
    (folder / "grid.toml").write_text(HEAD + 'controller = ["faulty:HangsOnce"]\n')
    program = (
        "import signal, sys; from gazelab.cli.main import main; "
        "signal.signal(signal.SIGINT, signal.default_int_handler); sys.exit(main())"
    )
    with python("-c", program, "sweep", "grid.toml") as sweep:
        wait_for((folder / "pid").exists)
        sweep.send_signal(signal.SIGINT)
        assert sweep.wait(60) == 130
    with pytest.raises(ProcessLookupError):
        os.kill(int((folder / "pid").read_text()), 0)


def test_a_training_sweep(folder, read_report):
    (folder / "grid.toml").write_text('experiment = "train"\n[settings]\nepisodes = 250\n')
    assert main(["sweep", "grid.toml", "--out", "out"]) == 0
    (run,) = (folder / "out" / "runs").iterdir()
    row = pd.read_csv(folder / "out" / "results.csv").iloc[0]
    assert row.training_s_mean == pytest.approx(runs.read_summary(run)["training_s"])
    assert row.ran_away_runs == 1 and np.isnan(row.mean_error_deg_mean)  # One round is too few.
    assert (folder / "out" / "figures" / "mean_error_deg.svg").exists()
    assert "Mean error (°)" in read_report(folder / "out")


def test_the_interval_is_students():
    keys = pd.DataFrame({"gain": [2, 2, 2, 2, 1]})
    figures = pd.DataFrame({"slip": [1.0, 2.0, 3.0, np.nan, 7.0]})
    table = means(keys, figures, figures.slip.notna())
    assert table[["gain", "finished_runs", "failed_runs"]].values.tolist() == [[2, 3, 1], [1, 1, 0]]
    assert table.slip_ci95_high[0] == pytest.approx(2 + 4.303 / np.sqrt(3), abs=1e-3)  # t table
    assert table.slip_mean[1] == 7 and np.isnan(table.slip_ci95_low[1])


def test_the_plan_covers_the_grid_with_paths_beside_the_file(tmp_path):
    (tmp_path / "base.toml").write_text('sensors = "modern"\n')
    (tmp_path / "grid.toml").write_text(
        'experiment = "stabilize"\nbase = "base.toml"\nseeds = [3, 4]\n'
        '[settings]\nload = "models.npz"\nfaults.delay_error = 1\n'
        '[grid]\nfaults.backlash_deg = [0, 1]\nreflexes = [["vor"], ["vor", "okr"]]\n'
        "frequency = [1, -1]\n"
    )
    planned = plan(load_sweep(tmp_path / "grid.toml"), tmp_path)
    valid = [one.job.settings for one in planned if one.job]
    assert len(planned) == 16 and len({one.name for one in planned if one.job}) == 8
    assert {(s.faults.backlash_deg, len(s.reflexes), s.seed) for s in valid} == {
        (backlash, reflexes, seed) for backlash in (0, 1) for reflexes in (1, 2) for seed in (3, 4)
    }
    shared = {(s.sensors, s.faults.delay_error, s.load) for s in valid}
    assert shared == {("modern", 1, tmp_path / "models.npz")}


def test_a_setting_takes_its_default_where_it_does_nothing(tmp_path):
    grid = {"rig": ["walk", "torso"], "frequency": [2], "controller": ["none", "pd"]}
    planned = plan(SweepSettings("stabilize", settings={"reflexes": ["vor"]}, grid=grid), tmp_path)
    used = [one.job.settings for one in planned]
    assert [(s.frequency, len(s.reflexes)) for s in used] == [(1, 3), (1, 1), (2, 3), (2, 1)]
    for settings in used:
        settings.check_effect()


@pytest.mark.parametrize("preset", ["sweep-controllers", "sweep-weights"])
def test_presets_are_valid(preset, tmp_path):
    assert not any(one.refusal for one in plan(load_sweep(preset), tmp_path))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"experiment": None}, "experiment ="),
        ({"grid": {"frequncy": [1]}}, "nearest valid one is 'frequency'"),
        ({"grid": {"frequency": 1}}, "must be a list"),
        ({"grid": {"seed": [1]}}, "seeds = "),
        ({"grid": {"rig": ["walk"], "frequency": [1, 2]}}, "frequency would do nothing"),
        ({"settings": {"walk": {"steps": 4}}}, "walk.steps would do nothing.*not the walk"),
        ({"seeds": 10**20}, "from 1 to 100,000"),
        ({"seeds": 10**9}, "from 1 to 100,000"),
    ],
)
def test_bad_sweeps_are_refused(changes, message, tmp_path):
    with pytest.raises(InputError, match=message):
        plan(SweepSettings(**{"experiment": "stabilize", **changes}), tmp_path)


def test_a_run_is_made_again_after_its_motion_file_has_changed(folder):
    grid = 'controller = ["none"]\nmotion = ["nod.csv"]\nforward = ["x"]\nup = ["z"]\n'
    (folder / "grid.toml").write_text(HEAD + grid)
    time_s, slips = np.arange(0, 3, 0.01), []
    for peak in (10, 30):
        pitch = peak * np.sin(4 * np.pi * time_s)
        columns = {"time_s": time_s, "gyro_x_deg_s": 0, "gyro_y_deg_s": pitch, "gyro_z_deg_s": 0}
        pd.DataFrame(columns).to_csv("nod.csv", index=False)
        assert main(["sweep", "grid.toml", "--out", "out"]) == 0
        slips.append(pd.read_csv("out/results.csv").slip_deg_s_mean[0])
        files.write_text(folder / "out/figures/thesis.pdf", "mine")
    assert slips[1] == pytest.approx(3 * slips[0], rel=0.05)
    assert (folder / "out/figures/thesis.pdf").exists()


def test_eyes_that_ran_away_are_counted_and_have_no_figures(tmp_path):
    sweep = SweepSettings("train", seeds=2, grid={"episodes": [100, 200]})
    planned = plan(sweep, tmp_path)
    for one, error in zip(planned, (None, None, None, 0.5), strict=True):
        figures = {"ran_away": error is None, "mean_error_deg": error, "clean_fraction": None}
        files.write_json(
            one.job.result / "summary.json", {"version": 1, "command": "train"} | figures
        )
    with runs.start(tmp_path, "sweep", sweep) as run:
        assert "ran away in 3" in write(run, sweep, planned, [None] * 4)
        table = pd.read_csv(run.path / "results.csv")
    assert table.ran_away_runs.tolist() == [2, 1]
    np.testing.assert_array_equal(table.mean_error_deg_mean, [np.nan, 0.5])
