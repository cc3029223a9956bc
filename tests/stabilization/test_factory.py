import subprocess
import sys

import pytest

from gazelab.errors import InputError
from gazelab.stabilization.factory import make_controller
from gazelab.stabilization.head import icub_head
from gazelab.stabilization.settings import ControllerSettings


def test_no_controller_imports_mujoco_or_torch():
    code = """
import sys
from gazelab.stabilization import factory, head, tracker
for name in factory.CONTROLLERS:
    factory.make_controller(name, head.icub_head())
assert not {"mujoco", "dm_control", "torch"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    ("name", "gains", "cause"),
    [
        ("predictiv", {}, "Use one of none, pd"),
        ("no_such_module:Mine", {}, "Cannot import"),
        ("math:pi", {}, "no controller named pi"),
        ("pd", {"kp": 1}, "It has vcr_kp"),
        ("jacobian", {"smoothing_s": 0}, "smoothing_s must be from"),
        ("predictive", {"centring": float("nan")}, "centring must be from"),
        ("predictive", {"long_memory_s": 0.001}, "memory too short"),
    ],
)
def test_a_wrong_name_or_gain_names_the_remedy(name, gains, cause):
    with pytest.raises(InputError, match=cause):
        make_controller(name, icub_head(), ControllerSettings(gains=gains))
