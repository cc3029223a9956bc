import itertools

import mujoco
import numpy as np
import pytest
from numpy.testing import assert_allclose

from gazelab import rotations
from gazelab.errors import InputError
from gazelab.models.eye import build, mechanics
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
    return mujoco.MjModel.from_xml_path(str(build.SCENE))


def orientation(azimuth, elevation, torsion):
    return rotations.from_gaze(np.radians([azimuth, elevation]), np.radians(torsion))


def simulate(model, steps, quat=mechanics.STRAIGHT, command=0.0):
    data = mujoco.MjData(model)
    data.qpos, data.ctrl = quat, command
    mujoco.mj_step(model, data, steps)
    assert not data.warning.number.any()
    return data


def test_at_rest_it_looks_straight_ahead(model):
    data = simulate(model, 3000, orientation(10, -10, 5))
    assert np.degrees(2 * np.linalg.norm(data.qpos[1:])) < 0.001
    assert data.actuator_force.mean() == pytest.approx(0.15, abs=1e-4)


def test_default_settings_give_the_written_eye(model):
    written = mechanics.describe(model)
    for built in (build.eye_model(EyeSettings()), build.bare_model(EyeSettings())):
        assert_allclose(built.actuator_biasprm, model.actuator_biasprm, atol=1e-6)
        assert mechanics.describe(built).keys() == written.keys()


def test_pulling_directions_match_the_table(model):
    arms = mechanics.moment_arms(model, mechanics.STRAIGHT)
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
    gazes = np.linspace(-35, 35, 11)
    for pose in itertools.product(gazes, gazes, (-15, 0, 15)):
        data = mechanics.posed(model, orientation(*pose))
        points, on = data.wrap_xpos.reshape(-1, 3), data.wrap_obj.ravel()
        for first, count in zip(data.ten_wrapadr, data.ten_wrapnum, strict=True):
            for i in range(first, first + count - 1):
                if on[i] >= 0 and on[i + 1] >= 0:
                    continue  # the arc on the globe
                along = points[i + 1] - points[i]
                nearest = points[i] + along * np.clip(-points[i] @ along / (along @ along), 0, 1)
                assert np.linalg.norm(nearest) > 0.012 - 1e-9


def test_lengths_and_moment_arms_are_continuous(model):
    sweep = np.linspace(-35, 35, 141)
    for other, torsion, flip in itertools.product((-35, -12, 12, 35), (-15, 0, 15), (1, -1)):
        quats = [orientation(*(angle, other)[::flip], torsion) for angle in sweep]
        lengths = np.array([mechanics.posed(model, q).ten_length.copy() for q in quats])
        arms = np.array([mechanics.moment_arms(model, q) for q in quats])
        # Each change of length is the moment arm times the turn, and no arm jumps.
        turns = [
            rotations.multiply(rotations.conjugate(a), b)[1:] * 2
            for a, b in itertools.pairwise(quats)
        ]
        predicted = -np.einsum("nmk,nk->nm", (arms[1:] + arms[:-1]) / 2, turns)
        assert_allclose(np.diff(lengths, axis=0), predicted, atol=1e-7)
        assert np.abs(np.diff(arms, axis=0)).max() < 0.001


def test_holding_commands_hold(model):
    quat = orientation(25, -20, 4)
    data = simulate(model, 4000, command=mechanics.holding_command(model, quat, 0.08))
    assert_allclose(data.qpos, quat, atol=1e-5)
    assert data.actuator_force.min() == pytest.approx(0.08, abs=1e-5)


def test_a_changed_eye_is_balanced_again_and_says_what_changed(model):
    changed = build.eye_model(EyeSettings(pretension_n=0.3, pulley_mm={"SR": (-8, 4, 13)}))
    data = simulate(changed, 1000)
    assert_allclose(data.qpos, mechanics.STRAIGHT, atol=1e-6)
    assert data.actuator_force.mean() == pytest.approx(0.3)
    assert mechanics.differences(*map(mechanics.describe, (model, changed))) == [
        "rest_tension_n",
        "SR_pulley_m",
    ]


def test_surgery_changes_tension_by_stiffness_times_length(model):
    def rest_tension(**surgery):
        return np.array(
            mechanics.describe(build.bare_model(EyeSettings(**surgery)))["rest_tension_n"]
        )

    healthy, per_mm = rest_tension(), -model.actuator_biasprm[0, 1] / 1000
    change = rest_tension(weaken={"SR": 0.8}, recess_mm={"MR": 3}, resect_mm={"LR": 4}) - healthy
    assert_allclose(change, [4 * per_mm, -3 * per_mm, -0.8 * healthy[2], 0, 0, 0], atol=1e-4)


def test_a_users_mjcf_is_used_and_checked(tmp_path):
    text, path = build.PART.read_text(), tmp_path / "mine.xml"
    path.write_text(
        text.replace(
            'mass="0.0075" diaginertia="4.32e-7 4.32e-7 4.32e-7"',
            'mass="0.01" diaginertia="1e-6 1e-6 1e-6"',
        )
    )
    assert_allclose(build.bare_model(EyeSettings(mjcf=path)).dof_M0, 1e-6)
    for broken, message in [
        (text.replace(f"{MUSCLES[4]}_pulley", "trochlea"), "no site named 'SO_pulley'"),
        (text.replace('gear="-1"', 'gear="1"'), "pull-only"),
        (text[:500], "Cannot load"),
    ]:
        path.write_text(broken)
        with pytest.raises(InputError, match=message):
            build.eye_spec(EyeSettings(mjcf=path))
