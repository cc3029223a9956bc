import dataclasses

import mujoco
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from gazelab import config, pulse_step, rotations
from gazelab.agents.policy import load_policy
from gazelab.agents.settings import TrainSettings
from gazelab.agents.trainer import Trainer
from gazelab.envs.saccade import goals, task
from gazelab.envs.saccade.actions import pulse_parameters, to_pulses
from gazelab.envs.saccade.batch import Eyes
from gazelab.envs.saccade.observation import observe, size_of
from gazelab.envs.saccade.reward import Reward
from gazelab.envs.saccade.settings import Noise, SaccadeSettings
from gazelab.errors import InputError
from gazelab.experiments import saccade_human
from gazelab.models.eye.plant import EyePlant

HUMAN = config.updated(SaccadeSettings(), {"eye": {"kind": "human"}})
GOALS = np.radians([[25.0, -12.0], [-3.0, 2.0], [-10.0, 30.0]])


@pytest.fixture(scope="module")
def eyes():
    return Eyes(HUMAN, len(GOALS))


@pytest.fixture(scope="module")
def made(eyes):
    start = eyes.plant.fixation(-GOALS / 2)
    return eyes.saccade(start, load_policy("human").pulses(start, GOALS), None)


def test_a_batched_saccade_is_that_of_plain_mujoco_steps(eyes, made):
    plant = eyes.plant
    data = mujoco.MjData(plant.model)
    data.qpos, data.act = made.quat[0, 0], plant.actuators.activations(made.command[0, 0])
    for command in made.command[0, :150]:
        data.ctrl = np.repeat(command, 3)
        mujoco.mj_step(plant.model, data)
    assert_allclose(data.qpos, made.quat[0, 150], atol=1e-9)
    data.ctrl = np.repeat(made.command[0, -1], 3)
    mujoco.mj_step(plant.model, data, 3000)
    assert_allclose(data.qpos, made.settled.quat[0], atol=1e-5)


@hypothesis_settings(max_examples=20, deadline=None, derandomize=True)
@given(st.floats(-np.pi, np.pi), st.floats(0.05, 0.5), st.floats(-0.1, 0.1))
def test_the_bow_of_a_parabola(made, heading, length, height):
    along = np.minimum(np.arange(401) / 200, 1) ** 2
    path = length * (along + 4j * height * along * (1 - along)) * np.exp(1j * heading)
    quat = rotations.from_gaze(np.column_stack([path.real + 0.1, path.imag - 0.2]))
    bowed = dataclasses.replace(made, quat=quat[None], end=np.array([200]))
    places = np.array([0.15, 0.4, 0.7])
    expected = 4 * height * places * (1 - places) * length / (length + 0.01)
    assert_allclose(bowed.bow()[0], expected, atol=1e-4)


@hypothesis_settings(max_examples=30, deadline=None, derandomize=True)
@given(st.integers(0, 1000))
def test_a_pulse_has_its_own_area_even_with_no_step(eyes, seed):
    observation = observe(eyes.rest(len(GOALS)), GOALS)
    action = np.random.default_rng(seed).uniform(-1, 1, (len(GOALS), 24))
    action[:, seed % 6] = 0
    pulses, size = to_pulses(observation, action, HUMAN.scaling), size_of(observation)
    assert not np.ptp(pulses[..., 2], axis=1).any()
    time = np.linspace(0, 0.4, 8001)
    step_alone = pulse_step.commands(pulses * [1, 1, 1, 0], time)
    area = np.trapezoid(pulse_step.commands(pulses, time) - step_alone, time, axis=1)
    assert_allclose(step_alone[:, -1], 3.2 * size * action[:, :6], atol=2e-4)
    assert_allclose(area, 0.16 * step_alone[:, -1] + 0.4 * size * action[:, 18:], atol=1e-5)
    tensors = pulse_parameters(torch.tensor(observation), torch.tensor(action), HUMAN.scaling)
    assert_allclose(torch.stack(tensors, dim=-1), pulses)


