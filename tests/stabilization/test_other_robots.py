"""Position servos, a trunk IMU, turning, and vision without a target."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazelab.analysis.slip import score
from gazelab.envs.head.settings import TrialSettings, WalkSettings
from gazelab.envs.head.trace import run_trial
from gazelab.envs.head.trial import Trial
from gazelab.kernels import in_place
from gazelab.stabilization.efference_copy import EfferenceCopy, anchor
from gazelab.stabilization.factory import make_controller
from gazelab.stabilization.head import Delays, Head, Imu, Joint, icub_head, load_head
from gazelab.stabilization.readings import Readings, Stamped
from gazelab.stabilization.settings import ControllerSettings
from gazelab.stimuli.body_motion import BasePose
from gazelab.stimuli.stimulus import Stimulus

PAN_TILT = load_head(Path(__file__).parents[2] / "examples" / "pan_tilt.toml")


def geometric(**settings):
    return TrialSettings(**{"retina": "geometric", "sensors": "modern", **settings})


def with_drives(head, **drive):
    return replace(head, joints=tuple(replace(joint, **drive) for joint in head.joints))


@pytest.mark.parametrize("name", ["predictive", "cerebellar", "jacobian"])
@pytest.mark.parametrize(("command", "link"), [("position", "base"), ("velocity", "head")])
def test_slow_sticky_drives_are_steadied_as_well_as_ideal_ones(name, command, link):
    drive = {"time_constant_ms": 150, "gain": 0.85, "friction_deg": 0.3, "offset_deg": 20}
    real = replace(with_drives(PAN_TILT, command=command, **drive), imu=Imu((0, 0, 0.1), link=link))
    ideal, ours = (
        score(run_trial(geometric(rig="torso", duration=6), make_controller(name, h), head=h), -2)
        for h in (PAN_TILT, real)
    )
    assert ours["slip_deg_s"] < 1.3 * ideal["slip_deg_s"] + 2


anchor_now = in_place(anchor)


@given(st.floats(5, 300), st.floats(0.7, 1.4), st.floats(0, 0.5), st.floats(-0.5, 0.5))
def test_a_position_servo_goes_where_the_efference_copy_does(lag_ms, gain, friction_deg, start):
    drive = {"time_constant_ms": lag_ms, "gain": gain, "friction_deg": friction_deg}
    joint = Joint("pan", (0, 0, 1), (0, 0, 0), (-90, 90), command="position", **drive)
    copy, angle, friction = EfferenceCopy(Head((joint,))), start, math.radians(friction_deg)
    anchor_now(copy.state[0], copy.joints, np.array([start]), 0.0)
    for tick in range(60):
        copy.send(np.array([0.4 * math.sin(0.3 * tick)]), slice(0, 1))
        error = gain * copy.finish()[0] - angle
        angle -= math.expm1(-10 / lag_ms) * (error - np.clip(error, -friction, friction))
        assert angle == pytest.approx(copy.angles[0], abs=2e-4)


@pytest.mark.parametrize("name", ["none", "predictive"])
def test_a_position_servo_starts_from_where_it_is(name):
    controller = make_controller(name, with_drives(PAN_TILT, command="position", offset_deg=10))
    readings = Readings(0.0, gyro=Stamped(0.0, np.zeros(3)), encoders=Stamped(0.0, [0.5, -0.2]))
    assert controller(readings) == pytest.approx([0.5, -0.2], abs=0.01)


def test_feedback_gains_fall_steadily_as_the_delays_grow():
    heads = [replace(icub_head(), delays=Delays(ms, ms, ms)) for ms in (10, 16, 50, 100, 250)]
    kp = [make_controller("pd", head).gains.vcr_kp for head in heads]
    assert kp == sorted(kp, reverse=True) and len(set(kp)) == 5
    assert kp[1] > kp[0] / 2


@pytest.mark.parametrize(
    ("name", "head", "turn_deg", "light"),
    [
        ("predictive", PAN_TILT, 120, False),
        ("predictive", PAN_TILT, 100, True),  # The target stays in view, beyond the pan's reach.
        ("predictive", icub_head("modern"), 105, True),  # It leaves the view as the turn ends.
        ("predictive", icub_head("modern"), -200, True),
        ("cerebellar", icub_head("modern"), 120, False),
    ],
)
def test_the_gaze_is_steady_again_2_s_after_a_turn(name, head, turn_deg, light):
    end = 2 + abs(turn_deg) / 40

    def rotation(time):
        turned = turn_deg * np.clip((time - 2) / (end - 2), 0, 1)
        return 0, 0, math.radians(turned + 3 * math.sin(math.tau * time))

    stimulus, azimuths = Stimulus(motion=BasePose(rotation), light=light, duration=end + 4), []
    with Trial(geometric(target_distance_m=10), head, stimulus=stimulus) as trial:
        for _ in trial.run(make_controller(name, head)):
            x, y, _ = trial.data.camera("left_eye").xmat[2::3]
            azimuths.append(math.atan2(y, x))
    rates = np.degrees(np.diff(np.unwrap(azimuths))[-200:]) * 100
    assert np.sqrt(np.mean(rates**2)) < 1.3  # The shake alone is 13.


@pytest.mark.parametrize("name", ["predictive", "cerebellar", "rls"])
def test_the_okr_alone_reads_no_inertial_signal(name):
    def slip(change):
        controller = make_controller(name, icub_head("modern"), ControllerSettings(("okr",)))
        settings = geometric(frequency=0.5, duration=4)
        return run_trial(settings, lambda r, *_: controller(change(r)))["slip_v_deg_s"]

    whole = slip(lambda readings: readings)
    np.testing.assert_array_equal(whole, slip(lambda r: Readings(r.time, None, None, None, *r[4:])))
    assert whole[-100:].std() < 13.3 / 3


def flow_from_target(controller, noise):
    """Gives the flow that the target's motion implies, and a noisy target or none."""
    rng, last = np.random.default_rng(0), []

    def control(readings, goal, learn):
        seen = readings.target
        if seen is not None and (not last or seen.time > last[0].time):
            before, flow = last[0] if last else None, None
            if before is not None:
                u, v = np.subtract(seen.value, before.value) / (seen.time - before.time)
                flow = Stamped(seen.time, (0.0, v, u))
            target = noise and Stamped(seen.time, seen.value + rng.normal(0, noise, 2))
            last[:] = seen, flow, target
        return controller(readings._replace(flow=last[1], target=last[2]) if last else readings)

    return control


