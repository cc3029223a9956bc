"""The small plots of a vestibular lab. Each is narrow enough to be read on a phone."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from gazelab.reporting import style

COLOURS = {
    "right eye": style.RED,
    "left eye": style.BLUE,
    "target": style.GREY,
    "head": style.GREEN,
    "drum": style.GREY,
}
"""Right is red and left is blue, as in a clinic. Anything else takes the next of `_OTHERS`."""
_OTHERS = (style.BLACK, style.ORANGE, style.PURPLE)
_NORMAL_BAND = {"color": style.GREEN, "alpha": 0.15, "linewidth": 0}
_MAX_POINTS = 4000

Curve = tuple[ArrayLike, ArrayLike]
"""The x and the y of its points."""


def lines(curves: Mapping[str, Curve], xlabel: str, ylabel: str, least_span: float = 0) -> Figure:
    """A line for each name. The y axis spans `least_span` or more, so that noise looks small."""
    figure, axes = _panel(xlabel, ylabel)
    for name, colour, (x, y) in _coloured(curves):
        width = 2.2 if name in ("target", "drum") else 0.9
        axes.plot(*_thinned(np.asarray(x), np.asarray(y)), color=colour, label=name, lw=width)
    return _finished(figure, axes, least_span)


def trials(curves: Mapping[str, Sequence[Curve]], xlabel: str, ylabel: str) -> Figure:
    """Several trials on top of one another, in a colour for each name."""
    figure, axes = _panel(xlabel, ylabel)
    for name, colour, some in _coloured(curves):
        for index, (x, y) in enumerate(some):
            axes.plot(x, y, color=colour, lw=0.8, alpha=0.8, label=None if index else name)
    return _finished(figure, axes)


def dots(
    curves: Mapping[str, Curve],
    xlabel: str,
    ylabel: str,
    normal: tuple[float, float] | None = None,
    least_span: float = 0,
) -> Figure:
    """Points, in a colour for each name, over the band of the `normal` values."""
    figure, axes = _panel(xlabel, ylabel)
    if normal:
        axes.axhspan(*normal, label="normal", **_NORMAL_BAND)
    for name, colour, (x, y) in _coloured(curves):
        axes.plot(x, y, ".", color=colour, label=name, markersize=3 if np.size(x) > 100 else 6)
    return _finished(figure, axes, least_span)


def over_frequency(
    frequency_hz: Sequence[float], values: ArrayLike, normal: ArrayLike, ylabel: str
) -> Figure:
    """A chair's gain or phase, over the `normal` band, whose shape is (frequencies, 2)."""
    figure, axes = _panel("Frequency (Hz)", ylabel)
    axes.fill_between(frequency_hz, *np.transpose(normal), label="normal", **_NORMAL_BAND)
    axes.semilogx(frequency_hz, values, "o-", color=style.BLACK, label="subject")
    axes.set_xticks(frequency_hz, map(str, frequency_hz))
    axes.minorticks_off()
    return _finished(figure, axes)


def bars(groups: Sequence[str], values: Mapping[str, ArrayLike], ylabel: str) -> Figure:
    """A bar for each name, in each group."""
    figure, axes = _panel("", ylabel)
    width = 0.8 / len(values)
    for index, (name, colour, heights) in enumerate(_coloured(values)):
        places = np.arange(len(groups)) + (index + 0.5) * width - 0.4
        axes.bar(places, heights, width, color=colour, label=name)
    axes.set_xticks(range(len(groups)), [group.replace(" ", "\n") for group in groups])
    axes.axhline(0, color=style.BLACK, lw=0.8)
    axes.use_sticky_edges = False
    return _finished(figure, axes, least_span=6)


def _panel(xlabel: str, ylabel: str) -> tuple[Figure, Any]:
    figure, axes = style.figure(width=4.2, height=2.6)
    axes.set(xlabel=xlabel, ylabel=ylabel)
    return figure, axes


def _finished(figure: Figure, axes: Any, least_span: float = 0) -> Figure:
    low, high = axes.get_ylim()
    if (lack := least_span - (high - low)) > 0:
        axes.set_ylim(low - lack / 2, high + lack / 2)
    if count := len(axes.get_legend_handles_labels()[0]):
        figure.legend(loc="outside upper center", ncols=count, columnspacing=1, handlelength=1.2)
    return figure


def _coloured(named: Mapping[str, Any]) -> Iterable[tuple[str, str, Any]]:
    others = iter(_OTHERS)
    for name, item in named.items():
        known = (colour for start, colour in COLOURS.items() if name.startswith(start))
        yield name, next(known, None) or next(others), item


def _thinned(x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The least and the greatest value of each stretch, so that a long trace keeps its peaks."""
    if len(x) <= _MAX_POINTS:
        return x, y
    starts = np.linspace(0, len(x), _MAX_POINTS // 2, endpoint=False).astype(int)
    extremes = np.column_stack([np.fmin.reduceat(y, starts), np.fmax.reduceat(y, starts)])
    return np.repeat(x[starts], 2), extremes.ravel()
