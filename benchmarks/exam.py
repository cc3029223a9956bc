"""The table of docs/exam.md: the healthy subject and each lesion, over several seeds.

Run: python benchmarks/exam.py [FIRST_SEED [SEEDS [CASE...]]]

The subject was tuned on seeds from 100. Each row gives the mean and the range
over seeds, so both worst cases. A count says on how many seeds the finding was abnormal.
"""

import argparse
import time

import pandas as pd

import gazelab
from gazelab.paradigms.names import PARADIGM_NAMES

VESTIBULAR = ("head-impulse", "gaze-holding")
CASES = {
    "healthy": ({}, PARADIGM_NAMES),
    "left-labyrinth": ({"loss": {"left-labyrinth": 1.0}}, VESTIBULAR),
    "both-labyrinths": ({"loss": {"left-labyrinth": 1.0, "right-labyrinth": 1.0}}, VESTIBULAR),
    "left-mlf": ({"loss": {"left-mlf": 1.0}}, ("saccades", "vergence")),
    "flocculus": ({"loss": {"flocculus": 1.0}}, ("gaze-holding", "pursuit", "spectacles")),
    "right-LR": (
        {"muscles": gazelab.Lesions(right=gazelab.MuscleChanges(weaken={"LR": 0.8}))},
        ("saccades", "cover-test"),
    ),
}

parser = argparse.ArgumentParser()
parser.add_argument("first_seed", nargs="?", type=int, default=0)
parser.add_argument("seeds", nargs="?", type=int, default=5)
parser.add_argument("cases", nargs="*")
given = parser.parse_args()
seeds = range(given.first_seed, given.first_seed + given.seeds)
for case in given.cases or CASES:
    lesion, paradigms = CASES[case]
    start, simulated, tables = time.process_time(), 0.0, []
    for seed in seeds:
        for paradigm in paradigms:
            trace, found = gazelab.examine(paradigm, gazelab.SubjectSettings(seed=seed, **lesion))
            simulated += trace["time_s"].iloc[-1]
            tables.append(found)
    table = pd.concat(tables).groupby(["paradigm", "measure", "unit", "low", "high"], sort=False)
    summary = table["value"].agg(["mean", "min", "max"])
    summary["abnormal"] = table["normal"].agg(lambda normal: (normal == 0).sum())
    pace = simulated / (time.process_time() - start)
    print(f"\n{case}: {len(seeds)} seeds, {pace:.1f} simulated seconds a second of CPU")
    print(summary.reset_index().to_string(index=False, float_format="%.3g"), flush=True)
