import pytest

from gazelab import runs
from gazelab.agents.settings import TrainSettings
from gazelab.errors import InputError
from gazelab.reporting.settings import FilmSettings

SETTINGS = FilmSettings()


def finish(out, **options):
    with runs.start(out, "evaluate", SETTINGS, **options) as run:
        return run.finish({"answer": 1})


def test_a_finished_run_is_replaced_only_when_asked_and_only_by_its_own_command(tmp_path):
    assert finish(tmp_path)["libraries"]["mujoco"]
    (tmp_path / "video.mp4").touch()
    (tmp_path / "notes.txt").touch()
    with pytest.raises(InputError, match="--overwrite"):
        finish(tmp_path)
    with (
        pytest.raises(InputError, match="gazelab evaluate"),
        runs.start(tmp_path, "train", SETTINGS, overwrite=True),
    ):
        pass
    assert (tmp_path / "video.mp4").exists()
    finish(tmp_path, overwrite=True)
    assert not (tmp_path / "video.mp4").exists()
    assert (tmp_path / "notes.txt").exists()


def test_a_users_own_config_is_never_replaced(tmp_path):
    (tmp_path / "config.toml").write_text("seed = 3")
    with pytest.raises(InputError, match="of its own"):
        finish(tmp_path, overwrite=True)
    assert (tmp_path / "config.toml").read_text() == "seed = 3"


def test_two_runs_cannot_share_a_folder(tmp_path):
    with runs.start(tmp_path, "evaluate", SETTINGS), pytest.raises(InputError, match="Another run"):
        finish(tmp_path)


def test_a_run_does_not_overwrite_its_own_input(tmp_path):
    (tmp_path / "policy.npz").touch()
    for source in (tmp_path, tmp_path / "policy.npz"):
        opening = runs.start(tmp_path, "train", TrainSettings(start_from=source), overwrite=True)
        with pytest.raises(InputError, match="would remove the --start-from"), opening:
            pass
    assert (tmp_path / "policy.npz").exists()
