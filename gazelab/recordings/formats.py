"""What every vendor's format says: how it is recognized, and how it tells the time.

The formats themselves are data, in `gaze_formats` and `imu_formats`. Titles there are regular
expressions for `Column.matches`.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np

from gazelab.recordings.cells import NUMBER
from gazelab.recordings.columns import matching
from gazelab.recordings.table import Table


@dataclass(frozen=True, kw_only=True)
class TableFormat:
    """The part of a format that eye trackers and IMUs share.

    Attributes:
        name: For reports.
        signature: Patterns that must all be found in the file's `details`.
        min_step: A title, and the least step that its column must take from row to row. It tells
            apart two formats that differ only in the unit of their clocks.
        clocks: The titles of the time columns, the best first, each with its unit in seconds. A
            pattern in place of the unit finds it in the file's `details`.
        other_rows: For a title, the labels that mark a row as something else than a sample.
    """

    name: str
    signature: tuple[str, ...] = ()
    min_step: tuple[str, float] | None = None
    clocks: Mapping[str, float | str] = field(default_factory=dict)
    other_rows: Mapping[str, str] = field(default_factory=dict)


F = TypeVar("F", bound=TableFormat)


def details(table: Table) -> str:
    """What a file says about itself, as text to search.

    That is a line "file: NAME", the text above the header, and a line "TITLE: FIRST VALUE" for
    each column.
    """
    rows = table.header.first_rows
    lines = [f"file: {table.path.name}", *table.header.above.splitlines()]
    for column in table.columns:
        filled = (row[column.index] for row in rows if any(row[column.index : column.index + 1]))
        lines.append(f"{column.title}: {next(filled, '')}")
    return "\n".join(lines)


def search(pattern: str, text: str) -> re.Match[str] | None:
    """Search `details` in any letter case. {number} stands for a number, and _ for a space too."""
    pattern = pattern.replace("_", "[ _]").replace("{number}", f"({NUMBER})")
    return re.search(pattern, text, re.IGNORECASE | re.MULTILINE)


def stated_number(pattern: str | None, text: str) -> float | None:
    """The positive number that the pattern's last {number} finds in `details`, if there is one."""
    found = search(pattern, text) if pattern else None
    value = float(found.groups()[-1].replace(",", ".")) if found else 0.0
    return value if 0 < value < np.inf else None


def recognize(table: Table, formats: Sequence[F]) -> tuple[F, Table]:
    """The first format that fits the table, and the table with only its rows of samples."""
    text = details(table)
    found = next(
        candidate
        for candidate in formats
        if all(search(pattern, text) for pattern in candidate.signature)
        and (candidate.min_step is None or _steps_by(table, *candidate.min_step))
    )
    for title, labels in found.other_rows.items():
        for column in matching(table.columns, title):
            table = table.without(column, labels)
    return found, table


def _steps_by(table: Table, title: str, least: float) -> bool:
    steps = [np.diff(table.first_numbers(column)) for column in matching(table.columns, title)]
    return any(len(some) and np.median(some) >= least for some in steps)
