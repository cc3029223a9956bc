"""How eyes move and hold still: learned saccades and gaze stabilization in MuJoCo.

`__init__.pyi` lists the public names. Each is imported when it is first used, so a robot that takes
only a controller loads neither MuJoCo nor torch. Importing the package offers the `gazelab/...` ids
to Gymnasium.
"""

import ast
import importlib
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

import wrapt

_MODULE_OF = {
    alias.name: str(statement.module)
    for statement in ast.parse(Path(__file__).with_name("__init__.pyi").read_bytes()).body
    if isinstance(statement, ast.ImportFrom)
    for alias in statement.names
}
__all__ = sorted(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(_MODULE_OF[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


_GYMNASIUM_IDS = {
    "gazelab/Saccade-v0": "gazelab.envs.saccade.task:make_gym",
    "gazelab/Platform-v0": "gazelab.envs.head.task:make_platform_gym",
    "gazelab/Torso-v0": "gazelab.envs.head.task:make_torso_gym",
    "gazelab/Walk-v0": "gazelab.envs.head.task:make_walk_gym",
}


@wrapt.when_imported("gymnasium")
def _register(gymnasium: ModuleType) -> None:
    for name, entry_point in _GYMNASIUM_IDS.items():
        gymnasium.register(name, entry_point)


def _choose_dm_controls_backend(dm_control: ModuleType) -> None:
    from gazelab import gl

    gl.export_backend()


if "dm_control" not in sys.modules:  # Otherwise it has made its own choice.
    wrapt.register_post_import_hook(_choose_dm_controls_backend, "dm_control")
