"""Calibration, on a head that is simulated here by other means than those of the fit."""

import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import signal
from scipy.spatial.transform import Rotation

from gazelab import rotations
from gazelab.envs.head.settings import TrialSettings
from gazelab.envs.head.trial import Trial
from gazelab.errors import InputError
from gazelab.experiments.calibrate import run
from gazelab.stabilization.calibration import response, simulation
from gazelab.stabilization.calibration.least_squares import least_squares
from gazelab.stabilization.drive_model import first_order
from gazelab.stabilization.factory import make_controller
from gazelab.stabilization.head import Camera, Delays, Head, Imu, Joint
from gazelab.stabilization.readings import Readings, Stamped

PAN = Joint(
    "pan", (0, 0, 1), (0, 0, 0), (-50, 50), time_constant_ms=200, gain=1.3, friction_deg=0.5
)
TILT = Joint("tilt", (0, 1, 0), (0, 0, 0), (-20, 40), time_constant_ms=12, gain=0.8)
TRUE = Head((PAN, TILT), camera=Camera(rate_hz=25), delays=Delays(7, 33, 115), control_rate_hz=50)
STEP = 0.001


def with_joints(head, **changes):
    return replace(head, joints=tuple(replace(joint, **changes) for joint in head.joints))


def naive(head):
    return replace(with_joints(head, time_constant_ms=30, gain=1, friction_deg=0), delays=Delays())


def calibrate(true, stated=None, start=(0, 0), sag=0.0, alter=lambda readings: readings):
    """Run a pan-tilt head by Euler's method. Returns the controller, and the angles in degrees."""
    controller = make_controller("calibration", stated or naive(true))
    rng, joints = np.random.default_rng(1), true.joints
    offset = np.radians([joint.offset_deg for joint in joints])
    angles = np.radians(start).tolist()
    goals, history, frame = list(angles), [(*angles, 0.0, 0.0)] * 400, {}
    target = Rotation.from_euler("ZY", angles).apply(rotations.vector_of((0.1, -0.05)))

    def ago(ms):
        return history[-1 - round(ms)]

    for tick in range(round(31 / true.period)):
        now = tick * true.period
        _, tilt, pan_rate, tilt_rate = ago(true.delays.imu_ms)
        gyro = np.array([-math.sin(tilt) * pan_rate, tilt_rate, math.cos(tilt) * pan_rate])
        gyro = gyro * (true.imu.link == "head") + rng.normal(0.002, 0.005, 3)
        if tick % 2 == 0:
            poses = [ago(true.delays.camera_ms + earlier)[:2] for earlier in (0, 40)]
            camera, before = Rotation.from_euler("ZY", poses)
            seen = rotations.angles_of(camera.inv().apply(target)) + rng.normal(0, 5e-4, 2)
            flow = (before.inv() * camera).as_rotvec() / 0.04 + rng.normal(0, 0.005, 3)
            frame = {"target": Stamped(now, seen), "flow": Stamped(now, flow)}
        encoders = np.round((ago(true.delays.encoders_ms)[:2] + offset) / 0.0015) * 0.0015
        readings = Readings(now, Stamped(now, gyro), encoders=Stamped(now, encoders), **frame)
        commands = controller(alter(readings)).tolist()
        if controller.done:
            return controller, np.degrees(history)
        for _ in range(round(true.period / STEP)):
            rates = []
            for j, joint in enumerate(joints):
                if joint.command == "position":
                    goals[j] = joint.gain * (commands[j] - offset[j]) - sag * math.cos(angles[j])
                else:
                    goals[j] += joint.gain * commands[j] * STEP
                error, held = goals[j] - angles[j], math.radians(joint.friction_deg)
                rates.append((error - min(max(error, -held), held)) * 1000 / joint.time_constant_ms)
                angles[j] += rates[j] * STEP
            history.append((*angles, *rates))
    raise AssertionError("It never finished.")


def assert_measured(true, found, delays=("imu_ms", "encoders_ms", "camera_ms")):
    for joint, measured in zip(true.joints, found.joints, strict=True):
        assert measured.time_constant_ms == pytest.approx(joint.time_constant_ms, rel=0.04, abs=2)
        assert measured.gain == pytest.approx(joint.gain, rel=0.03)
        assert measured.friction_deg == pytest.approx(joint.friction_deg, abs=0.03)
    for name, stated in vars(Delays()).items():
        expected = vars(true.delays)[name] if name in delays else stated
        assert vars(found.delays)[name] == pytest.approx(expected, abs=2.5)


def test_it_measures_velocity_drives_from_the_ends_of_their_ranges():
    controller, history = calibrate(TRUE, start=(50, -20))
    assert controller.health == "ok"
    assert_measured(TRUE, controller.result())
    assert len(history) * STEP < 30
    assert history[:, 0].max() <= 50.01 and history[:, 1].min() >= -20.01
    assert np.ptp(history[:, :2], axis=0).max() < 12 and abs(history[:, 2:]).max() < 60


def test_it_measures_sagging_position_servos_by_flow():
    # The gyro is sampled as the tilt's burst of speed dies away, and reads half of its mean.
    true = replace(with_joints(TRUE, command="position", offset_deg=70), delays=Delays(22, 33, 115))
    controller, _ = calibrate(true, None, (15, 10), 0.03, lambda r: r._replace(target=None))
    assert_measured(true, controller.result())


def test_the_delay_of_an_imu_on_the_trunk_stays_as_stated():
    true = replace(TRUE, imu=Imu(link="base"))
    controller, _ = calibrate(true)
    assert controller.health == "ok"
    assert_measured(true, controller.result(), ("encoders_ms", "camera_ms"))


