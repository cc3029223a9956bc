import mujoco
import numpy as np
import pytest
from hypothesis import given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from gazelab import pulse_step
from gazelab.agents.policy import load_policy
from gazelab.envs.saccade.batch import Eyes
from gazelab.envs.saccade.reward import Reward
from gazelab.envs.saccade.settings import CostTerm, Noise, SaccadeSettings
from gazelab.errors import InputError, SimulationError
from gazelab.models.eye.elastic import ElasticLaw
from gazelab.models.eye.fixation import Fixation
from gazelab.models.eye.plant import EyePlant
from gazelab.models.eye.settings import MUSCLES, EyeSettings

GOALS = np.radians([[5, 0], [-12, 9], [0, -20], [28, 25]])


def saccades(settings=None, threads=1, whole=True, goals=GOALS):
    eyes = Eyes(settings or SaccadeSettings(), len(goals), threads)
    start = eyes.rest(len(goals))
    pulses = load_policy().pulses(start, goals)
    return eyes.saccade(start, pulses, np.random.default_rng(0), whole=whole)


def test_the_batch_is_the_scene_stepped_in_a_plain_loop():
    batch, model = saccades(), EyePlant().scene_spec().compile()
    data = mujoco.MjData(model)
    for t, command in enumerate(pulse_step.commands(batch.pulses, np.arange(401) / 1000)[1]):
        assert_allclose(data.qpos, batch.quat[1, t], atol=1e-10)
        data.ctrl = command
        mujoco.mj_step(model, data)
        assert_allclose(data.actuator_force, batch.tension((1, t)), atol=1e-9)
    mujoco.mj_step(model, data, 4000)
    assert_allclose(data.qpos, batch.settled.quat[1], atol=1e-7)


@pytest.mark.parametrize("noise", [Noise(), Noise(multiplicative=0.3, additive_rad_s=0.2)])
def test_neither_threads_nor_stopping_early_change_a_cost(noise):
    settings = SaccadeSettings(noise=noise)
    whole, early = saccades(settings), saccades(settings, threads=2, whole=False)
    assert_array_equal(whole.end, early.end)
    for name, cost in Reward(settings).costs(early, GOALS).items():
        assert_allclose(cost, Reward(settings).costs(whole, GOALS)[name], atol=1e-7)


def test_halving_the_time_step_changes_little():
    coarse, fine = saccades(), saccades(SaccadeSettings(eye=EyeSettings(substeps=2)))
    assert fine.plant.model.opt.timestep == 0.0005
    assert_allclose(coarse.speed.max(axis=1), fine.speed.max(axis=1), rtol=0.01)
    assert np.abs(coarse.end - fine.end).max() < 2


def test_the_reward_is_equations_5_to_9_at_the_saccades_end():
    settings = SaccadeSettings(tension_floor_n=0)
    batch, reward, w = saccades(settings), Reward(settings), settings.weights
    for i, total in enumerate(reward.total(reward.costs(batch, GOALS))):
        saccade, rotation = batch[i], np.empty(9)
        mujoco.mju_quat2Mat(rotation, saccade.quat[-1])
        gaze = np.array([np.arctan2(-rotation[3], rotation[0]), np.arcsin(rotation[6])])
        speed = np.linalg.norm(batch.velocity[i], axis=1)
        end = len(saccade.time) - 1
        assert speed[end - 1] > 0.01 * speed.max() >= speed[end : end + 11].max()
        expected = (
            w.accuracy * np.sum((gaze - GOALS[i]) ** 2)
            + 3 * (1 - 1 / (1 + 0.6 * end / 1000))
            + w.energy * np.sum(np.diff(saccade.command, axis=0) ** 2) * 1000
            + w.tension * saccade.tension[-1].sum()
        )
        assert total == pytest.approx(-expected, rel=1e-3)


def test_noise_scatters_the_landing_and_leaves_its_mean():
    goals = np.tile(GOALS[1], (100, 1))
    clean = saccades(goals=goals[:1]).command[0, -1]
    steps = saccades(SaccadeSettings(noise=Noise(multiplicative=0.5)), goals=goals).command[:, -1]
    assert np.all(steps.std(axis=0) > 0.03 * np.abs(clean))
    assert_allclose(steps.mean(axis=0), clean, rtol=0.04)


def test_a_users_cost_gets_the_saccade_and_its_faults_are_named(tmp_path):
    path = tmp_path / "mine.py"
    path.write_text("def length(s): return s.time[-1]\ndef broken(s): return float('nan')")

    def costs(function):
        settings = SaccadeSettings(costs={"mine": CostTerm(function, 2.0, path)})
        return Reward(settings).costs(saccades(), GOALS)

    assert_allclose(costs("length")["mine"], saccades().duration)
    for function, message in (("broken", "NaN"), ("absent", "no function 'absent'")):
        with pytest.raises(InputError, match=message):
            costs(function)


