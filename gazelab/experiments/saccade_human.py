"""The further tests of a trained human eye: a wide range, large saccades, and muscle forces."""

from operator import itemgetter

import numpy as np

from gazelab.analysis import listing, main_sequence
from gazelab.analysis.responses import known_median
from gazelab.envs.saccade import goals, trial
from gazelab.envs.saccade.settings import SaccadeSettings
from gazelab.envs.saccade.trial import LATE_MS, Actions, Measured
from gazelab.experiments import saccade_laws
from gazelab.experiments.saccade_criteria import Criterion
from gazelab.models.eye.settings import NEWTONS_PER_GRAM

RANGE_DEG, AMPLITUDES_DEG, LARGE_DEG, STEPS = 35, (1, 60), 40, 25
CHAINS = 20
"""How many chains of `STEPS` saccades a training's report makes."""
SWEEP_DEG = np.arange(-35, 36, 5)
"""The azimuths at which the lateral rectus's tension is read."""
METHOD = (
    f"{CHAINS * STEPS} chained saccades of 1° to 60° within ±{RANGE_DEG}°, or the range that was "
    "trained. Fixation tensions are those after a saccade from rest along the horizon. "
    "Tensions are in grams (g), as surgeons give them."
)


def wide_chains(
    policy: Actions, settings: SaccadeSettings, seed: int = 0, chains: int = CHAINS
) -> Measured:
    """Saccades to unseen chained targets. It raises RunawayError if the eye runs away."""
    random = np.random.default_rng([seed, 2**32 + 2])
    limit = np.radians(min(RANGE_DEG, settings.gaze_range_deg))
    low, high = np.radians(AMPLITUDES_DEG)
    paths = [goals.chained_targets(random, STEPS, limit, (low, high)) for _ in range(chains)]
    return trial.joined(trial.follow(policy, settings, np.stack(paths, axis=1), random))


def fixation_tension_g(policy: Actions, settings: SaccadeSettings) -> np.ndarray:
    """The lateral rectus's tension at each of `SWEEP_DEG`, or NaN beyond the trained range."""
    within = np.abs(SWEEP_DEG) <= settings.gaze_range_deg
    targets = np.radians(np.outer(SWEEP_DEG[within], [1, 0]))
    made = trial.visit(policy, settings, targets, np.random.default_rng(0), from_origin=True)
    tension = np.full(len(SWEEP_DEG), np.nan)
    tension[within] = trial.joined(made).tension[:, LATE_MS, 0] / NEWTONS_PER_GRAM
    return tension


def agonist_excess_g(saccades: Measured) -> np.ndarray:
    """The agonist's peak tension over its final one: that of the rectus with the largest step."""
    each = np.arange(len(saccades))
    agonist = (saccades.command[:, LATE_MS, :4] - saccades.command[:, 0, :4]).argmax(axis=1)
    tension = saccades.tension[each, :, agonist]
    return (tension.max(axis=1) - tension[:, LATE_MS]) / NEWTONS_PER_GRAM


def human_figures(saccades: Measured, fixation_g: np.ndarray) -> dict[str, float]:
    """The figures of `wide_chains` and `fixation_tension_g`. `FIGURES` has their names."""
    table = saccades.table
    amplitude, wide = table["amplitude_deg"], saccade_laws.table_figures(table)
    large = amplitude >= LARGE_DEG
    skew = table["time_to_peak_ms"] / np.maximum(table["duration_ms"], 1)
    plane = listing.fit_plane(saccades.quat[:, LATE_MS])
    held = np.isfinite(fixation_g)
    parabola = np.polyval(np.polyfit(SWEEP_DEG[held], fixation_g[held], 2), SWEEP_DEG[held])
    excess = agonist_excess_g(saccades)
    return {
        **{f"wide_{name}": value for name, value in wide.items()},
        "large_peak_deg_s": known_median(table["peak_velocity_deg_s"][large]),
        "large_time_to_peak_share": known_median(skew[large]),
        "wide_listing_sd_deg": plane.fitted_sd_deg,
        "listing_tilt_deg": float(np.degrees(np.arctan(np.hypot(plane.p, plane.q)))),
        "tension_ahead_g": float(fixation_g[SWEEP_DEG == 0][0]),
        "tension_30deg_g": float(fixation_g[SWEEP_DEG == 30][0]),
        "least_fixation_tension_g": float(np.nanmin(fixation_g)),
        "parabola_r2": main_sequence.r_squared(fixation_g[held], parabola),
        "agonist_excess_20deg_g": main_sequence.median_near(amplitude, excess, 20),
        "least_tension_g": float(saccades.tension.min() / NEWTONS_PER_GRAM),
    }


CRITERIA = (
    Criterion("Error at the end: mean (°)", itemgetter("wide_mean_error_deg"), high=0.2),
    Criterion("Error at 400 ms: mean (°)", itemgetter("wide_mean_error_400ms_deg"), high=0.2),
    Criterion(
        "Error at 400 ms: 95th percentile (°)", itemgetter("wide_p95_error_400ms_deg"), high=0.5
    ),
    Criterion("Ends promptly (%)", lambda f: 100 * f["wide_clean_fraction"], low=99),
    Criterion(
        "Median peak speed from 40° (°/s)",
        itemgetter("large_peak_deg_s"),
        420,
        600,
        human="502 ± 32",
        human_range=main_sequence.human_peak_range_deg_s(45),
    ),
    Criterion(
        "Median time to peak / duration from 40°",
        itemgetter("large_time_to_peak_share"),
        high=0.3,
        human="0.20 from 50°",
        human_range=main_sequence.HUMAN_TIME_TO_PEAK[60],
    ),
    Criterion(
        "Torsion SD about Listing's plane (°)",
        itemgetter("wide_listing_sd_deg"),
        high=1,
        human="about 1",
        human_range=listing.HUMAN_PLANE_SD_DEG,
    ),
    Criterion("Tilt of Listing's plane (°)", itemgetter("listing_tilt_deg"), high=3),
    Criterion(
        "LR's least fixation tension (g)",
        itemgetter("least_fixation_tension_g"),
        8,
        12,
        human="8 to 12",
        human_range=(8, 12),
    ),
    Criterion("LR's tension at 30° (g)", itemgetter("tension_30deg_g"), 30, 40, human="about 35"),
    Criterion(
        "R² of a parabola through LR's tensions",
        itemgetter("parabola_r2"),
        low=0.95,
        human="parabolic",
    ),
    Criterion(
        "Agonist's peak over its final tension at 20° (g)",
        itemgetter("agonist_excess_20deg_g"),
        10,
        35,
        human="15 to 25",
        human_range=(15, 25),
    ),
    Criterion(
        "Least tension of any muscle (g)",
        itemgetter("least_tension_g"),
        low=0.1,
        human="never slack",
    ),
)
FIGURES = (
    *(f"wide_{name}" for name in saccade_laws.TABLE_FIGURES),
    *("large_peak_deg_s", "large_time_to_peak_share", "wide_listing_sd_deg", "listing_tilt_deg"),
    *("tension_ahead_g", "tension_30deg_g", "least_fixation_tension_g", "parabola_r2"),
    *("agonist_excess_20deg_g", "least_tension_g"),
)
