import json

import mujoco
import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from gazelab import config, rotations
from gazelab.agents.policy import load_policy
from gazelab.cli.main import main
from gazelab.errors import InputError
from gazelab.experiments.clinic import forces
from gazelab.experiments.clinic.alignment import DEVIATIONS, Patient
from gazelab.experiments.clinic.settings import ClinicSettings
from gazelab.experiments.clinic.three_steps import ThreeSteps
from gazelab.experiments.clinic.yoked_eye import DUCTION_SIGNS
from gazelab.models.eye.lesions import Lesions, MuscleChanges
from gazelab.models.eye.plant import EyePlant
from gazelab.models.eye.settings import MUSCLES, EyeSettings
from gazelab.reporting import clinic_figures

LEFT_AHEAD_RIGHT = np.radians([[-20.0, 0.0], [0.0, 0.0], [20.0, 0.0]])
CORNERS = np.radians([[30.0, -30.0], [-30.0, -30.0], [-15.0, 15.0], [20.0, 25.0]])


def patient_with(**eye):
    return Patient(ClinicSettings(eye=EyeSettings(**eye)))


def examine(folder, flags):
    assert main(["clinic", *flags.split(), "--out", str(folder)]) == 0
    return json.loads((folder / "summary.json").read_text())


@pytest.mark.parametrize(
    "eye", [{"kind": "human"}, {}, {"pretension_n": 0.3}, {"tendon_stiffness_n_m": 1.0}]
)
def test_a_healthy_eye_is_aligned_everywhere(eye):
    patient = patient_with(**eye)
    for table in (patient.deviation(), patient.deviation(CORNERS, head_tilt=-1.0)):
        np.testing.assert_allclose([table[name] for name in DEVIATIONS], 0, atol=0.001)
    np.testing.assert_allclose(patient.hess_field("left", CORNERS), CORNERS, atol=1e-5)


@settings(max_examples=15)
@given(st.floats(-3, 1), st.floats(-1, 3), st.floats(-5, 0), st.floats(-9, 9))
@example(np.log10(0.49), np.log10(18), np.log10(0.003), 0.3)
def test_no_settings_give_a_healthy_eye_a_squint(tension, tendon, orbit, pulley_height):
    eye = {"pretension_n": 10**tension, "tendon_stiffness_n_m": 10**tendon, "substeps": 20}
    eye |= {"orbit_stiffness_nm_rad": 10**orbit, "pulley_mm": {"LR": (-10, -12, pulley_height)}}
    try:
        table = patient_with(**eye).deviation()
    except InputError as refusal:
        table, message = None, str(refusal)
    if table is None:
        assert "cannot" in message or "would have to push" in message
    else:
        assert np.abs([table[name] for name in DEVIATIONS]).max() < 0.01


@pytest.mark.parametrize(
    "eye", [{"pretension_n": 0.35}, {"kind": "human", "tighten_mm": {"IR": 5}}]
)
def test_a_palsy_is_where_a_long_simulation_ends(eye):
    changed = patient_with(weaken={"SO": 0.3}, **eye).eyes["right"]
    found, plant = changed.rest(LEFT_AHEAD_RIGHT), changed.plant
    for quat, command in zip(found.quat, found.command, strict=True):
        data = mujoco.MjData(plant.model)
        data.ctrl = plant.actuators.controls(command)
        mujoco.mj_step(plant.model, data, 8000)
        np.testing.assert_allclose(quat, data.qpos, atol=1e-5)


@pytest.mark.parametrize("mm", [2.0, 7.0])
def test_a_recession_turns_the_elastic_eye_out_as_a_lever_would(mm):
    outward = -patient_with(recess_mm={"MR": mm}).deviation(LEFT_AHEAD_RIGHT)["horizontal_pd"][1]
    # A tendon of 18 N/m let out on a 12 mm globe, against itself, its antagonist and the orbit.
    angle = 18 * mm / 1000 * 0.012 / (2 * 18 * 0.012**2 + 0.003)
    assert outward == pytest.approx(100 * np.tan(angle), rel=0.15)


