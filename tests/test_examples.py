import re
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.mark.parametrize("example", sorted(EXAMPLES.glob("*.py")), ids=lambda path: path.stem)
def test_the_example_runs_and_prints_its_figures(example, tmp_path):
    done = subprocess.run(
        [sys.executable, example], cwd=tmp_path, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr
    assert "°" in done.stdout
    assert "nan" not in done.stdout
    ours, none = (re.search(rf"{n}\D*([\d.]+) °/s", done.stdout) for n in ("predictive", "none"))
    assert none is None or float(ours[1]) < 0.2 * float(none[1])


@pytest.mark.parametrize("name", ["own_stimulus", "own_robot", "own_tracker"])
def test_a_users_own_part_takes_under_40_lines_and_only_public_names(name):
    text = (EXAMPLES / f"{name}.py").read_text("utf-8")
    assert len(text.splitlines()) < 40
    assert "from gazelab." not in text
