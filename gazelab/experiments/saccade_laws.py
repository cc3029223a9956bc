"""The saccade paper's tests of a trained eye, and the figures that sum them up."""

import dataclasses
from collections.abc import Mapping

import numpy as np

from gazelab.analysis import coordination, kinematics, listing, main_sequence
from gazelab.envs.saccade import goals, trial
from gazelab.envs.saccade.settings import SaccadeSettings
from gazelab.envs.saccade.trial import Actions, Measured
from gazelab.models.eye.geometry import OUT_OF_ORBIT

AMPLITUDES_DEG = (5, 15, 30)
OBLIQUE_AZIMUTHS_DEG = (5, 10, 20, 30)
DONDERS_TARGET_DEG = (10, -10)
DONDERS_PATHS, DONDERS_STEPS = 100, 4

RAN_AWAY = (
    f"The eye ran away: {OUT_OF_ORBIT}, so there are no figures. A policy does that if it was "
    "trained too briefly, or on another eye."
)
_MEDIANS = ("duration_{}deg_ms", "peak_{}deg_deg_s", "time_to_peak_share_{}deg")
TABLE_FIGURES = (
    *("mean_error_deg", "p95_error_deg", "mean_error_400ms_deg", "p95_error_400ms_deg"),
    *("clean_fraction", "share_at_bound"),
    *(name.format(at) for name in _MEDIANS for at in AMPLITUDES_DEG),
)
PLANE_FIGURES = ("listing_raw_sd_deg", "listing_fitted_sd_deg")
BATTERY_FIGURES = (
    *TABLE_FIGURES,
    *(field.name for field in dataclasses.fields(main_sequence.MainSequence)),
    *PLANE_FIGURES,
    *("vertical_over_horizontal_peak", "donders_sd_deg", "half_angle_slope", "cross_coupling_r2"),
    *("correlation_lr_mr", "correlation_sr_ir", "correlation_so_io"),
)
"""The names of the figures that `battery_figures` gives."""


@dataclasses.dataclass(frozen=True)
class Battery:
    """Saccades to targets that training never saw."""

    random: Measured
    """500 chained, in any direction, within ±25°, of 2° to 40°."""
    horizontal: Measured
    vertical: Measured
    oblique: Measured
    """From the origin to four azimuths, at each degree of elevation from -30° to 30°."""
    paths: list[Measured]
    """The steps of 100 paths from the origin, through three random targets, to a common one."""

    @property
    def chains(self) -> dict[str, Measured]:
        """The three chains, by name."""
        return {"random": self.random, "horizontal": self.horizontal, "vertical": self.vertical}


def run_battery(policy: Actions, settings: SaccadeSettings, seed: int = 0) -> Battery:
    """The protocols of the paper's Fig. 4 to 8. It raises RunawayError if the eye runs away."""
    random = np.random.default_rng([seed, 2**32])  # a stream that no training round has

    def chained(count: int, axes: tuple[int, int]) -> Measured:
        targets = goals.chained_targets(random, count, axes=axes)
        return trial.joined(trial.visit(policy, settings, targets, random))

    chains = chained(500, (1, 1)), chained(100, (1, 0)), chained(100, (0, 1))
    grid = np.radians([(a, e) for a in OBLIQUE_AZIMUTHS_DEG for e in range(-30, 31)])
    oblique = trial.joined(trial.visit(policy, settings, grid, random, from_origin=True))
    paths = np.stack(
        [goals.chained_targets(random, DONDERS_STEPS) for _ in range(DONDERS_PATHS)], 1
    )
    paths[-1] = np.radians(DONDERS_TARGET_DEG)
    return Battery(*chains, oblique, list(trial.follow(policy, settings, paths, random)))


