"""Figures of a squint. Angles are in degrees, and azimuth is to the subject's right."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gazelab import rotations
from gazelab.reporting import style

HESS_GRID_DEG = 40
"""The Hess screen is ruled every 5° up to this angle."""
_RING = np.array([(-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1)])
_FINE_RING = np.column_stack([np.interp(np.arange(17) / 2, range(9), axis) for axis in _RING.T])
_PARTS = (slice(0, 1), slice(1, 10), slice(10, None))
_FIELDS_OF_ACTION = {
    "LR": (1, 0),
    "MR": (-1, 0),
    "SR": (1, 1),
    "IR": (1, -1),
    "SO": (-1, -1),
    "IO": (-1, 1),
}
"""The corner or side of a right eye's chart in which each muscle is tested."""
_CHART_REACH = (1.2, 2.2)
"""The least and the greatest half width of a Hess chart, in screen distances."""


def hess_gaze(lines: np.ndarray) -> np.ndarray:
    """The azimuth and elevation at which two lines of a Hess screen cross. (..., 2).

    The vertical lines lie at fixed angles from the head's middle plane, and the horizontal ones at
    fixed angles from its level plane. On a flat screen both are hyperbolas.
    """
    right, up = np.moveaxis(np.sin(np.radians(lines)), -1, 0)
    direction = np.stack([np.sqrt(1 - right**2 - up**2), -right, up], axis=-1)
    return np.degrees(rotations.angles_of(direction))


HESS_POINTS_DEG = hess_gaze(np.vstack([[0.0, 0.0], 15 * _RING, 30 * _FINE_RING]))
"""The centre, then the inner and the outer field, each as a closed line."""


def on_screen(gaze: np.ndarray) -> np.ndarray:
    """Where lines of sight meet a flat screen ahead: right and up, in screen distances."""
    forward, left, up = np.moveaxis(rotations.vector_of(np.radians(gaze)), -1, 0)
    return np.stack([-left, up], axis=-1) / np.maximum(forward, 0.05)[..., None]


def hess_chart(left: np.ndarray, right: np.ndarray) -> Figure:
    """Each eye's gaze while the other fixates `HESS_POINTS_DEG`; NaN where that cannot."""
    figure, pair = style.figure(1, 2, height=5.2)
    furthest = np.nan_to_num(np.abs(on_screen(np.array([left, right])))).max()
    reach = np.clip(furthest + 0.05, *_CHART_REACH)
    sides = (("Left", left, -1, style.BLUE), ("Right", right, 1, style.RED))
    for axes, (name, field, temporal, colour) in zip(pair, sides, strict=True):
        _hess_screen(axes, temporal)
        _field(axes, HESS_POINTS_DEG, style.GREY, 0.9)
        _field(axes, field, colour, 1.8)
        axes.set(xlim=(-reach, reach), ylim=(-reach, reach), aspect="equal", title=f"{name} eye")
        axes.set_axis_off()
    return figure


def deviation_maps(deviation: Mapping[str, np.ndarray], fixating: str) -> Figure:
    """The three deviations over a square grid of gaze positions, each on its own scale.

    `fixating` is the side of the eye whose gaze the axes give. NaN is grey.
    """
    titles = {
        "horizontal_deg": "Inward (°)",
        "vertical_deg": "Up (°)",
        "torsion_deg": "Extorsion (°)",
    }
    figure, panels = style.figure(1, 3, height=4.1, sharey=True)
    side = round(len(deviation["azimuth_deg"]) ** 0.5)
    grid = {name: column.reshape(side, side) for name, column in deviation.items()}
    for axes, (name, title) in zip(panels, titles.items(), strict=True):
        place = grid["azimuth_deg"], grid["elevation_deg"], grid[name]
        known = grid[name][np.isfinite(grid[name])]
        top = np.abs(known).max(initial=1.0)
        mesh = axes.pcolormesh(*place, cmap="RdBu_r", vmin=-top, vmax=top, rasterized=True)
        if len(known) and np.ptp(known) > 0.2:
            style.label_contours(axes, axes.contour(*place, 5, colors=style.BLACK, linewidths=0.5))
        axes.set(title=title, xlabel=f"{fixating.capitalize()} eye's azimuth (° to the right)")
        axes.set(ylabel=f"{fixating.capitalize()} eye's elevation (°)")
        axes.set(aspect="equal", facecolor="#BBBBBB")
        axes.grid(False)
        figure.colorbar(mesh, ax=axes, location="bottom", shrink=0.85)
    return figure


def duction_curves(
    x: np.ndarray, curves: Mapping[str, np.ndarray], ductions: Sequence[str], labels: Sequence[str]
) -> Figure:
    """A panel for each way that an eye turns.

    Args:
        x: The values along the horizontal axis. (X,).
        curves: By name, a row for each duction, (D, X). The first is the reference, and is dashed.
        ductions: The panels' titles.
        labels: Those of the horizontal and the vertical axis.
    """
    figure, panels = style.figure(1, len(ductions), height=2.7, sharey=True)
    for row, (axes, duction) in enumerate(zip(panels, ductions, strict=True)):
        for number, (name, curve) in enumerate(curves.items()):
            axes.plot(x, curve[row], "-" if number else "--", label=name, zorder=2 if number else 3)
        axes.set(title=duction.capitalize(), xlabel=labels[0], ylabel=labels[1])
    style.legend_above(figure, panels[0])
    return figure


def _hess_screen(axes: Axes, temporal: int) -> None:
    """The ruled screen and its labels. `temporal` is 1 if the temple is to the right, else -1."""
    along = np.linspace(-HESS_GRID_DEG, HESS_GRID_DEG, 33)
    for angle in range(-HESS_GRID_DEG, HESS_GRID_DEG + 1, 5):
        line = on_screen(hess_gaze(np.column_stack([np.full_like(along, angle), along])))
        colour = "#B5B5B5" if angle % 15 == 0 else "#DEDEDE"
        for points in (line, line[:, ::-1]):
            axes.plot(*points.T, color=colour, linewidth=0.6, zorder=1)
    for muscle, (outward, up) in _FIELDS_OF_ACTION.items():
        x, y = np.array([temporal * outward, up]) * ((0.5, 1.07) if up else (0.96, 0))
        axes.text(x, y, muscle, ha="center", va="center", fontsize=11, weight="bold")
    for sign, word in ((temporal, "temporal"), (-temporal, "nasal")):
        axes.text(
            1.14 * sign, 0, word, ha="center", va="center", rotation=-90 * sign, color=style.GREY
        )


def _field(axes: Axes, gaze: np.ndarray, colour: str, width: float) -> None:
    points = on_screen(gaze)
    for part in _PARTS:
        axes.plot(*points[part].T, "o-", color=colour, linewidth=width, markersize=2 + width)
