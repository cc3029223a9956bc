import copy
import pickle
import unittest

import gymnasium
import numpy as np
import pytest
from dm_env import test_utils
from gymnasium.utils.env_checker import check_env
from numpy.testing import assert_allclose, assert_array_equal

from gazelab import rotations
from gazelab.agents.policy import load_policy
from gazelab.envs.saccade import task, trial
from gazelab.envs.saccade.practice import Practice
from gazelab.envs.saccade.settings import CostTerm, Noise, SaccadeSettings
from gazelab.envs.saccade.vector import SaccadeVectorEnv
from gazelab.errors import InputError
from gazelab.models.eye.settings import EyeSettings


class TestDmEnv(test_utils.EnvironmentTestMixin, unittest.TestCase):
    def make_object_under_test(self):
        return task.make(seed=0)


def test_gymnasium_accepts_it():
    with gymnasium.make("gazelab/Saccade-v0", render_mode="rgb_array") as env:
        check_env(env.unwrapped)
        env.reset(seed=0)
        assert env.render().std() > 10
        with pytest.raises(InputError, match="finite"):
            env.step(np.full(24, np.nan))


def test_the_task_agrees_with_the_batch_and_its_saccades_chain():
    settings, policy = SaccadeSettings(restart_share=0), load_policy()
    env, goals, rewards = task.make(settings, seed=1), [], []
    for _ in range(4):
        observation = np.concatenate(list(env.reset().observation.values()))
        goals.append(env.task.goal)
        step = env.step(policy(observation))
        assert step.last()
        assert step.discount == 0
        assert_allclose(env.physics.gaze(), env.task.goal, atol=np.radians(1))
        rewards.append(step.reward)
    batch = trial.joined(trial.visit(policy, settings, np.array(goals), np.random.default_rng()))
    assert_allclose(rewards, batch.table["reward"], atol=1e-6)


def episode(env, before_step=lambda physics: None, **options):
    """The shipped policy's reward, and the costs and the orientation that it leaves."""
    env.task.set_options(options)
    observation = np.concatenate(list(env.reset().observation.values()))
    before_step(env.physics)
    reward = env.step(POLICY(observation)).reward
    return np.array([reward, *env.task.info().values(), *env.physics.data.qpos])


def damp(physics):
    physics.named.model.dof_damping["globe"] = 0.004


def stiffen(physics):
    physics.named.model.jnt_stiffness["globe"] = 0.006


def weaken(physics):
    physics.named.model.actuator_gainprm["LR"] *= 0.5
    physics.named.model.actuator_biasprm["LR"] *= 0.5


POLICY, GOAL = load_policy(), (0.3, -0.1)


@pytest.mark.parametrize(
    ("change", "eye"),
    [
        (damp, EyeSettings(damping_nms_rad=0.004)),
        (stiffen, EyeSettings(orbit_stiffness_nm_rad=0.006)),
        (weaken, EyeSettings(weaken={"LR": 0.5})),
    ],
)
def test_a_change_of_the_model_is_that_change_of_the_settings(change, eye):
    changed, built = task.make(seed=0), task.make(SaccadeSettings(eye=eye), seed=0)
    stock = episode(changed, goal=GOAL)
    change(changed.physics)
    changed.task.reseed(0)
    result = episode(changed, goal=GOAL)
    assert_allclose(result, episode(built, goal=GOAL), rtol=1e-4, atol=1e-6)
    assert result[0] < stock[0] - 0.1


def test_any_change_of_the_model_or_the_data_changes_the_episode():
    def set_to(part, name, index, value):
        return lambda physics: getattr(getattr(physics.named, part), name).__setitem__(index, value)

    stock = episode(task.make(seed=0), goal=GOAL)
    for change, moves_the_fixation in [
        (set_to("model", "site_pos", "LR_pulley", (-0.01, -0.012, 0.004)), True),
        (set_to("model", "body_inertia", "globe", 1e-5), False),
        (set_to("model", "actuator_forcerange", "LR", (0, 0.3)), False),
        (set_to("data", "qvel", "globe", (0, 0, 30)), False),
        (set_to("data", "ctrl", "SR", 0.3), True),
        (set_to("data", "qfrc_applied", "globe", (0, 0, 1e-3)), True),
    ]:
        result = episode(task.make(seed=0), change, goal=GOAL)
        assert abs(result[0] - stock[0]) > 1e-3
        assert (np.abs(result[-4:] - stock[-4:]).max() > 1e-3) == moves_the_fixation


