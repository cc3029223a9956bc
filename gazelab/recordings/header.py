"""Where a table begins in a file, how its cells are separated, and what its columns are called."""

import contextlib
import csv
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from gazelab.recordings.cells import COMMENT, NUMBER, is_value, point_size
from gazelab.recordings.columns import Column, parse_title, with_units

_SEPARATORS = ("\t", ";", ",", "|", " ")


@dataclass(frozen=True)
class Header:
    """What the first lines of a file show.

    Attributes:
        above: The text above the header: titles, comments and export details.
        columns: A column of points such as "(0.4, 0.7)" appears once for each coordinate.
        separator: A space stands for any run of spaces and tabs.
        first_line: The line on which the rows begin, from 1.
        first_rows: The cells of the first lines from there on.
    """

    above: str
    columns: list[Column]
    separator: str
    first_line: int
    first_rows: list[list[str]]


def titled_header(lines: Sequence[str], is_header: Callable[[list[Column]], bool]) -> Header | None:
    """The first line whose titles `is_header` accepts, with whichever separator fits."""
    for number, line in enumerate(lines):
        for separator in _SEPARATORS:
            cells = [cell for cell in _split(line, separator) if cell]
            if separator not in line or 2 * sum(map(is_value, cells)) > len(cells):
                continue
            columns = _titles(line, separator)
            rows = _rows(lines[number + 1 : number + 4], separator)
            below = [row for row in rows if any(row) and not with_units(columns, row)][:1]
            if not is_header(_with_coordinates(columns, below)):
                continue
            header = _header(lines, columns, separator, number, number + 1)
            # A sentence that mentions the columns is not a header.
            if separator != " " or _has_number_row(header.first_rows, len(columns)):
                return header
    return None


def numbered_header(lines: Sequence[str], indices: Sequence[int]) -> Header | None:
    """The table that has values in the columns at `indices`. It need not have any titles."""
    filled = [n for n, line in enumerate(lines) if re.search(r"\w", line)]
    for separator in _SEPARATORS:
        rows = {number: _split(lines[number], separator) for number in filled}
        wide = [number for number in filled if len(rows[number]) > max(indices)]
        samples = [n for n in wide if _is_sample(lines[n], rows[n], indices)]
        last = filled[-20:]
        if len(set(samples) & set(last)) <= len(last) / 2:
            continue
        width = max(len(rows[number]) for number in samples)
        untitled = [Column(index, "", "", None) for index in range(width)]
        for number in reversed([n for n in wide if n < samples[0]][-3:]):
            is_units = with_units(untitled, rows[number]) is not None
            if not is_units and _are_titles(rows[number], rows[samples[0]]):
                columns = _titles(lines[number], separator)
                return _header(lines, columns, separator, number, number + 1)
        # A first row with one bad cell is still a row, so that the cell is reported.
        start = samples[0]
        while start - 1 in wide and _has_number(lines[start - 1], rows[start - 1], indices):
            start -= 1
        return _header(lines, untitled, separator, start, start)
    return None


def sidecar_header(lines: Sequence[str], columns: list[Column], details: str) -> Header:
    """The header of a tab-separated file whose columns are described in another file."""
    start = int(bool(lines) and _split(lines[0], "\t")[0] == columns[0].title)
    return replace(_header(lines, columns, "\t", 0, start), above=details)


def likely_titles(lines: Sequence[str]) -> str:
    """The line that looks most like a header, for a message."""
    line = max(lines, key=lambda line: len(re.findall(r"[\t;,|]\W*[^\W\d]", line)), default="")
    return line.strip() or next(line.strip() for line in lines if line.strip())


def _header(
    lines: Sequence[str], columns: list[Column], separator: str, top: int, start: int
) -> Header:
    """The header at the line `top`, completed from the rows at `start`. Both count from 0."""
    for number in range(start, min(start + 4, len(lines)) if start > top else start):
        row = _split(lines[number], separator)
        if completed := with_units(columns, row):
            columns, start = completed, number + 1
        elif any(row):
            break
    rows = _rows(lines[start:], separator)
    while start > top and len(columns) > 1 and not columns[-1].title:
        columns = columns[:-1]
    above = "".join(lines[:top])
    return Header(above, _with_coordinates(columns, rows[:3]), separator, start + 1, rows)


def _rows(lines: Sequence[str], separator: str) -> list[list[str]]:
    """The lines' cells. A quoted cell may run over several lines."""
    lines = [" ".join(line.split()) if separator == " " else line.rstrip("\r\n") for line in lines]
    rows: list[list[str]] = []
    with contextlib.suppress(csv.Error):  # A quotation mark is never closed; `Table.read` says so.
        rows.extend(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    return rows


def _split(line: str, separator: str) -> list[str]:
    return next(iter(_rows([line], separator)), [])


def _titles(line: str, separator: str) -> list[Column]:
    line = line.lstrip("#%/")  # NumPy and ROS comment their headers out.
    return [parse_title(*cell) for cell in enumerate(_split(line, separator))]


def _with_coordinates(columns: list[Column], rows: list[list[str]]) -> list[Column]:
    """The columns, with x, y and z in place of each one whose cells are points."""
    result = []
    for column in columns:
        sizes = [point_size(row[column.index]) for row in rows if column.index < len(row)]
        axes = "xyzw"[: max(sizes, default=0)]
        parts = [replace(column, name=f"{column.name} {a}", part=i) for i, a in enumerate(axes)]
        result += parts or [column]
    return result


def _is_sample(line: str, cells: list[str], indices: Sequence[int]) -> bool:
    return not _is_remark(line, cells) and all(is_value(cells[i]) for i in indices)


def _has_number(line: str, cells: list[str], indices: Sequence[int]) -> bool:
    is_label = cells[0].endswith(":") or _is_remark(line, cells)
    return not is_label and 2 * sum(bool(re.fullmatch(NUMBER, c)) for c in cells) >= len(indices)


def _is_remark(line: str, cells: list[str]) -> bool:
    """Whether the line is a comment, or the titles 0, 1, 2 that pandas gives to unnamed columns."""
    filled = [cell for cell in cells if cell]
    counts_columns = filled == [str(index) for index in range(len(filled))]
    return counts_columns or bool(re.match(COMMENT, line) and not re.fullmatch(r"#\d+", cells[0]))


def _are_titles(cells: list[str], sample: list[str]) -> bool:
    """Whether the cells name the columns of a sample, and are not a note or a message."""
    count, needed = (len([cell for cell in row if cell.strip("#% ")]) for row in (cells, sample))
    words = [cell for cell in cells if not is_value(cell)]
    return count >= max(needed - 1, 2) and len(words) > count / 2 and not cells[0].endswith(":")


def _has_number_row(rows: list[list[str]], width: int) -> bool:
    return any(len(row) == width and re.fullmatch(r"[-+\d.:eE]+", row[0]) for row in rows)
