import dataclasses
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from gazelab import jobs
from gazelab.errors import InputError
from gazelab.jobs import key as keys
from gazelab.jobs import worker

WORK = """
import dataclasses, os, pathlib, time

@dataclasses.dataclass(frozen=True)
class Order:
    action: str
    source: pathlib.Path | None = None

def work(order, result):
    if order.action == "crash":
        time.sleep(0.1)
        os._exit(1)
    if order.action == "edit":
        order.source.write_text("edited")
    if order.action.startswith("hang"):
        pathlib.Path(f"{os.getpid()}.began").touch()
        try:
            time.sleep(600)
        except KeyboardInterrupt:
            time.sleep(0.2 * len(order.action) - 0.8)  # One job saves later than the other.
            pathlib.Path(f"{os.getpid()}.saved").touch()
            raise
    time.sleep(0.3)
    result.write_text(order.action)
"""


@pytest.fixture(autouse=True)
def orders(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    Path("orders.py").write_text(WORK)
    return __import__("orders")


def test_a_crash_fails_only_its_job_and_results_are_reused(orders):
    Path("input").write_text("first")
    actions = [orders.Order("a"), orders.Order("crash"), orders.Order("edit", Path("input"))]
    planned = [jobs.Job(orders.work, order, Path("cache"), "{key}") for order in actions]
    with jobs.Workers(2) as pool:
        failures = {job.settings.action: error for job, error in pool.attempt(planned, "job")}
        assert not list(pool.attempt(planned[:1], "job"))
    assert failures["a"] is None and planned[0].result.read_text() == "a"
    assert "crashed" in str(failures["crash"]) and "changed meanwhile" in str(failures["edit"])
    assert [job.is_done for job in planned] == [True, False, False]


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_jobs_save_themselves_and_no_process_outlives_the_command(number):
    program = (
        "import signal, pathlib, orders; from gazelab import jobs\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "with jobs.Workers(2) as pool: pool.complete([jobs.Job(orders.work, orders.Order(action), "
        "pathlib.Path(), '{key}') for action in ('hang', 'hang on', 'hang 3')], 'job')"
    )
    with subprocess.Popen([sys.executable, "-c", program], stderr=subprocess.DEVNULL) as command:
        while len(list(Path().glob("*.began"))) < 2:
            assert command.poll() is None
            time.sleep(0.05)
        children = psutil.Process(command.pid).children(recursive=True)
        os.kill(command.pid, number)
    deadline = time.monotonic() + 20
    while any(child.is_running() and child.status() != "zombie" for child in children):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    assert len(list(Path().glob("*.saved"))) == 2


@dataclasses.dataclass(frozen=True)
class Inputs:
    controller: str = "own_controller:Mine"
    policy: Path = Path("training")
    tables: tuple = (
        {"cost": Path("costs/cost.py")},
        Path("head.toml"),
        Path("sub-1/sub-1_motion.tsv"),
    )
    save: Path = Path("saved.npz")


FILES = {
    "own_controller.py": "import numpy\nfrom own_filters.low import cutoff\n",
    "own_filters/low.py": "cutoff = 1\n",
    "training/policy.npz": "",
    "costs/cost.py": "import own_weights\n",
    "costs/own_weights.py": "",
    "head.toml": 'model = "robot/robot.xml"\n',
    "robot/robot.xml": '<mujoco><compiler meshdir="m"/><include file="eye.xml"/></mujoco>',
    "robot/eye.xml": '<mujoco><mesh file="ball.stl"/></mujoco>',
    "robot/m/ball.stl": "",
    "sub-1/sub-1_motion.tsv": "",
    "sub-1/sub-1_channels.tsv": "",
    "motion.json": "",
}


def test_the_key_changes_with_each_input_and_with_nothing_else():
    for name, text in FILES.items():
        Path(name).parent.mkdir(exist_ok=True, parents=True)
        Path(name).write_text(text)
    key = jobs.cache_key(Inputs())
    for name, text in FILES.items():
        Path(name).write_text(text + "\n")
        assert jobs.cache_key(Inputs()) != key, name
        Path(name).write_text(text)
    for name in ("saved.npz", "training/notes.txt", "unused.py", "sub-2_motion.json"):
        Path(name).write_text("other")
    assert jobs.cache_key(Inputs()) == key


def test_the_key_changes_with_any_file_of_gazelab(monkeypatch):
    monkeypatch.setattr(keys, "_PACKAGE", Path("package"))
    monkeypatch.setattr(keys, "gazelab_digest", keys.gazelab_digest.__wrapped__)
    seen = {jobs.cache_key(Inputs())}
    for name in ("rotations.py", "models/eye.xml", "agents/policy.npz", "__pycache__/a.pyc"):
        Path("package", name).parent.mkdir(exist_ok=True, parents=True)
        Path("package", name).touch()
        seen.add(jobs.cache_key(Inputs()))
    assert len(seen) == 4


def test_a_worker_that_outlives_an_edit_runs_the_new_code():
    def work(settings, result):
        result.write_text(__import__("own_controller").answer)

    for answer in ("old", "newer"):
        Path("own_controller.py").write_text(f"answer = {answer!r}")
        job = jobs.Job(work, Inputs(), Path(), "{key}")
        worker.do_job(job.work, job.settings, job.result, keys.gazelab_digest())
        assert job.result.read_text() == answer
    with pytest.raises(InputError, match="another gazelab"):
        worker.do_job(job.work, job.settings, job.result, "another digest")
    with pytest.raises(InputError, match="storage that all workers share"):
        worker.do_job(job.work, job.settings, Path("unshared/result"), keys.gazelab_digest())
