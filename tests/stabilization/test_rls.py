import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gazelab.analysis.slip import score
from gazelab.envs.head.settings import Faults, SensorNoise
from gazelab.stabilization.baselines.rls import update
from gazelab.stabilization.factory import make_controller
from gazelab.stabilization.head import icub_head
from gazelab.stabilization.settings import ControllerSettings


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.floats(0.9, 1))
def test_the_recursion_solves_weighted_least_squares(seed, forgetting):
    rng = np.random.default_rng(seed)
    xs, ys = rng.normal(size=(30, 4)), rng.normal(size=30)
    weights, covariance = np.zeros(4), np.eye(4)
    for x, y in zip(xs, ys, strict=True):
        update(weights, covariance, x, y, forgetting)
    weighted = xs.T * forgetting ** np.arange(30)[::-1]
    expected = np.linalg.solve(weighted @ xs + forgetting**30 * np.eye(4), weighted @ ys)
    np.testing.assert_allclose(weights, expected, atol=1e-8)


@pytest.mark.parametrize(
    ("changes", "trial"),
    [
        ({}, {"frequency": 1.5}),
        ({}, {"target_motion": "vertical"}),
        ({"reflexes": ("vor",)}, {}),
    ],
)
def test_it_learns_to_undo_the_delay_with_the_neck_still(run, changes, trial):
    trace = run("rls", changes, **trial)
    assert score(trace, -5)["slip_deg_s"] < 1.5
    assert not trace["neck_pitch_command_deg_s"].any()


def test_its_covariance_stays_bounded_at_rest(run):
    gains = {"gyro_s": 0.05, "image_s": 0.05, "memory_s": 0.2}
    controller = make_controller("rls", icub_head(), ControllerSettings(gains=gains))
    start = controller.covariance.max()
    run(controller, frequency=0, duration=4, noise=SensorNoise(0, 0, 0, 0, 0))
    assert controller.covariance.max() < 20 * start


def test_readings_that_jitter_makes_late_do_not_stop_its_learning(run):
    trace = run("rls", faults=Faults(delay_jitter_ms=20), duration=6)
    assert score(trace, -3)["slip_deg_s"] < 26.7 / 2
