import contextlib
import subprocess
import sys

import pytest

from gazelab.cli.main import COMMANDS, main

HELPS = [*COMMANDS, "reproduce saccades", "reproduce stabilization", "view eye", "view walk"]


@pytest.mark.parametrize("command", HELPS)
def test_every_help_has_an_example(command, capsys):
    with contextlib.suppress(SystemExit):
        main([*command.split(), "--help"])
    assert "Example" in capsys.readouterr().out


def test_the_top_help_imports_nothing_heavy():
    code = "import sys; from gazelab.cli.main import main; main([]); print('numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).endswith("False\n")


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("trian", "unknown command"),
        ("reproduce both", "saccades or stabilization"),
        ("train --weights.energy nan", "finite"),
        ("train --resume", "no unfinished training"),
        ("evaluate --policy absent", "absent: No such file"),
        ("evaluate --policy .", "holds no policy.npz"),
        ("record", "Name the run"),
        ("record .", "not a finished run"),
    ],
)
def test_bad_input_gets_status_2_one_message_and_no_files(
    command, message, capsys, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    assert main(command.split()) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert not list(tmp_path.iterdir())
