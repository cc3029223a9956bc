"""A pan-tilt camera on ROS 2 topics, which starts the node and runs in step with it.

It shares no code with gazelab. Simulated time advances by one period when the node has answered,
so a loaded machine changes no result. test_node.py runs it in a network namespace of its own:

    simulated_robot.py SCENARIO_JSON NODE_COMMAND...

It writes what happened to robot.json.
"""

import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import cv2
import numpy as np
import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PointStamped
from rcl_interfaces.srv import GetParameters
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import qos_profile_sensor_data
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Image, Imu, JointState
from std_msgs.msg import Float64MultiArray

PERIOD, START = 0.02, 100.0  # s
LAGS = np.array([0.03, 0.04])  # s
DELAY_TICKS = {"imu": 1, "joint_states": 1, "image": 3, "target": 3}
TYPES = {"imu": Imu, "joint_states": JointState, "image": Image, "target": PointStamped}
FIRST_ANGLES = (0.0, 0.2)
FOCAL = 60 / np.tan(np.radians(25))
TO_OPTICAL = np.array([[0, -1, 0], [0, 0, -1], [1, 0, 0]])
PATIENCE = 600  # s of wall time, which only a node that hangs uses up.


def turn(axis, angle):
    return cv2.Rodrigues(np.eye(3)["xyz".index(axis)] * angle)[0]


class Plant:
    """The base sways, the pan follows a velocity, and the tilt follows a set point."""

    def __init__(self, sway):
        self.sway, self.time = sway, 0.0
        self.angles, self.pan_rate = np.array(FIRST_ANGLES), 0.0
        self.commands = {"velocity": 0.0, "position": FIRST_ANGLES[1]}
        self.past = [self.state()] * 4

    def camera(self, time, angles):
        yaw, pitch = self.sway * np.sin(2 * np.pi * np.array([0.7, 1.0]) * time)
        return turn("z", yaw) @ turn("y", pitch) @ turn("z", angles[0]) @ turn("y", angles[1])

    def state(self):
        """The camera's orientation, its rate in its own frame, and the joints' angles."""
        rates = np.array([self.pan_rate, (self.commands["position"] - self.angles[1]) / LAGS[1]])
        now = self.camera(self.time, self.angles)
        soon = self.camera(self.time + 1e-3, self.angles + 1e-3 * rates)
        return now, cv2.Rodrigues(now.T @ soon)[0].ravel() / 1e-3, self.angles.copy()

    def step(self):
        share = -np.expm1(-PERIOD / LAGS)
        change = (self.commands["velocity"] - self.pan_rate) * share[0]
        self.angles[0] += self.commands["velocity"] * PERIOD - LAGS[0] * change
        self.angles[1] += (self.commands["position"] - self.angles[1]) * share[1]
        self.pan_rate += change
        self.time += PERIOD
        self.past.append(self.state())


class Sensors:
    def __init__(self):
        self.noise = np.random.default_rng(0)
        blots = self.noise.integers(0, 256, (100, 100), np.uint8)
        self.wall = cv2.resize(blots, (800, 800), interpolation=cv2.INTER_CUBIC)
        self.ahead = turn("y", FIRST_ANGLES[1])

    def imu(self, camera, rate, angles):
        message = Imu()
        message.orientation_covariance[0] = -1
        gyro, force = message.angular_velocity, message.linear_acceleration
        gyro.x, gyro.y, gyro.z = (rate + self.noise.normal(0, 0.001, 3)).tolist()
        force.x, force.y, force.z = (9.81 * camera[2] + self.noise.normal(0, 0.01, 3)).tolist()
        return message

    def joint_states(self, camera, rate, angles):
        return JointState(name=["wheel", "tilt", "pan"], position=[7.0, *angles[::-1].tolist()])

    def target(self, camera, rate, angles):
        message = PointStamped()
        point = TO_OPTICAL @ camera.T @ self.ahead[:, 0]
        message.point.x, message.point.y, message.point.z = point.tolist()
        return message

    def image(self, camera, rate, angles):
        lens = np.array([[FOCAL, 0, 79.5], [0, FOCAL, 59.5], [0, 0, 1]])
        wall = np.array([[2 * FOCAL, 0, 399.5], [0, 2 * FOCAL, 399.5], [0, 0, 1]])
        seen = lens @ TO_OPTICAL @ camera.T @ self.ahead @ TO_OPTICAL.T @ np.linalg.inv(wall)
        pixels = cv2.warpPerspective(self.wall, seen, (160, 120))
        message = Image(height=120, width=160, step=160, encoding="mono8")
        message.data.frombytes(pixels.tobytes())
        return message


