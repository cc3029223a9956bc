"""What every built-in controller promises."""

import numpy as np
import pytest

from gazelab.analysis.slip import score
from gazelab.envs.head.settings import TrialSettings
from gazelab.envs.head.trial import Trial
from gazelab.errors import InputError
from gazelab.stabilization.factory import make_controller
from gazelab.stabilization.head import icub_head
from gazelab.stabilization.readings import Readings, Stamped

NAMES = ("pd", "jacobian", "jacobian_lead", "rls", "cerebellar", "predictive")


@pytest.mark.parametrize("sensors", ["paper", "modern"])
@pytest.mark.parametrize("name", NAMES)
def test_slow_motion_is_at_least_halved(run, name, sensors):
    trace = run(name, frequency=0.3, duration=8, sensors=sensors)
    assert score(trace, -3.3)["slip_deg_s"] < 0.3 * 25.6 / 2


@pytest.mark.parametrize("name", NAMES)
def test_garbage_gives_finite_commands_and_spoils_nothing_for_good(run, name):
    rng, controller = np.random.default_rng(0), make_controller(name, icub_head())
    for tick in range(600):
        readings = []
        for size in (3, 4, 3, 6, 2):
            value = rng.normal(size=size) * rng.choice([0, 0.1, 1, 10, 1e300, np.inf, np.nan])
            stamp = tick / 100 + rng.choice([0, 0, -0.3, 0.02, 0.3, np.nan])
            readings.append(Stamped(stamp, value) if rng.random() < 0.9 else None)
        command = controller(Readings(tick / 100, *readings))
        assert np.abs(np.degrees(command)).max() <= 300 + 1e-9
        assert np.isfinite(controller.signals).all()
    assert score(run(controller, frequency=0.3, duration=8), -3.3)["slip_deg_s"] < 4


@pytest.mark.parametrize("name", NAMES)
def test_with_every_reflex_off_nothing_moves(run, name):
    trace = run(name, {"reflexes": ()}, duration=1)
    assert not any(column.any() for key, column in trace.items() if "command" in key)


@pytest.mark.parametrize("name", NAMES)
def test_the_gaze_goes_to_a_goal(name):
    settings = TrialSettings(frequency=0, duration=20, sensors="modern", retina="geometric")
    with Trial(settings) as trial:
        trial.goal = (np.radians(20), np.radians(-10))
        for _ in trial.run(make_controller(name, trial.head)):
            x, y, z = -trial.data.sensor("camera_back").data
    assert np.degrees([np.arctan2(-y, x), np.arcsin(z)]) == pytest.approx([20, -10], abs=1.5)


@pytest.mark.parametrize(
    ("readings", "cause"),
    [
        (Readings(0.0, encoders=Stamped(0.0, [0, 0])), r"shape \(2,\), not \(6,\)"),
        (Readings(0.0, gyro=Stamped(1.7e9, [0, 0, 0])), "one clock"),
        (Readings(np.nan), "must be finite"),
    ],
)
def test_a_wrong_call_names_the_cause(readings, cause):
    with pytest.raises(InputError, match=cause):
        make_controller("predictive", icub_head())(readings)
