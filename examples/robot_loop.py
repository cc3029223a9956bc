"""Drive a controller from a plain loop, as on a robot. It needs neither MuJoCo nor torch.

`ToyRobot` stands in for the hardware: a pan-tilt camera on a base that nods at 1.3 Hz.
"""

import math
from pathlib import Path

import numpy as np

from gazelab import Head, Readings, Stamped, load_head, make_controller


class ToyRobot:
    def __init__(self, head: Head) -> None:
        self.head, self.time = head, 0.0
        self.angles, self.velocities = np.zeros(2), np.zeros(2)
        self.history = [(0.0, 0.0, self.angles)] * 10  # The camera's pitch, its rate, the joints.
        self.noise = np.random.default_rng(0)

    def read(self) -> Readings:
        delays, now = self.head.delays, self.time

        def past(delay_ms: float) -> tuple[float, float, np.ndarray]:
            return self.history[-1 - round(delay_ms / 1000 / self.head.period)]

        gyro = np.array([0, past(delays.imu_ms)[1], 0]) + self.noise.normal(0, 0.003, 3)
        pitch, _, (pan, _) = past(delays.camera_ms)
        return Readings(
            now,
            gyro=Stamped(now, gyro),
            encoders=Stamped(now, past(delays.encoders_ms)[2]),
            target=Stamped(now, (pan, pitch)),  # (u, v) from any tracker, or leave it out.
        )

    def move(self, command: np.ndarray) -> None:
        """Hold the joint velocities for one period."""
        lag = np.array([joint.time_constant_ms / 1000 for joint in self.head.joints])
        change = (command - self.velocities) * -np.expm1(-self.head.period / lag)
        self.angles = self.angles + command * self.head.period - lag * change
        self.velocities = self.velocities + change
        self.time += self.head.period
        turn = math.tau * 1.3
        pitch = 0.1 * math.sin(turn * self.time) + self.angles[1]
        rate = 0.1 * turn * math.cos(turn * self.time) + self.velocities[1]
        self.history.append((pitch, rate, self.angles))


head = load_head(Path(__file__).with_name("pan_tilt.toml"))
for name in ("none", "predictive"):
    robot, controller = ToyRobot(head), make_controller(name, head)
    while robot.time < 8:
        robot.move(controller(robot.read()))
    slip = np.degrees([rate for _, rate, _ in robot.history[-200:]])
    print(f"{name:>10}: {np.sqrt(np.mean(slip**2)):5.2f} °/s of slip over the last 2 s")
