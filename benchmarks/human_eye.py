"""The figures of docs/human-eye.md for one policy of the human eye.

Usage: python benchmarks/human_eye.py [POLICY] [SEED]
"""

import sys

import numpy as np

import gazelab
from gazelab import rotations
from gazelab.agents.policy import Policy, load_policy
from gazelab.analysis import listing
from gazelab.analysis.kinematics import ends_promptly
from gazelab.envs.saccade import goals, trial
from gazelab.envs.saccade.batch import Eyes
from gazelab.experiments import saccade_criteria, saccade_human, saccade_laws
from gazelab.models.eye.fixation import Fixation

CHAINS = 120
BANDS_DEG = ((1, 5), (5, 15), (15, 30), (30, 40), (40, 50), (50, 61))


def by_amplitude(saccades: trial.Measured) -> None:
    table = saccades.table
    amplitude, duration = table["amplitude_deg"], table["duration_ms"]
    for low, high in BANDS_DEG:
        band = (low <= amplitude) & (amplitude < high)
        error = table["error_400ms_deg"][band]
        peak = np.percentile(table["peak_velocity_deg_s"][band], [5, 50, 95])
        skew = np.percentile((table["time_to_peak_ms"] / duration)[band], [5, 50, 95])
        print(
            f"{low}° to {high}°: {band.sum()} saccades, error at 400 ms {error.mean():.2f}° "
            f"(worst {error.max():.2f}°), {ends_promptly(amplitude, duration)[band].mean():.1%} "
            f"prompt, peak {peak.round()} °/s, time to peak / duration {skew.round(2)}"
        )
    large = amplitude >= saccade_human.LARGE_DEG
    peak, skew = table["peak_velocity_deg_s"][large], (table["time_to_peak_ms"] / duration)[large]
    print(
        f"From 40°: peaks of {peak.min():.0f} to {peak.max():.0f} °/s, "
        f"{np.mean((peak >= 420) & (peak <= 600)):.0%} within 420 to 600; "
        f"time to peak / duration {skew.max():.2f} at most, {np.mean(skew < 0.3):.0%} under 0.3"
    )
    excess = saccade_human.agonist_excess_g(saccades)[np.abs(amplitude - 20) < 2]
    print(f"The agonist's excess near 20°: {np.percentile(excess, [0, 5, 50, 95, 100]).round()} g")


def torsion(policy: Policy, saccades: trial.Measured, seed: int) -> None:
    """Torsion during an endless fixation, after a downward saccade, and at the range's corners."""
    late = Fixation(saccades.quat[:, trial.LATE_MS], saccades.command[:, trial.LATE_MS])
    settled = Eyes(policy.settings, len(saccades)).settle(late)
    change = np.degrees(rotations.torsion(settled.quat) - rotations.torsion(late.quat))
    print(f"Torsion changes by {np.abs(change).max():.3f}° at most from 400 ms on.")
    random = np.random.default_rng([seed, 2**32 + 3])
    down = trial.joined(trial.visit(policy, policy.settings, np.radians([[0, -30]]), random))
    print(f"Torsion after 30° downward: {down.table['torsion_400ms_deg'][0]:.2f}°")
    chain, limit = trial.SaccadeChain(policy, policy.settings, 50, random), np.radians(35)
    for _ in range(3):
        chain.look_at(random.uniform(-limit, limit, (50, 2)))
    grid = limit * np.array([(a, e) for a in (-1, 0, 1) for e in (-1, 0, 1)])
    spread = [listing.donders_sd_deg(chain.would_settle(np.tile(at, (50, 1)))) for at in grid]
    print(f"Donders over ±35°: {np.mean(spread):.2f}° on average, {max(spread):.2f}° at worst")


def small_saccades(policy: Policy, seed: int) -> None:
    """From the plant's own holding commands, anywhere within the trained range."""
    random, eyes = np.random.default_rng([seed, 2**32 + 4]), Eyes(policy.settings, 200)
    reach = np.radians(policy.settings.gaze_range_deg - 1)
    gaze = 0.98 * goals.within_human_reach(random.uniform(-reach, reach, (200, 2)))
    start, heading = eyes.plant.fixation(gaze), random.uniform(0, 2 * np.pi, 200)
    for degrees in (0.2, 0.5, 1.0):
        goal = gaze + np.radians(degrees) * np.column_stack([np.cos(heading), np.sin(heading)])
        made = eyes.saccade(start, policy.pulses(start, goal), random, whole=False)
        error = np.degrees(rotations.separation(made.settled.gaze, goal))
        print(f"{degrees}°: error {error.mean():.3f}°, {np.median(made.end):.0f} ms")


def in_the_head(policy: Policy) -> None:
    """Torsion from 2 s to 20 s, after the target has moved up and to one side."""
    aside = gazelab.Stimulus(target=lambda time: np.array([0, 0.5, 0.5]) * min(time, 1))
    for reflexes in (("vor", "okr"), gazelab.ControllerSettings().reflexes):
        head = gazelab.tendon_head("modern", policy)
        settings = gazelab.TrialSettings(
            sensors="modern", retina="geometric", frequency=0, duration=20
        )
        controller = gazelab.make_controller(
            "predictive", head.description, gazelab.ControllerSettings(reflexes=reflexes)
        )
        trace = gazelab.run_trial(settings, controller, aside, head=head)
        for side in ("left", "right"):
            quat = np.column_stack([trace[f"{side}_globe_quat_{part}"] for part in "wxyz"])
            twist = np.degrees(rotations.torsion(quat[len(quat) // 10 :]))
            print(
                f"In the head, with {reflexes}, the {side} eye holds "
                f"{np.degrees(rotations.gaze_angles(quat[-1])).round()}°, and its torsion goes "
                f"from {twist[0]:.2f}° to {twist[-1]:.2f}° (at most {np.abs(twist).max():.2f}°)."
            )


def main(source: str = "human", seed: int = 0) -> None:
    policy = load_policy(source)
    settings = policy.settings
    saccades = saccade_human.wide_chains(policy, settings, seed, CHAINS)
    fixation = saccade_human.fixation_tension_g(policy, settings)
    figures = saccade_human.human_figures(saccades, fixation)
    figures |= saccade_laws.battery_figures(saccade_laws.run_battery(policy, settings, seed))
    for criteria in (saccade_criteria.CRITERIA, saccade_human.CRITERIA):
        for row in saccade_criteria.scorecard({"value": figures}, criteria):
            print(
                f"{row['']}: {row['value']:.4g} ({row['Target']}){'' if row['Met'] else ' MISSED'}"
            )
        print()
    print({name: round(float(value), 3) for name, value in figures.items()})
    print(
        "LR's tension in g:",
        dict(zip(saccade_human.SWEEP_DEG.tolist(), fixation.round(1).tolist(), strict=True)),
    )
    by_amplitude(saccades)
    torsion(policy, saccades, seed)
    small_saccades(policy, seed)
    in_the_head(policy)


if __name__ == "__main__":
    main(*sys.argv[1:2], *map(int, sys.argv[2:3]))
