"""Calibration's errors on random heads, in simulation, from a description that knows no drive.

python benchmarks/random_heads.py [--first SEED] [--count N] [--sensors modern|paper] [--heavy]

Seeds under 60 and from 100 on were used in development, and those from 60 are reported.
"""

import argparse
import time
from dataclasses import replace

import numpy as np

from gazelab.envs.head.settings import TrialSettings
from gazelab.envs.head.trial import Trial
from gazelab.experiments.calibrate.run import calibrate
from gazelab.stabilization.calibration.controller import Calibration
from gazelab.stabilization.head import Camera, Delays, Head, Imu, Joint, SensorProfile

AXES = {"yaw": (0, 0, 1), "pitch": (0, 1, 0), "roll": (1, 0, 0)}
ORDERS = (("yaw", "pitch"), ("pitch", "yaw"), ("yaw", "pitch", "roll"), ("pitch", "roll", "yaw"))


def random_head(seed: int, heavy: bool = False) -> Head:
    """A neck of 2 or 3 joints, with an IMU and a camera on its last link.

    Lags are 10 to 250 ms and delays 5 to 120 ms, both log-uniform. Gains are 0.8 to 1.25, and
    friction holds up to 0.4°. The whole head takes velocities or set points. The drives of a
    `heavy` head have inertia, with damping ratios of 0.5 to 2 and at most 100 ms of it.
    """
    rng = np.random.default_rng(seed)

    def log_uniform(low: float, high: float) -> float:
        return float(np.exp(rng.uniform(np.log(low), np.log(high))))

    command = "position" if rng.random() < 0.5 else "velocity"
    joints, height = [], 0.0
    for name in ORDERS[rng.integers(len(ORDERS))]:
        sign = int(rng.choice([-1, 1]))
        joints.append(
            Joint(
                name,
                tuple(sign * each for each in AXES[name]),
                (0.0, 0.0, height),
                (-rng.uniform(35, 90), rng.uniform(35, 90)),
                time_constant_ms=log_uniform(10, 250),
                command=command,
                gain=log_uniform(0.8, 1.25),
                friction_deg=rng.uniform(0, 0.4),
            )
        )
        height += rng.uniform(0, 0.06)
    camera = Camera(
        (rng.uniform(0.02, 0.09), 0.0, height + rng.uniform(0, 0.05)),
        rate_hz=float(rng.choice([30, 50, 60])),
    )
    delays = Delays(*(log_uniform(5, 120) for _ in range(3)))
    imu = Imu((0.0, 0.0, height))
    if heavy:
        ratio = log_uniform(0.5, 2)
        joints = [
            replace(joint, inertia_ms=min(joint.time_constant_ms / (2 * ratio) ** 2, 100))
            for joint in joints
        ]
    return Head(tuple(joints), imu, camera, delays, name=f"random {seed}", encoder_step_deg=0.088)


def naive(head: Head) -> Head:
    """What a drawing tells of a head: its geometry, with the defaults for drives and delays."""
    joints = [
        replace(
            joint, time_constant_ms=Joint.time_constant_ms, inertia_ms=0, gain=1, friction_deg=0
        )
        for joint in head.joints
    ]
    return replace(head, joints=tuple(joints), delays=Delays())


def calibrated(true: Head, sensors: SensorProfile = "modern", seed: int = 0) -> Head:
    """Simulate `true` on a still base, and calibrate it from its `naive` description."""
    settings = TrialSettings(
        frequency=0, retina="geometric", sensors=sensors, duration=30, seed=seed
    )
    with Trial(settings, true) as trial:
        return calibrate(trial, Calibration(naive(true)))


def errors(true: Head, found: Head) -> dict[str, list[float]]:
    """The size of each error, by quantity."""
    pairs = list(zip(true.joints, found.joints, strict=True))
    return {
        "lag (ms)": [abs(b.time_constant_ms - a.time_constant_ms) for a, b in pairs],
        "lag (%)": [100 * abs(b.time_constant_ms / a.time_constant_ms - 1) for a, b in pairs],
        "inertia (ms)": [abs(b.inertia_ms - a.inertia_ms) for a, b in pairs],
        "gain (%)": [100 * abs(b.gain / a.gain - 1) for a, b in pairs],
        "friction (°)": [abs(b.friction_deg - a.friction_deg) for a, b in pairs],
        **{name: [abs(vars(found.delays)[name] - ms)] for name, ms in vars(true.delays).items()},
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=60)
    parser.add_argument("--count", type=int, default=30)
    parser.add_argument("--sensors", choices=("modern", "paper"), default="modern")
    parser.add_argument("--heavy", action="store_true")
    flags = parser.parse_args()
    table: dict[str, list[float]] = {}
    start = time.process_time()
    for seed in range(flags.first, flags.first + flags.count):
        true = random_head(seed, flags.heavy)
        found = errors(true, calibrated(true, flags.sensors, seed))
        print(seed, true.joints[0].command, *(f"{k} {max(v):.3g};" for k, v in found.items()))
        for name, sizes in found.items():
            table.setdefault(name, []).extend(sizes)
    print("\n| Error | Mean | Worst |\n|---|---|---|")
    for name, sizes in table.items():
        print(f"| {name} | {np.mean(sizes):.2g} | {max(sizes):.2g} |")
    print(f"{(time.process_time() - start) / flags.count:.1f} s of CPU a head, simulation included")


if __name__ == "__main__":
    main()
