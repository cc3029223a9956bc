"""Eye-tracker recordings of any format, as directions of gaze."""

import itertools
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from gazelab.errors import InputError
from gazelab.recordings.eyelink import is_asc, read_asc
from gazelab.recordings.gaze_table import read_gaze_table
from gazelab.recordings.settings import GazeFormat
from gazelab.recordings.stamps import in_order, usual_step
from gazelab.recordings.text import read_utf8

MIN_RATE, MAX_RATE = 50.0, 5000.0  # Hz

_TRIAL_BREAK = 1.0  # s, put between trials whose clocks each start again.
_MAX_JITTER = 0.1  # s. A clock that steps back further has started again.
_LONG = 0.5  # s. A longer pause parts two trials, and a longer loss is more than a blink.


@dataclass(frozen=True)
class GazeRecording:
    """One eye's samples.

    Attributes:
        path: The file.
        eye: "left", "right", or "" if the file does not say.
        time: (N,) s from the file's first sample, increasing, with gaps between trials.
        gaze: (N, 2) azimuth (right positive) and elevation (up positive) in rad; NaN where lost.
        notes: How the file was read, in sentences.
        doubts: Sentences on what the user should check, such as a flag that overruled the file.
    """

    path: Path
    eye: str
    time: np.ndarray
    gaze: np.ndarray
    notes: tuple[str, ...] = ()
    doubts: tuple[str, ...] = ()

    @property
    def lost_fraction(self) -> float:
        """The share of samples in which the tracker did not see the eye."""
        return float(np.isnan(self.gaze[:, 0]).mean())


def read_gaze(path: str | Path, given: GazeFormat | None = None) -> list[GazeRecording]:
    """Read an EyeLink ASC file or a table.

    Args:
        path: The file.
        given: What the file leaves unsaid, and which eye to return.

    Returns:
        A recording for each eye that `given.eye` asks for. For "best", a second one follows if
        there are trials in which only the other eye was seen; no instant is in both.
    """
    path, given = Path(path), given or GazeFormat()
    text = read_utf8(path)
    samples = (read_asc if is_asc(text) else read_gaze_table)(path, text, given)
    step = usual_step(samples.time)
    rate = 1 / step if step else 0.0
    if not MIN_RATE * 0.9 <= rate <= MAX_RATE * 1.1:
        raise InputError(
            f"{path} has {rate:.4g} samples a second, and saccades need {MIN_RATE:g} to "
            f"{MAX_RATE:g}. Check the time column (--columns), --time-unit and --rate."
        )
    time, kept, notes = _increasing(samples.time, step)
    signs = [-1 if axis in (given.flip or "") else 1 for axis in "xy"]
    recordings = [
        GazeRecording(
            path,
            eye,
            time,
            gaze[kept] * signs if given.flip else gaze[kept],
            (*samples.notes, *notes),
            samples.doubts,
        )
        for eye, gaze in samples.eyes.items()
    ]
    if given.eye == "best":
        recordings = _best(recordings)
    elif given.eye != "both":
        own = [recording for recording in recordings if recording.eye == given.eye]
        recordings = own or [recording for recording in recordings if not recording.eye]
    if not recordings:
        raise InputError(f"{path} does not hold the {given.eye} eye. Leave --eye out.")
    if all(recording.lost_fraction == 1 for recording in recordings):
        raise InputError(
            f"{path}: every gaze sample is missing. {' '.join(samples.notes)} "
            "Check the file, --eye, --columns and --min-confidence."
        )
    return recordings


def _increasing(time: np.ndarray, step: float) -> tuple[np.ndarray, np.ndarray | slice, list[str]]:
    """Times that only increase, the samples that they belong to, and notes on what was done."""
    steps = np.diff(time)
    if (steps > 0).all():
        return time, slice(None), []
    restarts = (steps < -_MAX_JITTER) | ((steps < -2.5 * step) & (time[1:] < step))
    time = time + np.append(0, np.cumsum(np.where(restarts, _TRIAL_BREAK - steps, 0.0)))
    kept = in_order(time)
    notes = {
        f"The clock starts again {restarts.sum()} times, and 1 s was put there.": restarts.any(),
        f"{(~kept).sum()} samples whose stamps step back were left out.": not kept.all(),
    }
    return time[kept], kept, [note for note, applies in notes.items() if applies]


def _best(recordings: list[GazeRecording]) -> list[GazeRecording]:
    """The eye that was lost least. The other stands in for a whole trial or a long loss."""
    best, *others = sorted(recordings, key=lambda one: (one.lost_fraction, one.eye != "right"))
    if not others:
        return [best]
    other, time = others[0], best.time
    lost, seen = np.isnan(best.gaze[:, 0]), ~np.isnan(other.gaze[:, 0])
    starts_trial = np.concatenate([[True], np.diff(time) > _LONG, [True]])
    edges = np.flatnonzero(starts_trial | np.diff(lost, prepend=False, append=False))
    in_best, in_other = np.ones(len(time), bool), np.zeros(len(time), bool)
    for first, stop in itertools.pairwise(edges):
        opens, closes = starts_trial[first], starts_trial[stop]
        is_long = (opens and closes) or time[stop - 1] - time[first] > _LONG
        if lost[first] and is_long and seen[first:stop].mean() > 0.5:
            in_other[first:stop] = True
            # Inside a trial one lost sample stays at each end, to show that the eye was lost.
            in_best[first + (not opens) : stop - (not closes)] = False
    if not in_other.any():
        return [best]
    parts = [(best, in_best), (other, in_other)]
    parts.sort(key=lambda part: int(part[1].argmax()))
    return [replace(eye, time=time[kept], gaze=eye.gaze[kept]) for eye, kept in parts if kept.any()]
