"""The report of `gazelab compare`."""

import dataclasses
import itertools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from gazelab.analysis import main_sequence
from gazelab.analysis.saccade_detection import DROP_REASONS, DetectedSaccade
from gazelab.experiments.compare import fit
from gazelab.experiments.compare.pairing import Pair, intervals, ratios
from gazelab.reporting import style
from gazelab.reporting.page import Section

BINS_DEG = list(itertools.pairwise([1, 3, 6, 12, 24, 180]))
DONE = (
    "gazelab found the saccades in your eye-tracker recordings. Its model, a simulated eye with a "
    "trained policy, then made saccades of the same sizes and directions. Both were measured in "
    "the same way, so that their speeds and durations can be compared."
)
TERMS = {
    "Candidate": "A fast movement that might be a saccade. One near a blink or a gap is dropped.",
    "95% interval": "The range in which the true ratio very probably lies.",
}
_MEDIAN_HEADINGS = {
    "amplitude_deg": "Amplitude (°)",
    "duration_ms": "Duration (ms)",
    "peak_velocity_deg_s": "Peak speed (°/s)",
}
_LINE_HEADINGS = {
    "c1_ms_deg": "Growth of duration with amplitude (ms/°)",
    "c2_ms": "Duration of the smallest saccades (ms)",
    "c3": "Peak speed over mean speed",
    "r2_duration": "R² of duration",
    "r2_product": "R² of peak speed × duration",
    "r2_peak": "R² of peak speed",
}
_RECORDING_HEADINGS = {
    "file": "File",
    "eye": "Eye",
    "rate_hz": "Rate (Hz)",
    "length_s": "Length (s)",
    "lost_percent": "Lost data (%)",
    "noise_deg_s": "Noise (°/s)",
    "saccades": "Saccades",
    "dropped": "Dropped candidates",
}
_CANDIDATE_HEADINGS = {
    "duration_weight": "λ_D",
    "energy_weight": "λ_E",
    "duration_to_energy_ratio": "λ_D / λ_E",
    "model_saccades": "Saccades",
    "peak_velocity_ratio": "Peak speed, model / recorded",
    "duration_ratio": "Duration, model / recorded",
}
DETECTOR = (
    "Velocity is a quadratic Savitzky-Golay derivative over 12 ms, or three samples if that is "
    "more. A saccade leaves Engbert and Kliegl's ellipse of six median-based standard deviations "
    "(at least 30 °/s), and is at least 1° long. It lasts while the velocity along its direction "
    "is over 20 °/s, or three standard deviations if that is more, so post-saccadic oscillation "
    "is left out. Movements that touch lost data, or come within 50 ms of a blink, are dropped."
    "\n\nThe model repeats recorded saccades' sizes and directions. It is sampled at each "
    "recording's rate, and goes through the same filter and thresholds. Its durations here are "
    "therefore shorter than those of gazelab evaluate, which run until 1% of peak speed."
    "\n\nThe ratios are 10% trimmed geometric means over the pairs of saccades. Their intervals "
    "(Tukey and McLaughlin) cover the scatter between saccades, but not an error in the tracker's "
    "calibration or in the screen's geometry."
)
_COLOURS = {"recorded": style.ORANGE, "model": style.BLUE}
_MAX_PROFILES = 40

Groups = dict[str, Sequence[DetectedSaccade]]


def measures(saccades: Sequence[DetectedSaccade]) -> dict[str, np.ndarray]:
    """The main sequence's columns."""
    return {
        "amplitude_deg": np.degrees([saccade.amplitude for saccade in saccades]),
        "duration_ms": 1000 * np.array([saccade.duration for saccade in saccades]),
        "peak_velocity_deg_s": np.degrees([saccade.peak_speed for saccade in saccades]),
    }


def _within(saccades: Sequence[DetectedSaccade], low: float, high: float) -> list[DetectedSaccade]:
    return [saccade for saccade in saccades if low <= np.degrees(saccade.amplitude) < high]


def _bin_name(low: float, high: float) -> str:
    return f"{low}° to {high}°" if high < 180 else f"over {low}°"


def _main_sequence(groups: Groups) -> Figure:
    figure, (speed, duration) = style.figure(1, 2, height=3.6)
    for name, saccades in reversed(groups.items()):
        columns = measures(saccades)
        many = len(saccades) > 1000
        look: dict[str, Any] = {"s": 3 if many else 14, "alpha": 0.3 if many else 0.8}
        look |= {"color": _COLOURS[name], "marker": "o" if name == "recorded" else "^"}
        look |= {"linewidths": 0, "rasterized": many, "zorder": 1 if many else 2}
        speed.scatter(columns["amplitude_deg"], columns["peak_velocity_deg_s"], label=name, **look)
        duration.scatter(columns["amplitude_deg"], columns["duration_ms"], **look)
    for plot, label in ((speed, "Peak speed (°/s)"), (duration, "Duration (ms)")):
        plot.set(xlabel="Amplitude (°)", ylabel=label, xlim=(0, None), ylim=(0, None))
    speed.legend(loc="lower right")
    return figure


def _profiles(groups: Groups) -> Figure:
    bins = [edges for edges in BINS_DEG if _within(groups["recorded"], *edges)]
    figure, plots = style.figure(1, len(bins), sharey=True, squeeze=False)
    for plot, edges in zip(plots[0], bins, strict=True):
        for name, saccades in reversed(groups.items()):
            if not (some := _within(saccades, *edges)):
                continue
            time = np.arange(-0.015, np.median([s.duration for s in some]) + 0.035, 0.001)
            speeds = np.degrees([np.interp(time, s.profile_time, s.profile_speed) for s in some])
            colour = _COLOURS[name]
            plot.plot(1000 * time, speeds[:_MAX_PROFILES].T, color=colour, alpha=0.2, lw=0.6)
            line = "-" if name == "recorded" else "--"
            median = np.median(speeds, axis=0)
            plot.plot(1000 * time, median, line, color=colour, lw=2.2, label=name, zorder=3)
        plot.set(title=_bin_name(*edges), xlabel="Time from onset (ms)")
    plots[0, 0].set(ylabel="Speed (°/s)", ylim=(0, None))
    style.legend_above(figure, plots[0, 0])
    return figure


