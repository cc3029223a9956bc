"""Figures of stabilization trials."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter
from numpy.typing import ArrayLike

from gazelab.analysis.slip import AXES, CLEAR_VISION_DEG_S, Trace
from gazelab.reporting import style
from gazelab.stabilization.settings import REFLEXES, TERMS

TERM_LABELS = {"pd": "PD", "lwpr": "LWPR", "purkinje": "Purkinje"}
_LOOKS = {
    **dict.fromkeys(("none", "no control", "disturbance"), (style.GREY, "-")),
    "pd": (style.PURPLE, "-"),
    "jacobian": (style.GREEN, "-"),
    "jacobian_lead": (style.GREEN, "--"),
    "rls": (style.PURPLE, "--"),
    "linear bound": (style.BLUE, ":"),
    "cerebellar": (style.ORANGE, "-"),
    "cerebellar, no trace": (style.RED, "--"),
    "paper": (style.BLACK, ":"),
}

Curves = Mapping[str, Sequence[float]]


def controller_label(name: str) -> str:
    """A controller's name as a legend or a heading shows it."""
    return {"none": "no control", "jacobian_lead": "jacobian with lead"}.get(name, name)


def time_course(trace: Trace, unstabilized: Trace, name: str, turns: Sequence[str] = ()) -> Figure:
    """Slip, the target's place in the image and the head's motion, each over the unstabilized.

    `turns` names the head's axes to show; by default the one that is disturbed most.
    """
    panels = {
        "slip_u_deg_s": "Horizontal slip (°/s)",
        "slip_v_deg_s": "Vertical slip (°/s)",
        "true_u_deg": "Target right of centre (°)",
        "true_v_deg": "Target above centre (°)",
    }
    for turn in turns or [_largest_axis(unstabilized, "base_{}_deg_s")]:
        panels[f"head_{turn}_deg_s"] = f"Head {turn} rate (°/s)"
        panels[f"head_{turn}_deg"] = f"Head {turn} (°)"
    figure, axes = style.figure(len(panels) // 2, 2, height=2.3, sharex=True)
    for panel, (column, label) in zip(axes.flat, panels.items(), strict=True):
        panel.plot(unstabilized["time_s"], unstabilized[column], color="#BBBBBB", linewidth=0.8)
        panel.plot(trace["time_s"], trace[column], color=style.BLUE, linewidth=1)
        panel.set(xlabel="Time (s)", ylabel=label)
    for panel in axes[0]:
        panel.axhspan(-CLEAR_VISION_DEG_S, CLEAR_VISION_DEG_S, color=style.GREEN, alpha=0.15, lw=0)
    labels = ["no control", controller_label(name), "clear vision"]
    handles = [*axes[0, 0].lines, *axes[0, 0].patches]
    figure.legend(handles, labels, loc="outside upper center", ncols=3)
    return figure


def vertical_slips(traces: Mapping[str, Trace]) -> Figure:
    """Vertical slip over time, a panel for each label."""
    figure, axes = style.figure(1, len(traces), sharey=True)
    for panel, (label, trace) in zip(axes, traces.items(), strict=True):
        panel.plot(trace["time_s"], trace["slip_v_deg_s"], linewidth=1)
        panel.set(title=label, xlabel="Time (s)", ylabel="Vertical slip (°/s)")
    return figure


def learning_curves(curves: Mapping[str, Trace]) -> Figure:
    """RMS slip in each second, a line for each label."""
    figure, axes = style.figure(height=3.2)
    for label, seconds in curves.items():
        _line(axes, seconds["time_s"] - 0.5, seconds["slip_deg_s"], label)
    axes.set_xlabel("Time (s)")
    _slip_axis(axes)
    style.legend_above(figure, axes)
    return figure


def slip_curves(frequencies: Sequence[float], slips: Curves) -> Figure:
    """Slip over the disturbance's frequency, a line for each label."""
    figure, axes = style.figure(height=4.4)
    for label, values in slips.items():
        _line(axes, frequencies, values, label)
    axes.set_xlabel("Frequency (Hz)")
    _slip_axis(axes)
    style.legend_above(figure, axes)
    return figure


def gain_and_phase(frequencies: Sequence[float], gains: Curves, phases_deg: Curves) -> Figure:
    """A Bode plot on linear axes, a line for each label."""
    figure, axes = style.figure(1, 2, height=3.5)
    for panel, curves, name in zip(axes, (gains, phases_deg), ("Gain", "Phase (°)"), strict=True):
        for label, values in curves.items():
            _line(panel, frequencies, values, label)
        panel.set(xlabel="Frequency (Hz)", ylabel=name)
    style.legend_above(figure, axes[0])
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
    figure, axes = style.figure(1, len(active), squeeze=False)
    for panel, reflex in zip(axes.flat, active, strict=True):
        totals = {
            a: np.sum([trace[f"{reflex}_{t}_{a}_deg_s"] for t in TERMS], axis=0) for a in AXES
        }
        axis = _largest_axis(totals, "{}")
        for term in TERMS:
            output = trace[f"{reflex}_{term}_{axis}_deg_s"]
            panel.plot(trace["time_s"], output, label=TERM_LABELS[term], linewidth=1)
        panel.set(xlabel="Time (s)", ylabel=f"{reflex.upper()} {axis} (°/s)")
    style.legend_above(figure, axes[0, 0])
    return figure


def _line(axes: Axes, x: ArrayLike, y: ArrayLike, label: str) -> None:
    colour, dashes = _LOOKS.get(label, (style.BLUE, "-"))
    marker = "." if np.size(x) < 60 else ""
    axes.plot(x, y, color=colour, linestyle=dashes, marker=marker, label=controller_label(label))


def _slip_axis(axes: Axes) -> None:
    """Make y a logarithmic axis of slip, with the limit of clear vision marked."""
    axes.axhline(CLEAR_VISION_DEG_S, color=style.BLACK, linestyle="--", linewidth=0.8)
    axes.set(yscale="log", ylabel="Slip (°/s RMS)")
    low, high = axes.get_ylim()
    axes.set_ylim(max(low, 0.02), high)
    axes.yaxis.set_major_formatter("{x:g}")
    axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.yaxis.set_minor_formatter(NullFormatter())


def _largest_axis(trace: Trace, pattern: str) -> str:
    """Pitch, unless roll or yaw is clearly larger."""
    return max(AXES, key=lambda axis: trace[pattern.format(axis)].std() * (1 + (axis == "pitch")))
