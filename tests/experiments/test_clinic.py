import json

import mujoco
import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from gazelab.agents.policy import load_policy
from gazelab.cli.main import main
from gazelab.errors import InputError
from gazelab.experiments.clinic import saccades
from gazelab.experiments.clinic.alignment import Patient
from gazelab.experiments.clinic.settings import ClinicSettings
from gazelab.models.eye.plant import EyePlant
from gazelab.models.eye.settings import EyeSettings
from gazelab.reporting.clinic_figures import HESS_POINTS_DEG

LEFT_AHEAD_RIGHT = np.radians([[-20.0, 0.0], [0.0, 0.0], [20.0, 0.0]])


def case(**eye):
    return ClinicSettings(eye=EyeSettings(**eye))


def deviation(**eye):
    return Patient(case(**eye)).deviation(LEFT_AHEAD_RIGHT)


@pytest.mark.parametrize("eye", [{}, {"pretension_n": 0.3}, {"tendon_stiffness_n_m": 1.0}])
def test_a_healthy_eye_is_aligned_everywhere(eye):
    patient, targets = Patient(case(**eye)), np.radians([[30.0, -30.0], [-15.0, 15.0]])
    for name in ("horizontal_deg", "vertical_deg", "torsion_deg"):
        np.testing.assert_allclose(patient.deviation()[name], 0, atol=0.001)
    np.testing.assert_allclose(patient.left_gaze(targets), targets, atol=1e-5)


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.floats(-3, 1), st.floats(-1, 3), st.floats(-5, 0), st.floats(-9, 9))
@example(np.log10(0.49), np.log10(18), np.log10(0.003), 0.3)
def test_no_settings_give_a_healthy_eye_a_squint(tension, tendon, orbit, pulley_height):
    eye = {"pretension_n": 10**tension, "tendon_stiffness_n_m": 10**tendon, "substeps": 20}
    eye |= {"orbit_stiffness_nm_rad": 10**orbit, "pulley_mm": {"LR": (-10, -12, pulley_height)}}
    try:
        table = Patient(case(**eye)).deviation()
    except InputError as refusal:
        table, message = None, str(refusal)
    if table is None:
        assert "cannot" in message or "would have to push" in message
    else:
        assert (
            np.abs([table[f"{n}_deg"] for n in ("horizontal", "vertical", "torsion")]).max() < 0.01
        )


def test_a_tense_eyes_palsy_is_where_a_long_simulation_ends():
    settings = case(weaken={"SO": 0.3}, pretension_n=0.35)
    found, model = Patient(settings).changed_eye(LEFT_AHEAD_RIGHT), EyePlant(settings.eye).model
    for quat, command in zip(found.quat, found.command, strict=True):
        data = mujoco.MjData(model)
        data.ctrl = command
        mujoco.mj_step(model, data, 8000)
        np.testing.assert_allclose(quat, data.qpos, atol=1e-5)


def test_sixth_nerve_palsy():
    left, ahead, right = deviation(weaken={"LR": 0.8})["horizontal_deg"]
    assert 0 < left < ahead < right
    made = saccades.yoked(case(weaken={"LR": 0.8}), load_policy())
    abduction, adduction, *_ = made["after"].speed.max(axis=1) / made["before"].speed.max(axis=1)
    assert abduction < 0.6 < adduction


def test_fourth_nerve_palsy():
    table = deviation(weaken={"SO": 1.0})
    adducted, ahead, abducted = table["vertical_deg"]
    assert adducted > ahead > abducted > 0
    assert (table["torsion_deg"] > 2).all()


@pytest.mark.parametrize("mm", [2.0, 7.0])
def test_a_recession_turns_the_eye_out_as_a_lever_would(mm):
    outward = -deviation(recess_mm={"MR": mm})["horizontal_pd"][1]
    assert 2 < outward / mm < 5
    # A tendon of 18 N/m let out on a 12 mm globe, against itself, its antagonist and the orbit.
    angle = 18 * mm / 1000 * 0.012 / (2 * 18 * 0.012**2 + 0.003)
    assert outward == pytest.approx(100 * np.tan(angle), rel=0.15)


