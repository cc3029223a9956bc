"""How many gaze shifts land when the true eye is 20% off the believed one.

Run: python benchmarks/mismatch.py [head|subject [FIRST_SEED [SEEDS [CASE...]]]]

`head` is the biomimetic head on walks with a jumping target, for docs/biomimetic.md. A shift has
landed if it is within 1° at 300 ms, with at most one corrective saccade. Every walk starts
untrained, and all its shifts count. `subject` is the virtual subject, for docs/subject.md. It is
slower, so it has 700 ms and 75 steps of practice, and its saccades count from 1°. Each case is run
with and without adaptation.
"""

import argparse
from unittest import mock

import numpy as np
import pandas as pd

import gazelab
from gazelab.analysis.gaze_shifts import GazeShifts
from gazelab.analysis.steps import step_responses
from gazelab.envs.head import tendon_adaptation
from gazelab.models.eye.settings import MUSCLES
from gazelab.oculomotor import saccade_adaptation

STEPS, PRACTICE_STEPS, STEP_S = 150, 75, 0.9


def eyes(kind: str) -> dict[str, gazelab.EyeSettings]:
    """The stock eye, and eyes whose damping, stiffness or strength is 20% off."""
    stock = gazelab.EyePlant(gazelab.EyeSettings(kind=kind)).model
    changes: dict[str, dict] = {"stock": {}, "weak": {"weaken": dict.fromkeys(MUSCLES, 0.2)}}
    for factor in (0.8, 1.2):
        changes[f"damping*{factor}"] = {"damping_nms_rad": factor * stock.dof_damping[0]}
        changes[f"orbit*{factor}"] = {"orbit_stiffness_nm_rad": factor * stock.jnt_stiffness[0]}
        if kind == "human":
            changes[f"damping*{factor}"]["muscle_viscosity"] = factor
        else:
            changes[f"tendons*{factor}"] = {"tendon_stiffness_n_m": factor * 18}
    return {name: gazelab.EyeSettings(kind=kind, **changes[name]) for name in sorted(changes)}


def head_shifts(eye: gazelab.EyeSettings, seed: int, adapts: bool) -> pd.DataFrame:
    head = gazelab.tendon_head("modern", gazelab.load_policy(), plant=gazelab.EyePlant(eye))
    settings = gazelab.TrialSettings(
        rig="walk", target_motion="jumping", sensors="modern", seed=seed
    )
    shifts = GazeShifts()
    rates = {
        name: adapts * getattr(tendon_adaptation, name) for name in ("FIRST_RATE", "LAST_RATE")
    }
    with mock.patch.multiple(tendon_adaptation, **rates):
        controller = gazelab.make_controller("predictive", head.description)
        shifts.add(gazelab.run_trial(settings, controller, head=head))
    table = pd.DataFrame(shifts.rows())
    landed = (table["error_deg"] <= 1) & (table["saccades"] <= 2)
    return table[["error_deg", "saccades", "slip_deg_s"]].assign(landed=landed)


def subject_shifts(eye: gazelab.EyeSettings, seed: int, adapts: bool) -> pd.DataFrame:
    random, line, place = np.random.default_rng(seed), gazelab.Timeline().hold(0.5), 0j
    while line.time < 0.4 + STEPS * STEP_S:
        goal = place + random.uniform(10, 20) * np.exp(2j * np.pi * random.random())
        if abs(goal) < 20:
            place = goal
            line.step(target_azimuth_deg=goal.real, target_elevation_deg=goal.imag).hold(STEP_S)
    with mock.patch.dict(saccade_adaptation.HUMAN, {} if adapts else {"rate": 0, "pulse_rate": 0}):
        trace = gazelab.Subject(gazelab.SubjectSettings(seed=seed, eye=eye)).run(line.table())
    movements, rows = gazelab.SubjectTrace(trace).movements, []
    for step in step_responses(movements).itertuples():
        part = movements.between(step.time_s, step.time_s + 0.7)
        error = np.hypot(*(part.eye_deg - part.target_deg)[-1])
        count = (part.saccades["amplitude_deg"] > 1).sum()
        rows.append((error, count, step.gain, error <= 1 and count <= 2))
    return pd.DataFrame(rows[PRACTICE_STEPS:], columns=["error_deg", "saccades", "gain", "landed"])


PARTS = {"head": (head_shifts, "elastic"), "subject": (subject_shifts, "human")}
parser = argparse.ArgumentParser()
parser.add_argument("part", nargs="?", choices=PARTS, default="head")
parser.add_argument("first_seed", nargs="?", type=int, default=0)
parser.add_argument("seeds", nargs="?", type=int, default=10)
parser.add_argument("cases", nargs="*")
given = parser.parse_args()
shifts_of, kind = PARTS[given.part]
cases, seeds = eyes(kind), range(given.first_seed, given.first_seed + given.seeds)
for case in given.cases or cases:
    for adapts in (False, True):
        table = pd.concat({seed: shifts_of(cases[case], seed, adapts) for seed in seeds})
        worst = table["landed"].groupby(level=0).mean().min()
        means = ", ".join(f"{name} {value:.3f}" for name, value in table.mean().items())
        state = "adapting" if adapts else "fixed"
        print(
            f"{case:12} {state:8} {len(table)} shifts: {means}, worst seed {worst:.2f}", flush=True
        )
