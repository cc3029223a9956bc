"""Slip on random heads, each calibrated from a naive description and run with the stock gains.

    python benchmarks/steady_random_heads.py [--first 60] [--count 30] [--heavy]

The torso rocks at 1 Hz, with the errors of `modern` sensors and each head's own delays. Slip is
over the last 5 of 14 s. Seeds from 100 were used in development.
"""

from dataclasses import replace

import numpy as np
import tyro
from random_heads import calibrated, random_head

from gazelab.analysis.linear_bound import linear_bound
from gazelab.analysis.slip import score
from gazelab.envs.head.settings import TrialSettings
from gazelab.envs.head.trace import run_trial
from gazelab.experiments.reproduce_stabilization.floors import open_loop_trial
from gazelab.stabilization.factory import make_controller

CONTROLLERS = ("none", "pd", "jacobian", "jacobian_lead", "rls", "cerebellar", "predictive")


def slips(seed: int, with_bound: bool, heavy: bool) -> list[float]:
    """Each controller's slip in °/s on one head, and the linear bound or NaN."""
    true = random_head(seed, heavy)
    found = calibrated(true, "modern", seed)
    settings = TrialSettings(rig="torso", sensors="modern", retina="geometric", seed=seed)
    row = [
        score(run_trial(settings, make_controller(name, found), head=true), -5)["slip_deg_s"]
        for name in CONTROLLERS
    ]
    if not with_bound:
        return [*row, np.nan]
    held = [open_loop_trial(replace(settings, seed=seed + n, duration=8), true) for n in range(4)]
    return [*row, float(linear_bound(held[1:], held[:1], 200, 300)[0])]


def main(first: int = 60, count: int = 30, bounds: int = 5, heavy: bool = False) -> None:
    """Print the table. The bound is fitted for the first `bounds` heads."""
    seeds = range(first, first + count)
    table = np.array([slips(seed, seed < first + bounds, heavy) for seed in seeds])
    shares = table / table[:, :1]
    print(
        "| | Median (°/s) | Worst (°/s) | Under a tenth of no control's | Worse than no control |"
    )
    for name, slip, share in zip((*CONTROLLERS, "Linear bound"), table.T, shares.T, strict=True):
        counts = f"{np.sum(share < 0.1)} of {np.isfinite(share).sum()} | {np.sum(share > 1)}"
        print(f"| `{name}` | {np.nanmedian(slip):.2f} | {np.nanmax(slip):.2f} | {counts} |")


if __name__ == "__main__":
    tyro.cli(main)
