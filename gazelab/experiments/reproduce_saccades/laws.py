"""Fig. 4 to 9: the laws that one trained eye shows."""

import dataclasses
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from gazelab.agents.policy import Policy, load_policy
from gazelab.analysis import coordination, listing
from gazelab.envs.saccade import trial
from gazelab.experiments import saccade_laws
from gazelab.experiments.reproduce_saccades.findings import mean_sd
from gazelab.experiments.saccade_laws import AMPLITUDES_DEG, Battery
from gazelab.models.eye.geometry import out_of_orbit
from gazelab.reporting import coordination_figures, saccade_figures, torsion_figures
from gazelab.reporting.page import Section

COMMAND_GOALS_DEG = (-30, -20, -10, 10, 20, 30)
PLANE_STEPS, PLANE_EYES = 10, 50
_COLUMNS = {
    "Raw SD of torsion, °": "raw_sd_deg",
    "SD about the fitted plane, °": "fitted_sd_deg",
    "Mean error, °": "error",
    "Left out, %": "lost",
}


def law_sections(policy: Policy, battery: Battery) -> list[Section]:
    """The figures of one policy's battery."""
    chains = battery.chains
    oblique, horizontal = battery.oblique.table, rightward(policy, COMMAND_GOALS_DEG)
    goals = np.column_stack([oblique["goal_azimuth_deg"], oblique["goal_elevation_deg"]])
    correlations = {k: coordination.antagonist_correlations(m.command) for k, m in chains.items()}
    profiles = np.degrees(rightward(policy, AMPLITUDES_DEG).speed)
    return [
        Section(
            "Fig. 4: the main sequence",
            saccade_laws.MAIN_SEQUENCE_METHOD,
            saccade_figures.main_sequence_figure({k: m.table for k, m in chains.items()}),
            saccade_laws.amplitude_rows(saccade_laws.battery_figures(battery)),
        ),
        Section(
            "Skewness",
            "Rightward saccades of 5°, 15° and 30°, and the time to peak of the 500 random ones.",
            saccade_figures.profiles_figure({"model": (profiles, battery.random.table)}),
        ),
        Section(
            "Fig. 5: cross-coupling",
            "From the origin to four azimuths, at elevations of -30° to 30°. A straight saccade's "
            "horizontal share of the angular velocity is the cosine of its direction.",
            coordination_figures.cross_coupling_figure(battery.oblique.quat, goals),
        ),
        Section(
            "Fig. 6: pulse-step commands",
            "LR (dashed) and MR (solid), in horizontal saccades from the origin. The antagonist "
            "goes slack during the pulse.",
            coordination_figures.commands_figure(
                horizontal.command, horizontal.tension, np.array(COMMAND_GOALS_DEG)
            ),
        ),
        Section(
            "Fig. 7: antagonism",
            "Pearson's r between the two commands of a pair, over each trial's 400 ms.",
            coordination_figures.antagonism_figure(correlations),
        ),
        Section(
            "Fig. 8: Donders' law",
            f"{battery.donders_text()} Six paths to (10°, -10°) are drawn.",
            torsion_figures.donders_figure(np.concatenate([s.quat for s in battery.paths], axis=1)),
        ),
        Section(
            "The half-angle rule",
            "The axis of each random saccade at its peak speed, relative to Listing's plane.",
            torsion_figures.half_angle_figure(
                *listing.axis_tilt(*coordination.at_peak(battery.random.quat))
            ),
        ),
    ]


def rightward(policy: Policy, azimuths_deg: Sequence[float]) -> trial.Measured:
    """Horizontal saccades from rest."""
    targets = np.radians([(azimuth, 0) for azimuth in azimuths_deg])
    random = np.random.default_rng(0)
    return trial.joined(trial.visit(policy, policy.settings, targets, random, from_origin=True))


def stages(folder: Path) -> dict[str, Policy]:
    """A training's snapshots and its final policy, by how many episodes they had."""
    policies = [*map(load_policy, folder.glob("snapshots/*.npz")), load_policy(folder)]
    return {f"{p.episodes:,} episodes": p for p in sorted(policies, key=lambda p: p.episodes)}


def plane_section(
    runs: Sequence[Mapping[str, Policy]], seed: int
) -> tuple[Section, list[dict[str, Any]]]:
    """Fig. 9 for each run's stages, and each run's torsion SDs at its first and last stage."""
    wandered = [{name: _wander(policy, seed) for name, policy in run.items()} for run in runs]
    measures = [{name: _plane_figures(made) for name, made in run.items()} for run in wandered]
    rows = [
        {"After": name}
        | {title: mean_sd([run[name][key] for run in measures]) for title, key in _COLUMNS.items()}
        for name in runs[0]
    ]
    reach = next(iter(runs[0].values())).settings.gaze_range_deg
    text = (
        f"Orientations after 500 saccades to random targets within ±{reach:g}°, in chains of "
        f"{PLANE_STEPS}. A chain is left out from the saccade in which its eye ran away. An "
        "untrained eye takes exploratory actions, since its mean ones are near zero. The paper's "
        "raw SD falls from 3.78° to 2.58°; people's plane is about 1° thick."
    )
    figure = torsion_figures.listing_figure({name: made[0] for name, made in wandered[0].items()})
    figures = [
        {"ran_away": run[-1]["lost"] > 0}
        | {
            f"{when}_{key}": stage[key]
            for when, stage in (("first", run[0]), ("last", run[-1]))
            for key in ("raw_sd_deg", "fitted_sd_deg")
        }
        for run in (list(stages.values()) for stages in measures)
    ]
    return Section("Fig. 9: Listing's plane", text, figure, rows), figures


def _wander(policy: Policy, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """The final orientations (N, 4) and errors (N,) of saccades over the policy's whole range.

    An eye's saccades count until it runs away, as an untrained one soon does.
    """
    random = np.random.default_rng([seed, 2**32 + 2])
    reach = np.radians(policy.settings.gaze_range_deg)
    paths = random.uniform(-reach, reach, (PLANE_STEPS, PLANE_EYES, 2))
    act = policy if policy.episodes else lambda seen: policy.explore(seen, random)
    chain = trial.SaccadeChain(act, policy.settings, PLANE_EYES, random)
    steps = [chain.look_at(goal) for goal in paths]
    lost = np.logical_or.accumulate([out_of_orbit(step.quat).any(axis=1) for step in steps])
    measured, kept = trial.joined(steps), ~lost.ravel()
    return measured.quat[kept, trial.LATE_MS], measured.table["error_deg"][kept]


def _plane_figures(wandered: tuple[np.ndarray, np.ndarray]) -> dict[str, float]:
    quat, error = wandered
    lost = 100 * (1 - len(quat) / (PLANE_STEPS * PLANE_EYES))
    return dataclasses.asdict(listing.fit_plane(quat)) | {"error": error.mean(), "lost": lost}
