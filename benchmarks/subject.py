"""The virtual subject's speed, and how its rendered retinas agree with the geometric ones.

Run: python benchmarks/subject.py [speed|rendered [SEED [PARADIGM...]]]
"""

import argparse
import time

import mujoco
import numpy as np
import pandas as pd

import gazelab
from gazelab.paradigms.catalogue import PARADIGMS

BARE_S = 10
RENDERED = ("pursuit", "saccades", "vergence", "head-impulse", "drum")


def bare_steps() -> float:
    """The CPU time of a simulated second of two eyes, with no Python between the steps."""
    model = gazelab.EyePlant(gazelab.EyeSettings(kind="human")).model
    data, start = mujoco.MjData(model), time.process_time()
    mujoco.mj_step(model, data, 2 * round(BARE_S / model.opt.timestep))
    return (time.process_time() - start) / BARE_S


def speed(seed: int) -> None:
    """Each paradigm is timed between two runs of bare steps, so a busy machine slows both."""
    gazelab.Subject().run(gazelab.StimulusTable([0, 1]))  # It compiles.
    for name, paradigm in PARADIGMS.items():
        stimulus = paradigm.presentation(seed).stimulus
        subject, before = gazelab.Subject(gazelab.SubjectSettings(seed=seed)), bare_steps()
        start = time.process_time()
        subject.run(stimulus)
        cost = (time.process_time() - start) / (stimulus.duration + 2)  # It settles for 2 s.
        ratio = cost / np.mean([before, bare_steps()])
        print(
            f"{name:13} {1 / cost:5.1f} times real time, {ratio:.2f} times bare steps", flush=True
        )


def rendered(seed: int, names: list[str]) -> None:
    for name in names or RENDERED:
        values, start = {}, time.process_time()
        for retina in ("geometric", "rendered"):
            trace, found = gazelab.examine(name, gazelab.SubjectSettings(seed=seed, retina=retina))
            values[retina] = found.set_index("measure")["value"]
        table = pd.DataFrame(values).assign(normal=found["normal"].to_numpy())
        table["change_%"] = 100 * (table["rendered"] / table["geometric"] - 1)
        pace = trace["time_s"].iloc[-1] / (time.process_time() - start)
        print(f"\n{name}: {pace:.1f} times real time\n{table.round(3)}", flush=True)


parser = argparse.ArgumentParser()
parser.add_argument("part", nargs="?", choices=("speed", "rendered"), default="speed")
parser.add_argument("seed", nargs="?", type=int, default=0)
parser.add_argument("paradigms", nargs="*", help="for rendered")
given = parser.parse_args()
if given.part == "speed":
    speed(given.seed)
else:
    rendered(given.seed, given.paradigms)