class Robot:
    def __init__(self, scenario, process):
        self.process, self.plant, self.sensors = process, Plant(scenario["sway"]), Sensors()
        self.node, self.executor = rclpy.create_node("robot"), SingleThreadedExecutor()
        self.executor.add_node(self.node)
        self.clock = self.node.create_publisher(Clock, "/clock", 10)
        self.publishers = {
            name: self.node.create_publisher(TYPES[name], f"/robot/{name}", qos_profile_sensor_data)
            for name in scenario["topics"]
        }
        for kind in self.plant.commands:
            topic = f"/forward_{kind}_controller/commands"
            self.node.create_subscription(Float64MultiArray, topic, self.obey(kind), 10)
        self.node.create_subscription(DiagnosticArray, "/diagnostics", self.note, 100)
        self.service = self.node.create_client(GetParameters, "/gazelab/get_parameters")
        self.heard, self.diagnostics, self.ticks = set(), [], 0

    def obey(self, kind):
        def callback(message):
            (self.plant.commands[kind],) = message.data
            self.heard.add(kind)

        return callback

    def note(self, message):
        (status,) = message.status
        self.diagnostics.append([self.plant.time, ord(status.level), status.message])

    def spin(self, until=lambda: False, seconds=PATIENCE):
        end = time.monotonic() + seconds
        while not until() and time.monotonic() < end:
            self.executor.spin_once(timeout_sec=0.05)
        return until()

    def has_exited(self):
        return self.process.poll() is not None

    def wait_for_delivery(self):
        """The node takes messages before requests, so by its answer it has had the readings.

        A request or an answer can be lost until each side has discovered the other.
        """
        while not self.has_exited():
            if self.spin(self.service.call_async(GetParameters.Request()).done, 1):
                return

    def publish(self, topics):
        self.ticks += 1
        clock = Clock()
        clock.clock.sec, clock.clock.nanosec = divmod(
            round(1e9 * (START + self.ticks * PERIOD)), 10**9
        )
        for name in topics:
            message = getattr(self.sensors, name)(*self.plant.past[-1 - DELAY_TICKS[name]])
            message.header.stamp.sec = clock.clock.sec + 5000  # The sensors have their own clock.
            message.header.stamp.nanosec = clock.clock.nanosec
            self.publishers[name].publish(message)
        self.wait_for_delivery()
        self.heard.clear()
        self.clock.publish(clock)

    def connect(self):
        """Run the clock until the node answers, and wait for any late answers."""
        matched = (self.clock, *self.publishers.values())
        self.spin(lambda: all(p.get_subscription_count() for p in matched) or self.has_exited())
        while not (self.heard or self.has_exited()):
            self.publish([])
            self.spin(lambda: self.heard, 1)
        self.spin(seconds=0.5)

    def step(self, topics):
        self.publish(topics)
        # The node takes no notice of the clock while it fits a calibration.
        assert self.spin(lambda: self.heard == set(self.plant.commands) or self.has_exited())
        self.plant.step()


def main(scenario, command):
    assert str(Path("/proc/self/ns/net").readlink()) != scenario["outer_namespace"]
    process = subprocess.Popen(command)
    rclpy.init()
    robot = Robot(scenario, process)
    robot.connect()
    rows, plant = [], robot.plant
    while plant.time < scenario["duration"] and not robot.has_exited():
        silent = [name for name, start, end in scenario["silences"] if start <= plant.time < end]
        robot.step([name for name in scenario["topics"] if name not in silent])
        before, (camera, _, angles) = plant.past[-2][0], plant.past[-1]
        slip = np.linalg.norm(cv2.Rodrigues(before.T @ camera)[0][1:]) / PERIOD
        rows.append([plant.time, slip, *angles, *plant.commands.values()])
    process.send_signal(signal.SIGTERM)
    robot.spin(robot.has_exited)
    robot.spin(seconds=0.3)
    result = {"rows": rows, "diagnostics": robot.diagnostics, "last_commands": plant.commands}
    Path("robot.json").write_text(json.dumps(result | {"status": process.returncode}))


if __name__ == "__main__":
    main(json.loads(sys.argv[1]), sys.argv[2:])
