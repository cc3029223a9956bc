"""The one reader of delimited text. Every table that a user supplies comes through here."""

import csv
import itertools
import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

import numpy as np
import pandas as pd

from gazelab.errors import InputError
from gazelab.recordings.columns import Column, parse_title, with_units

MAX_BYTES = 2 * 10**9
MAX_ROWS = 10_000_000  # An hour at 2 kHz is 7,200,000.

_SEPARATORS = ("\t", ";", ",", "|", " ")
_HEAD_LINES = 300  # The header lies within these, and they show the decimal mark.
_MAX_LINE = 20_000
_CHUNK_CELLS = 2_000_000
_SPARE_CELLS = 2  # Read past the header's end, to allow trailing separators and catch stray values.
_MISSING = ("", "nan", "-nan", "na", "n/a", "#n/a", "null", "none", ".", "-")
_COMMENT = r"#(?![A-Z/0]+[!?]|N/A)|//|%|```"  # But not a spreadsheet's #DIV/0! or #N/A.
_DECIMAL_COMMA = re.compile(r"[-+]?\d*,\d+([eE][-+]?\d+)?")
_THOUSANDS_COMMA = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


@dataclass(frozen=True)
class Rows:
    """Numbers read from a table.

    Attributes:
        values: (N, columns). NaN marks a cell that is empty or says "n/a" or the like.
        line: (N,) each row's line in the file, from 1.
    """

    values: np.ndarray
    line: np.ndarray


@dataclass(frozen=True)
class Table:
    """A file whose header has been found. `read` parses the columns that the caller wants."""

    path: Path
    preamble: str
    columns: list[Column]
    separator: str
    first_line: int
    first_rows: list[list[str]]
    max_rows: int

    def sample(self, column: Column) -> list[str]:
        """The column's filled cells in the first rows, as text."""
        cells = (row[column.index].strip() for row in self.first_rows if column.index < len(row))
        return [cell for cell in cells if cell.lower() not in _MISSING]

    def holds_clock_times(self, column: Column) -> bool:
        """Whether the column holds times such as 14:03:59.250, with or without a date."""
        return any(re.search(r"\d:\d\d:\d\d", cell) for cell in self.sample(column)[:1])

    def read(self, columns: Sequence[Column]) -> Rows:
        """Parse the columns. Empty rows and comments are dropped; clock times become seconds."""
        cells = [cell for column in columns for cell in self.sample(column)]
        # 1,234 could be either mark, so it proves nothing, and is refused unless another cell does.
        comma = any(
            _DECIMAL_COMMA.fullmatch(c) and not _THOUSANDS_COMMA.fullmatch(c) for c in cells
        )
        values, lines = [], []
        for chunk in self._chunks("," if comma else "."):
            chunk = self._data_rows(chunk)
            values.append(
                np.column_stack([self._numbers(chunk[c.index], c, comma) for c in columns])
            )
            lines.append(chunk.index.to_numpy())
        if not sum(map(len, lines)):
            raise _no_rows(self.path)
        if sum(map(len, lines)) > self.max_rows:
            raise _too_long(self.path, self.max_rows)
        return Rows(np.concatenate(values), np.concatenate(lines))

    def _chunks(self, decimal: str) -> Iterator[pd.DataFrame]:
        """The body in pieces of bounded size, indexed by line."""
        width = max([len(self.columns), *map(len, self.first_rows)]) + _SPARE_CELLS
        with open_text(self.path) as file, warnings.catch_warnings():
            warnings.simplefilter("ignore", pd.errors.DtypeWarning)
            for _ in range(self.first_line - 1):
                file.readline()
            try:
                for chunk in pd.read_csv(
                    file,
                    sep=r"\s+" if self.separator == " " else self.separator,
                    names=list(range(width)),
                    decimal=decimal,
                    keep_default_na=False,  # A row of NaN is a sample, not an empty row.
                    na_values=[""],
                    skip_blank_lines=False,
                    skipinitialspace=True,
                    chunksize=_CHUNK_CELLS // width,
                ):
                    yield chunk.set_axis(chunk.index + self.first_line)
            except pd.errors.EmptyDataError:
                return
            except pd.errors.ParserError as error:
                if too_wide := re.search(r"in line (\d+), saw", str(error)):
                    raise self._too_wide(int(too_wide[1]) + self.first_line - 1) from error
                raise InputError(
                    f"{self.path} has a quotation mark that is never closed. Remove or close it."
                ) from error

    def _too_wide(self, line: int) -> InputError:
        return InputError(
            f"{self.path}, line {line}: the row has more values than the header has columns. "
            "Name every column; if numbers hold commas, separate the columns by semicolons."
        )

    def _data_rows(self, chunk: pd.DataFrame) -> pd.DataFrame:
        """The chunk without empty rows and comments."""
        filled = chunk.notna().to_numpy()
        keep = filled.any(axis=1)
        if not _is_numeric(chunk[0]):
            keep &= ~chunk[0].astype(str).str.match(_COMMENT).to_numpy(bool)
        stray = keep & filled[:, len(self.columns) :].any(axis=1)
        if stray.any():
            raise self._too_wide(chunk.index[stray.argmax()])
        return chunk[keep]

    def _numbers(self, cells: pd.Series, column: Column, comma: bool) -> np.ndarray:
        if _is_numeric(cells):
            values = cells.to_numpy(float)
        elif self.holds_clock_times(column):
            values = _clock_seconds(cells.astype(str).str.strip()).to_numpy(float)
        else:
            text = cells.astype(str).str.replace(",", ".") if comma else cells.astype(str)
            values = pd.to_numeric(text, errors="coerce").to_numpy(float)
            odd = np.isnan(values)
            text = text[odd].str.normalize("NFKC").str.replace("\N{MINUS SIGN}", "-")
            values[odd] = pd.to_numeric(text, errors="coerce")
        unread = cells[~np.isfinite(values)].dropna().astype(str).str.strip()
        blank = unread.str.lower().isin(_MISSING) | unread.str.match(_COMMENT)
        for line, cell in unread[~blank].items():
            raise InputError(
                f"{self.path}, line {line}: {cell[:40]!r} in column {column.title!r} is not a "
                "plain, finite number. Write numbers like -1234.5, with one decimal mark "
                "throughout and no unit or thousands separator."
            )
        return values


