"""The control loop on ROS 2 topics."""

import functools
import math
import signal
from collections.abc import Sequence
from typing import Any

import rclpy
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from geometry_msgs.msg import PointStamped
from rcl_interfaces.msg import SetParametersResult
from rclpy.duration import Duration
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.signals import SignalHandlerOptions
from sensor_msgs.msg import Image, Imu, JointState
from std_msgs.msg import Float64MultiArray

from gazelab import config
from gazelab.errors import InputError
from gazelab.ros.loop import Commands, ControlLoop
from gazelab.ros.settings import NodeSettings

DIAGNOSTICS_PERIOD = 1.0
"""The health is published when it changes, and at least once in this many seconds."""

_MESSAGE_TYPES = {"imu": Imu, "joint_states": JointState, "image": Image, "target": PointStamped}
_QUEUE_LENGTHS = {"joint_states": 10}  # Other drivers' messages may come between ours.
_ROS_OWN_PARAMETERS = ("use_sim_time", "start_type_description_service", "qos_overrides")
_DELIVERY_TIME = Duration(seconds=2)


class StabilizerNode(Node):
    """Reads the sensors' topics, and publishes commands and diagnostics.

    Attributes:
        loop: Everything that does not depend on ROS.
    """

    def __init__(self) -> None:
        super().__init__("gazelab", automatically_declare_parameters_from_overrides=True)
        parameters = {
            name: parameter.value
            for name, parameter in self.get_parameters_by_prefix("").items()
            if not name.startswith(_ROS_OWN_PARAMETERS)
        }
        self.loop = ControlLoop(config.build(NodeSettings, parameters, "Parameters"))
        refusal = SetParametersResult(successful=False, reason="Restart the node to change it.")
        self.add_on_set_parameters_callback(lambda _: refusal)
        self.get_logger().info("Compiling the controller. The first start can take a minute.")
        self.loop.warm_up()

        self._commands: dict[str, Any] = {}
        for kind, names in self.loop.groups.items():
            topic = f"forward_{kind}_controller/commands"
            self._commands[kind] = publisher = self.create_publisher(Float64MultiArray, topic, 1)
            self.get_logger().info(
                f"{publisher.topic_name} gets {', '.join(names)}, in that order."
            )
        self._diagnostics = self.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self._reported: tuple[str | None, float] = (None, -math.inf)
        for name in self.loop.inputs.topics:
            # A best-effort reader accepts reliable writers too.
            depth = _QUEUE_LENGTHS.get(name, 1)
            qos = QoSProfile(depth=depth, reliability=ReliabilityPolicy.BEST_EFFORT)
            receive = functools.partial(self._receive, name)
            self.create_subscription(_MESSAGE_TYPES[name], name, receive, qos)
        self.create_timer(self.loop.head.period, self._tick)

    def stop(self) -> None:
        """Stop the joints, and wait until the forward controllers have the command."""
        self._send(self.loop.stop("the node has shut down"))
        for publisher in self._commands.values():
            publisher.wait_for_all_acked(_DELIVERY_TIME)

    def save(self) -> None:
        """Write the calibration's result or the internal models, and report how the node ended."""
        level, text = DiagnosticStatus.STALE, self.loop.health
        try:
            if saved := self.loop.save():
                level, text = DiagnosticStatus.OK, saved
        except InputError as error:
            level, text = DiagnosticStatus.ERROR, str(error)
            raise
        finally:
            self._report(level, text)
            self._diagnostics.wait_for_all_acked(_DELIVERY_TIME)

    def _now(self) -> float:
        return float(self.get_clock().now().nanoseconds / 1e9)

    def _receive(self, name: str, message: Any) -> None:
        if now := self._now():  # Simulated time is 0 until the first message on /clock.
            self.loop.inputs.receive(name, message, now)

    def _tick(self) -> None:
        self._send(self.loop.tick(self._now()))
        health = self.loop.health
        level = DiagnosticStatus.OK if health == "ok" else DiagnosticStatus.WARN
        self._report(DiagnosticStatus.ERROR if self.loop.stop_reason else level, health)

    def _send(self, commands: Commands) -> None:
        for kind, values in commands.items():
            self._commands[kind].publish(Float64MultiArray(data=values))

    def _report(self, level: bytes, text: str) -> None:
        last_text, last_time = self._reported
        if text == last_text and 0 <= self._now() - last_time < DIAGNOSTICS_PERIOD:
            return
        if text != last_text:
            self.get_logger().info(text)
        name, hardware = f"{self.get_fully_qualified_name()[1:]}: health", self.loop.head.name
        status = DiagnosticStatus(level=level, name=name, message=text, hardware_id=hardware)
        message = DiagnosticArray(status=[status])
        message.header.stamp = self.get_clock().now().to_msg()
        self._diagnostics.publish(message)
        self._reported = text, self._now()


def run(arguments: Sequence[str]) -> None:
    """Run the node until a signal or the end of a calibration. The joints stop however it ends."""
    # rclpy's own handlers would shut the publishers down before they could send the stop.
    try:
        rclpy.init(args=list(arguments), signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        raise InputError(f"ROS cannot start: {str(error).partition(', at /')[0]}") from error
    try:
        node = StabilizerNode()
        executor = SingleThreadedExecutor()
        executor.add_node(node)
        received: list[int] = []
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT):
            signal.signal(number, lambda caught, _: received.append(caught))
        try:
            while not (received or node.loop.is_finished):
                executor.spin_once(timeout_sec=0.05)
        finally:
            node.stop()
        node.save()
    finally:
        rclpy.shutdown()