def test_the_right_ear_down_intorts_the_right_eye_and_extorts_the_left():
    eyes = Patient(ClinicSettings()).eyes
    left, right = (
        np.degrees(rotations.torsion(eyes[side].rest(np.zeros((1, 2)), np.radians(30)).quat))[0]
        for side in ("left", "right")
    )
    assert 3 < left < 7
    assert right == pytest.approx(-left, abs=1e-3)


@settings(max_examples=3)
@given(st.sampled_from(MUSCLES), st.sampled_from(MUSCLES), st.floats(0.1, 0.7), st.floats(-1, 1))
def test_a_mirrored_patient_has_the_mirrored_squint(weak, recessed, dose, tilt):
    one, other = MuscleChanges(weaken={weak: dose}), MuscleChanges(recess_mm={recessed: 2})
    table = Patient(ClinicSettings(Lesions(one, other))).deviation(CORNERS, tilt)
    mirrored = Patient(ClinicSettings(Lesions(other, one), fixating="right"))
    for name, column in mirrored.deviation(CORNERS * [-1, 1], -tilt).items():
        sign = -1 if name == "azimuth_deg" else 1
        np.testing.assert_allclose(sign * column, table[name], atol=0.01)


@pytest.mark.parametrize(
    ("kind", "weak"), [("elastic", ["LR"]), ("human", ["LR"]), ("human", ["MR", "SR", "IR", "IO"])]
)
def test_the_intended_gaze_is_found_for_every_gaze_that_a_weak_eye_reaches(kind, weak):
    eye = patient_with(kind=kind, weaken=dict.fromkeys(weak, 1.0)).eyes["right"]
    reached = eye.gaze(eye.rest(np.radians(np.random.default_rng(0).uniform(-45, 45, (30, 2)))))
    reached = reached[np.isfinite(reached[:, 0])]
    np.testing.assert_allclose(eye.gaze(eye.rest(eye.intended_gaze(reached))), reached, atol=2e-3)
    beyond = np.radians([[40.0 if "LR" in weak else -40.0, 0.0]])
    assert np.isnan(eye.intended_gaze(beyond)).all()


def test_the_forceps_hold_the_eye_where_their_pull_would_take_it():
    plant = EyePlant(EyeSettings(kind="human", tighten_mm={"MR": 5}))
    pulls = forces.forced_duction(plant, np.radians([20.0]))[:, 0]
    for (right, up), grams in zip(DUCTION_SIGNS, pulls, strict=True):
        data = mujoco.MjData(plant.model)
        data.ctrl = plant.actuators.controls(plant.command_range[0])
        data.qfrc_applied = grams * 9.81e-3 * 0.012 * np.array([0, -up, -right])
        mujoco.mj_step(plant.model, data, 4000)
        assert np.degrees(rotations.gaze_angles(data.qpos)) @ [right, up] == pytest.approx(
            20, abs=1
        )


@pytest.mark.parametrize(
    ("ahead", "gaze", "tilt", "suspects"),
    [
        (6, (10, 2), (2, 12), ["right SO"]),
        (-6, (-2, -10), (-12, -2), ["left SO"]),
        (6, (10, 2), (12, 2), ["left SR"]),
        (6, (6, 6.2), (2, 12), []),
        (0.2, (5, -5), (-4, 4), []),
        (np.nan, (10, 2), (2, 12), []),
    ],
)
def test_the_three_steps_name_a_muscle_only_if_each_decides(ahead, gaze, tilt, suspects):
    assert ThreeSteps(ahead, gaze, tilt).suspects() == suspects


