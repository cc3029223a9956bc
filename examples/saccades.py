"""Make saccades with the shipped policy, on a healthy eye and on one with a weak lateral rectus."""

import dataclasses

import numpy as np

from gazelab import EyeSettings, chained_targets, joined, load_policy, visit
from gazelab.analysis import listing, main_sequence

policy = load_policy()  # or load_policy("runs/train-1")
random = np.random.default_rng(0)
targets = chained_targets(random, 100)  # (100, 2): azimuth and elevation, in radians

for name, eye in {"healthy": EyeSettings(), "weak LR": EyeSettings(weaken={"LR": 0.3})}.items():
    task = dataclasses.replace(policy.safe_settings(), eye=eye)
    saccades = joined(visit(policy, task, targets, random))
    table = saccades.table  # the columns of saccades.csv
    fit = main_sequence.fit(
        table["amplitude_deg"], table["duration_ms"], table["peak_velocity_deg_s"]
    )
    plane = listing.fit_plane(saccades.quat[:, -1])
    print(
        f"{name}: error {table['error_deg'].mean():.2f}°, "
        f"duration {fit.c1_ms_deg:.1f} A + {fit.c2_ms:.0f} ms, "
        f"Listing's plane {plane.fitted_sd_deg:.2f}° thick"
    )
