import numpy as np
import pytest

from gazelab.envs.head.from_settings import head_from_settings
from gazelab.envs.head.settings import TrialSettings
from gazelab.envs.head.trace import run_trial
from gazelab.stabilization.factory import make_controller
from gazelab.stabilization.settings import ControllerSettings


@pytest.fixture
def run():
    """Runs a controller, or a new one of that name, with the geometric retina."""

    def run(controller, settings=None, **trial):
        trial = TrialSettings(retina="geometric", **trial)
        if isinstance(controller, str):
            head = head_from_settings(trial).description
            controller = make_controller(controller, head, ControllerSettings(**settings or {}))
        controller.reset()
        return run_trial(trial, controller)

    return run


@pytest.fixture
def windows():
    """The slip in every stretch of one second."""

    def windows(trace):
        squares = trace["slip_u_deg_s"] ** 2 + trace["slip_v_deg_s"] ** 2
        return np.sqrt(np.convolve(squares, np.ones(100) / 100, "valid"))

    return windows
