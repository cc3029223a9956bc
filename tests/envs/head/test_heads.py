import numpy as np
import pytest

from gazelab.analysis.slip import score
from gazelab.envs.head import heads, trace
from gazelab.envs.head.settings import TrialSettings
from gazelab.envs.head.trial import Trial
from gazelab.errors import InputError
from gazelab.stabilization.factory import make_controller
from gazelab.stabilization.head import icub_head

PAN_TILT = """
control_rate_hz = {rate}
imu = {{ position_m = [0, 0, 0.1], quaternion = [0.7071, 0.7071, 0, 0] }}
camera = {{ position_m = [0.03, 0, 0.08], width_px = 200, height_px = 120, rate_hz = 30 }}
delays = {{ imu_ms = 20, encoders_ms = 20, camera_ms = 60 }}
[[joints]]
name = "{pan}"
axis = [0, 0, 1]
position_m = [0, 0, 0]
range_deg = [-90, 90]
[[joints]]
name = "tilt"
axis = [0, 1, 0]
position_m = [0, 0, 0.06]
range_deg = [-45, 45]
time_constant_ms = 20
"""


@pytest.fixture
def pan_tilt(tmp_path):
    def write(rate=100, pan="pan"):
        (tmp_path / "head.toml").write_text(PAN_TILT.format(rate=rate, pan=pan))
        return tmp_path / "head.toml"

    return write


@pytest.mark.parametrize(
    ("rate", "retina"), [(100, "rendered"), (50, "geometric"), (240, "geometric")]
)
def test_a_pan_tilt_camera_with_no_eyes_is_stabilized(trial_of, pan_tilt, rate, retina):
    trial = trial_of(head=pan_tilt(rate), rig="torso", duration=8, retina=retina)
    controller = make_controller("predictive", trial.head)
    result = trace.joined(list(trace.trace_blocks(trial, controller)))
    figures = score(result, -2)
    assert np.diff(result["time_s"]).max() < 0.01001
    assert figures["slip_deg_s"] < 4 and figures["disturbance_deg_s"] > 70
    assert figures["tracking_error_deg"] < 0.1


def test_the_imu_reads_in_its_own_axes(trial_of, pan_tilt):
    trial = trial_of(head=pan_tilt(), frequency=0)
    for _ in range(30):
        trial.step([0.5, 0])
    np.testing.assert_allclose(trial.readings.gyro.value, [0, 0.5, 0], atol=0.04)
    np.testing.assert_allclose(trial.readings.accelerometer.value, [0, 9.81, 0], atol=0.1)


def test_the_icub_built_from_its_description_moves_like_the_hand_written_one(trace_of):
    def command(time):
        return np.array([0.3, -0.2, 0.4, 0.5, -0.6, -0.6]) * np.cos(5 * time)

    description = icub_head()
    head = heads.described(description)
    with Trial(TrialSettings(rig="torso", duration=2, retina="geometric"), head) as trial:
        built = trace.joined(list(trace.trace_blocks(trial, lambda r, *_: command(r.time))))
    written = trace_of(command, rig="torso", duration=2)
    for column in ("head_roll_deg", "head_pitch_deg", "true_v_deg", "right_eye_pan_angle_deg"):
        np.testing.assert_allclose(built[column], written[column], atol=0.6)


def test_a_joint_keeps_the_name_that_its_robot_gives_it(trace_of, pan_tilt):
    trace = trace_of(head=pan_tilt(pan="1/head-pan.z"), duration=0.1)
    assert {"1/head-pan.z_angle_deg", "1/head-pan.z_command_deg_s"} <= set(trace)


@pytest.mark.parametrize(
    ("name", "cause"), [("=pan,1", "cannot name a column"), ("crank", "crank")]
)
def test_an_unusable_joint_name_is_refused(trial_of, pan_tilt, name, cause):
    with pytest.raises(InputError, match=cause):
        trial_of(head=pan_tilt(pan=name))
