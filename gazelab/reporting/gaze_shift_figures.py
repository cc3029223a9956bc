"""Figures of gaze shifts and of VOR adaptation."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from gazelab.analysis.gaze_shifts import ON_TARGET_DEG, SETTLING_TIME
from gazelab.analysis.slip import CLEAR_VISION_DEG_S, Trace
from gazelab.reporting import style

GUIDE: dict[str, Any] = {"color": style.BLACK, "linestyle": "--", "linewidth": 0.8}


def after_jumps(trace: Trace, jumps: Sequence[Mapping[str, float]]) -> Figure:
    """The gaze error, the slip and the head's speed, aligned on each jump within the trace."""
    figure, (error, slip, head) = style.figure(1, 3, sharex=True)
    curves = (
        (error, ("true_u_deg", "true_v_deg"), "Gaze error (°)"),
        (slip, ("slip_u_deg_s", "slip_v_deg_s"), "Slip (°/s)"),
        (head, ("head_pitch_deg_s", "head_yaw_deg_s"), "Head's speed in space (°/s)"),
    )
    for axes, (first, second), label in curves:
        size = np.hypot(trace[first], trace[second])
        for jump in jumps:
            since = trace["time_s"] - jump["time_s"]
            shown = (since >= 0) & (since <= SETTLING_TIME + jump["scored_s"] + 1e-6)
            if shown.any():
                axes.plot(1000 * since[shown], size[shown], color=style.BLUE, alpha=0.5)
        axes.axvline(1000 * SETTLING_TIME, **GUIDE)
        axes.set(xlabel="Time from the jump (ms)", ylabel=label)
    error.axhline(ON_TARGET_DEG, **GUIDE)
    slip.axhline(CLEAR_VISION_DEG_S, **GUIDE)
    slip.set_ylim(0, 5 * CLEAR_VISION_DEG_S)
    return figure


def vor_gains(rows: Sequence[Mapping[str, Any]]) -> Figure:
    """The gain in the dark against the time for which each pair of spectacles has been worn."""
    figure, axes = style.figure(height=3.8)
    magnifications = dict.fromkeys(row["magnification"] for row in rows)
    for magnification, colour in zip(magnifications, style.COLOURS, strict=False):
        axes.axhline(magnification, color=colour, linestyle=":", linewidth=0.8)
        for lesion in (False, True):
            own = [r for r in rows if (r["magnification"], r["lesion"]) == (magnification, lesion)]
            axes.plot(
                [row["worn_s"] for row in own],
                [row["gain"] for row in own],
                "x--" if lesion else "o-",
                color=colour,
                label=f"×{magnification:g}" + (", lesioned" if lesion else ""),
            )
    axes.set(xlabel="Time in the light with spectacles (s)", ylabel="VOR gain in the dark")
    axes.set_ylim(bottom=0)
    style.legend_above(figure, axes)
    return figure


def dark_tests(tests: Mapping[str, Trace]) -> Figure:
    """The eye's velocity in the head beside minus the head's. Tests alternate: intact, lesioned."""
    figure, axes = style.figure(height=3.6)
    first = next(iter(tests.values()))
    axes.plot(first["time_s"], -first["head_deg_s"], label="head, inverted", zorder=3, **GUIDE)
    for index, (name, test) in enumerate(tests.items()):
        look = {"color": style.COLOURS[index // 2], "linestyle": ":" if index % 2 else "-"}
        axes.plot(test["time_s"], test["eye_deg_s"], label=name, linewidth=2, **look)
    axes.set(xlabel="Time in the dark (s)", ylabel="Pitch velocity (°/s)")
    style.legend_above(figure, axes)
    return figure
