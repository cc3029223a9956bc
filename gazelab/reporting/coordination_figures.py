"""Figures of how a saccade's components and muscles work together."""

from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure

from gazelab import rotations
from gazelab.analysis import coordination
from gazelab.reporting import style
from gazelab.reporting.saccade_figures import dots


def cross_coupling_figure(quat: np.ndarray, goal_deg: np.ndarray) -> Figure:
    """Saccades (N, T, 4) from the origin to goals (N, 2), coloured by the goal's azimuth."""
    figure, (path, cosine) = style.figure(1, 2, height=3.8)
    direction = np.arctan2(goal_deg[:, 1], goal_deg[:, 0])
    share, r2 = coordination.cross_coupling(coordination.at_peak(quat)[1], direction)
    for colour, azimuth in zip(style.COLOURS, np.unique(goal_deg[:, 0].round(3)), strict=False):
        chosen = np.flatnonzero(np.isclose(goal_deg[:, 0], azimuth))
        dots(
            cosine,
            np.degrees(direction[chosen]),
            share[chosen],
            color=colour,
            label=f"{azimuth:g}°",
        )
        for i in chosen[::10]:
            gaze = np.degrees(rotations.gaze_angles(quat[i]))
            path.plot(*gaze.T, "-+", color=colour, markevery=[-1], linewidth=0.9)
            path.plot(*goal_deg[i], "s", color=colour, fillstyle="none")
    path.set(xlabel="Azimuth (°)", ylabel="Elevation (°)", aspect="equal")
    grid = np.linspace(-90, 90)
    cosine.plot(
        grid, np.cos(np.radians(grid)), "--", color=style.BLACK, label=f"cosine, R² {r2:.3f}"
    )
    cosine.set(xlabel="Direction (°)", ylabel="Horizontal share of peak velocity")
    cosine.legend(markerscale=2)
    return figure


def commands_figure(command: np.ndarray, tension: np.ndarray, azimuth_deg: np.ndarray) -> Figure:
    """LR (dashed) and MR (solid) in horizontal saccades: commands and tensions, each (N, T, 6)."""
    figure, panels = style.figure(1, 2)
    for axes, values, label in zip(
        panels, (command, tension), ("Command (rad)", "Tension (N)"), strict=True
    ):
        for colour, muscles, azimuth in zip(style.COLOURS, values, azimuth_deg, strict=False):
            axes.plot(muscles[:, 0], "--", color=colour)
            axes.plot(muscles[:, 1], color=colour, label=f"{azimuth:g}°")
        axes.set(xlabel="Time (ms)", ylabel=label, xlim=(0, 200))
    panels[1].legend(title="goal")
    return figure


def antagonism_figure(groups: Mapping[str, np.ndarray]) -> Figure:
    """Histograms of each group's correlations, (N, 3)."""
    figure, panels = style.figure(1, 3, height=2.5, sharey=True)
    for i, (axes, pair) in enumerate(zip(panels, coordination.PAIRS, strict=True)):
        values = [correlations[:, i] for correlations in groups.values()]
        weights = [np.full(len(v), 1 / len(v)) for v in values]
        axes.hist(values, np.linspace(-1, 1, 21), weights=weights, label=list(groups), rwidth=0.95)
        axes.set(xlabel=f"{pair} correlation", ylabel="Share of saccades")
    panels[0].legend()
    return figure
