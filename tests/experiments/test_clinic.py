import json

import numpy as np
import pandas as pd
import pytest

from gazelab.agents.policy import load_policy
from gazelab.cli.main import main
from gazelab.experiments.clinic import saccades
from gazelab.experiments.clinic.alignment import Patient
from gazelab.experiments.clinic.settings import ClinicSettings
from gazelab.models.eye.settings import EyeSettings

LEFT_AHEAD_RIGHT = np.radians([[-20.0, 0.0], [0.0, 0.0], [20.0, 0.0]])


def case(**eye):
    return ClinicSettings(eye=EyeSettings(**eye))


def deviation(**eye):
    return Patient(case(**eye)).deviation(LEFT_AHEAD_RIGHT)


def test_a_healthy_eye_is_aligned_everywhere():
    table = Patient(case()).deviation()
    for name in ("horizontal_deg", "vertical_deg", "torsion_deg"):
        np.testing.assert_allclose(table[name], 0, atol=0.001)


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
