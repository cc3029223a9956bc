"""Figures of a squint. Angles are in degrees, and azimuth is to the subject's right."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MultipleLocator

from gazelab.reporting import style

_RING = np.array([(-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1)])
_FINE_RING = np.column_stack([np.interp(np.arange(17) / 2, range(9), axis) for axis in _RING.T])
HESS_POINTS_DEG = np.vstack([[0.0, 0.0], 15 * _RING, 30 * _FINE_RING])
"""The centre, then the inner and the outer field, each as a closed line."""
_PARTS = (slice(0, 1), slice(1, 10), slice(10, None))


def hess_chart(left: np.ndarray, right: np.ndarray) -> Figure:
    """Each eye's gaze while the other fixates `HESS_POINTS_DEG`; NaN where that cannot."""
    figure, pair = style.figure(1, 2, height=5.3, sharex=True, sharey=True)
    reach = max(45, np.nan_to_num(np.abs([left, right])).max() + 5)
    sides = (("Left", left, ("temporal", "nasal")), ("Right", right, ("nasal", "temporal")))
    for axes, (name, field, edges) in zip(pair, sides, strict=True):
        _field(axes, HESS_POINTS_DEG, style.GREY, 0.8)
        _field(axes, field, style.BLUE if name == "Left" else style.RED, 1.8)
        axes.set(xlim=(-reach, reach), ylim=(-reach, reach), aspect="equal", title=f"{name} eye")
        axes.set(
            xlabel=f"Azimuth, °: {edges[0]} on the left, {edges[1]} on the right",
            ylabel="Elevation, °",
        )
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_locator(MultipleLocator(15))
            axis.set_minor_locator(MultipleLocator(5))
        axes.grid(which="minor", linewidth=0.4)
    return figure


def deviation_maps(deviation: Mapping[str, np.ndarray]) -> Figure:
    """The three deviations over a square grid of gaze positions, on one scale. NaN is blank."""
    titles = {"horizontal_deg": "Inward", "vertical_deg": "Up", "torsion_deg": "Extorsion"}
    figure, panels = style.figure(1, 3, height=3.5, sharey=True)
    side = round(len(deviation["azimuth_deg"]) ** 0.5)
    grid = {name: column.reshape(side, side) for name, column in deviation.items()}
    top = max(1.0, *(np.nan_to_num(np.abs(grid[name])).max() for name in titles))
    for axes, (name, title) in zip(panels, titles.items(), strict=True):
        place = grid["azimuth_deg"], grid["elevation_deg"], grid[name]
        mesh = axes.pcolormesh(*place, cmap="RdBu_r", vmin=-top, vmax=top, rasterized=True)
        known = grid[name][np.isfinite(grid[name])]
        if len(known) and np.ptp(known) > 0.2:
            axes.clabel(axes.contour(*place, 5, colors=style.BLACK, linewidths=0.5), fontsize=7)
        axes.set(title=title, xlabel="Left eye's azimuth, °", aspect="equal")
    panels[0].set_ylabel("Left eye's elevation, °")
    figure.colorbar(mesh, ax=panels, label="Right eye's deviation, °")
    return figure


def saccade_speeds(speeds: Mapping[str, np.ndarray], directions: Sequence[str]) -> Figure:
    """Speed profiles. Each named array has a row a direction and a column a millisecond."""
    figure, panels = style.figure(1, len(directions), height=2.6, sharey=True)
    for row, (axes, direction) in enumerate(zip(panels, directions, strict=True)):
        for (name, speed), line in zip(speeds.items(), ("--", "-", "-"), strict=False):
            axes.plot(speed[row, :250], line, label=name)
        axes.set(title=direction.capitalize(), xlabel="Time, ms")
    panels[0].set_ylabel("Speed, °/s")
    panels[-1].legend()
    return figure


def _field(axes: Axes, points: np.ndarray, colour: str, width: float) -> None:
    for part in _PARTS:
        axes.plot(*points[part].T, "o-", color=colour, linewidth=width, markersize=2 + width)
