import json
import shlex
import shutil
import signal
import subprocess
import sys
import time

import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from gazelab import config
from gazelab.agents.policy import load_policy
from gazelab.agents.settings import defaults_of
from gazelab.cli.main import main
from gazelab.experiments.train import run as train
from gazelab.models.eye.elastic import ElasticLaw

SMALL = shlex.split(
    "--episodes 1500 --seed 3 --sac.eyes 20 --sac.hidden-size 16 --sac.batch-size 32"
)
OFTEN = (
    "import sys; from gazelab.experiments.train import run; from gazelab.cli.main import main; "
    "run.CHECKPOINT_EVERY_S = 0; sys.exit(main())"
)


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    out = tmp_path_factory.mktemp("train")
    assert main(["train", *SMALL, "--out", str(out)]) == 0
    return out


def test_a_run_holds_what_the_docs_say_and_is_kept(finished, capsys):
    assert len(pd.read_csv(finished / "progress.csv")) == 75
    assert list(finished.glob("tensorboard/events.*"))
    assert json.loads((finished / "summary.json").read_text())["episodes"] == 1500
    before = (finished / "policy.npz").stat().st_mtime_ns
    assert main(["train", "--resume", "--out", str(finished)]) == 0
    assert main(["train", *SMALL, "--out", str(finished)]) == 2
    assert main(["train", "--resume", "--seed", "4", "--out", str(finished)]) == 2
    assert "another seed" in capsys.readouterr().err
    assert (finished / "policy.npz").stat().st_mtime_ns == before


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
def test_a_stopped_run_resumes_to_the_same_policy(finished, tmp_path, number):
    command = [sys.executable, "-c", OFTEN, "train", *SMALL, "--out", str(tmp_path)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        while not (tmp_path / "checkpoint.npz").exists():
            assert process.poll() is None
            time.sleep(0.005)
        process.send_signal(number)
        assert number == signal.SIGKILL or "--resume" in process.stderr.read()
    assert not (tmp_path / "policy.npz").exists()
    assert main(["train", *SMALL, "--out", str(tmp_path)]) == 2
    assert main(["train", "--resume", "--out", str(tmp_path)]) == 0
    for name, weights in load_policy(finished).networks.items():
        assert_array_equal(weights, load_policy(tmp_path).networks[name])
    ours, theirs = (pd.read_csv(run / "progress.csv")["reward"] for run in (tmp_path, finished))
    assert_array_equal(ours, theirs)


@pytest.mark.parametrize("is_finished", [False, True])
def test_a_run_is_not_resumed_with_an_edited_config(finished, tmp_path, is_finished, capsys):
    out = shutil.copytree(finished, tmp_path / "run")
    if not is_finished:
        (out / "summary.json").unlink()
    text = (out / "config.toml").read_text()
    (out / "config.toml").write_text(text.replace("duration = 3.0", "duration = 10.0"))
    assert main(["train", "--resume", "--out", str(out)]) == 2
    assert "weights.duration = 3.0" in capsys.readouterr().err
    assert (out / "summary.json").exists() == is_finished


def test_an_interrupted_overwrite_keeps_the_old_run_and_resumes(finished, tmp_path, monkeypatch):
    out = tmp_path / "runs" / "mine"
    shutil.copytree(finished, out)
    (out / "tensorboard" / "notes.txt").write_text("mine")
    before = {path: path.read_bytes() for path in out.rglob("*") if path.is_file()}
    monkeypatch.chdir(tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr(train, "_log", lambda *_: signal.raise_signal(signal.SIGINT))
        assert main(["train", *SMALL, "--episodes", "100", "--out", str(out), "--overwrite"]) == 130
    assert all(path.read_bytes() == content for path, content in before.items())
    assert main(["train", "--resume"]) == 0
    assert load_policy(out).episodes == 100
    assert pd.read_csv(out / "progress.csv")["episodes"].tolist() == [20, 40, 60, 80, 100]
    assert len(list(out.glob("tensorboard/*"))) == 2 and (out / "tensorboard/notes.txt").exists()


@pytest.mark.parametrize(
    ("name", "old", "new"), [("cost.py", "0.5", "0.7"), ("eye.xml", "0.00123", "0.00150")]
)
def test_a_run_is_not_resumed_with_an_edited_cost_or_eye(
    tmp_path, monkeypatch, capsys, name, old, new
):
    (tmp_path / "cost.py").write_text("def cost(saccade): return 0.5")
    shutil.copy(ElasticLaw.PART, tmp_path / "eye.xml")
    (tmp_path / "mine.toml").write_text(
        'eye.mjcf = "eye.xml"\ncosts.mine = {file = "cost.py", function = "cost", weight = 1}'
    )
    monkeypatch.setattr(train, "_log", lambda *_: signal.raise_signal(signal.SIGINT))
    out = ["--out", str(tmp_path / "run")]
    assert main(["train", "--config", str(tmp_path / "mine.toml"), *SMALL, *out]) == 130
    text = (tmp_path / name).read_text()
    (tmp_path / name).write_text(text.replace(old, new))
    assert main(["train", "--resume", *out]) == 2
    assert f"{name} has been edited" in capsys.readouterr().err
    (tmp_path / name).write_text(text)
    assert main(["train", "--resume", *out]) == 130


def test_the_papers_learner_gets_its_own_hyperparameters(monkeypatch):
    asked = []
    monkeypatch.setattr(train, "run", lambda s, *_, **__: asked.append(s) or {"verdict": ""})
    assert main(["train", "--learner", "paper", "--sac.batch-size", "64"]) == 0
    preset = config.load(type(asked[0]), "paper-learner")
    assert set(config.differences(preset.sac, asked[0].sac)) == {"batch_size"}
    assert asked[0].episodes == preset.episodes and asked[0].weights != preset.weights


@pytest.mark.parametrize("flags", [[], ["--learner", "fast"], ["--learner", "paper"]])
@pytest.mark.parametrize("name", ["elastic", "human"])
def test_a_training_from_a_policy_changes_only_what_its_flags_say(monkeypatch, name, flags):
    asked = []
    monkeypatch.setattr(train, "run", lambda s, *_, **__: asked.append(s) or {"verdict": ""})
    assert main(["train", "--start-from", name, "--weights.duration", "10", *flags]) == 0
    theirs, ours = load_policy(name).settings, asked[0]
    changed = set(config.differences(theirs, ours)) - {"episodes", "start_from", "seed"}
    if ours.learner == theirs.learner:
        assert changed == {"weights.duration", "sac.temperature"}
        assert theirs.sac.temperature[1] < ours.sac.temperature[0] < theirs.sac.temperature[0]
    else:
        assert {n for n in changed if not n.startswith("sac.")} == {"weights.duration", "learner"}
        assert ours.sac == defaults_of(ours.learner).sac.reheated()
    ours.check_effect()
