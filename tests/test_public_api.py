"""The package's public face, and the rules of its layout that import-linter cannot state."""

import ast
import collections
import dataclasses
import inspect
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import gazelab

PACKAGE = Path(gazelab.__file__).parent
API_PAGE = (PACKAGE.parent / "docs" / "api.md").read_text("utf-8")


def python(program, **environment):
    others = {name: value for name, value in os.environ.items() if "GL" not in name}
    command = [sys.executable, "-c", program]
    return subprocess.run(command, env=others | environment, capture_output=True, text=True)


@pytest.mark.parametrize("name", gazelab.__all__)
def test_a_public_name_is_in_the_docs_and_explains_its_arguments(name):
    public = getattr(gazelab, name)
    assert f"`{name}" in API_PAGE
    text = inspect.getdoc(public)
    assert text and not text.startswith(f"{name}(")
    if name.endswith("Settings") and dataclasses.is_dataclass(public):
        return  # Each field has its own docstring, which is also its flag's help.
    if name not in ("InputError", "Vision"):
        unexplained = [p for p in inspect.signature(public).parameters if p not in text]
        assert not unexplained


def test_the_stub_exports_each_name_to_type_checkers():
    """A stub's import is private unless it has the form `name as name`."""
    stub = ast.parse((PACKAGE / "__init__.pyi").read_bytes())
    exported = [alias.asname for statement in stub.body for alias in statement.names]
    assert sorted(exported) == gazelab.__all__


def test_a_controller_runs_without_mujoco_torch_or_gl():
    done = python("""
import os, sys
import gazelab
gazelab.make_controller("predictive", gazelab.icub_head())(gazelab.Readings(0.0))
assert not {"mujoco", "torch", "OpenGL", "gazelab.gl"} & set(sys.modules)
assert "MUJOCO_GL" not in os.environ
""")
    assert done.returncode == 0, done.stderr


def test_dm_controls_own_rendering_works_with_no_setting():
    done = python("""
import gazelab
from gazelab.envs.saccade.task import make
assert make().physics.render(32, 32).std() > 0
""")
    assert done.returncode == 0, done.stderr


def test_no_two_classes_share_a_name():
    names = collections.Counter(
        node.name
        for path in PACKAGE.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.ClassDef)
    )
    assert [name for name, count in names.items() if count > 1] == []


def test_no_command_imports_anothers_insides():
    experiments = PACKAGE / "experiments"
    commands = "|".join(path.parent.name for path in experiments.glob("*/run.py"))
    imports = re.compile(rf"from gazelab\.experiments\.({commands})(?:\.| import )(\w+)")
    found = [
        f"{path.relative_to(PACKAGE)} imports {command}.{module}"
        for path in PACKAGE.rglob("*.py")
        for command, module in imports.findall(path.read_text("utf-8"))
        if path.parent != experiments / command and module not in ("run", "settings")
    ]
    assert found == []
