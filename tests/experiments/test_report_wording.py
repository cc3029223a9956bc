import matplotlib as mpl
import numpy as np
import pytest

from gazelab.experiments import saccade_laws, saccade_sections
from gazelab.experiments.controller_words import CONTROLLERS
from gazelab.experiments.demo.report import SHOWN_FINDINGS
from gazelab.experiments.exam.report import _number
from gazelab.experiments.saccade_criteria import Criterion
from gazelab.experiments.stabilize.run import run
from gazelab.experiments.stabilize.settings import StabilizeSettings
from gazelab.experiments.sweep.headings import heading
from gazelab.paradigms.catalogue import PARADIGMS
from gazelab.paradigms.norms import ExamFinding
from gazelab.reporting.tables import format_cell
from gazelab.stabilization import factory


def said_of(amplitude=15.0, error=1.0, duration=64.0, peak=352.0):
    """The verdict on ten equal rightward saccades. By default they are a person's."""
    row = dict.fromkeys(("start_azimuth_deg", "start_elevation_deg", "goal_elevation_deg"), 0.0)
    row |= {"goal_azimuth_deg": amplitude, "amplitude_deg": amplitude, "share_at_bound": 0.0}
    row |= {"error_deg": error, "error_400ms_deg": error, "duration_ms": duration}
    row |= {"peak_velocity_deg_s": peak, "time_to_peak_ms": 0.4 * duration}
    table = {name: np.full(10, value) for name, value in row.items()}
    figures = saccade_sections.well_sampled(saccade_laws.table_figures(table), table)
    return saccade_sections.against_people(figures, table)


@pytest.mark.parametrize(
    ("eye", "words"),
    [
        ({}, "as accurate as people"),
        ({}, "within the human range at 15°"),
        ({"error": 0.13}, "more accurate than people"),
        ({"error": 3.0}, "less accurate than people"),
        ({"peak": 500.0}, "peak speed is above the human range at 15°"),
        ({"duration": 40.0}, "duration is below the human range at 15°"),
        ({"duration": 200.0}, "100.0% ended in a slow glide"),
        ({"amplitude": 60.0, "duration": 185.0}, "time to peak is above the human range at 60°"),
    ],
)
def test_an_eye_is_set_beside_people(eye, words):
    assert words in said_of(**eye)


def test_a_narrow_miss_is_not_rounded_onto_its_target():
    criterion = Criterion("Fit", lambda figures: figures["fit"], low=0.98)
    eyes = {"Near": {"fit": 0.97996}, "Far": {"fit": 0.91234}}
    (row,) = saccade_sections.scorecard_section("", "", eyes, [criterion]).rows
    assert [format_cell(row[name]) for name in (*eyes, "Met")] == ["0.97996", "0.912", "no"]


def test_saccades_of_39_degrees_are_not_judged_by_the_norm_for_45():
    assert "45°" not in said_of(amplitude=39.0, duration=128.0, peak=600.0)


@pytest.mark.parametrize(
    ("key", "words"),
    [
        ("peak_15deg_deg_s", "Peak at 15° (°/s)"),
        ("faults_delay_jitter_ms", "Faults delay jitter (ms)"),
        ("c1_ms_deg", "Growth of duration with amplitude (ms/°)"),
        ("r2_product", "R² of peak speed × duration"),
        ("weights_duration", "Weight of duration"),
        ("pursuit_latency", "Latency in the pursuit test (ms)"),
        ("controller", "Controller"),
    ],
)
def test_a_sweeps_keys_become_headings(key, words):
    assert heading(key) == words


def test_an_exams_like_measures_have_like_decimals():
    norms = {norm.measure: norm for norm in PARADIGMS["head-impulse"].norms}
    values = [("gain_left", 1.0), ("gain_up", 0.514), ("latency_yaw", 11.34), ("latency_yaw", 7.76)]
    values.append(("gain_left", 0.8996))  # It must not look like its limit.
    shown = [format_cell(_number(ExamFinding("", norms[name], value))) for name, value in values]
    assert shown == ["1.00", "0.51", "11.3 ms", "7.8 ms", "0.8996"]


def test_the_reports_know_every_controller_and_the_demo_its_findings():
    assert set(CONTROLLERS) == set(factory.CONTROLLERS) - {"calibration"}
    for paradigm, measure in SHOWN_FINDINGS:
        assert measure in [norm.measure for norm in PARADIGMS[paradigm].norms]


def test_a_report_leaves_the_look_of_a_users_own_plots(tmp_path):
    with mpl.rc_context({"font.size": 17, "axes.grid": False}):
        run(StabilizeSettings(controller="none", retina="geometric", duration=0.5), tmp_path)
        assert (mpl.rcParams["font.size"], mpl.rcParams["axes.grid"]) == (17, False)
