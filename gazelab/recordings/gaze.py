"""Eye-tracker recordings of either format, as directions of gaze."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gazelab.errors import InputError
from gazelab.recordings.eyelink import is_asc, read_asc
from gazelab.recordings.gaze_table import read_gaze_table
from gazelab.recordings.settings import GazeFormat

MIN_RATE, MAX_RATE = 50.0, 5000.0  # Hz

_TRIAL_BREAK = 1.0  # s, put between trials whose clocks each start again.


@dataclass(frozen=True)
class GazeRecording:
    """One eye's samples.

    Attributes:
        path: The file.
        eye: "left", "right", or "" if the file does not say.
        time: (N,) s from the file's first sample, increasing, with gaps between trials.
        gaze: (N, 2) azimuth (right positive) and elevation (up positive) in rad; NaN where lost.
    """

    path: Path
    eye: str
    time: np.ndarray
    gaze: np.ndarray

    @property
    def lost_fraction(self) -> float:
        """The share of samples in which the tracker did not see the eye."""
        return float(np.isnan(self.gaze).any(axis=1).mean())


def read_gaze(path: str | Path, given: GazeFormat | None = None) -> list[GazeRecording]:
    """Read an EyeLink ASC file or a table, and return the eye or eyes that `given.eye` asks for."""
    path, given = Path(path), given or GazeFormat()
    time, eyes = read_asc(path, given) if is_asc(path) else read_gaze_table(path, given)
    steps = np.diff(time)
    rate = 1 / max(np.median(steps), 1e-12) if len(steps) else 0.0
    if not MIN_RATE <= round(rate) <= MAX_RATE:
        raise InputError(
            f"{path} has {rate:.4g} samples a second, and saccades need {MIN_RATE:g} to "
            f"{MAX_RATE:g}. Check the time column's unit and --rate."
        )
    time[1:] += np.cumsum(np.where(steps <= 0, _TRIAL_BREAK - steps, 0.0))
    recordings = [GazeRecording(path, eye, time, gaze) for eye, gaze in eyes.items()]
    if given.eye == "best":
        recordings = [min(reversed(recordings), key=lambda recording: recording.lost_fraction)]
    elif given.eye != "both":
        recordings = [recording for recording in recordings if recording.eye in (given.eye, "")]
    if not recordings:
        raise InputError(f"{path} does not hold the {given.eye} eye. Leave --eye out.")
    if all(recording.lost_fraction == 1 for recording in recordings):
        raise InputError(f"{path}: every gaze sample is missing. Check the file and --eye.")
    return recordings
