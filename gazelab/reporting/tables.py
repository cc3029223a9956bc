"""A report's tables. Numbers stand right-aligned, with like decimals."""

import dataclasses
import math
import numbers
import urllib.parse
from collections.abc import Iterable, Mapping, Sequence
from pathlib import PurePath
from typing import Any

MISSING = "–"
_MOST_DECIMALS = 6
_LONGEST_FLAG = 16
"""In characters. A column of longer ones would push the rest of a table off a phone's screen."""
_LONGEST_TEXT = 24
"""In characters. A longer text keeps its column from shrinking to one word a line."""
_LONGEST_UNBROKEN = 12
"""In characters. A text up to this length, such as "1° to 3°", stays on one line."""
_MARKS = {"above": "▲", "below": "▼"}


@dataclasses.dataclass(frozen=True)
class Link:
    """A link to a file, whose `path` starts from the report's folder."""

    text: str
    path: str | PurePath

    @property
    def href(self) -> str:
        """The path as a relative address. No file's name can make it another kind of address."""
        return urllib.parse.quote(PurePath(self.path).as_posix().lstrip("/"))


@dataclasses.dataclass(frozen=True)
class Number:
    """A table's number with more to say.

    Attributes:
        value: The number, or NaN if it is missing.
        unit: What stands after it, where the heading cannot give the unit.
        spread: Shown as "± spread", with the value's decimals.
        flag: A warning beside it, such as "above the human range". One that is too long for the
            table leaves a mark there, and stands under the table.
        decimals: Overrides those that the table would choose.
    """

    value: float
    unit: str = ""
    spread: float | None = None
    flag: str = ""
    decimals: int | None = None


def beside_people(value: float, low: float, high: float, unit: str = "") -> Number:
    """A number that says so if it is outside the human range, which is `low` to `high`."""
    side = "below" if value < low else "above" if value > high else ""
    return Number(value, unit, flag=side and f"{side} the human range")


@dataclasses.dataclass(frozen=True)
class Cell:
    """What the template shows of an entry.

    Attributes:
        text: The entry itself.
        look: Its CSS class.
        href: Where it leads, if it is a link.
        padding: The digits' widths that bring its decimal point under those of its column.
        after: A number's spread and unit.
        flag: A number's warning.
    """

    text: str
    look: str = ""
    href: str = ""
    padding: float = 0
    after: str = ""
    flag: str = ""

    @property
    def mark(self) -> str:
        """What stands in the table for a long flag, or else nothing."""
        return _MARKS.get(self.flag.split()[0], "*") if len(self.flag) > _LONGEST_FLAG else ""


@dataclasses.dataclass(frozen=True)
class TableColumn:
    """A heading and its cells, from top to bottom."""

    heading: str
    cells: list[Cell]
    is_numeric: bool

    @property
    def look(self) -> str:
        """The CSS classes of its heading."""
        return f"{'number' * self.is_numeric} {_length_class(self.heading)}".strip()

    @property
    def has_remarks(self) -> bool:
        """Whether it needs a second column, for what stands after its numbers."""
        return any(cell.after or cell.flag for cell in self.cells)


def columns(rows: Sequence[Mapping[str, Any]], *, by_row: bool = False) -> list[TableColumn]:
    """Lay out rows that are keyed by heading. Each column's numbers get the same decimals.

    With `by_row`, each row's do instead, and a column's numbers line up at the decimal point.
    """
    headings = list({heading: None for row in rows for heading in row})
    grid = [[_entry(row.get(heading)) for heading in headings] for row in rows]
    of_rows = [_shared_decimals(row) for row in grid]
    return [
        _column(heading, entries, of_rows if by_row else [_shared_decimals(entries)] * len(rows))
        for heading, entries in zip(headings, zip(*grid, strict=True), strict=True)
    ]


def format_cell(value: Any) -> str:
    """A value on its own: a number to three significant figures, and a dash for a missing one."""
    cell = columns([{"": value}])[0].cells[0]
    return f"{cell.text} {cell.after}" if cell.after else cell.text


def decimals_for(values: Iterable[float]) -> int:
    """The decimals that give the largest value three significant figures, and the smallest two.

    The largest never gets more than five, and zeros that every value would end in are dropped.
    """
    sizes = [abs(value) for value in values if value and math.isfinite(value)]
    if not sizes:
        return 0
    largest, smallest = (-math.floor(math.log10(pick(sizes))) for pick in (max, min))
    most = min(max(largest + 2, min(smallest + 1, largest + 4), 0), _MOST_DECIMALS)
    exact = (n for n in range(most) if all(math.isclose(round(x, n), x) for x in sizes))
    return next(exact, most)


def _entry(value: Any) -> Any:
    """A value with NumPy's types removed, as a `Number` if it is one or is missing."""
    value = value.item() if hasattr(value, "item") else value
    if isinstance(value, numbers.Real) and not isinstance(value, bool):
        return Number(float(value))
    return Number(math.nan) if value is None else value


def _shared_decimals(entries: Iterable[Any]) -> int:
    return decimals_for(e.value for e in entries if isinstance(e, Number) and e.decimals is None)


def _column(heading: str, entries: Sequence[Any], decimals: Sequence[int]) -> TableColumn:
    cells = [_cell(entry, count) for entry, count in zip(entries, decimals, strict=True)]
    if not any(isinstance(e, Number) and not math.isnan(e.value) for e in entries):
        return TableColumn(heading, cells, is_numeric=False)
    # A decimal point is about half as wide as a digit.
    tails = [
        len(cell.text.partition(".")[2]) + 0.5 * ("." in cell.text) if is_number else None
        for cell, is_number in zip(cells, (isinstance(e, Number) for e in entries), strict=True)
    ]
    longest = max(tail or 0 for tail in tails)
    cells = [
        dataclasses.replace(cell, look="number", padding=0 if tail is None else longest - tail)
        for cell, tail in zip(cells, tails, strict=True)
    ]
    return TableColumn(heading, cells, is_numeric=True)


def _length_class(text: str) -> str:
    """The CSS class that keeps a narrow screen from breaking this text at every word."""
    if len(text) > _LONGEST_TEXT:
        return "long"
    return "short" if " " in text and len(text) <= _LONGEST_UNBROKEN else ""


def _cell(entry: Any, decimals: int) -> Cell:
    if isinstance(entry, bool):
        word = "yes" if entry else "no"
        return Cell(word, look=word)
    if isinstance(entry, Link):
        return Cell(entry.text, href=entry.href)
    if not isinstance(entry, Number):
        return Cell(str(entry), look=_length_class(str(entry)))
    if math.isnan(entry.value):
        return Cell(MISSING, flag=entry.flag)
    form = f"z,.{decimals if entry.decimals is None else entry.decimals}f"
    spread = "" if entry.spread is None else f"± {entry.spread:{form}} "
    return Cell(f"{entry.value:{form}}", after=f"{spread}{entry.unit}".strip(), flag=entry.flag)
