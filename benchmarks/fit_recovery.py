"""Whether `gazelab compare --fit` recovers the λ_D / λ_E of a simulated subject.

Run: python benchmarks/fit_recovery.py [FACTOR...]     (several minutes a subject)

A subject is trained from scratch, with its own seed, and with a λ_D / λ_E that is FACTOR times the
default: both weights move, by the square root of FACTOR. It makes 150 chained saccades of 2° to
25°, which a 500 Hz tracker with 0.02° of noise records. The fit starts from the shipped policy.
"""

import dataclasses
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from gazelab import files, rotations
from gazelab.agents.policy import Policy, load_policy
from gazelab.agents.settings import TrainSettings
from gazelab.envs.saccade.batch import Eyes
from gazelab.envs.saccade.goals import chained_targets
from gazelab.experiments.compare.pairing import track
from gazelab.experiments.compare.run import run as compare
from gazelab.experiments.compare.settings import CompareSettings
from gazelab.experiments.train.run import run as train


def record(subject: Policy, path: Path) -> None:
    random, eyes = np.random.default_rng(1), Eyes(subject.settings)
    fixation, trials = eyes.rest(), []
    for goal in chained_targets(random, 150, np.radians(20), np.radians((2, 25))):
        saccade = eyes.saccade(fixation, subject.pulses(fixation, goal[None]), random)
        fixation = saccade.settled
        trials.append(rotations.gaze_angles(saccade.quat[0]))
    time_s, gaze, _ = track(np.array(trials), 500, random)
    x, y = (np.degrees(gaze) + random.normal(0, 0.02, gaze.shape)).T
    files.write_table(path, {"time_s": time_s, "x_deg": x, "y_deg": y})


for factor in map(float, sys.argv[1:] or ["3", "0.33"]):
    usual = TrainSettings().weights
    weights = dataclasses.replace(
        usual, duration=usual.duration * factor**0.5, energy=usual.energy / factor**0.5
    )
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        train(TrainSettings(weights=weights, seed=1), folder / "subject")
        record(load_policy(folder / "subject"), folder / "gaze.csv")
        wall, cpu = time.perf_counter(), time.process_time()
        summary = compare(CompareSettings(files=(folder / "gaze.csv",), fit=True), folder / "fit")
    true, found = weights.duration / weights.energy, summary["duration_to_energy_ratio"]
    print(
        f"true {true:.3g}, found {found:.3g} ({found / true - 1:+.0%}) with "
        f"{len(summary['candidates']) - 1} trainings in {time.perf_counter() - wall:.0f} s "
        f"({time.process_time() - cpu:.0f} s of CPU)"
    )
    for tried in summary["candidates"]:
        print(
            "  ratio {duration_to_energy_ratio:.3g}: peak speed {peak_velocity_ratio:.3f} and "
            "duration {duration_ratio:.3f} of the subject's".format(**tried)
        )
