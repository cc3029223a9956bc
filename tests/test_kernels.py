import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from gazelab import cores, kernels

PROGRAM = """
import logging
logging.basicConfig(level=logging.INFO)
from gazelab import scaled
from gazelab.kernels import aside
aside.has_spare_core = lambda: {is_aside}
with aside.compiling_aside(scaled.scaled, scaled.load):
    pass
print(scaled.scaled(7))
"""
SCALED = """
from gazelab.between import K
from gazelab.kernels import kernel
@kernel
def scaled(x):
    return K * x
def load():
    scaled(1)
"""


def test_a_kernel_is_kept_until_a_module_that_it_imports_changes_and_can_compile_aside(tmp_path):
    package, source = tmp_path / "gazelab", Path(kernels.__file__).parent
    shutil.copytree(source, package / "kernels", ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(cores.__file__, package)
    (package / "__init__.py").touch()
    (package / "between.py").write_text("from gazelab import (\n    factor,\n)\nK = factor.K\n")
    (package / "scaled.py").write_text(SCALED)

    def run(factor, is_aside=False):
        (package / "factor.py").write_text(f"K = {factor}\n")
        command = [sys.executable, "-c", PROGRAM.format(is_aside=is_aside)]
        environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
        result = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=True
        )
        return int(result.stdout), "compiling" in result.stderr

    assert [run(2), run(2), run(3, is_aside=True)] == [(14, True), (14, False), (21, False)]


@pytest.mark.parametrize("is_tested", {kernels._IS_TESTED, False})
def test_a_function_in_a_kernel_does_what_it_does_in_python(is_tested, monkeypatch):
    """Both with the quick way of compiling, and with the way for any other release of numba."""
    monkeypatch.setattr(kernels, "_IS_TESTED", is_tested)

    @kernels.inlined
    def weighted(row, weight):
        row[0] += weight
        return row[0], row[-1] / weight

    def both(records):
        return weighted(records[0].short, 2), weighted(records[0].long, 0.5)

    layout = np.dtype([("short", "f8", (2,)), ("long", "f8", (3,))])
    compiled, plain = (np.rec.array([([1, 2], [3, 4, 5])], layout) for _ in range(2))
    assert kernels.compiler(allocates=False)(both)(compiled) == both(plain) == ((3, 1), (3.5, 10))
    assert compiled == plain
