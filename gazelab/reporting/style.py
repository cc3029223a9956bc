"""One colour-blind-safe look for every figure (the palette of Okabe and Ito)."""

from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

BLUE, ORANGE, GREEN, RED = "#0072B2", "#E69F00", "#009E73", "#D55E00"
PURPLE, SKY, GREY, BLACK = "#CC79A7", "#56B4E9", "#8C8C8C", "#222222"
COLOURS = (BLUE, ORANGE, GREEN, RED, PURPLE, SKY, GREY, BLACK)

RC: dict[Any, Any] = {
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.titlesize": 10,
    "grid.color": "#E8E8E8",
    "font.size": 9,
    "lines.linewidth": 1.3,
    "legend.frameon": False,
    "legend.fontsize": 8,
    "image.cmap": "viridis",
    "svg.fonttype": "none",  # text stays editable
    "svg.hashsalt": "gazelab",
    "text.parse_math": False,  # a user's text stays text
}


def figure(
    rows: int = 1, columns: int = 1, *, height: float = 2.9, width: float = 10.0, **subplots: Any
) -> tuple[Figure, Any]:
    """A figure and its axes, with no pyplot state. `height` is in inches a row.

    Pass `rasterized=True` to artists of many thousand points, to keep the SVG small.
    """
    mpl.rcParams.update(RC)
    canvas = Figure(figsize=(width, height * rows), layout="constrained")
    return canvas, canvas.subplots(rows, columns, **subplots)
