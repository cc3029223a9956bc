"""Films both eyes from their traces. Nothing is simulated again, so no result can change."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from tqdm import tqdm

from gazelab import gl
from gazelab.envs.subject.scene import SubjectScene
from gazelab.experiments.exam.sitting import Sitting
from gazelab.reporting.binocular_film import BinocularFilm
from gazelab.reporting.video import write_video

FIRST_PHASES = {
    "saccades": "horizontal",
    "pursuit": "sine",
    "vergence": "range",
    "head-impulse": "impulses",
    "chair": "start",
    "drum": "left",
    "gaze-holding": "right",
    "tilt": "tilting",
    "gaze-shifts": "large",
    "double-step": "adapting",
    "spectacles": "wearing",
    "cover-test": "ahead with left covered",
}
"""The phase with which each paradigm's excerpt begins."""


def film_traces(sittings: Sequence[Sitting], path: Path) -> None:
    """Write one film of these finished sittings, one after the other."""
    write_video(path, _frames(sittings), sittings[0].exam.film.fps)


def _frames(sittings: Sequence[Sitting]) -> Iterator[np.ndarray]:
    scene, film = SubjectScene(), sittings[0].exam.film
    size = BinocularFilm.scene_size(film.width, film.height)
    scene.model.vis.quality.offsamples = 0  # Without a GPU, smoothed edges triple the time.
    with gl.renderer(scene.model, *size) as renderer:
        for sitting in tqdm(sittings, unit="film", delay=3, leave=False, disable=None):
            trace = _excerpt(sitting)
            layout, time = BinocularFilm(film.width, film.height, trace), trace["time_s"].to_numpy()
            for now in np.arange(time[0], time[-1], (film.speed or 1) / film.fps):
                index = min(int(time.searchsorted(now)), len(time) - 1)
                row = trace.iloc[index]
                scene.pose(row)
                renderer.update_scene(scene.data, "eyes")
                yield layout.compose(renderer.render(), _caption(sitting.name, row), index)


def _excerpt(sitting: Sitting) -> pd.DataFrame:
    trace = pd.read_csv(sitting.trace_path)
    if sitting.name not in FIRST_PHASES:
        return trace
    start = trace["time_s"][trace["phase"] == FIRST_PHASES[sitting.name]].iloc[0]
    return trace[trace["time_s"].between(start, start + sitting.exam.excerpt_s)]


def _caption(name: str, row: pd.Series) -> str:
    states = [f"{side} eye covered" for side in ("left", "right") if row[f"{side}_covered"] > 0]
    states += [] if row["light"] > 0 else ["dark"]
    when = ", ".join([name.replace("-", " ").capitalize(), f"{row['time_s']:.1f} s", *states])
    return f"{when}. Now: {row['event'].replace('_', ' ')}"