def _medians(groups: Groups) -> list[dict[str, Any]]:
    rows = []
    for edges, (name, saccades) in itertools.product(BINS_DEG, groups.items()):
        if some := _within(saccades, *edges):
            medians = {_MEDIAN_HEADINGS[k]: np.median(v) for k, v in measures(some).items()}
            rows.append({"Size": _bin_name(*edges), "Eye": name, "Saccades": len(some), **medians})
    return rows


def lines(
    recorded: Sequence[DetectedSaccade], pairs: Sequence[Pair]
) -> dict[str, dict[str, float]]:
    """Each main sequence's constants, where there are enough saccades to fit them."""
    groups: Groups = {"recorded": recorded, "model": [pair.model for pair in pairs]}
    return {
        name: dataclasses.asdict(main_sequence.fit(*measures(saccades).values()))
        for name, saccades in groups.items()
        if len(saccades) >= fit.MIN_SACCADES
    }


def verdict(recorded: int, files: int, dropped: Mapping[str, int], pairs: Sequence[Pair]) -> str:
    """The result in a few sentences. `dropped` counts candidates by the keys of `DROP_REASONS`."""
    where = "the file" if files == 1 else f"{files} files"
    found = f"{recorded or 'No'} saccade{'s' * (recorded > 1)} of 1° or more"
    found += f" {'were' if recorded > 1 else 'was'} found in {where}."
    if total := sum(dropped.values()):
        reasons = [f"{dropped[key]} {why}" for key, why in DROP_REASONS.items() if dropped[key]]
        counted = "1 candidate was" if total == 1 else f"{total} candidates were"
        found += f" {counted} dropped: {', '.join(reasons)}."
    else:
        found += " No candidate was dropped."
    if not recorded:
        return found
    if not pairs:
        return f"{found} The model repeated none: it is too slow, or they are beyond its range."
    speed, duration = ratios(pairs)
    bounds = [f" (95% interval {low:.2f} to {high:.2f})" for low, high in intervals(pairs) or []]
    speed_bounds, duration_bounds = bounds or ("", " (too few saccades for an interval)")
    which = "the same movements" if len(pairs) == recorded else f"{len(pairs)} of those saccades"
    return (
        f"{found} For {which}, the model's peak speed is {speed:.2f} times the recorded "
        f"one{speed_bounds}, and its duration {duration:.2f} times{duration_bounds}. A ratio of 1 "
        "is a perfect match."
    )


def fit_verdict(candidates: Sequence[fit.Candidate]) -> str:
    best = fit.best(candidates)
    text = (
        f"The best match has λ_D / λ_E = {best.weight_ratio:.3g}, which is the cost of time over "
        "that of energy; fitted.toml holds its weights."
    )
    if abs(best.slowness) > 3 * fit.TOLERANCE:
        way = "slow" if best.slowness > 0 else "fast"
        text += (
            f" The search stopped with the model still {np.expm1(abs(best.slowness)):.0%} too "
            f"{way}: raise --search.candidates or --search.episodes."
        )
    return text


def sections(
    recorded: Sequence[DetectedSaccade],
    pairs: Sequence[Pair],
    recordings: list[dict[str, Any]],
    notes: Sequence[str],
    candidates: list[dict[str, Any]],
) -> list[Section]:
    """The report's body, from the saccades, the summary's rows and the readers' notes."""
    groups: Groups = {"recorded": recorded, "model": [pair.model for pair in pairs]}
    body = []
    if recorded:
        fitted = lines(recorded, pairs)
        constants = [
            {"Measure": heading} | {name.capitalize(): line[key] for name, line in fitted.items()}
            for key, heading in _LINE_HEADINGS.items()
        ]
        laws = (
            "The table is from two straight lines, fitted against amplitude: one to duration, and "
            "one to peak speed × duration. In people, duration grows by about 2.2 to 2.7 ms for "
            "each degree, from about 20 ms."
            if fitted
            else f"It takes {fit.MIN_SACCADES} saccades to fit lines to the main sequence."
        )
        body += [
            Section(
                "Main sequence",
                laws,
                _main_sequence(groups),
                constants if fitted else [],
                caption="Each mark is one saccade. Where the two colours overlap, the model moves "
                "as the recorded eye does.",
                by_row=True,
            ),
            Section(
                "Velocity profiles",
                figure=_profiles(groups),
                caption="Speed during the saccades of each size. Thick lines are medians, and thin "
                "ones are single saccades.",
            ),
            Section(
                "Medians",
                "Each measure's median, over the saccades of each range of sizes.",
                rows=_medians(groups),
            ),
        ]
    if candidates:
        text = (
            "Each eye is trained from the one before, with a new λ_E. The main sequence fixes only "
            "λ_D / λ_E, so the other weights are held. The figures above show the best eye."
        )
        body.append(Section("Fit", text, rows=_headed(candidates, _CANDIDATE_HEADINGS)))
    return [
        *body,
        Section("Recordings", "\n\n".join(notes), rows=_headed(recordings, _RECORDING_HEADINGS)),
        Section("Method", DETECTOR),
    ]


def _headed(rows: Sequence[Mapping[str, Any]], headings: Mapping[str, str]) -> list[dict[str, Any]]:
    return [{heading: row[key] for key, heading in headings.items()} for row in rows]
