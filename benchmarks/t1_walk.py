"""Slip on the Booster T1's own neck while it walks, from calibration and the stock gains.

    python benchmarks/t1_walk.py FOLDER [--speed 0.5] [--seeds 3]

The robot and its walking policy are from google-deepmind/mujoco_playground (Apache-2.0), and are
not part of gazelab. FOLDER holds t1.xml, with a camera `head_camera` and the sites `head_imu` and
`imu`, and walk.py, whose `Walker(speed)` has a `model`, a `data` and `drive_body()`.

Control is at 100 Hz, with the gyro and the encoders 10 ms late and a 33 Hz camera 40 ms late. The
target starts 14 m ahead, and slip is over the last 5 of 14 s. Other speeds and seeds from 100 were
used in development.
"""

import runpy
from dataclasses import replace
from pathlib import Path

import mujoco
import numpy as np
import tyro
from calibrate_t1 import calibrate

from gazelab.analysis.linear_bound import OpenLoopTrial, linear_bound
from gazelab.analysis.slip import image_velocity
from gazelab.envs.head.mount import Mount, MountSpec
from gazelab.envs.head.retina import camera_angles
from gazelab.experiments.describe.run import describe
from gazelab.experiments.describe.settings import DescribeSettings
from gazelab.experiments.reproduce_stabilization.floors import Recorder
from gazelab.stabilization.controller import Controller
from gazelab.stabilization.factory import make_controller
from gazelab.stabilization.head import Head

CAMERA = "head_camera"
CONTROLLERS = ("none", "pd", "jacobian", "jacobian_lead", "rls", "cerebellar", "predictive")
DURATION, SCORED_TICKS = 14.0, 500


class T1:
    """The robot with one of its two IMUs."""

    def __init__(self, folder: Path, imu: str) -> None:
        self._file, self._imu = folder / "t1.xml", imu
        self._walker = runpy.run_path(str(folder / "walk.py"))["Walker"]
        spec = mujoco.MjSpec.from_file(str(self._file))
        spec.worldbody.add_body(name="target", pos=[14, 0, 1.1])
        self._model, head = spec.compile(), describe(DescribeSettings(self._file, imu=imu))[0]
        self.head = replace(
            head, camera=replace(head.camera, rate_hz=100 / 3), encoder_step_deg=0.088
        )

    def calibrated(self) -> Head:
        """Calibrate while it stands, from the geometry alone. A trunk IMU's delay is stated."""
        found = calibrate(self._file, self.head, self._imu)[0]
        if self.head.imu.link == "head":
            return found
        return replace(found, delays=replace(found.delays, imu_ms=self.head.delays.imu_ms))

    def walk(self, controller: Controller, speed: float, seed: int) -> np.ndarray:
        """The slip in °/s from each tick to the next; shape (ticks, 2)."""
        walker = self._walker(speed)
        walker.model, walker.data = self._model, mujoco.MjData(self._model)
        mujoco.mj_resetDataKeyframe(walker.model, walker.data, walker.model.key("home").id)
        data, places = walker.data, []
        mujoco.mj_forward(walker.model, data)
        spec = MountSpec(head=self.head, camera=CAMERA, imu=self._imu, target="target", seed=seed)
        mount, camera = Mount(walker.model, data, spec), data.camera(CAMERA)
        while data.time < DURATION + 1e-6:
            walker.drive_body()
            if mount.due:
                mount.command(controller(mount.read()))
                seen = (data.body("target").xpos - camera.xpos) @ camera.xmat.reshape(3, 3)
                places.append(camera_angles(*seen))
            mujoco.mj_step(walker.model, data)
        return np.degrees(image_velocity(np.array(places[:-1]), places[1:], self.head.period))

    def bound(self, speed: float, seeds: range) -> np.ndarray:
        """The linear bound, fitted on walks at up to 10% more and less speed."""

        def held(speed: float, seed: int) -> OpenLoopTrial:
            recorder = Recorder(self.head)
            return recorder.trial(self.walk(recorder, speed, seed))

        factors = np.random.default_rng(0).permutation(np.linspace(0.9, 1.1, 12))
        training = [held(speed * factor, 200 + index) for index, factor in enumerate(factors)]
        tests = [held(speed, seed) for seed in seeds]
        return linear_bound(training, tests, 200, len(tests[0].slip) - SCORED_TICKS)


def scored(slip: np.ndarray) -> float:
    return float(np.sqrt(np.mean(np.sum(slip[-SCORED_TICKS:] ** 2, axis=1))))


def main(folder: Path, /, speed: float = 0.5, seeds: int = 3) -> None:
    """Print the mean slip in °/s, with the worst seed's in brackets."""
    print("| IMU |", " | ".join(f"`{name}`" for name in CONTROLLERS), "| Linear bound |")
    for imu in ("head_imu", "imu"):
        robot = T1(folder, imu)
        head = robot.calibrated()
        rows = [
            [scored(robot.walk(make_controller(name, head), speed, s)) for s in range(seeds)]
            for name in CONTROLLERS
        ]
        cells = (
            f"{np.mean(r):.2f} ({max(r):.2f})" for r in [*rows, robot.bound(speed, range(seeds))]
        )
        print(f"| On the {robot.head.imu.link} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    tyro.cli(main)