def test_added_noise_stays_small_in_a_muscle_with_no_step():
    noisy = Eyes(dataclasses.replace(HUMAN, noise=Noise(additive_rad_s=1.0)))
    action = np.r_[np.zeros(18), np.full(6, 0.1)][None]
    pulses = to_pulses(observe(noisy.rest(), GOALS[:1]), action, HUMAN.scaling)
    command = noisy.saccade(noisy.rest(), pulses, np.random.default_rng(0)).command
    noise = (command - pulse_step.commands(pulses, np.arange(401) / 1000))[0, :60]
    assert noise.std() == pytest.approx(0.16, rel=0.2)


def test_every_goal_of_practice_can_be_held(eyes):
    drawn = np.random.default_rng(0).uniform(-1, 1, (300, 2)) * np.radians(44)
    held = goals.within_human_reach(drawn)
    assert (eyes.plant.fixation(held).command < eyes.plant.command_range[1]).all()
    inside = np.abs(drawn).max(axis=1) <= np.radians(35)
    assert_allclose(held[inside], drawn[inside])


def test_laws_are_imposed_on_the_human_eye_alone_unless_asked_for():
    assert list(Reward(SaccadeSettings()).weights) == [
        "accuracy",
        "duration",
        "energy",
        "tension",
        "floor",
    ]
    weights = Reward(config.updated(HUMAN, {"weights": {"listing": 0}})).weights
    assert weights["listing"] == weights["floor"] == 0 < weights["reciprocity"]
    with pytest.raises(InputError, match="is for the human eye"):
        config.updated(SaccadeSettings(), {"weights": {"reciprocity": 1}})
    with pytest.raises(InputError, match="peak outside"):
        config.updated(HUMAN, {"scaling": {"peak_share": 0.3}})


def test_the_environment_runs_the_human_eye():
    policy = load_policy("human")
    env = task.make(policy.settings, seed=0)
    env.task.set_options({"start": (-0.1, 0.0), "goal": (0.2, 0.1)})
    env.step(policy(np.concatenate(list(env.reset().observation.values()))))
    assert_allclose(env.physics.gaze(), [0.2, 0.1], atol=0.01)
    assert env.task.info()["listing_cost"] == pytest.approx(env.physics.torsion() ** 2)


@pytest.mark.parametrize("learner", ["fast", "paper"])
def test_both_learners_run_on_it(learner):
    sac = {"eyes": 8, "hidden_size": 8, "batch_size": 8}
    changes = {"eye": {"kind": "human"}, "learner": learner, "episodes": 24, "sac": sac}
    trainer = Trainer(config.updated(TrainSettings(), changes), 1)
    before = trainer.policy().networks["actor.layers.0.weight"]
    assert np.isfinite([row["listing_cost"] for row in trainer.rounds()]).all()
    assert (trainer.policy().networks["actor.layers.0.weight"] != before).any()


def test_the_shipped_policy_is_that_of_its_preset_and_meets_the_human_targets():
    policy = load_policy("human")
    assert policy.settings == config.load(TrainSettings, "human")
    assert policy.episodes == policy.settings.episodes
    assert not policy.plant_note(EyePlant(policy.settings.eye))
    saccades = saccade_human.wide_chains(policy, policy.settings, seed=7)
    tension = saccade_human.fixation_tension_g(policy, policy.settings)
    figures = saccade_human.human_figures(saccades, tension)
    assert [target.name for target in saccade_human.CRITERIA if not target.met(figures)] == []


def test_the_learned_model_foresees_the_reward():
    policy = load_policy("human")
    trainer = Trainer(config.updated(policy.settings, {"sac": {"eyes": 60}}), 1, policy.networks)
    trainer.learner.practise(policy, seed=0)
    made = trainer.env.last
    inputs = made.observation, made.action, made.saccades.tension((slice(None), 0))
    expected, _ = trainer.learner.model.expected_cost(*(torch.tensor(x).float() for x in inputs))
    assert np.median(np.abs(expected.detach().numpy() / -made.reward - 1)) < 0.1