@given(st.floats(-40, 40), st.floats(-40, 40))
@settings(max_examples=20)
def test_the_hess_screens_lines_are_hyperbolas(right, up):
    x, y = clinic_figures.on_screen(clinic_figures.hess_gaze(np.array([right, up])))
    assert x == pytest.approx(np.tan(np.radians(right)) * np.hypot(1, y), abs=1e-9)
    assert y == pytest.approx(np.tan(np.radians(up)) * np.hypot(1, x), abs=1e-9)


def test_flags_combine_with_a_preset_and_the_report_says_what_they_did(tmp_path, read_report):
    flags = "--config clinic-sixth-nerve --recess left.IO=10 --fixating right --head-tilt-deg 20"
    summary = examine(tmp_path, flags)
    muscles = Lesions(MuscleChanges(weaken={"LR": 0.8}), MuscleChanges(recess_mm={"IO": 10}))
    stored = config.load(ClinicSettings, tmp_path / "config.toml")
    assert stored == ClinicSettings(muscles, fixating="right", head_tilt_deg=20)
    table = pd.read_csv(tmp_path / "deviation.csv").query("elevation_deg == 0")
    rows = table.set_index("azimuth_deg")["horizontal_deg"]
    expected = Patient(stored).deviation(LEFT_AHEAD_RIGHT)["horizontal_deg"]
    np.testing.assert_allclose(rows[[-20, 0, 20]], expected, atol=0.001)
    assert np.isnan(rows[30])  # The weak eye cannot look there, which is not running away.
    assert not summary["ran_away"]
    assert "left inferior oblique is left slack" in summary["verdict"]
    assert summary["other_eye"]["force_generation_g"]["after"]["abduction"] < 45
    page = read_report(tmp_path)
    assert all(words in page for words in ("Hess chart", "Three-step", "research and teaching"))
    assert "below the human range" in page  # The weak muscle's force generation.
    assert "since a position could not be measured" in page


def test_adaptation_lowers_the_changed_eyes_error(tmp_path):
    summary = examine(tmp_path, "--weaken left.LR=0.5 --adapt --adapt-episodes 2000")
    states = summary["adaptation"]
    assert states["adapted"]["error_400ms_deg"] < states["changed"]["error_400ms_deg"]
    assert load_policy(tmp_path).settings.eye == EyeSettings(kind="human", weaken={"LR": 0.5})
    assert (summary["fixating"], summary["examined"]) == ("right", "left")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--eye.kind elastic --eye.pretension-n 0.6", "cannot hold its gaze"),
        ("--eye.kind elastic --eye.pretension-n 5", "cannot rest straight ahead"),
        ("--eye.kind elastic --tighten left.IR=3", "Set eye.kind to human"),
        ("--eye.kind elastic --policy human", "trained on the human eye"),
        ("--eye.kind=human --policy elastic", "trained on the elastic eye"),
        ("--head-tilt-deg 91", "less than or equal to 90"),
        ("--weaken XR=0.5", "LR, MR, SR, IR, SO, IO"),
    ],
)
def test_bad_settings_are_refused(tmp_path, capsys, flags, message):
    assert main(["clinic", *flags.split(), "--out", str(tmp_path / "run")]) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "run").exists()


def test_a_policy_sets_the_kind_and_an_eye_that_runs_away_has_no_figures(tmp_path, wild_policy):
    summary = examine(
        tmp_path, f"--weaken LR=0.5 --policy {wild_policy} --adapt --adapt-episodes 1"
    )
    assert summary["eye_kind"] == "elastic"
    assert config.load(ClinicSettings, tmp_path / "config.toml").eye.kind == "elastic"
    assert (
        load_policy(tmp_path).settings.learner
        == "fast"
        != load_policy(wild_policy).settings.learner
    )
    assert summary["ran_away"]
    assert "ran away" in summary["verdict"]
    assert summary["adaptation"]["changed"]["peak_velocity_deg_s"] is None
    assert summary["straight_ahead"]["horizontal_deg"] > 5
