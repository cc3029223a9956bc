"""No command loses a user's file, an input, or the earlier run."""

import shutil
from pathlib import Path

import pytest

from gazelab import runs
from gazelab.cli.main import main

FIXTURES = Path(__file__).parents[1] / "fixtures"
TRIAL = ["stabilize", "--retina", "geometric", "--duration", "0.5", "--out", "old", "--overwrite"]


def content():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


@pytest.fixture(autouse=True)
def first_release_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(FIXTURES / "stabilize_run", "old", copy_function=shutil.copyfile)
    Path("notes.txt").write_text("mine")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--save notes.txt", "only a file of internal models"),
        ("--save old/trace.csv", "only a file of internal models"),
        ("--save old/report.html", "needs the name"),
        ("--save new/trace.csv --out new", "needs the name"),
        ("--save new --out new", "needs the name"),
        ("--save notes.txt/models.npz", "Cannot write"),
        ("--save models.npz --controller none", "save"),
        ("--config old/config.toml --seed 9", "its own input"),
    ],
)
def test_a_refused_overwrite_changes_nothing(flags, message, capsys):
    before = content()
    assert main([*TRIAL, *flags.split()]) == 2
    assert message in capsys.readouterr().err
    assert content() == before


def test_saved_models_go_on_learning_through_a_link():
    assert main([*TRIAL, "--save", "old/models.npz"]) == 0
    first = Path("old/models.npz").read_bytes()
    Path("link.npz").symlink_to("old/models.npz")
    assert main([*TRIAL, "--load", "old/models.npz", "--save", "link.npz"]) == 0
    assert Path("link.npz").is_symlink() and Path("old/models.npz").read_bytes() != first
    assert runs.read_summary(Path("old"))["duration_s"] == pytest.approx(0.5)


def test_the_demo_spares_a_run_in_one_of_its_folders(capsys):
    shutil.copytree(FIXTURES / "evaluate_run_v1", "demo/saccades")
    before = content()
    assert main(["demo", "--out", "demo", "--overwrite"]) == 2
    assert "Move it away" in capsys.readouterr().err
    assert content() == before
