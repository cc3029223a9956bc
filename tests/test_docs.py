"""Runs the Python blocks of the README and of each page, in order, as one program a page."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"^```python\n(.*?)^```", re.DOTALL | re.MULTILINE)
PAGES = [
    page
    for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))
    if BLOCK.search(page.read_text("utf-8"))
]

# What a page's text leaves to its reader: data, a robot, a cluster. Each runs before the blocks.
SUPPLIED = {
    "controllers.md": """
import numpy as np
x = queries = np.random.default_rng(0).uniform(-1, 1, (500, 2))
y = x.prod(axis=1)
""",
    "robot.md": """
import numpy as np
now = gyro_time = encoder_time = frame_time = u = v = 0.0
gyro, angles, tracked = np.zeros(3), np.zeros(2), True

class robot:
    is_on, sent = True, []

    def send_velocities(velocities):
        assert np.isfinite(velocities).all() and len(velocities) == 2
        robot.sent.append(velocities)
        robot.is_on = len(robot.sent) < 3
""",
    "sweeps.md": """
import subprocess, sys
from unittest import mock
sys.modules["dask_jobqueue"] = mock.MagicMock()
subprocess.run = mock.Mock()
""",
}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_python_blocks_run(page, tmp_path):
    shutil.copy(ROOT / "examples" / "pan_tilt.toml", tmp_path / "my_head.toml")
    shutil.copy(ROOT / "examples" / "own_robot.xml", tmp_path)
    program = tmp_path / "page.py"
    blocks = BLOCK.findall(page.read_text("utf-8"))
    program.write_text("\n".join([SUPPLIED.get(page.name, ""), *blocks]), "utf-8")
    done = subprocess.run(
        [sys.executable, program], cwd=tmp_path, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr
    assert "nan" not in done.stdout.split()