def test_without_a_camera_it_says_so_and_measures_the_rest():
    controller, _ = calibrate(TRUE, alter=lambda r: r._replace(target=None, flow=None))
    assert "no target in view" in controller.health
    assert_measured(TRUE, controller.result(), ("imu_ms", "encoders_ms"))


def encoders_times(factors):
    return lambda r: r._replace(encoders=Stamped(r.time, r.encoders.value * factors))


def shaken(readings):
    shake = [0, 0.4 * math.sin(7 * readings.time), 0]
    return readings._replace(gyro=Stamped(readings.time, readings.gyro.value + shake))


@pytest.mark.parametrize(
    ("changes", "alter", "cause"),
    [
        ({"joints": (PAN, replace(TILT, axis=(0, -1, 0)))}, None, "tilt moves .* opposite sign"),
        ({"imu": Imu(quaternion=(1, 0, 0, 1))}, None, "tilt moves the gyro along .* IMU's quat"),
        ({"imu": Imu(link="base")}, None, "pan turns the gyro"),
        ({}, encoders_times([1, -1]), "tilt moves against its command"),
        ({}, encoders_times([0, 1]), "pan does not move"),
        ({}, encoders_times(57.3), "much further than it was told"),
        ({}, lambda r: r._replace(encoders=r.encoders if r.time < 4 else None), "stopped"),
        ({}, shaken, "Keep the base"),
    ],
)
def test_it_names_what_disagrees_and_stays_safe(changes, alter, cause):
    controller, history = calibrate(
        TRUE, naive(replace(TRUE, **changes)), alter=alter or (lambda r: r)
    )
    assert controller.health != "ok"
    with pytest.raises(InputError, match=cause):
        controller.result()
    assert abs(history[:, :2]).max() < 15
    assert not controller(Readings(40.0)).any()


def test_there_is_no_result_before_the_end_or_without_encoders():
    controller = make_controller("calibration", TRUE)
    controller.warm_up()
    assert not controller(Readings(0.0)).any() and not controller(Readings(1.0)).any()
    assert controller.health == "no encoder readings"
    with pytest.raises(InputError, match="not finished"):
        controller.result()
    controller(Readings(30.0))
    assert controller.done


@settings(max_examples=15)
@given(lag=st.floats(0.01, 0.3), inertia=st.floats(0.0005, 0.1))
def test_a_drive_without_friction_has_the_step_response_of_its_transfer_function(lag, inertia):
    points = np.append(0.0, np.ones(400))
    _, expected = signal.step(([1.5], [lag * inertia, lag, 1]), T=np.arange(400) * simulation.STEP)
    assert_allclose(simulation.simulate(points, 1.5, lag, inertia, 0.0)[0, 1:], expected, atol=0.01)


def test_a_little_inertia_is_a_second_lag_which_acts_as_a_delay():
    # (1 + 0.097 s)(1 + 0.003 s) = 1 + 0.1 s + 0.1 × 0.00291 s²
    found = first_order(Head((replace(TILT, time_constant_ms=100, inertia_ms=2.91),)))
    assert found.joints[0].time_constant_ms == pytest.approx(97, rel=0.01)
    assert_allclose(list(vars(found.delays).values()), 103, atol=0.2)


def test_a_heavy_drive_does_not_add_to_the_sensors_delays():
    true = with_joints(Head((PAN, TILT), delays=Delays(10, 10, 40)), inertia_ms=40)
    with Trial(TrialSettings(frequency=0, retina="geometric", duration=30), true) as trial:
        found = run.calibrate(
            trial, make_controller("calibration", with_joints(true, inertia_ms=0))
        )
    assert_allclose(list(vars(found.delays).values()), [10, 10, 40], atol=3)
    assert_allclose([joint.inertia_ms for joint in found.joints], 40, atol=3)


@settings(max_examples=15)
@given(st.lists(st.floats(-0.5, 0.5), min_size=5, max_size=5))
def test_the_targets_response_is_the_derivative_of_its_projection(numbers):
    angles, target, mounting = np.array(numbers[:2]), np.array(numbers[2:4]), numbers[4]
    head = replace(TRUE, camera=Camera(quaternion=(math.cos(mounting), math.sin(mounting), 0, 0)))
    poses = Rotation.from_euler("ZYX", [[*(angles + d), 2 * mounting] for d in 1e-6 * np.eye(3, 2)])
    seen = rotations.angles_of(poses.inv().apply(poses[2].apply(rotations.vector_of(target))))
    expected = (seen[:2] - seen[2]) / 1e-6
    assert_allclose(response.target_response(head, angles, target), expected, atol=1e-4)


def test_least_squares_is_not_held_up_by_a_parameter_that_does_little():
    def residuals(p):
        return np.array([p[0] - 1, 1 - 1e-6 * p[1] + 100 * max(p[1] - 1, 0)])

    found = least_squares(residuals, np.zeros(2) + 0.5, np.ones(2), -np.full(2, 9), np.full(2, 9))
    assert found[0] == pytest.approx(1, abs=0.01)


def test_least_squares_goes_on_when_one_parameter_rests_on_a_kink():
    def residuals(p):
        return np.array([p[0] - 1, 1 + max(p[1], -100 * p[1])])

    found = least_squares(residuals, np.zeros(2), np.ones(2), -np.full(2, 9), np.full(2, 9))
    assert_allclose(found, [1, 0], atol=0.01)


def test_least_squares_stops_at_a_bound():
    def rosenbrock(p):
        return np.array([10 * (p[1] - p[0] ** 2), 1 - p[0]])

    found = least_squares(
        rosenbrock, np.zeros(2), np.full(2, 1e-4), -np.ones(2), np.array([0.5, 9])
    )
    assert_allclose(found, [0.5, 0.25], atol=1e-3)
