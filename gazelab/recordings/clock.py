"""Which of a table's columns tells the time, and in which unit."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from gazelab.errors import InputError
from gazelab.recordings.cells import NUMBER
from gazelab.recordings.columns import Column, matching, titles
from gazelab.recordings.formats import TableFormat, details, stated_number
from gazelab.recordings.settings import GazeFormat, MotionSettings
from gazelab.recordings.stamps import row_counter, spread_repeats, usual_step
from gazelab.recordings.table import Rows, Table

SECONDS_PER = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ns": 1e-9}

_TIME = (
    "t|ts|epoch?|stamp|.*headerstamp|(seconds)?elapsed|zeit|temps|tiempo"
    "|(recording|device|system|tracker|eyetracker|sensor|unix|elapsed|relative|date|sample|gaze"
    "|logging|log|imu|gyro)?time(stamp)?s?(sincestart|elapsed)?"
)
# An x-IMU's "Packet number" is not among these, since it also counts packets of other kinds.
_COUNTER = "(packet|sample|frame)?(counter|count|index)|samples?|frames?|(sample|frame)(number|no)"
_STATED_RATE = re.compile(
    r"(?:sampl\w*[ _]?(?:rate|freq\w*|(?=(?:period|interval)\W*[\d.,]+\s*m?s\b)\w+)"
    r"|(?:(?:update|output|data)[ _]?rate|^\W*(?:rate|fs))(?=.*hz))"
    rf"[^\w\n]*(?:(k?hz|ms)[^\w\n]*)?(?![1-9]\d?\d?,\d\d\d\b)(?<![.,])({NUMBER}) *(k?hz|m?s\b)?",
    re.IGNORECASE | re.MULTILINE,
)
_RATE_TOLERANCE = 0.1
_UNIX_SECONDS = (1e9, 2.5e9)  # The years 2001 to 2049.
_SAMPLE_STEPS = (2e-5, 0.25)  # s, from the fastest sensor to the slowest.


@dataclass(frozen=True)
class Clock:
    """How a table tells the time.

    Attributes:
        columns: The time column or counter, and then its nanoseconds if they have their own
            column. With none, the rows are evenly spaced.
        tick: Seconds per unit of the first column, if that is known.
        stated_rate: Samples a second, if the file states it.
        given_rate: The user's --rate.
        rows_may_serve: The user has left the time out of --columns, so a time column that has no
            unit and does not fit the rate is passed over.
    """

    columns: tuple[Column, ...]
    tick: float | None
    stated_rate: float | None
    given_rate: float | None
    rows_may_serve: bool = False

    @property
    def rate(self) -> float | None:
        """The sampling rate that the user gives or else the file states."""
        return self.given_rate or self.stated_rate

    @property
    def is_settled(self) -> bool:
        """Whether the times can be had without a guess."""
        return self.tick is not None or self.rate is not None

    @property
    def lack(self) -> str:
        """What the file does not state, if the clock is not settled, and the flags that do."""
        if not self.columns or self.columns[0].matches(_COUNTER):
            return (
                "its sampling rate, and has no known time column that advances (give --rate HZ, "
                "or name that column first in --columns, with --time-unit)"
            )
        return (
            f"the unit of its time column {titles(self.columns[:1])} (give --time-unit s, ms, us "
            "or ns, or --rate HZ)"
        )

    def stamps(self, rows: Rows) -> np.ndarray:
        """The stamps (N,) of rows that were read with this clock's columns last."""
        if not self.columns:
            return row_counter(rows.line)
        last = rows.values[:, -1]
        return last if len(self.columns) == 1 else rows.values[:, -2] + 1e-9 * last

    def seconds(self, path: Path, stamps: np.ndarray) -> tuple[np.ndarray, str]:
        """Seconds (N,) from the first sample, and a sentence that says where they come from."""
        spread = spread_repeats(stamps - stamps[0])
        step = usual_step(spread)
        if step <= 0:
            raise InputError(
                f"{path}: time does not advance from row to row. The file needs several samples, "
                "the oldest first. To use another column, name it first in --columns."
            )
        source = f"column {titles(self.columns[:1])}" if self.columns else "evenly spaced rows"
        if self.tick is not None:
            spread *= self.tick
            check_rate(path, self.given_rate, spread)
            return spread, f"Times come from {source}."
        assert self.rate is not None
        note = f"Times come from {source}, at {self.rate:g} Hz."
        count = float(np.median(np.diff(spread)))
        if self.columns and not self.columns[0].matches(_COUNTER):
            for tick in SECONDS_PER.values():  # The rate tells the unit, and the stamps stand.
                if _agree(self.rate, 1 / (step * tick)) or _agree(self.rate, 1 / (count * tick)):
                    return spread * tick, note
            if count != 1 and self.rows_may_serve:
                rows = replace(self, columns=())
                return rows.seconds(path, np.arange(len(stamps), dtype=float))
            if count != 1:
                raise InputError(
                    f"{path}: {source} advances by {step:.4g} a row, which is not {self.rate:g} Hz "
                    "in s, ms, us or ns. Give --time-unit in place of --rate. To ignore that "
                    "column, give --rate, and --columns without the time."
                )
        return spread / (count * self.rate), note