def test_a_palsys_deviation_grows_with_the_resting_tension():
    low, high = (deviation(weaken={"LR": 0.8}, pretension_n=n) for n in (0.1, 0.2))
    assert high["horizontal_deg"][1] > 1.5 * low["horizontal_deg"][1]


def test_the_secondary_deviation_exceeds_the_primary_and_has_a_limit():
    patient = Patient(case(weaken={"LR": 1.0}))
    (secondary, _), unreachable = patient.left_gaze(np.radians([[0.0, 0.0], [40.0, 0.0]]))
    assert np.degrees(secondary) > patient.deviation(np.zeros((1, 2)))["horizontal_deg"][0]
    assert np.isnan(unreachable).all()


def test_the_hess_chart_finds_the_few_points_that_a_third_nerve_palsy_reaches():
    patient = Patient(case(weaken=dict.fromkeys(["MR", "SR", "IR", "IO"], 1.0)))
    targets = np.radians(HESS_POINTS_DEG)
    intended = patient.left_gaze(targets)
    reached = np.isfinite(intended[:, 0])
    assert reached.sum() >= 5
    gaze = patient.changed_eye(intended[reached]).gaze
    np.testing.assert_allclose(gaze, targets[reached], atol=0.002)


def test_flags_repeat_and_combine_with_a_preset_in_any_case(tmp_path):
    flags = "--config clinic-sixth-nerve --weaken so=0.5 --weaken Io=0.1 SR=0"
    flags += " --recess mr=5 --resect LR=6"
    assert main(["clinic", *flags.split(), "--out", str(tmp_path)]) == 0
    changes = {"recess_mm": {"MR": 5}, "resect_mm": {"LR": 6}}
    expected = deviation(weaken={"LR": 0.8, "SO": 0.5, "IO": 0.1}, **changes)
    table = pd.read_csv(tmp_path / "deviation.csv").query("elevation_deg == 0")
    rows = table.set_index("azimuth_deg").loc[[-20, 0, 20]]
    np.testing.assert_allclose(rows["horizontal_deg"], expected["horizontal_deg"], atol=0.001)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert all(words in page for words in ("Hess chart", "research and teaching", "0.15 N"))


def test_adaptation_lowers_the_changed_eyes_error(tmp_path):
    flags = "--weaken LR=0.5 --adapt --adapt-episodes 4000"
    assert main(["clinic", *flags.split(), "--out", str(tmp_path)]) == 0
    states = json.loads((tmp_path / "summary.json").read_text())["adaptation"]
    assert states["adapted"]["error_400ms_deg"] < states["changed"]["error_400ms_deg"]
    assert load_policy(tmp_path).settings.eye.weaken == {"LR": 0.5}


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--eye.pretension-n 0.6", "cannot hold its gaze"),
        ("--eye.pretension-n 5", "cannot rest straight ahead"),
        ("--weaken XR=0.5", "LR, MR, SR, IR, SO, IO"),
        ("--weaken LR", "--weaken LR=0.8"),
        ("--recess", "--recess MR=5"),
        ("--weaken LR=80", "less than or equal to 1"),
        ("--weaken LR=nan", "finite"),
        ("--recess MR=-1", "greater than or equal to 0"),
        ("--resect LR=5 --resect lr=2", "twice"),
    ],
)
def test_bad_changes_are_refused(tmp_path, capsys, flags, message):
    assert main(["clinic", *flags.split(), "--out", str(tmp_path / "run")]) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "run").exists()


def test_an_eye_that_runs_away_has_no_figures(tmp_path, wild_policy):
    flags = ["--policy", str(wild_policy), "--adapt", "--adapt-episodes", "1"]
    assert main(["clinic", "--weaken", "LR=0.5", *flags, "--out", str(tmp_path)]) == 0
    summary = json.loads((tmp_path / "summary.json").read_text())
    assert summary["ran_away"]
    assert "ran away" in summary["verdict"]
    assert summary["adaptation"]["changed"]["peak_velocity_deg_s"] is None
    assert summary["straight_ahead"]["horizontal_deg"] > 5
