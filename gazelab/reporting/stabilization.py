"""Figures of stabilization trials."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter

from gazelab.analysis.slip import CLEAR_VISION_DEG_S, Trace
from gazelab.reporting import style
from gazelab.stabilization.settings import REFLEXES, TERMS

AXES = ("roll", "pitch", "yaw")
TERM_LABELS = {"pd": "PD", "lwpr": "LWPR", "purkinje": "Purkinje"}


def time_course(trace: Trace, unstabilized: Trace, name: str) -> Figure:
    """Slip, the target's place in the image and the head's rate, each over the unstabilized."""
    figure, axes = style.figure(3, 2, height=1.9, sharex=True)
    turn = _largest_axis(unstabilized, "base_{}_deg_s")
    panels = {
        "slip_u_deg_s": "Horizontal slip, °/s",
        "slip_v_deg_s": "Vertical slip, °/s",
        "true_u_deg": "Target right of centre, °",
        "true_v_deg": "Target above centre, °",
        f"head_{turn}_deg_s": f"Head {turn} rate, °/s",
        f"head_{turn}_deg": f"Head {turn}, °",
    }
    for panel, (column, label) in zip(axes.flat, panels.items(), strict=True):
        panel.plot(unstabilized["time_s"], unstabilized[column], color="#BBBBBB", linewidth=0.8)
        panel.plot(trace["time_s"], trace[column], color=style.BLUE, linewidth=1)
        panel.set_ylabel(label)
    for panel in axes[0]:
        panel.axhspan(-CLEAR_VISION_DEG_S, CLEAR_VISION_DEG_S, color=style.GREEN, alpha=0.15, lw=0)
    for panel in axes[-1]:
        panel.set_xlabel("Time, s")
    labels = ["no control", name, f"within {CLEAR_VISION_DEG_S:g} °/s"]
    handles = [*axes[0, 0].lines, *axes[0, 0].patches]
    figure.legend(handles, labels, loc="outside upper center", ncols=3)
    return figure


def learning_curves(curves: Mapping[str, Trace]) -> Figure:
    """RMS slip in each second, a line for each label."""
    figure, axes = style.figure()
    for label, seconds in curves.items():
        colour = {"color": style.GREY} if label == "no control" else {}
        marker = "." if len(seconds["time_s"]) < 60 else ""
        axes.plot(
            seconds["time_s"] - 0.5, seconds["slip_deg_s"], marker=marker, label=label, **colour
        )
    axes.set_xlabel("Time, s")
    slip_axis(axes)
    figure.legend(loc="outside right upper")
    return figure


def reflex_shares(trace: Trace) -> Figure | None:
    """The PD, LWPR and Purkinje output of each reflex that has any."""
    active = [
        reflex
        for reflex in REFLEXES
        if any(trace[f"{reflex}_{term}_{axis}_deg_s"].any() for term in TERMS for axis in AXES)
    ]
    if not active:
        return None
    figure, axes = style.figure(len(active), height=1.9, sharex=True, squeeze=False)
    for panel, reflex in zip(axes.flat, active, strict=True):
        totals = {
            a: np.sum([trace[f"{reflex}_{t}_{a}_deg_s"] for t in TERMS], axis=0) for a in AXES
        }
        axis = _largest_axis(totals, "{}")
        for term in TERMS:
            output = trace[f"{reflex}_{term}_{axis}_deg_s"]
            panel.plot(trace["time_s"], output, label=TERM_LABELS[term], linewidth=1)
        panel.set_ylabel(f"{reflex.upper()} {axis}, °/s")
    axes[-1, 0].set_xlabel("Time, s")
    figure.legend(*axes[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
    return figure


def slip_axis(axes: Axes) -> None:
    """Make y a logarithmic axis of slip, with the limit of clear vision marked."""
    axes.axhline(CLEAR_VISION_DEG_S, color=style.BLACK, linestyle="--", linewidth=0.8)
    axes.set(yscale="log", ylabel=f"Slip, °/s RMS (dashed: {CLEAR_VISION_DEG_S:g})")
    low, high = axes.get_ylim()
    axes.set_ylim(max(low, 0.02), high)
    axes.yaxis.set_major_formatter("{x:g}")
    axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.yaxis.set_minor_formatter(NullFormatter())


def _largest_axis(trace: Trace, pattern: str) -> str:
    """Pitch, unless roll or yaw is clearly larger."""
    return max(AXES, key=lambda axis: trace[pattern.format(axis)].std() * (1 + (axis == "pitch")))
