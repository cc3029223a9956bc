import gymnasium
import numpy as np
import pytest
from absl.testing import absltest
from dm_env import test_utils
from gymnasium.utils.env_checker import check_env

from gazelab.envs.head.settings import TrialSettings
from gazelab.envs.head.task import Environment


class TestPlatform(test_utils.EnvironmentTestMixin, absltest.TestCase):
    rig = "platform"

    def make_object_under_test(self):
        return Environment(TrialSettings(rig=self.rig, retina="geometric", duration=0.15))


class TestTorso(TestPlatform):
    rig = "torso"


class TestWalk(TestPlatform):
    rig = "walk"


@pytest.mark.filterwarnings("ignore:.*symmetric and normalized")
@pytest.mark.parametrize("name", ["Platform", "Torso", "Walk"])
def test_gymnasium_accepts_the_task(name):
    with gymnasium.make(f"gazelab/{name}-v0") as environment:
        check_env(environment.unwrapped)


def test_rewards_are_minus_the_trials_slip(trace_of):
    action = np.full(6, 0.02)
    with gymnasium.make("gazelab/Torso-v0", retina="geometric", duration=1.0) as environment:
        environment.reset(seed=0)
        steps = [environment.step(action) for _ in range(100)]
    assert [step[2:4] for step in steps] == [(False, False)] * 99 + [(False, True)]
    trace = trace_of(lambda time: action, rig="torso", duration=1.0)
    slip = np.hypot(trace["slip_u_deg_s"], trace["slip_v_deg_s"])[1:]
    np.testing.assert_allclose([-step[1] for step in steps], np.radians(slip), atol=1e-7)