def test_an_underdamped_eye_settles_where_a_damped_one_does():
    start = Fixation(np.array([[1.0, 0, 0, 0]]), np.array([[0.5, -0.2, 0.3, 0, 0, 0.1]]))
    ringing = Eyes(SaccadeSettings(eye=EyeSettings(damping_nms_rad=1e-6)))
    assert_allclose(
        ringing.settle(start).quat, Eyes(SaccadeSettings()).settle(start).quat, atol=1e-6
    )


def test_a_step_too_long_and_a_diverged_simulation_are_errors(tmp_path, monkeypatch):
    with pytest.raises(SimulationError, match="too stiff"):
        Eyes(SaccadeSettings(eye=EyeSettings(tendon_stiffness_n_m=1e4, damping_nms_rad=1e-6)))
    monkeypatch.chdir(tmp_path)  # where MuJoCo logs its warning
    eyes, pulses = Eyes(SaccadeSettings()), np.tile([1e15, 0.02, 0.05, 0.1], (1, 6, 1))
    with pytest.raises(SimulationError, match="diverged"):
        eyes.saccade(eyes.rest(), pulses, np.random.default_rng())
    assert eyes.saccade(eyes.rest(), pulses * [1e-15, 1, 1, 1], np.random.default_rng()).end > 0


@hypothesis_settings(max_examples=25)
@given(st.integers(0, 1000), st.floats(0, 1.2), st.sampled_from([18.0, 6.0, 100.0]))
def test_settling_finds_where_a_long_simulation_ends(seed, tightening, stiffness):
    eyes = Eyes(SaccadeSettings(eye=EyeSettings(tendon_stiffness_n_m=stiffness)))
    command = (tightening + np.random.default_rng(seed).normal(0, 0.4, 6)) * 18 / stiffness
    data = mujoco.MjData(eyes.plant.model)
    data.ctrl = command
    mujoco.mj_step(eyes.plant.model, data, 300)
    settled = eyes.settle(Fixation(data.qpos[None].copy(), command[None]))
    for _ in range(30):  # A tense, soft eye can creep for half a minute.
        mujoco.mj_step(eyes.plant.model, data, 2000)
        if np.abs(data.qvel).max() < 1e-6:
            break
    assert_allclose(settled.quat[0], data.qpos, atol=1e-4)


class HalvedLaw(ElasticLaw):
    """Another kind of muscle: two actuators of half the strength, one with a lag of 2 ms."""

    def install(self, spec, settings, tension, length):
        super().install(spec, settings, tension, length)
        for muscle in MUSCLES:
            first = spec.actuator(muscle)
            first.gainprm, first.biasprm = first.gainprm / 2, first.biasprm / 2
            second = spec.add_actuator(
                spec.find_default("eye"), target=muscle, trntype=first.trntype
            )
            second.gainprm, second.biasprm = first.gainprm, first.biasprm
            second.dyntype, second.dynprm[0] = mujoco.mjtDyn.mjDYN_FILTEREXACT, 0.002

    def signed_tension(self, command, length):
        offset = self._model.actuator_biasprm[:, 0].reshape(-1, 6).sum(axis=0)
        return self.gain(command, length) * command + offset + self.stiffness() * length

    def gain(self, command, length):
        return super().gain(command, length).reshape(-1, 6).sum(axis=0)

    def stiffness(self):
        return super().stiffness().reshape(-1, 6).sum(axis=0)


def test_another_muscle_law_needs_no_change_outside_the_plant():
    plants = EyePlant(), EyePlant(law=HalvedLaw)
    assert (plants[1].model.nu, plants[1].model.na) == (12, 6)
    made = []
    for plant in plants:
        eyes = Eyes(SaccadeSettings(), len(GOALS), plant=plant)
        start = eyes.settle(plant.fixation(-GOALS / 2))
        made.append(eyes.saccade(start, load_policy().pulses(start, GOALS), None))
    stock, lagging = made
    assert_allclose(lagging.tension((..., 0, slice(None))), stock.tension()[:, 0], atol=1e-9)
    assert (lagging.speed[:, 8] < 0.95 * stock.speed[:, 8]).all()
    assert_allclose(lagging.settled.quat, stock.settled.quat, atol=1e-6)
    assert_allclose(lagging.settled_tension, stock.settled_tension, atol=1e-6)
