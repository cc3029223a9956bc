"""Fig. 10 to 12: what a cost weight or a noise source changes."""

import contextlib

import numpy as np

from gazelab.agents.policy import Policy
from gazelab.envs.saccade import goals, trial
from gazelab.experiments.reproduce_saccades.findings import mean_sd
from gazelab.experiments.reproduce_saccades.laws import rightward
from gazelab.experiments.reproduce_saccades.trainings import Plan
from gazelab.experiments.saccade_laws import AMPLITUDES_DEG
from gazelab.reporting import saccade_figures
from gazelab.reporting.page import Section

_COMPARISONS = {
    "Fig. 10: the duration weight": ("reference", "duration-10"),
    "IV-E: the energy weight": ("reference", "energy-high"),
    "IV-E: no energy cost": ("reference", "energy-zero"),
    "IV-E: the tension weight": ("reference", "tension-high"),
    "Fig. 11: multiplicative noise": ("reference", "multiplicative-noise"),
    "Fig. 12: additive noise, with no duration cost": ("duration-zero", "additive-noise"),
}
_COLUMNS = {
    "Error, °": "mean_error_deg",
    **{f"Duration at {a}°, ms": f"duration_{a}deg_ms" for a in AMPLITUDES_DEG},
    **{f"Peak at {a}°, °/s": f"peak_{a}deg_deg_s" for a in AMPLITUDES_DEG},
    "Plane's SD, °": "listing_fitted_sd_deg",
    "Actions at a bound": "share_at_bound",
}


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
        rows = []
        for name in pair:
            seeds = [training.figures for training in trainings[name]]
            cells = {column: mean_sd([s[key] for s in seeds]) for column, key in _COLUMNS.items()}
            rows.append({"": name, **cells, "Ran away": any(s.get("ran_away") for s in seeds)})
        text = " ".join(f"{name}: {_weights(policies[name])}." for name in pair)
        if not tables.keys() >= set(pair):
            sections.append(Section(title, f"{text} An eye of the first seed ran away.", rows=rows))
            continue
        figure = saccade_figures.main_sequence_figure(
            {name: tables[name] for name in pair}, fitted=False
        )
        sections.append(Section(title, text, figure, rows))
        if pair[1] == "multiplicative-noise":
            profiles = {name: (_mean_profiles(policies[name]), tables[name]) for name in pair}
            text = "Means of 30 rightward saccades of 5°, 15° and 30°."
            sections.append(
                Section("Fig. 11c: speed profiles", text, saccade_figures.profiles_figure(profiles))
            )
    return sections


def _mean_profiles(policy: Policy) -> np.ndarray:
    speed = rightward(policy, AMPLITUDES_DEG * 30).speed
    return np.degrees(speed.reshape(30, len(AMPLITUDES_DEG), -1).mean(axis=0))


def _weights(policy: Policy) -> str:
    weights, noise = policy.settings.weights, policy.settings.noise
    text = f"λ_D = {weights.duration:g}, λ_E = {weights.energy:g}, λ_F = {weights.tension:g}"
    if noise.present:
        text += (
            f", σ_mul = {noise.multiplicative:g} and σ_add = {noise.additive_rad_s:g} rad/s a "
            f"millisecond, speed filtered at {noise.cutoff_hz:g} Hz"
        )
    return text
