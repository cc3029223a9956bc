"""Fig. 4 to 9: the laws that one trained eye shows."""

import dataclasses
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from gazelab.agents.policy import Policy, load_policy
from gazelab.analysis import coordination, listing
from gazelab.envs.saccade import trial
from gazelab.experiments import saccade_laws, saccade_sections
from gazelab.experiments.reproduce_saccades.findings import mean_sd
from gazelab.experiments.saccade_laws import AMPLITUDES_DEG, Battery
from gazelab.models.eye.geometry import out_of_orbit
from gazelab.reporting import captions, coordination_figures, saccade_figures, torsion_figures
from gazelab.reporting.page import Section

COMMAND_GOALS_DEG = (-30, -20, -10, 10, 20, 30)
PLANE_STEPS, PLANE_EYES = 10, 50
_COLUMNS = {
    "Raw SD of torsion (°)": "raw_sd_deg",
    "SD about the fitted plane (°)": "fitted_sd_deg",
    "Mean error (°)": "error",
    "Left out (%)": "lost",
}
_HUMAN_RANGES = {"fitted_sd_deg": listing.HUMAN_PLANE_SD_DEG}


def law_sections(policy: Policy, battery: Battery) -> list[Section]:
    """The figures of one policy's battery."""
    chains = battery.chains
    oblique, horizontal = battery.oblique.table, rightward(policy, COMMAND_GOALS_DEG)
    goals = np.column_stack([oblique["goal_azimuth_deg"], oblique["goal_elevation_deg"]])
    correlations = {k: coordination.antagonist_correlations(m.command) for k, m in chains.items()}
    profiles = np.degrees(rightward(policy, AMPLITUDES_DEG).speed)
    return [
        saccade_sections.battery_main_sequence(
            "Fig. 4: the main sequence", battery, saccade_laws.battery_figures(battery)
        ),
        Section(
            "The shape of the speed profile",
            "In people, a small saccade peaks near its middle: at 0.45 of its duration, up to 10°. "
            "A large one peaks early and slows gradually: at 0.20, from 50°.",
            saccade_figures.profiles_figure({"model": (profiles, battery.random.table)}),
            caption="The speed of rightward saccades of 5°, 15° and 30°, and the time to peak of "
            "the 500 random ones, as a share of their duration.",
            name="skewness",
        ),
        Section(
            "Fig. 5: cross-coupling",
            "The eye looked from straight ahead to four azimuths, at elevations of -30° to 30°. "
            "People's oblique saccades are nearly straight.",
            coordination_figures.cross_coupling_figure(battery.oblique.quat, goals),
            caption="Some of the paths to their targets (squares), coloured by azimuth, and the "
            "horizontal share of each saccade's peak velocity. For a straight saccade, that share "
            "is the cosine of its direction (dashed).",
        ),
        Section(
            "Fig. 6: pulse-step commands",
            "In people, the agonist gets a pulse and then a step, while the antagonist relaxes. "
            "Here the antagonist goes slack during the pulse.",
            coordination_figures.commands_figure(
                horizontal.command, horizontal.tension, np.array(COMMAND_GOALS_DEG)
            ),
            caption="The command to the LR (dashed) and the MR (solid), and their tensions, in "
            "horizontal saccades from straight ahead. Each colour is one goal.",
        ),
        Section(
            "Fig. 7: antagonism",
            "In people, the two muscles of a pair oppose each other in a saccade that uses them.",
            coordination_figures.antagonism_figure(correlations),
            caption="Pearson's correlation between the two commands of each pair, over a saccade's "
            "400 ms. The colours are the directions of the saccades.",
        ),
        Section(
            "Fig. 8: Donders' law",
            battery.donders_text(),
            torsion_figures.donders_figure(np.concatenate([s.quat for s in battery.paths], axis=1)),
            caption="Six of the paths to the target at (10°, -10°), their torsion on the way, and "
            "the final torsion of all. A narrow histogram means that the law holds.",
        ),
        Section(
            "The half-angle rule",
            "The paper does not test this rule. People's slope is 0.50 ± 0.07.",
            torsion_figures.half_angle_figure(
                *listing.axis_tilt(*coordination.at_peak(battery.random.quat))
            ),
            caption="Each dot is a random saccade at its peak speed: how far its axis tilts out of "
            "Listing's plane, against how far the eye is looking to the side of its path.",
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
        | {
            title: mean_sd([run[name][key] for run in measures], _HUMAN_RANGES.get(key))
            for title, key in _COLUMNS.items()
        }
        for name in runs[0]
    ]
    reach = next(iter(runs[0].values())).settings.gaze_range_deg
    text = (
        f"The eye made 500 saccades to random targets within ±{reach:g}°, in chains of "
        f"{PLANE_STEPS}. A chain is left out from the saccade in which its eye turned out of its "
        "range. An untrained eye makes random tries, since it would otherwise hardly move. The raw "
        "SD counts the plane's tilt as scatter; the paper's falls from 3.78° to 2.58° with "
        "training. People's SD about the fitted plane is about 1°."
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
    caption = captions.LISTINGS_PLANE
    return Section("Fig. 9: Listing's plane", text, figure, rows, caption=caption), figures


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