def check_rate(path: Path, given: float | None, time: np.ndarray) -> None:
    """Refuse a --rate that contradicts good times in seconds. They are never scaled to fit it."""
    if given is not None and (step := usual_step(time)) and not _agree(given, 1 / step):
        _check_stated_rate(path, given, 1 / max(float(np.median(np.diff(time))), 1e-12))


def find_clock(
    table: Table,
    form: TableFormat,
    given: GazeFormat | MotionSettings,
    named: Column | None,
    signal: Column,
) -> Clock:
    """Choose the table's best source of time.

    Args:
        table: The file.
        form: Its format.
        given: The user's settings.
        named: The time column that --columns names, if it names one.
        signal: The first column of the samples that need times.
    """
    if given.rate is not None and not 0 < given.rate < np.inf:
        raise InputError(f"--rate must be a positive number of hertz, not {given.rate}.")
    stated = signal.rate or _stated_rate(table.header.above)
    rows = Clock((), None, stated, given.rate, bool(given.columns and given.rate and not named))
    clocks = []
    candidates = [named] if named else _candidates(table, form, signal)
    for column in candidates:
        stamps = table.first_numbers(column)
        is_stuck = len(np.unique(stamps)) < min(3, len(stamps) / 2)
        if (named and not len(stamps)) or (len(stamps) and not is_stuck):
            columns = (column, *_nanoseconds(table, column))
            clocks.append(replace(rows, columns=columns, tick=_tick(table, form, column, stamps)))
    if given.time_unit:
        clocks = _in_given_unit(table.path, clocks, given.time_unit, overrule=named is not None)
    settled = [clock for clock in clocks if clock.is_settled]
    # A clock whose stamps repeat is the last choice, and a column with a known unit is the first.
    ranked = sorted(settled, key=lambda clock: (_repeats(table, clock), clock.tick is None))
    clock = (ranked or clocks or [rows])[0]
    for column in [] if clock.is_settled else candidates:
        if table.sample(column) and not len(table.first_numbers(column)):
            table.read([column])  # This names the cell that cannot be read.
    if clock.tick is None and stated and not given.columns:
        _check_stated_rate(table.path, given.rate, stated)
    return clock


