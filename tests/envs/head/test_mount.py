import dataclasses
import re
from pathlib import Path

import mujoco
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from gazelab import Ball, Command, InputError, Mount, MountSpec, icub_head, make_controller
from gazelab.envs.head.settings import Faults, SensorNoise
from gazelab.models.rig_scenes import compose
from gazelab.stabilization.head import Camera
from gazelab.stabilization.kinematics import Chain

ROBOT = (Path(__file__).parents[3] / "examples" / "own_robot.xml").read_text("utf-8")
SPEC = MountSpec(["tilt", "pan"], "camera", "imu", "beacon", noise=SensorNoise(0, 0, 0, 0, 0))


def mounted(xml=ROBOT, **changes):
    model = mujoco.MjModel.from_xml_string(xml)
    return Mount(model, mujoco.MjData(model), dataclasses.replace(SPEC, **changes))


def with_servos(servo):
    return re.sub(r'<position (joint="(?:pan|tilt)").*/>', rf"<{servo} \1/>", ROBOT)


def drive(mount, control, seconds):
    end = mount.data.time + seconds
    while mount.data.time < end - 1e-9:
        if mount.due:
            mount.command(control(mount.read()))
        mujoco.mj_step(mount.data.model, mount.data)
    return mount.read()


def test_the_icubs_model_gives_the_icubs_description():
    model, written = compose("icub_head").compile(), icub_head("modern")
    spec = MountSpec([joint.name for joint in written.chain])
    found = Mount(model, mujoco.MjData(model), spec).head
    origin = np.array(written.joints[0].position_m)
    for ours, theirs in zip(found.joints, written.chain, strict=True):
        assert (ours.name, ours.part) == (theirs.name, theirs.part)
        for name in ("axis", "range_deg", "max_speed_deg_s", "time_constant_ms"):
            np.testing.assert_allclose(getattr(ours, name), getattr(theirs, name), 1e-5, 1e-9)
        np.testing.assert_allclose(origin + ours.position_m, theirs.position_m, atol=1e-9)
    np.testing.assert_allclose(origin + found.camera.position_m, written.camera.position_m)
    np.testing.assert_allclose(found.camera.quaternion, [1, 0, 0, 0], atol=1e-9)
    assert found.delays == written.delays and found.camera.width_px == 320


@given(st.lists(st.floats(-40, 40), min_size=5, max_size=5), st.floats(-180, 180))
def test_the_description_turns_the_camera_as_mujoco_does(angles, heading):
    xml = ROBOT.replace('name="mast"', f'name="mast" euler="0 0 {heading}"')
    xml = xml.replace('name="turret"', 'name="turret" euler="{} {} {}"'.format(*angles[:3]))
    mount = mounted(xml.replace('name="tilt" axis', 'name="tilt" ref="10" axis'))
    data, chain = mount.data, Chain(mount.head)

    def turned(joints):
        data.qpos[2:] = data.model.qpos0[2:] + joints
        mount.read()
        pose = chain.pose(mount.drive.angles())
        return pose.head @ pose.gaze, -data.camera("camera").xmat[2::3].copy()

    (ours_before, before), (ours, theirs) = turned(np.zeros(2)), turned(np.radians(angles[3:]))
    to_room = Rotation.from_euler("z", np.arctan2(before[1], before[0]))
    np.testing.assert_allclose(to_room.apply([ours_before, ours]), [before, theirs], atol=1e-9)


@pytest.mark.parametrize(
    "servo",
    [
        'position kp="30" kv="1.2"',
        'position kp="8" kv="0.3" gear="-2"',
        'intvelocity kp="30" kv="1.2" actrange="-3 3" gear="2"',
        'velocity kv="0.1" gear="2"',
    ],
)
def test_every_kind_of_servo_follows_velocities_with_the_described_lag(servo):
    mount = mounted(with_servos(servo).replace("<option", '<option gravity="0 0 0"'))
    drive(mount, lambda readings: [0.5, -0.3], 0.6)
    lag = np.array([joint.time_constant_ms for joint in mount.head.joints]) / 1000
    np.testing.assert_allclose(mount.data.qpos[2:] / [0.5, -0.3], 0.6 - lag, atol=0.007)


