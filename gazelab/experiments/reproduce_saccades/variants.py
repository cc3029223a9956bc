"""Fig. 10 to 12: what a cost weight or a noise source changes."""

import contextlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from gazelab.agents.policy import Policy
from gazelab.analysis import listing, main_sequence
from gazelab.envs.saccade import goals, trial
from gazelab.experiments.reproduce_saccades.findings import mean_sd
from gazelab.experiments.reproduce_saccades.laws import rightward
from gazelab.experiments.reproduce_saccades.paper import VARIANT_NAMES
from gazelab.experiments.reproduce_saccades.trainings import Plan
from gazelab.experiments.saccade_laws import AMPLITUDES_DEG
from gazelab.reporting import saccade_figures
from gazelab.reporting.page import Section

_COMPARISONS = {
    "Fig. 10: the duration weight": ("reference", "duration-10"),
    "Section IV-E: the energy weight": ("reference", "energy-high"),
    "Section IV-E: no energy cost": ("reference", "energy-zero"),
    "Section IV-E: the tension weight": ("reference", "tension-high"),
    "Fig. 11: multiplicative noise": ("reference", "multiplicative-noise"),
    "Fig. 12: additive noise, with no duration cost": ("duration-zero", "additive-noise"),
}
_MEASURES = {
    "Error (°)": "mean_error_deg",
    **{f"Duration at {a}° (ms)": f"duration_{a}deg_ms" for a in AMPLITUDES_DEG},
    **{f"Peak speed at {a}° (°/s)": f"peak_{a}deg_deg_s" for a in AMPLITUDES_DEG},
    "SD about Listing's plane (°)": "listing_fitted_sd_deg",
    "Share of outputs at a bound": "share_at_bound",
}
_HUMAN_RANGES = {
    **{f"duration_{a}deg_ms": main_sequence.human_duration_range_ms(a) for a in AMPLITUDES_DEG},
    **{f"peak_{a}deg_deg_s": main_sequence.human_peak_range_deg_s(a) for a in AMPLITUDES_DEG},
    "listing_fitted_sd_deg": listing.HUMAN_PLANE_SD_DEG,
}
_CAPTION = (
    "The main sequence of the first seed's two eyes. Each dot is one saccade, and grey is the "
    "human range. The table has the mean ± SD over all seeds."
)


def variant_sections(trainings: Plan, seed: int) -> list[Section]:
    """A figure of the first seed's saccades, and a table over all seeds, for each comparison."""
    targets = goals.chained_targets(np.random.default_rng([seed, 2**32 + 3]), 300)
    policies = {name: trainings[name][0].policy for pair in _COMPARISONS.values() for name in pair}
    tables = {}
    for name, policy in policies.items():
        with contextlib.suppress(trial.RunawayError):
            saccades = trial.visit(policy, policy.settings, targets, np.random.default_rng(seed))
            tables[name] = trial.joined(saccades).table
    sections = []
    for title, pair in _COMPARISONS.items():
        rows = _rows(trainings, pair)
        text = "Two copies of a trained eye went on training. " + " ".join(
            f"The copy “{VARIANT_NAMES[name]}” had {trainings[name][0].settings.episodes:,} "
            f"episodes with {_weights(policies[name])}."
            for name in pair
        )
        if not tables.keys() >= set(pair):
            text += " An eye of the first seed ran away."
            sections.append(Section(title, text, rows=rows, by_row=True))
            continue
        figure = saccade_figures.main_sequence_figure(
            {VARIANT_NAMES[name]: tables[name] for name in pair}, fitted=False
        )
        sections.append(Section(title, text, figure, rows, caption=_CAPTION, by_row=True))
        if pair[1] == "multiplicative-noise":
            figure = saccade_figures.profiles_figure(
                {VARIANT_NAMES[n]: (_mean_profiles(policies[n]), tables[n]) for n in pair}
            )
            caption = (
                "The mean speed of 30 rightward saccades each of 5°, 15° and 30°, and the time to "
                "peak of the random ones, as a share of their duration."
            )
            sections.append(Section("Fig. 11c: speed profiles", figure=figure, caption=caption))
    return sections


def _rows(trainings: Plan, pair: Sequence[str]) -> list[dict[str, Any]]:
    """A row for each measure, and a column for each of the two trainings."""
    seeds = {VARIANT_NAMES[name]: [one.figures for one in trainings[name]] for name in pair}
    rows: list[dict[str, Any]] = [
        {"Measure": measure}
        | {
            name: mean_sd([figures[key] for figures in each], _HUMAN_RANGES.get(key))
            for name, each in seeds.items()
        }
        for measure, key in _MEASURES.items()
    ]
    lost = {name: sum(bool(one.get("ran_away")) for one in each) for name, each in seeds.items()}
    return [*rows, {"Measure": "Eyes that ran away", **lost}]


def _mean_profiles(policy: Policy) -> np.ndarray:
    speed = rightward(policy, AMPLITUDES_DEG * 30).speed
    return np.degrees(speed.reshape(30, len(AMPLITUDES_DEG), -1).mean(axis=0))


def _weights(policy: Policy) -> str:
    weights, noise = policy.settings.weights, policy.settings.noise
    text = f"λ_D = {weights.duration:g}, λ_E = {weights.energy:g}, λ_F = {weights.tension:g}"
    if noise.present:
        parts = [f"{noise.multiplicative:g} times the command"] * (noise.multiplicative > 0)
        parts += [f"{noise.additive_rad_s:g} rad/s"] * (noise.additive_rad_s > 0)
        text += (
            f"; the noise's SD in each millisecond is {' plus '.join(parts)}, and speed is "
            f"filtered at {noise.cutoff_hz:g} Hz"
        )
    return text
