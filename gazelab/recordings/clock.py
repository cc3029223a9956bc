"""A recording's sample times, from a time column, a counter or a stated rate."""

import re
from dataclasses import dataclass

import numpy as np

from gazelab.errors import InputError
from gazelab.recordings.columns import Column, matching
from gazelab.recordings.table import Table

_SECONDS_PER = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ns": 1e-9}
_TIME = (
    "t|ts|epoch|stamp|(field)?headerstamp|sampletimefine|(seconds)?elapsed|(world|gaze)timestamp"
    "|(recording|device|system|tracker|eyetracker|sensor|unix|elapsed|relative|date|sample)?"
    "time(stamp)?s?(sincestart|elapsed)?"
)
_COUNTER = "(packet|sample|frame)?(counter|count|index)|samples?|frames?|(sample|frame)(number|no)"
_STATED_RATE = re.compile(
    r"(?:sampl\w*[ _]?(?:rate|freq\w*)|(?:(?:update|output|data)[ _]?rate|^\W*(?:rate|fs))(?=.*hz))"
    r"\W*(?:hz\W*)?(\d+(?:[.,]\d+)?)\s*(k?)",
    re.IGNORECASE | re.MULTILINE,
)
_RATE_TOLERANCE = 0.1


@dataclass(frozen=True)
class Clock:
    """How a table tells the time.

    Attributes:
        column: The time column or counter. None means that rows are evenly spaced.
        tick: Seconds per unit of the column, if the file fixes it.
        rate: Samples a second, if the file or the user states it.
    """

    column: Column | None
    tick: float | None
    rate: float | None

    @property
    def is_settled(self) -> bool:
        """Whether the times can be had without a guess."""
        return self.tick is not None or self.rate is not None

    def describe(self) -> str:
        """The source of the times, for a report."""
        if self.column is None:
            return f"evenly spaced rows at {self.rate:g} Hz"
        return f"column {self.column.title!r}" + ("" if self.tick else f" at {self.rate:g} Hz")


def xsens_tick(table: Table) -> float | None:
    """The tick of an Xsens SampleTimeFine column: 100 µs from MT devices, 1 µs from a DOT.

    The two cannot be confused: an MT device would need to run at 10 Hz or less to take 1,000
    ticks a sample, and a DOT at 1 kHz or more to take fewer.
    """
    for column in matching(table.columns, "sampletimefine"):
        ticks = [float(cell) for cell in table.sample(column) if re.fullmatch(r"\d+(\.0*)?", cell)]
        if len(ticks) > 2:
            return 1e-6 if np.median(np.diff(ticks)) > 1000 else 1e-4
    return None


def find_clock(table: Table, rate: float | None, column: Column | None = None) -> Clock:
    """Choose the table's best source of time. `rate` and `column` are the user's, if given."""
    if rate is not None and not 0 < rate < np.inf:
        raise InputError(f"--rate must be a positive number of hertz, not {rate}.")
    stated = {
        float(number.replace(",", ".")) * (1000 if kilo else 1)
        for number, kilo in _STATED_RATE.findall(table.preamble)
    } - {0}
    if len(stated) == 1:  # Several would be those of different sensors.
        _check_rate(table, rate, *stated)
        rate = stated.pop()
    # A title may be just a unit, such as "millis". "Second" is a part of an Xsens date.
    bare = [c for c in matching(table.columns, "") if c.title.lower() != "second"]
    named = matching(table.columns, _TIME) + [c for c in bare if c.unit in _SECONDS_PER]
    candidates = [column] if column else [c for c in named if table.sample(c)]
    for candidate in candidates:
        if candidate.unit in _SECONDS_PER:
            return Clock(candidate, _SECONDS_PER[str(candidate.unit)], rate)
        if candidate.matches("sampletimefine"):
            return Clock(candidate, xsens_tick(table), rate)
        if candidate.matches("secondselapsed"):
            return Clock(candidate, 1.0, rate)
        if candidate.matches("fieldheaderstamp"):  # As `rostopic echo -p` writes it.
            return Clock(candidate, 1e-9, rate)
    for candidate in candidates:
        if table.holds_clock_times(candidate):
            return Clock(candidate, 1.0, rate)
    candidates += [c for c in matching(table.columns, _COUNTER) if table.sample(c)]
    return Clock(candidates[0] if candidates else None, None, rate)


def _check_rate(table: Table, given: float | None, found: float) -> None:
    if given is not None and abs(given / found - 1) > _RATE_TOLERANCE:
        raise InputError(
            f"{table.path} is sampled at {found:.4g} Hz by its own account, not at {given:g} Hz. "
            "Leave --rate out, or correct the file's header."
        )


def unwrap(stamps: np.ndarray) -> np.ndarray:
    """Undo the overflows of a counter that wraps at a power of two or of ten."""
    steps = np.diff(stamps)
    top = stamps.max()
    if top < 9 or (steps >= 0).all() or (stamps != np.round(stamps)).any():
        return stamps
    modulus = min(base ** np.ceil(np.log(top + 0.5) / np.log(base)) for base in (2.0, 10.0))
    wrapped = steps < -0.75 * modulus
    return stamps + modulus * np.concatenate([[0], np.cumsum(wrapped)])


def spread_repeats(stamps: np.ndarray) -> np.ndarray:
    """Space out samples that share a stamp, as a coarse clock or a radio's bursts leave them."""
    first = np.flatnonzero(np.diff(stamps, prepend=np.nan) != 0)
    if len(first) in (1, len(stamps)):
        return stamps
    steps = np.diff(stamps[first]) / np.diff(first)
    usual = np.median(steps)
    gap = (steps <= 0) | (steps > 2 * usual)  # A gap after a burst stays a gap.
    steps = np.append(np.where(gap, usual, steps), usual)
    run = np.repeat(np.arange(len(first)), np.diff(first, append=len(stamps)))
    return stamps + (np.arange(len(stamps)) - first[run]) * steps[run]


def row_counter(line: np.ndarray) -> np.ndarray:
    """Stamps for a table with no clock, from its rows' lines.

    One empty row is taken for layout, and a run of them for samples that were lost.
    """
    steps = np.diff(line, prepend=line[0])
    return np.cumsum(np.where(steps == 2, 1, steps), dtype=float)


def sample_times(table: Table, clock: Clock, stamps: np.ndarray) -> np.ndarray:
    """Seconds from the first sample, (N,), from the clock column's values or `row_counter`."""
    stamps = spread_repeats(stamps - stamps[0])
    step = float(np.median(np.diff(stamps))) if len(stamps) > 1 else 0.0
    if step <= 0:
        raise InputError(
            f"{table.path}: time does not advance from row to row. The file needs several "
            "samples, the oldest first."
        )
    if clock.tick is not None:
        _check_rate(table, clock.rate, 1 / (step * clock.tick))
        return stamps * clock.tick
    assert clock.rate is not None
    # The rate tells a time column's unit; anything else is a counter of samples.
    tick = 1 / (step * clock.rate)
    units = (unit for unit in _SECONDS_PER.values() if abs(tick / unit - 1) < _RATE_TOLERANCE)
    return stamps * next(units, tick)
