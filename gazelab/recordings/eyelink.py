"""EyeLink ASC files: blocks of samples, between lines that say how they were recorded."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from gazelab.errors import InputError
from gazelab.recordings.cells import FLOAT_PRECISION
from gazelab.recordings.clock import check_rate
from gazelab.recordings.gaze_samples import GazeSamples
from gazelab.recordings.screen import (
    Screen,
    check_on_screen,
    find_screen,
    from_centre,
    screen_to_gaze,
)
from gazelab.recordings.settings import GazeFormat
from gazelab.recordings.stamps import spread_repeats

_NUMBER = r"-?\d+(?:\.\d*)?"
_SETTING = re.compile(rb"\n((?:START|SAMPLES|END)\s|MSG\s[^\n]*_COORDS)[^\n]*")
_COORDS = re.compile(rf"\b(GAZE|DISPLAY)_COORDS[\s=]+((?:{_NUMBER}(?:[\s,]+|$)){{4}})")
_RESOLUTION = re.compile(rf"\sRES\s+({_NUMBER})\s+({_NUMBER})")
_OTHER_LINE = re.compile(rb"\n(?!\d+(?:\.\d+)?(?:\t| +(?:-?\d+\.\d|\.\s)))[^\n]*")
_AGAIN = "Convert the EDF file again with edf2asc"


@dataclass(frozen=True)
class _Block:
    """A stretch of the file whose samples were all recorded alike.

    Attributes:
        start: Its place in the text.
        stop: The place after its end.
        eyes: The eyes that were tracked, in the order of their columns.
        bounds: The screen's left, top, right and bottom in pixels.
        resolution: Pixels per degree in x and y, from the END line that closes the trial.
    """

    start: int
    stop: int
    eyes: tuple[str, ...]
    bounds: tuple[float, ...]
    resolution: tuple[float, float] | None = None


def is_asc(text: bytes) -> bool:
    """Whether the text is in EyeLink's format, whatever the file's name."""
    return bool(re.search(rb"(^|[\r\n])(\*\* CONVERTED FROM|MSG\s+\d|START\s+\d)", text[:50_000]))


def read_asc(path: Path, text: bytes, given: GazeFormat) -> GazeSamples:
    """Read the gaze samples of every trial. `text` comes from `read_utf8`."""
    text = b"\n" + (text if b"\n" in text else text.replace(b"\r", b"\n"))
    blocks = list(_blocks(path, text))
    _check_flags(path, given, any(block.bounds for block in blocks))
    resolutions = [block.resolution for block in blocks if block.resolution]
    stamps, pieces, doubts = [], [], []
    for block in blocks:
        samples = _samples(path, text, block)
        if len(samples):
            if resolutions and not block.resolution:  # The file may end before its trial does.
                block = replace(block, resolution=resolutions[-1])
            gazes, doubt = _gaze(path, block, samples, given)
            stamps.append(samples[:, 0])
            pieces.append(gazes)
            doubts += [doubt] if doubt else []
    if not stamps:
        raise InputError(
            f"{path} has no SAMPLES line with samples below it. {_AGAIN}, keeping both samples "
            "and events."
        )
    time = np.concatenate(stamps)
    time = spread_repeats(time - time[0]) / 1000  # At 2 kHz, two samples share a millisecond.
    check_rate(path, given.rate, time)
    eyes = {
        eye: np.concatenate(
            [
                gazes[eye] if eye in gazes else np.full((len(some), 2), np.nan)
                for gazes, some in zip(pieces, stamps, strict=True)
            ]
        )
        for eye in ("left", "right")
        if any(eye in gazes for gazes in pieces)
    }
    scale = "the screen's geometry" if given.screen_cm else "the file's own resolution (RES)"
    notes = ("The file has the EyeLink ASC format.", f"Degrees come from {scale}.")
    return GazeSamples(time, eyes, notes, tuple(doubts[:1]))


def _check_flags(path: Path, given: GazeFormat, states_bounds: bool) -> None:
    contradictions = {
        "--columns": given.columns,
        "--time-unit": given.time_unit not in (None, "ms"),
        "--gaze-unit": given.gaze_unit not in (None, "px"),
        "--origin": given.origin not in (None, "corner") and states_bounds,
    }
    if flags := [flag for flag, contradicts in contradictions.items() if contradicts]:
        raise InputError(
            f"{path} is an EyeLink ASC file, which fixes its own columns, units and origin. "
            f"Leave out {' and '.join(flags)}."
        )


def _blocks(path: Path, text: bytes) -> Iterator[_Block]:
    """The file, cut at each line that starts or ends a trial or describes the screen."""
    eyes: tuple[str, ...] = ()
    bounds: tuple[float, ...] = ()
    trial: list[_Block] = []
    start, has_gaze_coords = 0, False
    for setting in _SETTING.finditer(text):
        if eyes:
            trial.append(_Block(start, setting.start(), eyes, bounds))
        line, start = setting[0].decode().strip(), setting.end()
        if line.startswith("SAMPLES") and "GAZE" not in line:
            raise InputError(
                f"{path}, line {_line_number(text, start)}: the samples are not gaze positions "
                f"on the screen. {_AGAIN} -sg."
            )
        if line.startswith(("START", "SAMPLES")):
            eyes = tuple(eye for eye in ("left", "right") if eye.upper() in line)
        elif line.startswith("END"):
            found = _RESOLUTION.search(line)
            stated = (float(found[1]), float(found[2])) if found else (0.0, 0.0)
            yield from (replace(b, resolution=stated if min(stated) > 0 else None) for b in trial)
            trial = []
        elif (coords := _COORDS.search(line)) and (coords[1] == "GAZE" or not has_gaze_coords):
            left, top, right, bottom = map(float, coords[2].replace(",", " ").split())
            if right - left > 1 and abs(bottom - top) > 1:
                bounds, has_gaze_coords = (left, top, right, bottom), coords[1] == "GAZE"
    yield from trial
    if eyes:
        yield _Block(start, len(text), eyes, bounds)


def _samples(path: Path, text: bytes, block: _Block) -> np.ndarray:
    """The block's time in ms, and then each eye's x and y in pixels. (N, 1 + 2 eyes)."""
    used = [0, 1, 2, 4, 5][: 1 + 2 * len(block.eyes)]
    stop, last_line = block.stop, text.rfind(b"\n")
    if stop == len(text) and len(text[last_line:].split()) <= used[-1] + 1:
        stop = last_line  # The file may have been cut off inside a sample.
    lines = _OTHER_LINE.sub(b"", memoryview(text)[block.start : stop])
    if not lines:
        return np.empty((0, len(used)))
    try:
        return pd.read_csv(
            io.BytesIO(lines),
            sep=r"\s+",
            header=None,
            usecols=used,
            dtype=float,
            float_precision=FLOAT_PRECISION,
            na_values=["."],
            quoting=csv.QUOTE_NONE,
        ).to_numpy()
    except ValueError as error:
        sample = re.compile(rf"\s*(?:(?:{_NUMBER}|\.)(?:\s+|$)){{{used[-1] + 1}}}".encode())
        bad = next((line for line in lines.split(b"\n")[1:] if not sample.match(line)), b"")
        number = _line_number(text, text.index(b"\n" + bad, block.start) + 1)
        raise InputError(
            f"{path}, line {number}: {bad.decode().strip()[:60]!r} is not an EyeLink sample. "
            f"{_AGAIN}."
        ) from error


def _line_number(text: bytes, place: int) -> int:
    return text.count(b"\n", 0, place)  # `read_asc` has put a line feed before the first line.


def _gaze(
    path: Path, block: _Block, samples: np.ndarray, given: GazeFormat
) -> tuple[dict[str, np.ndarray], str | None]:
    """Each eye's azimuth and elevation (N, 2) in rad, and any doubt about the screen."""
    x, y, stated = samples[:, 1::2], samples[:, 2::2], None
    if block.bounds:
        left, top, right, bottom = block.bounds
        stated = _pixel_count(right - left), _pixel_count(abs(bottom - top))
        x, y = x - left, (y - top) * np.sign(bottom - top)
    pixels = stated or given.screen_px
    across, up = from_centre(x, y, pixels, "corner" if stated else given.origin or "corner")
    extent = None
    if block.resolution and pixels:
        extent = (
            _extent(across, pixels[0], block.resolution[0]),
            _extent(up, pixels[1], block.resolution[1]),
        )
    screen = find_screen(path, given, Screen(stated, extent))
    if not stated:
        check_on_screen(path, across.ravel(), up.ravel(), given.origin is not None)
    gazes = {
        eye: screen_to_gaze(across[:, i], up[:, i], screen) for i, eye in enumerate(block.eyes)
    }
    return gazes, screen.doubt


def _pixel_count(span: float) -> int:
    """A screen's side. EyeLink names the last pixel, 1023, but many programs write 1024."""
    return round(span) + round(span) % 2


def _extent(offsets: np.ndarray, pixels: float, per_degree: float) -> float:
    """A side of the screen over its distance, from a trial's mean resolution along that side.

    At a distance d from a flat screen, a point that is u from its middle has d + u² / d per
    radian. With all lengths in sides of the screen, this is solved for d.
    """
    per_radian = np.degrees(per_degree) / pixels
    seen = offsets[np.abs(offsets) < 1]
    spread = float(np.square(seen).mean()) if len(seen) else 0.0
    return float(2 / (per_radian + np.sqrt(max(per_radian**2 - 4 * spread, 0))))
