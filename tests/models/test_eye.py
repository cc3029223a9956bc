import itertools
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
from gazelab.models.eye.geometry import STRAIGHT, out_of_orbit
from gazelab.models.eye.plant import EyePlant
from gazelab.models.eye.settings import MUSCLES, EyeSettings

# Unit torques straight ahead, from the OpenSim eye of Filip, Stanev and Moustakas.
PULLING_DIRECTIONS = [
    [-0.02, -0.01, -1.00],
    [0.01, -0.01, 1.00],
    [-0.11, -0.99, 0.08],
    [0.28, 0.94, 0.22],
    [-0.80, 0.57, -0.17],
    [0.69, -0.62, -0.37],
]


@pytest.fixture(scope="module")
def model():
    return mujoco.MjModel.from_xml_path(str(ElasticLaw.SCENE))


@pytest.fixture(scope="module")
def plant(model):
    return EyePlant(model=model)


def orientation(azimuth, elevation, torsion):
    return rotations.from_gaze(np.radians([azimuth, elevation]), np.radians(torsion))


def simulate(model, steps, quat=STRAIGHT, command=0.0):
    data = mujoco.MjData(model)
    data.qpos, data.ctrl = quat, command
    mujoco.mj_step(model, data, steps)
    assert not data.warning.number.any()
    return data


def test_at_rest_it_looks_straight_ahead(model):
    data = simulate(model, 3000, orientation(10, -10, 5))
    assert np.degrees(2 * np.linalg.norm(data.qpos[1:])) < 0.001
    assert data.actuator_force.mean() == pytest.approx(0.15, abs=1e-4)


def test_default_settings_give_the_written_eye(model, plant):
    stock = pickle.loads(pickle.dumps(EyePlant()))
    for built in (stock.scene_spec().compile(), stock.part_spec().compile(), stock.model):
        assert_allclose(built.actuator_biasprm, model.actuator_biasprm, atol=1e-6)
        assert stock.with_model(built).describe().keys() == plant.describe().keys()


def test_pulling_directions_match_the_table(plant):
    arms = plant.statics(STRAIGHT).moment_arms
    assert_allclose(
        arms / np.linalg.norm(arms, axis=1, keepdims=True), PULLING_DIRECTIONS, atol=0.011
    )


def test_the_horizontal_time_constant_is_human(model):
    data = simulate(model, 150, orientation(2, 0, 0))
    assert 0.148 < -0.15 / np.log(np.degrees(rotations.gaze_angles(data.qpos)[0]) / 2) < 0.2


def test_tendons_are_elastic_and_only_pull(model):
    data = mujoco.MjData(model)
    mujoco.mj_forward(model, data)
    rest = data.actuator_force.copy()
    data.ctrl = [0.5, 1, -5, 0, 0, 0]
    mujoco.mj_forward(model, data)
    stiffness = -model.actuator_biasprm[0, 1]
    assert 14 <= stiffness <= 20
    assert_allclose(data.actuator_force[:2] - rest[:2], stiffness * 0.012 * np.array([0.5, 1]))
    assert data.actuator_force[2] == 0


def test_no_tendon_cuts_the_globe(model):
    gazes, data = np.linspace(-35, 35, 11), mujoco.MjData(model)
    for pose in itertools.product(gazes, gazes, (-15, 0, 15)):
        data.qpos = orientation(*pose)
        mujoco.mj_forward(model, data)
        points, on = data.wrap_xpos.reshape(-1, 3), data.wrap_obj.ravel()
        for first, count in zip(data.ten_wrapadr, data.ten_wrapnum, strict=True):
            for i in range(first, first + count - 1):
                if on[i] >= 0 and on[i + 1] >= 0:
                    continue  # the arc on the globe
                along = points[i + 1] - points[i]
                nearest = points[i] + along * np.clip(-points[i] @ along / (along @ along), 0, 1)
                assert np.linalg.norm(nearest) > 0.012 - 1e-9


def test_lengths_and_moment_arms_are_continuous(plant):
    sweep = np.linspace(-35, 35, 141)
    for other, torsion, flip in itertools.product((-35, -12, 12, 35), (-15, 0, 15), (1, -1)):
        quats = [orientation(*(angle, other)[::flip], torsion) for angle in sweep]
        lengths = np.array([plant.statics(q).length for q in quats])
        arms = np.array([plant.statics(q).moment_arms for q in quats])
        # Each change of length is the moment arm times the turn, and no arm jumps.
        turns = [
            rotations.multiply(rotations.conjugate(a), b)[1:] * 2
            for a, b in itertools.pairwise(quats)
        ]
        predicted = -np.einsum("nmk,nk->nm", (arms[1:] + arms[:-1]) / 2, turns)
        assert_allclose(np.diff(lengths, axis=0), predicted, atol=1e-7)
        assert np.abs(np.diff(arms, axis=0)).max() < 0.001