def _candidates(table: Table, form: TableFormat, signal: Column) -> list[Column]:
    """The columns that could tell the time: the format's, then any others, then counters."""
    found = []
    for title in form.clocks:
        # Where each signal has a time column of its own, that one stands to its left.
        columns = matching(table.columns, title)
        found += [c for c in columns if c.index < signal.index][-1:] or columns[:1]
    # A title may be just a unit, such as "millis". "Second" is a part of an Xsens date.
    bare = [c for c in matching(table.columns, "") if c.title.lower() != "second"]
    found += matching(table.columns, _TIME) + [c for c in bare if c.unit in SECONDS_PER]
    found += matching(table.columns, _COUNTER)
    fractions = [part for column in found for part in _nanoseconds(table, column)]
    return [column for column in found if column not in fractions]


def _nanoseconds(table: Table, column: Column) -> list[Column]:
    """The column that completes whole seconds, as in a ROS header's `sec` and `nanosec`."""
    if column.unit != "s":
        return []
    same = [c for c in table.columns if (c.name, c.unit) == (column.name, "ns")]
    whole = not (table.first_numbers(column) % 1).any()
    return [c for c in same if whole and (table.first_numbers(c) < 1e9).all()][:1]


def _tick(table: Table, form: TableFormat, column: Column, stamps: np.ndarray) -> float | None:
    """Seconds per unit of a time column, if its title, its cells or its format show it."""
    if table.holds_clock_times(column):
        return 1.0
    if column.unit in SECONDS_PER:
        return SECONDS_PER[column.unit]
    for title, tick in form.clocks.items():
        if column.matches(title):
            return stated_number(tick, details(table)) if isinstance(tick, str) else tick
    for tick in SECONDS_PER.values() if len(stamps) and not column.matches(_COUNTER) else ():
        # Unix time shows its unit by its size.
        step = tick * usual_step(spread_repeats(stamps - stamps[0]))
        is_date = _UNIX_SECONDS[0] < tick * stamps[0] < _UNIX_SECONDS[1]
        if is_date and _SAMPLE_STEPS[0] < step < _SAMPLE_STEPS[1]:
            return tick
    return None


def _in_given_unit(path: Path, clocks: list[Clock], unit: str, overrule: bool) -> list[Clock]:
    """The clocks that --time-unit can describe. It overrules only a column that was named."""
    tick = SECONDS_PER[unit]
    timed = [clock for clock in clocks if overrule or not clock.columns[0].matches(_COUNTER)]
    fitting = [clock for clock in timed if overrule or clock.tick in (tick, None)]
    if not timed:
        raise InputError(
            f"{path} has no time column that advances, so --time-unit does not apply. Name one "
            "first in --columns, or give --rate HZ in place of --time-unit."
        )
    if not fitting:
        raise InputError(
            f"{path}: column {titles(timed[0].columns)} counts in units of {timed[0].tick:g} s, "
            f"not in {unit}. Leave --time-unit out, or name the column in --columns to insist."
        )
    return [replace(clock, tick=tick) for clock in sorted(fitting, key=lambda c: c.tick is None)]


def _repeats(table: Table, clock: Clock) -> bool:
    steps = np.diff(table.first_numbers(clock.columns[-1]))
    return bool((steps == 0).sum() > 0.1 * len(steps))


def _stated_rate(text: str) -> float | None:
    """The rate in Hz from a line such as "Sample rate: 50 Hz" or "Sampling Rate:20ms"."""
    rates = set()
    for before, number, after in _STATED_RATE.findall(text):
        value, unit = abs(float(number.replace(",", "."))), (after or before).lower()
        if 0 < value < np.inf:
            rates.add({"khz": 1000 * value, "ms": 1000 / value, "s": 1 / value}.get(unit, value))
    return rates.pop() if len(rates) == 1 else None  # Several would be those of several sensors.


def _agree(rate: float, other: float) -> bool:
    return abs(rate / other - 1) <= _RATE_TOLERANCE


def _check_stated_rate(path: Path, given: float | None, found: float) -> None:
    if given is not None and not _agree(given, found):
        raise InputError(
            f"{path} is sampled at {found:.4g} Hz by its own account, not at {given:g} Hz. "
            "Leave --rate out."
        )
