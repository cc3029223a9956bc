import pickle

import mujoco
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from gazelab import rotations
from gazelab.errors import InputError
from gazelab.models.eye.elastic import ElasticLaw
from gazelab.models.eye.geometry import STRAIGHT
from gazelab.models.eye.human import HumanLaw
from gazelab.models.eye.innervation import cocontraction
from gazelab.models.eye.plant import EyePlant
from gazelab.models.eye.settings import EyeSettings

GRAM = 9.81e-3
# Robinson's strengths and lengths.
STRENGTH = np.array([1, 1.04, 0.68, 0.95, 0.5, 0.47])
LENGTH = np.array([49.1, 38.5, 42, 42.5, 34.15, 35.4]) / 1000
LESIONS = {
    "weaken": {"LR": 0.6, "SO": 1.0, "IR": 0.3},
    "tighten_mm": {"IR": 4, "MR": 2},
    "resect_mm": {"LR": 3},
    "recess_mm": {"SR": 3},
}


def human(**changes):
    return EyePlant(EyeSettings(kind="human", **changes))


@pytest.fixture(scope="module")
def plant():
    return human()


@pytest.fixture(scope="module")
def lesioned():
    return human(**LESIONS)


def simulate(plant, steps, command, quat=STRAIGHT):
    data = mujoco.MjData(plant.model)
    data.qpos, data.ctrl = quat, plant.actuators.controls(command)
    data.act = plant.actuators.activations(command)
    mujoco.mj_step(plant.model, data, steps)
    assert not data.warning.number.any()
    return data


def test_stock_mujoco_opens_it_and_it_rests_straight_ahead(plant):
    for path in (HumanLaw.PART, HumanLaw.SCENE):
        model = mujoco.MjModel.from_xml_path(str(path))
        data = mujoco.MjData(model)
        data.qpos = rotations.from_gaze([0.3, -0.2], 0.1)
        mujoco.mj_step(model, data, 2000)
        assert_allclose(data.qpos, STRAIGHT, atol=1e-5)
        stock = pickle.loads(pickle.dumps(plant))
        assert_allclose(stock.model.actuator_biasprm, model.actuator_biasprm, atol=1e-6)


@settings(max_examples=50)
@given(st.floats(-25, 25), st.floats(-9.7, 70))
def test_tension_follows_robinsons_curve(plant, stretch, innervation):
    rest = plant.rest_tension() / GRAM / STRENGTH
    at_rest = (rest**2 - 6.24**2) / (1.8 * rest)
    assert_allclose(at_rest, 4, atol=2.5)
    x = at_rest + stretch + innervation - 4
    length = plant.statics(STRAIGHT).length + stretch / 100 * LENGTH
    tension = plant.signed_tension(np.full(6, (innervation - 4) / 36), length) / GRAM
    assert_allclose(tension / STRENGTH, 0.9 * x + np.hypot(0.9 * x, 6.24), atol=2)


@settings(max_examples=20)
@given(st.floats(-35, 35), st.floats(-35, 35), st.floats(-8, 8))
def test_reciprocal_commands_hold_the_eye(plant, azimuth, elevation, torsion):
    held = plant.fixation(np.radians([[azimuth, elevation]]), np.radians(torsion))[0]
    wanted = rotations.from_gaze(np.radians([azimuth, elevation]), np.radians(torsion))
    assert_allclose(simulate(plant, 2000, held.command).qpos, wanted, atol=1e-4)
    innervation = 13.7 + 36 * held.command
    assert_allclose(innervation[::2] * innervation[1::2], 13.7**2, rtol=1e-6)
    assert_allclose(cocontraction(held.command, plant.command_range[0, 0]), 0, atol=1e-9)


def test_fixation_tensions_lie_on_collins_parabola(plant):
    azimuth = np.arange(-35, 36, 5)
    held = plant.fixation(np.radians(np.column_stack([azimuth, 0 * azimuth])))
    lateral = np.array(
        [plant.tension(*eye)[0] for eye in zip(held.quat, held.command, strict=True)]
    )
    grams = dict(zip(azimuth, lateral / GRAM, strict=True))
    assert -20 <= azimuth[lateral.argmin()] <= -5
    assert 8 <= min(grams.values()) <= grams[0] <= 12
    assert 30 <= grams[30] <= 40


@settings(max_examples=30)
@given(st.floats(-40, 40), st.floats(-40, 40), st.lists(st.floats(-1, 4), min_size=6, max_size=6))
def test_the_law_is_mujocos_force(lesioned, azimuth, elevation, command):
    quat, command = rotations.from_gaze(np.radians([azimuth, elevation])), np.array(command)
    force = simulate(lesioned, 1, command, quat).actuator_force
    assert_allclose(lesioned.actuators.tensions(force), lesioned.tension(quat, command), atol=1e-9)


def test_lesions_change_active_and_passive_force_apart(plant):
    quat, command = rotations.from_gaze([-0.3, 0.4]), np.full(6, 0.5)
    length, off = plant.statics(quat).length, plant.command_range[0]
    passive = plant.passive_tension(quat)
    active = plant.tension(quat, command) - passive
    changed = human(weaken={"LR": 1, "IR": 0.3, "SO": 0.5}, tighten_mm={"IR": 4, "MR": 2})
    tight = plant.signed_tension(off, length + np.array([0, 2, 0, 4, 0, 0]) / 1000)
    assert_allclose(changed.passive_tension(quat), tight, atol=1e-9)
    assert_allclose(
        changed.tension(quat, command), tight + active * [0, 1, 1, 0.7, 0.5, 1], atol=1e-9
    )
    shortened = plant.signed_tension(command, length + np.array([3, 0, 0, 0, 0, 0]) / 1000)
    assert_allclose(human(resect_mm={"LR": 3}).tension(quat, command), shortened, atol=1e-9)


def test_holding_commands_allow_for_passive_tension(plant):
    quat = rotations.from_gaze([0.55, 0.3], 0.05)
    assert_allclose(simulate(plant, 2500, plant.holding_command(quat, 0.03)).qpos, quat, atol=1e-4)


def test_the_velocity_weights_cancel_the_viscosity(plant):
    held, velocity = plant.fixation(np.radians([[22.0, -13.0]]))[0], np.array([2, -3, 4]) / 1000
    extra, accelerations = plant.velocity_weights(held.quat, held.command) @ velocity, []
    for command in (held.command, held.command + extra):
        data = simulate(plant, 0, command, held.quat)
        data.qvel = velocity
        mujoco.mj_forward(plant.model, data)
        accelerations.append(np.linalg.norm(data.qacc))
    assert accelerations[1] < 1e-3 * accelerations[0]


def test_a_finer_time_step_changes_little(plant):
    command = np.array([9.0, -9, 0, 0, 0, 0])
    coarse = simulate(plant, 60, command)
    fine = simulate(human(substeps=10), 600, command)
    assert_allclose(coarse.qpos, fine.qpos, atol=2e-3)


def test_settings_of_the_other_kind_are_refused():
    with pytest.raises(InputError, match="no passive length-tension curve"):
        EyePlant(EyeSettings(tighten_mm={"IR": 2}))
    with pytest.raises(InputError, match="is for the elastic eye"):
        human(tendon_stiffness_n_m=14)
    with pytest.raises(InputError, match="three pull-only actuators"):
        human(mjcf=ElasticLaw.PART)
    with pytest.raises(InputError, match="six pull-only"):
        EyePlant(EyeSettings(mjcf=HumanLaw.PART))
