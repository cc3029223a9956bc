"""EyeLink ASC files, parsed by pymovements."""

import io
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from pymovements.gaze import from_asc

from gazelab.errors import InputError
from gazelab.recordings.clock import spread_repeats
from gazelab.recordings.screen import find_screen, screen_to_gaze
from gazelab.recordings.settings import GazeFormat
from gazelab.recordings.table import check_size, open_text

_BATCH_LINES = 100_000  # pymovements holds all that it is given in Python lists.
_COORDS = re.compile(r"MSG\s.*\b(GAZE|DISPLAY)_COORDS[\s=]+((?:-?\d+(?:\.\d*)?[\s,]+){4})")
_POINT = r"\s+(?:-?\d+\.\d*|\.)(?!\S)"
_SAMPLE = {1: re.compile(rf"[\d.]+(?:{_POINT}){{2}}"), 2: re.compile(rf"[\d.]+(?:{_POINT}){{5}}")}


@dataclass
class _Batch:
    """Consecutive sample lines of one configuration."""

    eyes: tuple[str, ...] = ()
    bounds: tuple[float, ...] = ()  # Left, top, right, bottom.
    lines: list[str] = field(default_factory=list)


def is_asc(path: Path) -> bool:
    """Whether the file is EyeLink's text format, whatever its name."""
    check_size(path)
    with open_text(path) as file:
        head = file.read(50_000)
    return bool(re.search(r"^(\*\* CONVERTED FROM|MSG\s+\d|START\s+\d)", head, re.MULTILINE))


def _batches(path: Path) -> Iterator[_Batch]:
    """The file's sample lines, cut where the tracked eyes or the screen change."""
    batch = _Batch()
    with open_text(path) as file:
        for number, line in enumerate(file, 1):
            eyes, bounds = batch.eyes, batch.bounds
            if line[0].isdigit() and eyes:
                if _SAMPLE[len(eyes)].match(line):
                    batch.lines.append(line)
                elif line.endswith("\n") and re.match(r"\d+(\.\d+)?\t", line):
                    raise InputError(
                        f"{path}, line {number}: {line.strip()[:60]!r} is not an EyeLink sample. "
                        "Convert the EDF file again with edf2asc."
                    )
            elif line.startswith("SAMPLES"):
                if "GAZE" not in line:
                    raise InputError(
                        f"{path}, line {number}: the samples are not gaze positions on the "
                        "screen. Convert the EDF file again with edf2asc -sg."
                    )
                eyes = tuple(eye for eye in ("left", "right") if eye.upper() in line)
            elif (coords := _COORDS.match(line)) and (coords[1] == "GAZE" or not bounds):
                bounds = tuple(float(value) for value in coords[2].replace(",", " ").split())
            if (eyes, bounds) != (batch.eyes, batch.bounds) or len(batch.lines) == _BATCH_LINES:
                yield batch
                batch = _Batch(eyes, bounds)
    yield batch


def _parse(batch: _Batch) -> tuple[np.ndarray, np.ndarray]:
    """Time (N,) in ms and pixels (N, eyes, 2)."""
    header = "\t".join(["SAMPLES", "GAZE", *map(str.upper, batch.eyes), "RATE", "1000"])
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Of metadata, which a batch does not carry.
        samples = from_asc(io.StringIO("".join([header, "\n", *batch.lines]))).samples
    pixels = samples["pixel"].list.to_array(2 * len(batch.eyes)).to_numpy()
    return samples["time"].to_numpy().astype(float), pixels.reshape(-1, len(batch.eyes), 2)


def _pixel_count(first: float, last: float) -> int:
    """A screen's side. EyeLink names the last pixel, 1023, but many programs write 1024."""
    span = round(last - first)
    return span + span % 2


def read_asc(path: Path, given: GazeFormat) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """Time (N,) in s from the first sample, and each eye's azimuth and elevation (N, 2) in rad."""
    stamps: list[np.ndarray] = []
    gaze: dict[str, list[np.ndarray]] = {"left": [], "right": []}
    tracked: set[str] = set()
    for batch in _batches(path):
        if not batch.lines:
            continue
        corner, size = (0.0, 0.0), None
        if batch.bounds:
            left, top, right, bottom = batch.bounds
            corner, size = (left, top), (_pixel_count(left, right), _pixel_count(top, bottom))
        screen = find_screen(path, given, size)
        time, pixels = _parse(batch)
        stamps.append(time)
        tracked.update(batch.eyes)
        for eye, pieces in gaze.items():
            if eye in batch.eyes:
                points = pixels[:, batch.eyes.index(eye)] - corner
                pieces.append(screen_to_gaze(path, points, screen))
            else:
                pieces.append(np.full((len(time), 2), np.nan))
    if not stamps:
        raise InputError(
            f"{path} has no SAMPLES line with samples below it. Convert the EDF file again with "
            "edf2asc, keeping both samples and events."
        )
    time = spread_repeats(np.concatenate(stamps))  # At 2 kHz, two samples share a millisecond.
    return (time - time[0]) / 1000, {e: np.concatenate(gaze[e]) for e in gaze if e in tracked}
