import numpy as np
import pytest

from gazelab.analysis.slip import score
from gazelab.envs.head.settings import Faults, SensorNoise
from gazelab.stabilization.factory import make_controller
from gazelab.stabilization.head import icub_head
from gazelab.stabilization.settings import ControllerSettings

NO_OKR = {"reflexes": ("vcr", "vor")}


@pytest.mark.parametrize(("frequency", "bound"), [(0.3, 0.94), (0.5, 1.06), (1.0, 2.2), (1.5, 4)])
def test_the_platform_is_steadied_at_least_as_in_the_paper(run, frequency, bound):
    assert score(run("cerebellar", NO_OKR, frequency=frequency), -5)["slip_v_deg_s"] < bound


@pytest.mark.parametrize(
    "trial",
    [
        {"rig": "torso", "frequency": 1.5},
        {"faults": Faults(delay_jitter_ms=20)},
        {"faults": Faults(joint_limit_deg=4)},
        {"faults": Faults(backlash_deg=2), "frequency": 0},
    ],
)
def test_vision_stays_clear_on_the_torso_and_with_a_lasting_fault(run, trial):
    assert score(run("cerebellar", **trial), -5)["slip_deg_s"] < 4


@pytest.mark.parametrize("rig", ["platform", "torso"])
def test_with_modern_sensors_it_beats_the_lead_filter(run, rig):
    ours, theirs = (
        run(name, rig=rig, sensors="modern") for name in ("cerebellar", "jacobian_lead")
    )
    assert score(ours, -5)["slip_deg_s"] < score(theirs, -5)["slip_deg_s"]


@pytest.mark.parametrize(
    ("reflexes", "gains"), [(("vor", "okr"), (1.2, 1.5)), (("vor",), (0.8, 1.05))]
)
def test_slip_behind_spectacles_teaches_the_vor_through_the_okr(run, reflexes, gains):
    controller = make_controller("cerebellar", icub_head(), ControllerSettings(reflexes=reflexes))
    run(controller, frequency=0.5, spectacles=1.5, duration=20)
    controller.freeze()
    controller.reflexes = ("vor",)
    trace = run(controller, frequency=0.5, duration=6)
    eye_rate = np.gradient(trace["eyes_tilt_angle_deg"], 0.01)
    gain = np.polyfit(trace["head_pitch_deg_s"][-400:], eye_rate[-400:], 1)[0]
    assert gains[0] < gain < gains[1]


def test_a_moving_target_is_followed(run):
    assert score(run("cerebellar", target_motion="vertical"), -5)["slip_deg_s"] < 4


def test_the_internal_model_takes_over_from_the_pd_term(run):
    trace = run("cerebellar")
    pd, lwpr = trace["vcr_pd_pitch_deg_s"], trace["vcr_lwpr_pitch_deg_s"]
    assert pd[-300:].std() < pd[:100].std() / 3
    assert lwpr[-300:].std() == pytest.approx(25.6, rel=0.15)


def test_a_lesion_leaves_the_slip_of_a_delayed_reflex(run):
    assert score(run("cerebellar", {"lesion": True}, duration=4), -2)["slip_deg_s"] > 15


def test_once_frozen_it_runs_on_its_models_and_does_not_drift(run):
    controller = make_controller("cerebellar", icub_head())
    run(controller)
    controller.freeze()
    trace = run(controller, duration=30, seed=1, noise=SensorNoise(gyro_bias_deg_s=0.5))
    assert trace["vcr_pd_pitch_deg_s"].std() < trace["vcr_lwpr_pitch_deg_s"].std() / 20
    figures = score(trace, -2)
    assert figures["slip_deg_s"] < 25.6 / 4 and figures["head_pitch_deg"] < 4


def test_without_the_trace_it_learns_slow_motion_but_lags_far_behind_on_fast(run):
    def slip(frequency, has_trace):
        settings = {"eligibility_trace": has_trace, **NO_OKR}
        return score(run("cerebellar", settings, frequency=frequency), -5)["slip_deg_s"]

    assert slip(0.3, False) < 4 and slip(1.5, False) > 3 * slip(1.5, True)


def test_a_drifting_heading_does_not_wind_the_neck_up(run):
    trace = run("cerebellar", duration=60, noise=SensorNoise(gyro_bias_deg_s=0.5))
    assert np.abs(trace["neck_yaw_angle_deg"]).max() < 15  # The heading has drifted by 30°.
