"""The layout of a subject's film: both eyes, above their last seconds of motion."""

import numpy as np
import pandas as pd

from gazelab.reporting import style
from gazelab.reporting.exam_figures import COLOURS
from gazelab.reporting.video import PlotPanel, caption

WINDOW = 3.0
"""How many seconds the plots show."""
_ANGLES = {"azimuth": "right", "elevation": "up", "torsion": "outwards"}


class BinocularFilm:
    """Frames of `width` by `height` pixels, for a trace with the columns of trace.csv."""

    def __init__(self, width: int, height: int, trace: pd.DataFrame) -> None:
        figure, axes = style.figure(1, 3, width=8)
        self._time, self._lines = trace["time_s"].to_numpy(), []
        for plot, (angle, positive) in zip(axes, _ANGLES.items(), strict=True):
            eyes = {f"{s} eye": trace[f"{s}_{angle}_deg"].to_numpy() for s in ("right", "left")}
            reach = 1.1 * max(5, *(np.nanmax(np.abs(values)) for values in eyes.values()))
            plot.set(xlim=(-WINDOW, 0), ylim=(-reach, reach), xlabel="Time (s)")
            plot.set_xticks(np.arange(-WINDOW, 0.5))
            plot.set_title(f"{angle.capitalize()} (°, + is {positive})")
            for name, values in eyes.items():
                self._lines.append((plot.plot([], [], color=COLOURS[name], label=name)[0], values))
        figure.legend(handles=axes[0].lines, loc="outside right center", handlelength=1)
        panel_height = height - self.scene_size(width, height)[1]
        self._panel = PlotPanel(figure, [line for line, _ in self._lines], width, panel_height)

    @staticmethod
    def scene_size(width: int, height: int) -> tuple[int, int]:
        """The width and the height that a frame leaves for the picture of the eyes."""
        return width, round(0.62 * height)

    def compose(self, scene: np.ndarray, text: str, row: int) -> np.ndarray:
        """The frame at one row of the trace."""
        shown = slice(self._time.searchsorted(self._time[row] - WINDOW), row + 1)
        for line, values in self._lines:
            line.set_data(self._time[shown] - self._time[row], values[shown])
        caption(scene, text, scene.shape[1] // 45)
        return np.vstack([scene, self._panel.draw()])
