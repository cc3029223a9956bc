"""The layout of a stabilization film: the scene beside two camera views and the slip."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gazelab.analysis.gaze_shifts import ON_TARGET_DEG
from gazelab.analysis.slip import CLEAR_VISION_DEG_S
from gazelab.reporting import style
from gazelab.reporting.video import PlotPanel, caption
from gazelab.sentences import capitalized

PLOT_SPAN = 4.0
"""Seconds of slip that the plot shows."""


class Plotted(NamedTuple):
    """What the plot shows, and the level that it should stay under."""

    label: str
    guide: float
    guide_label: str


SLIP = Plotted("Retinal slip (°/s)", CLEAR_VISION_DEG_S, f"{CLEAR_VISION_DEG_S:g} °/s")
GAZE_ERROR = Plotted("Gaze error (°)", ON_TARGET_DEG, f"{ON_TARGET_DEG:g}°")
"""For a target that jumps, since each jump and saccade would be off any scale of slip."""


class HeadFilm:
    """Composes frames.

    Attributes:
        scene_size, view_size: The width and height at which to render the scene and each view.
    """

    def __init__(
        self,
        width: int,
        height: int,
        aspect: float,
        plotted: Plotted,
        top: float,
        controller: str,
        title: str,
    ) -> None:
        self._shape = (height, width, 3)
        self._gap = max(width // 320, 1)
        view_width = round(0.3 * width)
        self.view_size = (view_width, max(min(round(view_width / aspect), height // 2), 1))
        self.scene_size = (width - 2 * (view_width + self._gap), height)
        self._title = capitalized(title)
        self._labels = (f"Camera: {controller}", "Camera: no control")
        self._text_size = max(min(width // 60, height // 30), 6)

        figure, axes = style.figure(width=4.6)
        axes.axhline(plotted.guide, color=style.BLACK, linestyle="--", linewidth=0.8)
        axes.set(xlim=(-PLOT_SPAN, 0), xlabel="Time before now (s)", ylabel=plotted.label)
        axes.set_ylim(0, 1.1 * max(top, 1.5 * plotted.guide))
        (theirs,) = axes.plot([], [], color=style.GREY, label="no control")
        (ours,) = axes.plot([], [], color=style.BLUE, linewidth=1.8, label=controller)
        axes.lines[0].set_label(plotted.guide_label)
        axes.legend(ncols=3, loc="lower center", bbox_to_anchor=(0.5, 1), borderaxespad=0)
        self._lines = (ours, theirs)
        size = (width - self.scene_size[0], height - self.view_size[1])
        self._plot = PlotPanel(figure, (theirs, ours), *size)

    def compose(self, time: float, pictures: Sequence[np.ndarray], slips: np.ndarray) -> np.ndarray:
        """One frame.

        Args:
            time: Of the trial, s.
            pictures: The scene, the stabilized view and the unstabilized view.
            slips: Rows of time and what is plotted, with and without control; shape (N, 3).
        """
        frame = np.full(self._shape, 255, np.uint8)
        scene, *views = pictures
        left, (width, height) = self.scene_size[0], self.view_size
        frame[:, :left] = scene
        caption(frame[:, :left], f"{self._title}, {time:.1f} s", self._text_size)
        for column, line in enumerate(self._lines, start=1):
            line.set_data(slips[:, 0] - time, slips[:, column])
        frame[height:, left:] = self._plot.draw()
        for view, label in zip(views, self._labels, strict=True):
            panel = frame[:height, left + self._gap :][:, :width]
            panel[:] = view
            panel[height // 2] //= 2
            panel[:, width // 2] //= 2
            caption(panel, label, self._text_size)
            left += width + self._gap
        return frame
