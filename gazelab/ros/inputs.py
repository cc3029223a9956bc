"""The newest readings from the node's topics, and whether each topic is still alive."""

import math
from collections import deque
from typing import Any

import numpy as np

from gazelab.errors import InputError
from gazelab.ros import messages
from gazelab.ros.settings import NodeSettings
from gazelab.stabilization import vision
from gazelab.stabilization.head import Head
from gazelab.stabilization.readings import Readings, Stamped

SYNC_WINDOW = 2.0
"""A topic's quickest delivery is looked for over this many seconds."""
SPARE_FRAMES = 3
"""The camera's topics may be silent for this many frames longer than the others."""


class Topic:
    """Puts one topic's stamps on the node's clock, and notes when it last gave a good message.

    A message is stamped with the time at which it would have arrived if it had been as quick as
    the quickest recent one. That keeps the sender's even spacing, needs no common clock, and
    leaves the fixed part of the latency to the head's delays.

    Attributes:
        timeout: It counts as silent after this many seconds.
        last_good: The stamp of its last good message.
        complaint: What was wrong with its last message, if anything.
    """

    def __init__(self, timeout: float) -> None:
        self.timeout, self.last_good = timeout, -math.inf
        self.complaint: str | None = None
        self._last_sent = 0.0
        self._latencies: deque[tuple[float, float]] = deque()
        """Arrivals and their latencies. Each latency is less than all that came after it."""

    def stamp(self, sent: float, arrived: float) -> float:
        """The stamp in s of a message with the header time `sent`, which is 0 if it has none."""
        if not sent:
            return arrived
        latencies = self._latencies
        if sent == self._last_sent:  # A driver that repeats its last message has nothing new.
            return sent + latencies[0][1]
        self._last_sent = sent
        while latencies and latencies[-1][1] >= arrived - sent:
            latencies.pop()
        latencies.append((arrived, arrived - sent))
        while latencies[0][0] < arrived - SYNC_WINDOW:
            latencies.popleft()
        return sent + latencies[0][1]

    def is_alive(self, now: float) -> bool:
        return now - self.last_good <= self.timeout


class Inputs:
    """Turns messages into `Readings`.

    Attributes:
        topics: Those that the settings need, by their names before any remapping.
    """

    def __init__(self, head: Head, settings: NodeSettings) -> None:
        self._head, self._settings = head, settings
        self._readers = {
            "imu": self._read_imu,
            "joint_states": self._read_joints,
            "image": self._read_image,
            "target": self._read_target,
        }
        self.reset()

    def reset(self) -> None:
        """Forget every message, as when the clock has started again."""
        camera, timeout = self._head.camera, self._settings.timeout_s
        self.topics = {"imu": Topic(timeout), "joint_states": Topic(timeout)}
        for name in self._settings.camera_topics:
            self.topics[name] = Topic(timeout + SPARE_FRAMES / camera.rate_hz)
        self._newest: dict[str, Any] = {}
        self._joints: dict[str, tuple[float, float]] = {}
        self._flow = vision.Flow(camera) if "flow" in self._settings.vision else None

    def warm_up(self) -> None:
        """Compile and load what looks at images, so that the first frames do not wait for that."""
        camera = self._head.camera
        if self._flow is not None:
            self._flow.warm_up()
        elif "image" in self.topics:
            vision.Ball(camera)(np.zeros((camera.height_px, camera.width_px, 3), np.uint8), 0.0)

    def receive(self, name: str, message: Any, now: float) -> None:
        """Take a message that has just arrived. One that cannot be used counts as silence."""
        topic = self.topics[name]
        try:
            topic.last_good = self._readers[name](message, now)
            topic.complaint = None
        except InputError as error:
            topic.complaint = str(error)

    def readings(self, now: float) -> Readings:
        return Readings(now, **self._newest)

    def silence(self, now: float) -> str | None:
        """Which topics give no good messages, and why, or None if all do."""
        reasons = [
            f"cannot use {name}: {topic.complaint}" if topic.complaint else f"{name} is silent"
            for name, topic in self.topics.items()
            if not topic.is_alive(now)
        ]
        return "; ".join(reasons) or None

    def _stamp(self, name: str, message: Any, now: float) -> float:
        return self.topics[name].stamp(messages.header_time(message), now)

    def _keep(self, name: str, stamp: float, value: Any) -> None:
        self._newest[name] = None if value is None else Stamped(stamp, value)

    def _read_imu(self, message: Any, now: float) -> float:
        values, stamp = messages.imu_values(message), self._stamp("imu", message, now)
        for name in ("gyro", "orientation", "accelerometer"):
            self._keep(name, stamp, values.get(name))
        return stamp

    def _read_joints(self, message: Any, now: float) -> float:
        """Several drivers may share the topic, so a message may hold some of our joints or none."""
        names, angles = [joint.name for joint in self._head.joints], messages.joint_angles(message)
        if ours := [name for name in names if name in angles]:
            stamp = self._stamp("joint_states", message, now)
            self._joints |= {name: (stamp, angles[name]) for name in ours}
        if missing := [name for name in names if name not in self._joints]:
            raise InputError(f"it has no position of {', '.join(missing)}")
        stamps, values = zip(*(self._joints[name] for name in names), strict=True)
        self._keep("encoders", min(stamps), values)
        return float(min(stamps))

    def _read_target(self, message: Any, now: float) -> float:
        stamp = self._stamp("target", message, now)
        self._keep("target", stamp, messages.target_direction(message))
        return stamp

    def _read_image(self, message: Any, now: float) -> float:
        stamp = self._stamp("image", message, now)
        if stamp == self.topics["image"].last_good:
            return stamp
        camera, taken = self._head.camera, messages.header_time(message) or now
        image = messages.rgb_image(message, camera)
        if self._flow is not None:
            self._keep("flow", stamp, self._flow(image, taken))
        else:
            self._keep("target", stamp, vision.Ball(camera)(image, taken).target)
        return stamp
