import numpy as np
import pytest

from gazelab.analysis.slip import score
from gazelab.envs.head.settings import SensorNoise
from gazelab.stabilization.factory import make_controller
from gazelab.stabilization.head import icub_head

NO_OKR = {"reflexes": ("vcr", "vor")}


@pytest.mark.parametrize(("frequency", "bound"), [(0.4, 4), (1.0, 4), (1.2, 7.94), (1.5, 27.16)])
def test_the_platform_is_steadied_at_least_as_in_the_paper(run, frequency, bound):
    assert score(run("cerebellar", NO_OKR, frequency=frequency), -5)["slip_deg_s"] < bound


def test_a_moving_target_is_followed(run):
    assert score(run("cerebellar", target_motion="vertical"), -5)["slip_deg_s"] < 4


def test_the_internal_model_takes_over_from_the_pd_term(run):
    trace = run("cerebellar")
    pd, lwpr = trace["vcr_pd_pitch_deg_s"], trace["vcr_lwpr_pitch_deg_s"]
    assert pd[-300:].std() < pd[:100].std() / 3
    assert lwpr[-300:].std() == pytest.approx(25.6, rel=0.15)


def test_a_lesion_leaves_the_slip_of_a_delayed_reflex(run):
    assert score(run("cerebellar", {"lesion": True}, duration=4), -2)["slip_deg_s"] > 15


def test_once_frozen_it_runs_without_its_pd_terms(run):
    controller = make_controller("cerebellar", icub_head())
    run(controller)
    controller.freeze()
    trace = run(controller, duration=4, seed=1)
    assert not np.any([column for name, column in trace.items() if "_pd_" in name])
    assert score(trace, -2)["slip_deg_s"] < 25.6 / 4


def test_without_the_trace_it_learns_slow_motion_but_lags_far_behind_on_fast(run):
    def slip(frequency, has_trace):
        settings = {"eligibility_trace": has_trace, **NO_OKR}
        return score(run("cerebellar", settings, frequency=frequency), -5)["slip_deg_s"]

    assert slip(0.3, False) < 4 and slip(1.5, False) > 3 * slip(1.5, True)


def test_a_drifting_heading_does_not_wind_the_neck_up(run):
    trace = run("cerebellar", duration=60, noise=SensorNoise(gyro_bias_deg_s=0.5))
    assert np.abs(trace["neck_yaw_angle_deg"]).max() < 15  # The heading has drifted by 30°.
