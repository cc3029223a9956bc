import dataclasses
import gc
import tracemalloc

import numpy as np
import pytest

from gazelab.analysis.slip import score
from gazelab.envs.head import heads, trace
from gazelab.envs.head.settings import TrialSettings, WalkSettings
from gazelab.envs.head.trial import Trial
from gazelab.stabilization.factory import make_controller
from gazelab.stabilization.head import Delays, Joint, icub_head
from gazelab.stabilization.readings import Stamped
from gazelab.stabilization.settings import ControllerSettings


def on_head(description, **settings):
    head = heads.SimulatedHead(description, heads.build_head(description))
    with Trial(TrialSettings(retina="geometric", **settings), head) as trial:
        controller = make_controller("predictive", description)
        return trace.joined(list(trace.trace_blocks(trial, controller)))


@pytest.mark.parametrize(
    ("trial", "bound"),
    [
        ({"frequency": 0.3}, 1),
        ({"frequency": 1.33}, 1),
        ({"frequency": 3}, 4),
        ({"target_motion": "vertical"}, 1.8),
        ({"rig": "torso", "frequency": 0.3}, 1.2),
        ({"rig": "torso", "frequency": 1.5}, 4),
    ],
)
def test_periodic_motion_is_cancelled_and_learning_is_safe(run, windows, trial, bound):
    steadied, held = run("predictive", **trial), run("none", **trial)
    figures = score(steadied, -5)
    assert figures["slip_deg_s"] < bound and figures["off_centre_deg"] < 2
    assert (windows(steadied) <= 1.1 * windows(held) + 0.5).all()
    assert (windows(steadied) < windows(held) / 2)[400:].all()
    if trial.get("frequency", 1) <= 1.5:
        assert figures["head_speed_deg_s"] < figures["disturbance_deg_s"] / 4


def test_at_rest_it_adds_under_half_a_degree_a_second(run, windows):
    assert windows(run("predictive", frequency=0, duration=6)).max() < 0.5


@pytest.mark.parametrize(("sensors", "bounds"), [("paper", (2.5, 3.0)), ("modern", (1.6, 1.6))])
def test_four_walks_teach_it_an_unseen_one(run, sensors, bounds):
    controller = make_controller("predictive", icub_head(sensors))
    for seed in range(10, 14):
        run(controller, rig="walk", sensors=sensors, seed=seed)
    controller.freeze()
    for torso_control, bound in zip((True, False), bounds, strict=True):
        walk = run(controller, rig="walk", sensors=sensors, walk=WalkSettings(torso_control))
        assert score(walk)["slip_deg_s"] < bound


@pytest.mark.parametrize("delays", [Delays(20, 73, 140), Delays(90, 5, 35)])
def test_each_sensor_may_have_its_own_delay(delays):
    steadied = on_head(dataclasses.replace(icub_head(), delays=delays), rig="torso", duration=10)
    assert score(steadied, -2)["slip_deg_s"] < 1.5


def test_an_eye_that_can_roll_counter_rolls():
    icub = icub_head("modern")
    torsion = Joint("eye_roll", (1, 0, 0), icub.camera.position_m, (-15, 15), "eye", 300, 12)
    head = dataclasses.replace(icub, joints=(icub.joints[0], *icub.joints[2:5], torsion))
    figures = score(on_head(head, rig="torso", duration=6, sensors="modern"), -2)
    assert figures["slip_torsion_deg_s"] < figures["head_roll_deg_s"] / 10


@pytest.mark.parametrize(
    ("magnification", "lesion", "expected"), [(2, False, 2), (0.5, False, 0.5), (2, True, 1)]
)
def test_spectacles_change_the_vor_gain_in_the_dark(magnification, lesion, expected):
    with Trial(TrialSettings(frequency=0.5, sensors="modern", retina="geometric")) as trial:
        settings = ControllerSettings(reflexes=("vor", "okr"), lesion=lesion)
        controller = make_controller("predictive", trial.head, settings)
        eye, trial.spectacles = trial.data.joint("eyes_tilt"), magnification
        rates = []
        while trial.time < 18:
            trial.dark = trial.time > 14
            trial.step(controller(trial.readings))
            rates.append((trial.data.sensor("head_rate").data[1], eye.qvel[0]))
    assert np.polyfit(*np.transpose(rates[-200:]), 1)[0] == pytest.approx(expected, abs=0.1)


def test_an_announced_saccade_is_not_fought_and_the_neck_follows():
    with Trial(TrialSettings(sensors="modern", retina="geometric", duration=9)) as trial:
        controller = make_controller("predictive", trial.head)
        home = trial.data.body("target").xpos.copy()

        def with_saccade(readings, goal, learn):
            tick = round(readings.time * 100)
            if tick == 595:
                trial.move_target(home + np.array([0, -1.3 * np.tan(np.radians(15)), 0]))
            if tick == 600:
                controller.shift_gaze(0.1)
            pan = np.radians(14.6) / 0.06 * (600 <= tick < 606)
            return controller(readings, goal, learn) + np.array([0, 0, 0, 0, pan, pan])

        result = trace.joined(list(trace.trace_blocks(trial, with_saccade)))
    held = score(result, 6.15)
    assert held["off_centre_deg"] < 1 and held["slip_deg_s"] < 1
    assert result["neck_yaw_angle_deg"][-1] < -10


def test_memory_does_not_grow():
    with Trial(TrialSettings(retina="geometric")) as trial:
        controller = make_controller("predictive", trial.head)
        controller.warm_up()
        for _ in range(100):
            trial.step(controller(trial.readings))
        readings, sizes = trial.readings, []
    gc.collect()
    tracemalloc.start()
    controller.reset()  # Python reuses the memory of its old numbers, which is not traced.
    for tick in range(100, 4100):
        noisy = (Stamped(tick / 100, np.add(r.value, tick * 1e-9)) for r in readings[1:6])
        controller(type(readings)(tick / 100, *noisy))
        if tick % 100 == 0:
            gc.collect()  # This empties Python's lists of spare tuples.
            sizes.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert min(sizes[35:]) - min(sizes[25:30]) < 4000  # The guard's work comes and goes.


def test_parallax_is_not_taken_for_a_wrong_vor_gain(run):
    controller = make_controller("predictive", icub_head("modern"))
    run(controller, rig="torso", sensors="modern")
    np.testing.assert_allclose(controller.vor.gain, 1, atol=0.05)


def test_it_follows_a_change_of_frequency(run):
    staircase = run("predictive", schedule="staircase")
    assert all(score(staircase, end - 1, end)["slip_deg_s"] < 2 for end in range(5, 31, 5))


@pytest.mark.parametrize("seed", [0, 1, 108])
def test_the_first_heel_strike_does_not_upset_it(run, windows, seed):
    steadied, held = (run(n, rig="walk", duration=3, seed=seed) for n in ("predictive", "none"))
    assert (windows(steadied) <= 1.1 * windows(held) + 0.5).all()