def test_the_next_episode_starts_from_the_data():
    env = task.make(SaccadeSettings(restart_share=0), seed=0)
    episode(env)
    env.physics.data.qpos = rotations.from_gaze([0.2, -0.1])
    assert_allclose(env.reset().observation["orientation"], [0.2 / 0.35, -0.1 / 0.35, 0], atol=1e-9)
    assert env.physics.tension().sum() > 0.5


def test_a_fifth_of_the_goals_come_in_runs_along_one_axis():
    env, still = task.make(seed=4), []
    for _ in range(300):
        env.reset()
        still.append(np.abs(env.task.goal - env.physics.gaze()) < 1e-9)
    assert np.sum(still, axis=0).tolist() == [30, 30]
    assert np.count_nonzero(np.diff(still, axis=0)) <= 4


def test_options_hold_for_one_reset_and_bad_ones_are_named():
    env = task.make(seed=0)
    env.task.set_options({"start": (-0.2, 0.1), "goal": [0.1, 0.3]})
    env.reset()
    assert_allclose([env.physics.gaze(), env.task.goal], [(-0.2, 0.1), (0.1, 0.3)], atol=1e-6)
    env.reset()
    assert np.abs(env.task.goal - (0.1, 0.3)).max() > 1e-3
    for options, message in [
        ({"target": (0, 0)}, "goal and start"),
        ({"goal": (20, 0)}, "rad"),
        ({"goal": (np.nan, 0)}, "rad"),
        ({"start": "left"}, "rad"),
    ]:
        with pytest.raises(InputError, match=message):
            env.task.set_options(options)
    with pytest.raises(InputError, match="cannot hold"):
        episode(task.make(SaccadeSettings(eye=EyeSettings(weaken={"LR": 1.0}))), start=(0.6, 0))


@pytest.mark.parametrize("copied", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_goes_on_as_the_original(copied, tmp_path):
    path = tmp_path / "mine.py"
    path.write_text("import numpy as np\ndef peak(saccade): return np.max(saccade.tension)")
    costs = {"peak": CostTerm("peak", 1.0, path)}
    env = task.make(SaccadeSettings(noise=Noise(0.1), costs=costs, restart_share=0.5))
    damp(env.physics)
    episode(env)
    action = POLICY(np.concatenate(list(env.reset().observation.values())))
    path.unlink()
    twin = copied(env)
    assert twin.step(action).reward == env.step(action).reward
    assert_array_equal([episode(twin) for _ in range(6)], [episode(env) for _ in range(6)])
    stiffen(twin.physics)
    assert episode(twin)[0] != episode(env)[0]


def test_a_seed_repeats_and_no_seed_differs():
    used = task.make()
    assert episode(used)[0] != episode(task.make())[0]
    used.task.reseed(7)
    assert_array_equal(episode(used), episode(task.make(seed=7)))


def test_the_vector_environment_of_training_is_this_task():
    settings = SaccadeSettings(restart_share=0)
    vector, singles = SaccadeVectorEnv(settings, 3), [task.make(settings) for _ in range(3)]
    for seed in range(3):
        observation, _ = vector.reset(seed=seed)
        _, reward, terminated, truncated, _ = vector.step(POLICY(observation))
        assert terminated.all()
        assert not truncated.any()
        pairs = zip(singles, vector.last.goal, strict=True)
        assert_allclose([episode(env, goal=goal)[0] for env, goal in pairs], reward, atol=1e-6)


def test_runs_along_one_axis_are_ten_times_as_long_as_the_other_chains():
    practice = Practice(SaccadeSettings(restart_share=0.5), 400, 1, np.random.default_rng(0))
    start = practice.eyes.plant.fixation(np.full((400, 2), 0.1))
    practice.fixation = start
    practice.restart_some()
    restarted = (practice.fixation.command != start.command).any(axis=1)
    one_axis = (practice.draw_goals() == practice.fixation.gaze).any(axis=1)
    assert one_axis.sum() == pytest.approx(80, abs=2)
    assert restarted[one_axis].mean() == pytest.approx(0.05, abs=0.05)
    assert restarted[~one_axis].mean() == pytest.approx(0.5, abs=0.08)
