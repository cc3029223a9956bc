"""Figures of saccades' kinematics. A table has the columns of saccades.csv."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator

from gazelab import rotations
from gazelab.analysis import main_sequence
from gazelab.reporting import style

Table = Mapping[str, np.ndarray]
_COLUMNS = ("amplitude_deg", "duration_ms", "peak_velocity_deg_s")


def dots(axes: Any, x: np.ndarray, y: np.ndarray, **options: Any) -> None:
    look = {"markersize": 3.5 if len(x) > 150 else 5.5, "markeredgewidth": 0, "alpha": 0.7}
    axes.plot(x, y, ".", rasterized=len(x) > 1000, **look, **options)


def main_sequence_figure(groups: Mapping[str, Table], *, fitted: bool = True) -> Figure:
    """The three relations, with the human range and, if `fitted`, one fit to all groups."""
    figure, (duration, product, peak) = style.figure(1, 3, height=3.3)
    for label, table in groups.items():
        a, d, v = (table[name] for name in _COLUMNS)
        dots(duration, a, d)
        dots(product, a, v * d / 1000)
        dots(peak, a, v, label=label if len(groups) > 1 else None)
    a, d, v = (np.concatenate([table[name] for table in groups.values()]) for name in _COLUMNS)
    grid = np.linspace(0, max(a.max(), 30), 100)
    people = main_sequence.human_duration_range_ms(grid)
    duration.fill_between(grid, *people, color=style.GREY, alpha=0.2, lw=0, label="people ± 20%")
    at = [amplitude for amplitude in main_sequence.HUMAN_PEAK_DEG_S if amplitude <= grid[-1] + 2]
    mean, sd = np.transpose([main_sequence.HUMAN_PEAK_DEG_S[amplitude] for amplitude in at])
    peak.errorbar(at, mean, 2 * sd, fmt="o", color=style.GREY, capsize=3, label="people ± 2 SD")
    if fitted and len(a) >= 5 and np.ptp(a) > 1:
        fit, grid = main_sequence.fit(a, d, v), np.linspace(a.min(), a.max(), 100)
        line = {"color": style.BLACK, "linestyle": "--"}
        label = f"fit, R² {fit.r2_duration:.2f}"
        duration.plot(grid, fit.duration_ms(grid), label=label, **line)
        product.plot(grid, fit.c3 * grid, label=f"fit, R² {fit.r2_product:.2f}", **line)
        peak.plot(grid, fit.peak_deg_s(grid), label=f"fit, R² {fit.r2_peak:.2f}", **line)
        product.legend()
    labels = ("Duration (ms)", "Peak speed × duration (°)", "Peak speed (°/s)")
    for axes, label in zip((duration, product, peak), labels, strict=True):
        axes.set(xlabel="Amplitude (°)", ylabel=label, xlim=(0, None), ylim=(0, None))
    duration.legend(loc="lower right")
    dwarfs_people = v.max() > 4 * mean.max()  # Their marks are then in the lower corner.
    peak.legend(loc="upper left" if dwarfs_people else "lower right", markerscale=1.4)
    return figure


def overview_figure(table: Table, quat: np.ndarray, speed_deg_s: np.ndarray) -> Figure:
    """The first saccades' paths and speeds, and the errors of all."""
    figure, (path, speed, error) = style.figure(1, 3, height=3.1)
    shown = min(len(quat), 16)
    for i in range(shown):
        colour = style.COLOURS[i % 6]
        path.plot(*np.degrees(rotations.gaze_angles(quat[i])).T, color=colour)
        goal = table["goal_azimuth_deg"][i], table["goal_elevation_deg"][i]
        path.plot(*goal, "s", color=colour, fillstyle="none", markersize=5)
        speed.plot(speed_deg_s[i], color=colour)
    path.set(xlabel="Azimuth (°)", ylabel="Elevation (°)")
    path.set_aspect("equal", adjustable="datalim")
    speed.set(
        xlabel="Time (ms)", ylabel="Speed (°/s)", xlim=(0, table["duration_ms"][:shown].max() + 20)
    )
    dots(error, table["amplitude_deg"], table["error_deg"], label="at the end")
    dots(error, table["amplitude_deg"], table["error_400ms_deg"], label="at 400 ms")
    error.set(xlabel="Amplitude (°)", ylabel="Error (°)", ylim=(0, None))
    error.legend(markerscale=2)
    return figure


def profiles_figure(groups: Mapping[str, tuple[np.ndarray, Table]]) -> Figure:
    """Each group's speed profiles (K, T) in °/s, and its time to peak over duration."""
    figure, (speed, skew) = style.figure(1, 2)
    longest = 0
    for colour, (label, (profiles, table)) in zip(style.COLOURS, groups.items(), strict=False):
        speed.plot(profiles.T, color=colour)
        longest = max(longest, np.flatnonzero(profiles.max(axis=0) > 0.02 * profiles.max())[-1])
        share = table["time_to_peak_ms"] / np.maximum(table["duration_ms"], 1)
        dots(skew, table["amplitude_deg"], share, color=colour, label=label)
    speed.set(xlabel="Time (ms)", ylabel="Speed (°/s)", xlim=(0, longest + 20))
    skew.set(xlabel="Amplitude (°)", ylabel="Time to peak / duration", ylim=(0, 0.8))
    if len(groups) > 1:
        skew.legend(markerscale=2)
    return figure


def learning_figure(progress: Mapping[str, Sequence[float]]) -> Figure:
    """The columns of progress.csv against episodes."""
    figure, (reward, error, duration) = style.figure(1, 3, height=2.5)
    episodes = np.array(progress["episodes"]) / 1000
    reward.semilogy(episodes, -np.array(progress["reward"]))
    error.semilogy(episodes, progress["error_deg"])
    duration.plot(episodes, progress["duration_ms"])
    for axes in (reward, error):
        axes.yaxis.set_major_locator(LogLocator(subs=(1, 3)))
    for axes, label in (
        (reward, "Cost (minus the reward)"),
        (error, "Error (°)"),
        (duration, "Duration (ms)"),
    ):
        axes.set(xlabel="Episodes (thousands)", ylabel=label)
        axes.yaxis.set_major_formatter("{x:g}")
        axes.yaxis.set_minor_formatter("")
    return figure