@pytest.mark.parametrize("name", ["predictive", "cerebellar"])
@pytest.mark.parametrize("noise", [None, math.radians(0.4)])
def test_flow_cancels_the_translation_with_a_noisy_target_or_none(name, noise):
    settings = geometric(rig="torso", duration=7, target_distance_m=0.8)
    blind = make_controller(name, icub_head("modern"), ControllerSettings(("vcr", "vor")))
    control = flow_from_target(make_controller(name, icub_head("modern")), noise)
    with_flow, without = (score(run_trial(settings, each), -2) for each in (control, blind))
    assert with_flow["slip_deg_s"] < without["slip_deg_s"] / 3


def test_a_target_far_to_the_side_is_not_given_up_while_it_is_hidden():
    def target(time):
        azimuth = min(0.5 * time, 1.2)
        return 1.3 * (math.cos(azimuth) - 1), 1.3 * math.sin(azimuth), 0

    stimulus = Stimulus(frequency=0, target=target, light=lambda t: not 5 < t < 7, duration=8)
    trace = run_trial(geometric(), make_controller("predictive", PAN_TILT), stimulus, head=PAN_TILT)
    assert score(trace, 5)["off_centre_deg"] < 3


@pytest.mark.parametrize("name", ["cerebellar", "jacobian"])
def test_the_neck_follows_a_target_that_goes_round_with_the_body(run, name):
    trace = run(name, rig="walk", sensors="modern", walk=WalkSettings(turn_deg=-80))
    assert abs(trace["neck_yaw_angle_deg"][-1]) < 20 and abs(trace["true_u_deg"][-1]) < 2
    assert score(trace, -1)["slip_deg_s"] < 5.5  # The turn ended 2 s before these ticks.
