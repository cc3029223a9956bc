import copy
import pickle
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from absl.testing import absltest
from dm_env import test_utils
from gymnasium.utils.env_checker import check_env

from gazelab.envs.head.settings import TrialSettings
from gazelab.envs.head.task import Environment
from gazelab.errors import InputError
from gazelab.stimuli.stimulus import Stimulus

SLIP_ALONE = {"retina": "geometric", "duration": 1.0, "weights": {"eccentricity": 0, "effort": 0}}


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


def test_with_the_other_weights_at_zero_rewards_are_minus_the_trials_slip(trace_of):
    action = np.full(6, 0.02)
    with gymnasium.make("gazelab/Torso-v0", **SLIP_ALONE) as environment:
        environment.reset(seed=0)
        steps = [environment.step(action) for _ in range(100)]
    assert [step[2:4] for step in steps] == [(False, False)] * 99 + [(False, True)]
    trace = trace_of(lambda time: action, rig="torso", duration=1.0)
    slip = np.hypot(trace["slip_u_deg_s"], trace["slip_v_deg_s"])[1:]
    np.testing.assert_allclose([-step[1] for step in steps], np.radians(slip), atol=1e-7)


def returns(environment, action, steps=200):
    environment.reset(seed=0)
    return sum(environment.step(np.array(action, float))[1] for _ in range(steps))


def test_resting_on_the_limits_pays_less_than_holding_still_or_fidgeting_on_target():
    with gymnasium.make("gazelab/Platform-v0", retina="geometric") as environment:
        still = returns(environment, [0] * 6)
        environment.reset(seed=0)
        noise = np.random.default_rng(0).normal(0, 1, (200, 6))
        fidgeting = sum(environment.step(action)[1] for action in noise)
        for away in (
            [0, 0, 1, 0, -1, -1],
            [5] * 6,
            [-5] * 6,
            [0, 0, 0, 1, 0, 0],
            [-1, 1, 1, 1, 1, 1],
        ):
            assert returns(environment, away) < fidgeting < still


def test_the_reward_is_minus_the_weighted_costs_that_info_names():
    weights = {"slip": 2, "eccentricity": 3, "effort": 5}
    with gymnasium.make("gazelab/Torso-v0", retina="geometric", weights=weights) as environment:
        environment.reset(seed=0)
        _, reward, _, _, info = environment.step(np.full(6, 0.1))
        data = environment.unwrapped.environment.physics.data
        offset, back = (
            data.body("target").xpos - data.cam("left_eye").xpos,
            data.cam("left_eye").xmat[2::3],
        )
    assert info["eccentricity_cost"] == pytest.approx(
        np.arccos(-offset @ back / np.linalg.norm(offset))
    )
    assert info["effort_cost"] == pytest.approx(6 * (0.1 / np.radians(300)) ** 2, rel=0.01)
    assert reward == pytest.approx(-sum(w * info[f"{name}_cost"] for name, w in weights.items()))


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("Platform", {"schedule": "random", "faults": {"backlash_deg": 0.5}}),
        ("Walk", {"head": "biomimetic", "retina": "geometric", "target_motion": "jumping"}),
    ],
)
@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_goes_on_as_the_original_does(name, settings, duplicate):
    def play(environment, steps):
        actions = np.random.default_rng(0).normal(0, 0.2, (steps, *environment.action_space.shape))
        return [np.append(*environment.step(action)[:2]) for action in actions]

    with gymnasium.make(f"gazelab/{name}-v0", **settings) as original:
        original.reset()
        play(original, 30)
        with duplicate(original) as twin:
            np.testing.assert_array_equal(play(twin, 30), play(original, 30))
            twin.reset(), original.reset()
            np.testing.assert_array_equal(play(twin, 20), play(original, 20))


def test_environments_differ_unless_they_are_seeded():
    def reading(reset_seed=None, **seed):
        with gymnasium.make(
            "gazelab/Torso-v0", retina="geometric", sensors="modern", **seed
        ) as env:
            env.reset(seed=reset_seed)
            return env.step(np.zeros(6))[0].tolist()

    assert reading() != reading()
    assert reading(seed=4) == reading(seed=4)
    assert reading(4) == reading(4)


def test_options_change_one_episode():
    def slip(**options):
        environment.reset(seed=0, options=options)
        steps = [environment.step(np.zeros(6))[4]["slip_deg_s"] for _ in range(150)]
        return np.sqrt(np.mean(np.square(steps[50:])))

    with gymnasium.make("gazelab/Platform-v0", retina="geometric") as environment:
        doubled = [slip(frequency=2), slip(stimulus=Stimulus(pace=2))]
        np.testing.assert_allclose(doubled, 2 * slip(), rtol=0.01)
        for options, cause in [
            ({"goal": 1}, "no option 'goal'"),
            ({"frequency": -1}, "frequency"),
            ({"schedule": "random", "frequency": 2}, "would do nothing"),
        ]:
            with pytest.raises(InputError, match=cause):
                environment.reset(options=options)


def test_forked_workers_render_as_the_parent_does():
    program = """
import gazelab, gymnasium, numpy as np
def play(mode):
    envs = gymnasium.make_vec("gazelab/Platform-v0", 2, mode, sensors="modern")
    envs.reset(seed=0)
    seen = [envs.step(np.zeros((2, 6)))[0] for _ in range(20)]
    envs.close()
    return np.array(seen)
here, forked = play("sync"), play("async")
assert (here == forked).all() and here[-1, :, -2].all()
"""
    subprocess.run([sys.executable, "-c", program], check=True, timeout=120)