def test_a_head_with_position_joints_sends_set_points_to_actuators_that_take_them():
    head = mounted().head
    assert {joint.command for joint in head.joints} == {"velocity"}
    joints = tuple(dataclasses.replace(joint, command="position") for joint in head.joints)
    by_position = {"joints": (), "head": dataclasses.replace(head, joints=joints)}
    mount = mounted(with_servos('position kp="8" kv="0.3" gear="-2"'), **by_position)
    drive(mount, lambda readings: [0.5, -0.3], 0.01)
    np.testing.assert_allclose(mount.data.ctrl[2:], [-1, 0.6])
    with pytest.raises(InputError, match="<velocity>, takes no set point"):
        mounted(with_servos('velocity kv="0.1"'), **by_position)


def test_the_imu_reads_what_mujocos_sensors_do():
    sensors = '<accelerometer site="imu"/><framequat objtype="site" objname="imu"/></sensor>'
    mount = mounted(
        ROBOT.replace("</sensor>", sensors).replace('"imu"/>', '"imu" euler="9 30 50"/>', 1)
    )
    drive(mount, lambda readings: [1, -1], 0.1)
    truth = mount.data.sensordata.copy()
    mujoco.mj_step(mount.data.model, mount.data, mount.steps)
    late = mount.read()
    read = np.concatenate([late.gyro.value, late.accelerometer.value, late.orientation.value])
    np.testing.assert_allclose(read, truth, atol=1e-12)


def test_rendered_frames_agree_with_geometry_and_leave_the_model_as_it_was():
    with mounted(target=None, vision=Ball(Camera())) as rendered:
        seen = [drive(m, lambda r: [0.3, 0.2], 0.5).target.value for m in (rendered, mounted())]
        visual = rendered.data.model.vis
        assert (visual.global_.offwidth, visual.quality.shadowsize) == (640, 4096)
    np.testing.assert_allclose(*seen, atol=np.radians(0.1))
    assert min(seen[0]) > 0.05


def test_a_servo_turns_a_gaze_shift_into_motion_that_ends_when_it_says():
    mount = mounted(ROBOT.replace('pos="10 0 0.6"', 'pos="10 -3 2.5"'))
    shifts = [drive(mount, lambda readings: [0, 0], 0.2).target.value]
    end = drive(mount, lambda r: Command([0, 0], shifts.pop() if shifts else None), 0.01).shift_end
    assert 0.3 < end < 0.5
    drive(mount, lambda readings: [0, 0], end - mount.data.time + 0.02)
    assert np.degrees(np.hypot(*mount.frame.direction)) < 0.5  # It was 20°.


def test_a_camera_is_steadied_by_an_imu_on_the_trunk_and_again_after_a_reset():
    mount = mounted(
        ROBOT.replace('<body name="turret"', '<site name="trunk"/><body name="turret"'), imu="trunk"
    )
    controller, data, errors = make_controller("predictive", mount.head), mount.data, []

    def control(readings):
        data.ctrl[:2] = 0.1 * np.sin(6 * data.time)
        errors.append(np.degrees(np.hypot(*mount.frame.direction)))
        return controller(readings)

    for _ in range(2):
        mujoco.mj_resetData(data.model, data)
        drive(mount, control, 3)
        assert max(errors[-100:]) < 1  # The mast swings by 8°.


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"joints": ["pan", "nod"]}, "no joint named 'nod'. It has: twist, lean, pan, tilt"),
        ({"camera": "eye"}, "no camera named 'eye'"),
        ({"imu": "gyro"}, "no site named 'gyro'"),
        ({"target": "ball"}, "no body named 'ball'"),
        ({"joints": []}, "either a list of joints or a head"),
        ({"xml": with_servos("motor")}, "another kind of actuator"),
        ({"faults": Faults(joint_limit_deg=5)}, "change your own model"),
        ({"faults": Faults(drive_lag_factor=2)}, "change your own model"),
        ({"faults": Faults(passing=("sudden-stop",))}, "change your own model"),
        ({"tick": 0.005}, "not a whole number"),
    ],
)
def test_a_wrong_spec_names_the_cause(changes, cause):
    with pytest.raises(InputError, match=cause):
        mounted(**changes)


def test_commands_faster_than_the_control_rate_are_refused():
    mount = mounted()
    mount.command([0, 0])
    mujoco.mj_step(mount.data.model, mount.data)
    with pytest.raises(InputError, match="one command every 5 physics steps"):
        mount.command([0, 0])
