"""How eyes move and hold still: learned saccades and gaze stabilization in MuJoCo.

Importing the package picks a GL backend for MuJoCo and offers the `gazelab/...` ids to Gymnasium.
"""

from types import ModuleType

import wrapt

from gazelab import gl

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


gl.choose_backend()