def table_figures(table: Mapping[str, np.ndarray]) -> dict[str, float]:
    """Accuracy and the main sequence, from the columns of saccades.csv."""
    amplitude, duration = table["amplitude_deg"], table["duration_ms"]
    figures = {
        "mean_error_deg": table["error_deg"].mean(),
        "p95_error_deg": np.percentile(table["error_deg"], 95),
        "mean_error_400ms_deg": table["error_400ms_deg"].mean(),
        "p95_error_400ms_deg": np.percentile(table["error_400ms_deg"], 95),
        "clean_fraction": kinematics.ends_promptly(amplitude, duration).mean(),
        "share_at_bound": table["share_at_bound"].mean(),
    }
    skew = table["time_to_peak_ms"] / np.maximum(duration, 1)
    for name, values in zip(_MEDIANS, (duration, table["peak_velocity_deg_s"], skew), strict=True):
        for at in AMPLITUDES_DEG:
            figures[name.format(at)] = main_sequence.median_near(amplitude, values, at)
    return {name: float(value) for name, value in figures.items()}


def direction(measured: Measured) -> np.ndarray:
    """From each saccade's start to its goal, counted upward from rightward, in rad."""
    table = measured.table
    right, up = (table[f"goal_{a}_deg"] - table[f"start_{a}_deg"] for a in ("azimuth", "elevation"))
    return np.arctan2(up, right)


def battery_figures(battery: Battery) -> dict[str, float]:
    """Every law's figure. The main sequence is fitted to all 700 chained saccades."""
    chained = trial.joined(battery.chains.values())
    columns = ("amplitude_deg", "duration_ms", "peak_velocity_deg_s")
    fit = main_sequence.fit(*(chained.table[name] for name in columns))
    plane = listing.fit_plane(battery.random.quat[:, trial.LATE_MS])
    oblique_velocity = coordination.at_peak(battery.oblique.quat)[1]
    horizontal, vertical = (
        np.median(coordination.antagonist_correlations(m.command), axis=0)
        for m in (battery.horizontal, battery.vertical)
    )
    with np.errstate(divide="ignore", invalid="ignore"):  # An untrained eye may not move at all.
        vertical_peak, horizontal_peak = (
            np.median(m.table["peak_velocity_deg_s"] / fit.peak_deg_s(m.table["amplitude_deg"]))
            for m in (battery.vertical, battery.horizontal)
        )
        peak_ratio = vertical_peak / horizontal_peak
    return {
        **table_figures(chained.table),
        **dataclasses.asdict(fit),
        "vertical_over_horizontal_peak": peak_ratio,
        "listing_raw_sd_deg": plane.raw_sd_deg,
        "listing_fitted_sd_deg": plane.fitted_sd_deg,
        "donders_sd_deg": listing.donders_sd_deg(battery.paths[-1].quat[:, trial.LATE_MS]),
        "half_angle_slope": listing.axis_tilt(*coordination.at_peak(battery.random.quat))[2],
        "cross_coupling_r2": coordination.cross_coupling(
            oblique_velocity, direction(battery.oblique)
        )[1],
        "correlation_lr_mr": horizontal[0],
        "correlation_sr_ir": vertical[1],
        "correlation_so_io": vertical[2],
    }


def caveats(settings: SaccadeSettings, share_at_bound: float) -> str:
    """What a reader must know before calling anything emergent."""
    s = settings.scaling
    return (
        "The main sequence's scale is calibrated, since λ_E is tuned to it; its shape is not. "
        "Nothing in the reward or the actions asks for torsion, straightness or antagonism. "
        f"The floor on fixation tension is {settings.tension_floor_n:g} N.\n\n"
        f"Each muscle's four actions a, in [-1, 1], are scaled alike: step = {s.step:g} a (gaze "
        f"error + 0.01 rad); tf = {s.end_ms:g} ms × exp({s.end_range:g} a); tp = tf (0.5 + "
        f"{s.peak_range:g} a); k = {s.gain_ms:g} ms × exp({s.gain_range:g} a). "
        f"{share_at_bound:.1%} of the actions are at a bound (beyond ±{trial.AT_BOUND})."
    )
