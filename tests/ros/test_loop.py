"""The node's inputs and watchdog, with plain objects in place of ROS's messages."""

from pathlib import Path
from types import SimpleNamespace as Fields

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazelab.errors import InputError
from gazelab.ros import messages
from gazelab.ros.inputs import Inputs, Topic
from gazelab.ros.loop import ControlLoop
from gazelab.ros.settings import NodeSettings
from gazelab.stabilization.controller import Controller
from gazelab.stabilization.head import Camera, load_head

HEAD = Path(__file__).with_name("head.toml")
HEADER = Fields(stamp=Fields(sec=0, nanosec=0))
CAMERA = Camera(width_px=32, height_px=16)


def vector(x=0.0, y=0.0, z=0.0, **more):
    return Fields(x=x, y=y, z=z, **more)


def imu(**changes):
    signals = {"orientation": vector(w=1.0), "angular_velocity": vector()}
    signals["linear_acceleration"] = vector()
    covariances = {f"{name}_covariance": [0.0] for name in signals}
    return Fields(header=HEADER, **signals | covariances | changes)


def joints(**angles):
    return Fields(header=HEADER, name=list(angles), position=list(angles.values()))


def image(encoding, pixels, padding=0):
    height, width = pixels.shape[:2]
    rows = np.pad(pixels.reshape(height, -1), [(0, 0), (0, padding)]).astype(np.uint8)
    shape = {"height": height, "width": width, "step": rows.shape[1]}
    return Fields(header=HEADER, encoding=encoding, data=rows.tobytes(), **shape)


@pytest.fixture
def make_loop(monkeypatch):
    """Makes a loop whose controller always answers with `answer`."""

    def make(answer=(0.5, 0.3), head=HEAD, **settings):
        steady = type("Steady", (Controller,), {"__call__": lambda *_: np.array(answer)})
        monkeypatch.setattr("gazelab.stabilization.controller.HoldStill", steady)
        return ControlLoop(NodeSettings(head, "none", "none", **settings))

    return make


def run(loop, start, ticks, **sent):
    for now in start + 0.02 * np.arange(ticks):
        for topic, message in sent.items():
            loop.inputs.receive(topic, message, now)
        commands = loop.tick(now)
    return commands


BOTH = {"imu": imu(), "joint_states": joints(tilt=0.25, pan=0.0)}
MOVING = {"position": [0.3], "velocity": [0.5]}


def test_a_position_joint_gets_no_command_until_all_topics_are_alive(make_loop):
    loop = make_loop()
    assert run(loop, 1, 3, imu=imu(), joint_states=joints(pan=0.0)) == {"velocity": [0.0]}
    assert loop.health == "cannot use joint_states: it has no position of tilt"
    assert run(loop, 1.06, 1, joint_states=joints(tilt=0.25)) == MOVING  # From another driver.
    assert loop.health == "ok"


@pytest.mark.parametrize(
    ("fault", "held", "health"),
    [
        ({"imu": imu(angular_velocity=vector(np.nan))}, 0.25, "no finite angular velocity"),
        ({"joint_states": joints(wheel=1.0, pan=0.0)}, 0.3, "joint_states is silent"),
        ({"joint_states": joints(tilt=np.nan, pan=0.0)}, 0.3, "joint_states is silent"),
    ],
)
def test_messages_that_cannot_be_used_stop_the_joints(make_loop, fault, held, health):
    loop = make_loop()
    assert run(loop, 1, 5, **BOTH) == MOVING
    assert run(loop, 1.1, 7, **BOTH | fault) == {"position": [held], "velocity": [0.0]}
    assert health in loop.health
    sagged = BOTH | {"joint_states": joints(tilt=0.2, pan=0.0)} | fault
    assert run(loop, 1.24, 5, **sagged)["position"] == [held]  # The set point does not follow.
    assert run(loop, 1.34, 1, **BOTH) == MOVING


def test_a_held_set_point_allows_for_the_drive_s_gain_and_offset(make_loop, tmp_path):
    text = HEAD.read_text().replace('"position"', '"position"\ngain = 2\noffset_deg = 10')
    (tmp_path / "head.toml").write_text(text)
    loop = make_loop(head=tmp_path / "head.toml")
    run(loop, 1, 2, imu=imu(), joint_states=joints(pan=0.0, tilt=np.radians(16)))
    assert loop.stop("shutdown")["position"] == pytest.approx([np.radians(13)])


def test_a_clock_that_jumps_stops_the_joints(make_loop):
    loop = make_loop()
    run(loop, 10, 3, **BOTH)
    assert run(loop, 1, 1)["velocity"] == [0.0]
    assert run(loop, 1.02, 2, **BOTH) == MOVING
    assert run(loop, 2, 1, **BOTH)["velocity"] == [0.0] and "fell behind" in loop.health


def test_commands_follow_the_forward_controller_s_order(make_loop, tmp_path):
    (tmp_path / "head.toml").write_text(HEAD.read_text().replace('"position"', '"velocity"'))
    loop = make_loop(head=tmp_path / "head.toml", command_order=("tilt", "pan"))
    assert run(loop, 1, 1, **BOTH) == {"velocity": [0.3, 0.5]}


