"""The node, with real rclpy, against a simulated robot in another process.

DDS discovery uses multicast, so both run in a network namespace that has only a loopback device.
Nothing here imports rclpy, since that would be outside the namespace.
"""

import functools
import importlib.util
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from gazelab.stabilization.head import load_head

HERE = Path(__file__).parent
WHEELS = Path(sys.prefix, "ros")
"""Where `make test` puts the wheels of requirements.txt."""
SMALL_INSTALL = Path(sys.prefix, "robot", "bin", "python")
"""The node runs in this install if `make test-robot` has made it, as in CI."""
OK, WARN, ERROR, STALE = range(4)
SWAY = np.radians(4)


@functools.cache
def namespace():
    """The command that runs another in new namespaces. Ending it ends all that runs in them."""
    if not (shutil.which("unshare") and shutil.which("ip")):
        pytest.skip("Network namespaces need Linux, with unshare and ip.")
    as_root = [] if os.geteuid() == 0 else ["--map-root-user"]
    command = ["unshare", *as_root, "--net", "--pid", "--fork", "--kill-child"]
    command += ["sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    tried = subprocess.run([*command, "true"], capture_output=True, text=True, check=False)
    if tried.returncode:
        pytest.skip(f"This account cannot make a network namespace: {tried.stderr.strip()}")
    return command


def environment(folder):
    variables = dict(os.environ, ROS_HOME=str(folder), ROS_AUTOMATIC_DISCOVERY_RANGE="SUBNET")
    variables["FASTDDS_BUILTIN_TRANSPORTS"] = "UDPv4"  # Shared memory crosses network namespaces.
    paths = [HERE.parents[1]]
    if packages := next(WHEELS.glob("lib/python*/site-packages"), None):
        libraries = [WHEELS / "lib", WHEELS / "lib64", *packages.glob("ros_*.libs")]
        variables["LD_LIBRARY_PATH"] = os.pathsep.join(map(str, libraries))
        variables["AMENT_PREFIX_PATH"] = str(WHEELS)
        paths.append(packages)
    elif importlib.util.find_spec("rclpy"):
        paths.append(os.environ.get("PYTHONPATH", ""))
    else:
        pytest.skip("rclpy is not installed. `make test` installs it on Linux for x86-64.")
    return variables | {"PYTHONPATH": os.pathsep.join(map(str, paths))}


def node_command(**parameters):
    python = SMALL_INSTALL if SMALL_INSTALL.exists() else sys.executable
    command = [python, "-m", "gazelab.ros", "--ros-args", "-p", "use_sim_time:=true"]
    for name, value in {"head": HERE / "head.toml", **parameters}.items():
        command += ["-p", f"{name}:={value}"]
    for topic in ("imu", "joint_states", "image", "target"):
        command += ["-r", f"{topic}:=/robot/{topic}"]
    return command


def isolated(folder, *command):
    return subprocess.run(
        [*namespace(), *command],
        cwd=folder,
        env=environment(folder),
        capture_output=True,
        text=True,
        timeout=900,
        check=False,
    )


def simulate(folder, camera, duration, sway, silences=(), **parameters):
    """What the robot saw. Each row has the time, the slip, two angles and two commands."""
    namespace()
    scenario = {"topics": ["imu", "joint_states", camera], "silences": silences, "sway": sway}
    scenario |= {"duration": duration, "outer_namespace": str(Path("/proc/self/ns/net").readlink())}
    robot = [sys.executable, HERE / "simulated_robot.py", json.dumps(scenario)]
    done = isolated(folder, *robot, *node_command(**parameters))
    assert done.returncode == 0, done.stderr
    result = json.loads((folder / "robot.json").read_text())
    assert result["status"] == 0, done.stderr
    return result | {"rows": np.array(result["rows"])}


def between(rows, start, end):
    return rows[(start <= rows[:, 0]) & (rows[:, 0] < end)]


def test_it_steadies_the_image_and_stops_the_joints_when_it_must(tmp_path):
    silences = [("imu", 8, 8.6), ("joint_states", 9.2, 9.8), ("image", 10.4, 11)]
    result = simulate(tmp_path, "image", 11.7, SWAY, silences, save_models="models.npz")
    rows = result["rows"]
    uncontrolled = SWAY * 2 * np.pi * np.sqrt((0.7**2 + 1) / 2)
    assert np.sqrt(np.mean(between(rows, 6, 8)[:, 1] ** 2)) < 0.2 * uncontrolled
    assert np.abs(np.diff(rows[:, 3], prepend=0.2)).max() < 0.05  # The tilt never jumps.
    assert np.sqrt(np.mean(between(rows, 1, 3)[:, 1] ** 2)) < 0.5 * uncontrolled  # Nor waits.

    for topic, start, end in silences:
        _, _, pan, tilt, velocity, set_point = between(rows, start + 0.26, end).T
        assert not velocity.any() and np.ptp(pan) < 0.001
        assert np.ptp(set_point) == 0 and tilt == pytest.approx(set_point, abs=0.002)
        said = [entry[1:] for entry in result["diagnostics"] if start < entry[0] < end]
        assert [ERROR, f"{topic} is silent"] in said
        assert between(rows, end + 0.2, end + 0.6)[:, 4].any()  # It resumes.
    assert [entry[1:] for entry in result["diagnostics"] if 5 < entry[0] < 8][-2:] == [
        [OK, "ok"]
    ] * 2

    assert rows[-1, 4] != 0 and result["last_commands"]["velocity"] == 0
    assert result["last_commands"]["position"] == pytest.approx(rows[-1, 3], abs=0.04)
    assert (tmp_path / "models.npz").exists()


def test_it_calibrates_a_head_and_saves_the_file(tmp_path):
    text = (HERE / "head.toml").read_text().replace("constant_ms = 40", "constant_ms = 80")
    (tmp_path / "guess.toml").write_text(text.replace("camera_ms = 40", "camera_ms = 120"))
    parameters = {"head": "guess.toml", "controller": "calibration", "save_head": "measured.toml"}
    result = simulate(tmp_path, "target", 60, 0.0, vision="target", **parameters)
    assert result["rows"][-1, 0] < 35  # It ends by itself.
    assert result["diagnostics"][-1][1:] == [OK, "The measured head is in measured.toml."]
    head = load_head(tmp_path / "measured.toml")
    assert [joint.time_constant_ms for joint in head.joints] == pytest.approx([30, 40], abs=8)
    assert head.delays.camera_ms - head.delays.encoders_ms == pytest.approx(40, abs=22)
    assert head.delays.encoders_ms == pytest.approx(10, abs=15)  # Stamps are good to one tick.


@pytest.mark.parametrize(
    ("flags", "cause"), [("-p controler:=pd", "controller"), ("--params-file absent", "absent")]
)
def test_a_wrong_argument_is_one_error(tmp_path, flags, cause):
    done = isolated(tmp_path, *node_command(), *flags.split())
    assert done.returncode == 2
    assert cause in done.stderr and "Traceback" not in done.stderr