def _is_numeric(cells: pd.Series) -> bool:
    return cells.dtype.kind in "fiu"


def _clock_seconds(text: pd.Series) -> pd.Series:
    """Seconds from ISO 8601 dates and times, or from hh:mm:ss.fff."""
    text = text.str.replace(",", ".")
    if text.str.contains("-").any():
        stamps = pd.to_datetime(text, format="ISO8601", utc=True, errors="coerce")
        return (stamps - pd.Timestamp(0, tz="UTC")).dt.total_seconds()
    return pd.to_timedelta(text, errors="coerce").dt.total_seconds()


def open_text(path: Path) -> TextIO:
    """Open a user's file as UTF-8 text."""
    return path.open(encoding="utf-8-sig", errors="replace")


def _no_rows(path: Path) -> InputError:
    return InputError(f"{path} has no rows below its header. Export it again.")


def _too_long(path: Path, max_rows: int) -> InputError:
    return InputError(f"{path} has over {max_rows:,} rows, the limit. Split it.")


def check_size(path: Path, max_rows: int = MAX_ROWS) -> None:
    """Refuse a file that is missing or past the size limits, before any of it is parsed."""
    try:
        size = path.stat().st_size
        if size > MAX_BYTES:
            raise InputError(
                f"{path} is {size / 1e9:.1f} GB, over the limit of {MAX_BYTES / 1e9:g} GB. "
                "Split it, or delete the columns that are not needed."
            )
        line_feeds = returns = 0
        with path.open("rb") as file:
            while block := file.read(1 << 20):
                line_feeds += block.count(b"\n")
                returns += 0 if line_feeds else block.count(b"\r")
                if max(line_feeds, returns) > max_rows + _HEAD_LINES:
                    raise _too_long(path, max_rows)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error


def _split(line: str, separator: str) -> list[str]:
    line = line.strip() if separator == " " else line.rstrip("\n")
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])


def open_table(
    path: Path, is_header: Callable[[list[Column]], bool], wanted: str, max_rows: int = MAX_ROWS
) -> Table:
    """Find the header and the separator, below any titles, comments or export details.

    Args:
        path: The file.
        is_header: Whether a line's cells name the columns that the caller needs.
        wanted: Those columns in words, for the error when no line has them.
        max_rows: The size limit.
    """
    check_size(path, max_rows)
    with open_text(path) as file:
        head = list(itertools.islice(iter(lambda: file.readline(_MAX_LINE), ""), _HEAD_LINES))
    for number, line in enumerate(head):
        if len(line) == _MAX_LINE or "\0" in line:
            raise InputError(f"{path} is not a table in UTF-8 text. Save it as CSV (UTF-8).")
        line = line.lstrip("#%/")  # NumPy and ROS comment their headers out.
        for separator in _SEPARATORS:
            if separator not in line:
                continue
            columns = [parse_title(*cell) for cell in enumerate(_split(line, separator))]
            if not is_header(columns):
                continue
            rows = [_split(row, separator) for row in head[number + 1 :]]
            if separator == " " and not _has_number_row(rows, len(columns)):
                continue  # A sentence that mentions the columns.
            if not rows:
                raise _no_rows(path)
            while not columns[-1].title:
                columns.pop()
            first_line = number + 2
            if completed := with_units(columns, rows[0]):
                columns, rows, first_line = completed, rows[1:], first_line + 1
            return Table(
                path, "".join(head[:number]), columns, separator, first_line, rows, max_rows
            )
    first = next((line.strip() for line in head if line.strip()), None)
    if first is None:
        raise InputError(f"{path} is empty. It needs {wanted}.")
    raise InputError(f"{path} has no header row with {wanted}. It begins {first[:120]!r}.")


def _has_number_row(rows: list[list[str]], width: int) -> bool:
    return any(len(row) == width and re.fullmatch(r"[-+\d.:eE]+", row[0]) for row in rows)
