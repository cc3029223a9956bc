"""The layout of a saccade film: the eye, beside its path and its speed."""

import numpy as np

from gazelab.reporting import style
from gazelab.reporting.video import PlotPanel, caption


class EyeFilm:
    def __init__(
        self, width: int, height: int, reach_deg: float, longest_ms: float, top_deg_s: float
    ) -> None:
        panel_width = round(0.38 * width)
        self.scene_size = (width - panel_width, height)
        figure, (path, speed) = style.figure(2, 1, width=3.4, height_ratios=[3, 2])
        reach = 1.1 * max(reach_deg, 5)
        path.set(xlim=(-reach, reach), ylim=(-reach, reach), aspect="equal")
        path.set(xlabel="Azimuth (°)", ylabel="Elevation (°)")
        speed.set(xlim=(0, longest_ms), ylim=(0, 1.05 * max(top_deg_s, 1)))
        speed.set(xlabel="Time (ms)", ylabel="Speed (°/s)")
        (self._goal,) = path.plot([], [], "s", color=style.RED, fillstyle="none", markersize=8)
        (self._path,) = path.plot([], [], "-o", color=style.BLUE, markevery=[-1], markersize=4)
        (self._speed,) = speed.plot([], [], color=style.BLUE)
        self._panel = PlotPanel(figure, [self._goal, self._path, self._speed], panel_width, height)

    def compose(
        self, scene: np.ndarray, text: str, goal: np.ndarray, gaze: np.ndarray, speed: np.ndarray
    ) -> np.ndarray:
        """A frame, from the goal (2,), the gaze so far (T, 2) and the speed so far (T,), in °."""
        self._goal.set_data(*goal[:, None])
        self._path.set_data(*gaze.T)
        self._speed.set_data(np.arange(len(speed)), speed)
        caption(scene, text, self.scene_size[0] // 28)
        return np.hstack([scene, self._panel.draw()])