def test_what_cannot_work_is_refused(make_loop, tmp_path):
    calibration = {"head": HEAD, "controller": "calibration", "vision": "target"}
    cases = {
        "Name the head": lambda: NodeSettings(),
        "go together": lambda: NodeSettings(**calibration),
        "would replace": lambda: ControlLoop(NodeSettings(**calibration, save_head=HEAD)),
        "cannot write": lambda: make_loop(save_models=tmp_path / "absent" / "models.npz"),
        "no internal models": lambda: make_loop(save_models=tmp_path / "models.npz"),
        "each of pan, tilt once": lambda: make_loop(command_order=("pan",)),
        "not a finite number": lambda: run(make_loop((np.nan, 0)), 1, 1, **BOTH),
        "interrupted": ControlLoop(NodeSettings(**calibration, save_head=tmp_path / "new")).save,
    }
    for message, attempt in cases.items():
        with pytest.raises(InputError, match=message):
            attempt()
    assert not list(tmp_path.iterdir())


@given(offset=st.floats(-2e9, 2e9), seed=st.integers(0, 99))
def test_stamps_lose_the_sender_s_offset_and_the_transport_s_jitter(offset, seed):
    sent = 3e9 + np.arange(500) / 100
    latency = 0.005 + np.random.default_rng(seed).uniform(0, 0.008, len(sent))
    topic = Topic(0.1)
    stamps = np.array(
        [topic.stamp(*times) for times in zip(sent + offset, sent + latency, strict=True)]
    )
    assert (stamps <= sent + latency + 1e-5).all()
    np.testing.assert_allclose(stamps[150:] - sent[150:], 0.005, atol=0.001)


def test_a_message_that_is_sent_again_and_again_counts_as_silence(make_loop):
    loop, stuck = make_loop(), imu()
    stuck.header = Fields(stamp=Fields(sec=7, nanosec=0))
    run(loop, 1, 1, **BOTH | {"imu": stuck})
    for second in range(1, 6):
        assert run(loop, second + 0.02, 50, **BOTH | {"imu": stuck})["velocity"] == [0.0]


def test_only_the_signals_that_an_imu_fills_in_are_used():
    assert set(messages.imu_values(imu())) == {"gyro"}
    filled = {"orientation": vector(0.6, w=0.8), "linear_acceleration": vector(z=9.8)}
    values = messages.imu_values(imu(**filled))
    assert (values["orientation"], values["accelerometer"]) == ((0.8, 0.6, 0, 0), (0, 0, 9.8))
    marks = {f"{name}_covariance": [-1.0] for name in filled}
    assert set(messages.imu_values(imu(**filled, **marks))) == {"gyro"}


@pytest.mark.parametrize("vision", ["ball", "flow", "target", "flow+target"])
def test_each_vision_reads_its_own_topics(vision):
    head = load_head(HEAD)
    camera, inputs = head.camera, Inputs(head, NodeSettings(HEAD, vision=vision))
    size = camera.height_px, camera.width_px
    scene = np.random.default_rng(0).integers(0, 256, (size[0] // 4, size[1] // 4, 1))
    scene = np.kron(scene, np.ones((4, 4, 3)))
    scene[20:30, 99:109] = [0, 0, 255]  # A red ball, in BGR.
    assert ("image is silent" in inputs.silence(1.0)) == (vision != "target")
    assert ("target is silent" in inputs.silence(1.0)) == ("target" in vision)
    for frame in range(2):  # The scene moves to the right by a pixel.
        sent = BOTH | {"image": image("bgr8", np.roll(scene, frame, axis=1))}
        sent["target"] = Fields(header=HEADER, point=vector(1, 0, 1))
        for topic in inputs.topics:
            inputs.receive(topic, sent[topic], 1 + frame / 50)
    readings = inputs.readings(1.02)
    assert inputs.silence(1.02) is None
    assert (readings.flow is None) == ("flow" not in vision)
    assert (readings.target is None) == (vision == "flow")
    if readings.flow:
        assert readings.flow.value[2] == pytest.approx(50 / camera.focal_length_px, rel=0.1)
    if readings.target:
        expected = camera.direction_of(104.5, 24.5) if vision == "ball" else (np.pi / 4, 0)
        assert readings.target.value == pytest.approx(expected, abs=0.002)


def test_a_target_is_a_point_in_the_optical_frame():
    right_and_up = messages.target_direction(Fields(point=vector(1, -np.sqrt(2), 1)))
    assert np.degrees(right_and_up) == pytest.approx([45, 45])
    for unseen in (vector(), vector(np.nan, np.nan, np.nan), vector(z=-1)):
        assert messages.target_direction(Fields(point=unseen)) is None


@pytest.mark.parametrize(
    ("encoding", "tile"),
    [
        ("rgb8", [[[200, 100, 50]]]),
        ("bgra8", [[[50, 100, 200, 255]]]),
        ("bayer_rggb8", [[[200], [100]], [[100], [50]]]),
        ("bayer_gbrg8", [[[100], [50]], [[200], [100]]]),
        ("yuv422", [[[91, 123], [175, 123]]]),  # U, Y, V, Y of that colour by ITU-R BT.601.
        ("yuv422_yuy2", [[[123, 91], [123, 175]]]),
    ],
)
def test_each_encoding_gives_the_same_colour_at_the_head_s_size(encoding, tile):
    pixels = np.tile(tile, (32 // len(tile), 64 // len(tile[0]), 1))
    found = messages.rgb_image(image(encoding, pixels, padding=4), CAMERA)
    np.testing.assert_allclose(found, np.tile([200, 100, 50], (16, 32, 1)), atol=2)


def test_an_image_that_cannot_be_used_says_why():
    cut = image("mono8", np.zeros((16, 32)))
    cut.data = cut.data[:-1]
    wrong = {"encoding is '32FC1'": image("32FC1", np.zeros((16, 32, 4))), "511 bytes": cut}
    for message, bad in (wrong | {"another shape": image("mono8", np.zeros((16, 16)))}).items():
        with pytest.raises(InputError, match=message):
            messages.rgb_image(bad, CAMERA)
