import unittest

import gymnasium
import numpy as np
import pytest
from dm_env import test_utils
from gymnasium.utils.env_checker import check_env
from numpy.testing import assert_allclose

from gazelab.agents.policy import load_policy
from gazelab.envs.saccade import task, trial
from gazelab.envs.saccade.settings import SaccadeSettings
from gazelab.errors import InputError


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