def test_holding_commands_hold(model, plant):
    quat = orientation(25, -20, 4)
    data = simulate(model, 4000, command=plant.holding_command(quat, 0.08))
    assert_allclose(data.qpos, quat, atol=1e-5)
    assert data.actuator_force.min() == pytest.approx(0.08, abs=1e-5)


def test_a_changed_eye_is_balanced_again_and_says_what_changed(plant):
    changed = EyePlant(EyeSettings(pretension_n=0.3, pulley_mm={"SR": (-8, 4, 13)}))
    data = simulate(changed.model, 1000)
    assert_allclose(data.qpos, STRAIGHT, atol=1e-6)
    assert data.actuator_force.mean() == pytest.approx(0.3)
    assert changed.differences(plant.describe()) == ["the resting tensions", "the SR's pulley"]


@pytest.mark.parametrize("kind", ["elastic", "human"])
def test_every_difference_of_an_eye_is_told_in_words(kind):
    plant = EyePlant(EyeSettings(kind=kind))
    described = plant.describe()
    words = plant.differences({name: np.add(value, 1) for name, value in described.items()})
    assert len(set(words)) > len(described) - 2  # A range with no end stays the same.
    assert not [phrase for phrase in words if "_" in phrase]


def test_surgery_changes_tension_by_stiffness_times_length(model):
    def rest_tension(**surgery):
        return EyePlant(EyeSettings(**surgery)).rest_tension()

    healthy, per_mm = rest_tension(), -model.actuator_biasprm[0, 1] / 1000
    change = rest_tension(weaken={"SR": 0.8}, recess_mm={"MR": 3}, resect_mm={"LR": 4}) - healthy
    assert_allclose(change, [4 * per_mm, -3 * per_mm, -0.8 * healthy[2], 0, 0, 0], atol=1e-4)


def test_a_users_mjcf_is_used_and_checked(tmp_path):
    text, path = ElasticLaw.PART.read_text(), tmp_path / "mine.xml"
    path.write_text(
        text.replace(
            'mass="0.0075" diaginertia="4.32e-7 4.32e-7 4.32e-7"',
            'mass="0.01" diaginertia="1e-6 1e-6 1e-6"',
        )
    )
    assert_allclose(EyePlant(EyeSettings(mjcf=path)).model.dof_M0, 1e-6)
    for broken, message in [
        (text.replace(f"{MUSCLES[4]}_pulley", "trochlea"), "no site named 'SO_pulley'"),
        (text.replace('gear="-1"', 'gear="1"'), "pull-only"),
        (text[:500], "Cannot load"),
    ]:
        path.write_text(broken)
        with pytest.raises(InputError, match=message):
            EyePlant(EyeSettings(mjcf=path))


@settings(max_examples=20)
@given(st.floats(-25, 25), st.floats(-25, 25), st.sampled_from([{}, {"SO": 0.5}, {"SR": 0.7}]))
def test_a_fixation_is_where_the_eye_comes_to_rest(azimuth, elevation, weaken):
    plant = EyePlant(EyeSettings(weaken=weaken))
    held = plant.fixation(np.radians([[azimuth, elevation]]))[0]
    data = simulate(plant.model, 3000, command=held.command)
    assert_allclose(data.qpos, orientation(azimuth, elevation, 0), atol=1e-4)
    assert_allclose(data.actuator_force, plant.tension(held.quat, held.command), atol=1e-4)


def test_the_direct_weights_turn_the_eye_at_the_asked_rate(model, plant):
    axes, rate, gain = np.array([[0, 0, -1], [0.6, 0.8, 0]]), 0.01, 0.15
    for axis, weights in zip(axes, plant.direct_weights(axes, gain).T, strict=True):
        velocity = simulate(model, 4, command=gain * weights * rate).qvel
        assert_allclose(velocity, rate * axis, atol=0.03 * rate)


def test_stability_is_whether_a_nudged_eye_comes_back():
    for tension, stable in ((0.6, True), (0.8, False)):
        model = EyePlant().model
        model.actuator_biasprm[:, 0] += (tension / 0.15 - 1) * EyePlant().rest_tension()
        nudged = simulate(model, 8000, orientation(0.5, 0.5, 0.5))
        assert (np.linalg.norm(nudged.qpos[1:]) < 0.005) == stable
        assert EyePlant(model=model).is_stable(STRAIGHT, np.zeros(6)) == stable
    with pytest.raises(InputError, match="cannot rest straight ahead"):
        EyePlant(EyeSettings(pretension_n=0.8, weaken={"LR": 0.5}))


def test_the_orbit_holds_every_goal_and_not_a_turned_round_eye():
    assert not out_of_orbit(orientation(44, -44, 20))
    assert all(out_of_orbit(orientation(*pose)) for pose in [(85, 0, 0), (170, 0, 0), (0, 0, -50)])
