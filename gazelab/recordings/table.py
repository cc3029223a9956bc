"""The one reader of delimited text. Every table that a user supplies comes through here."""

import io
import itertools
import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd

from gazelab.errors import InputError
from gazelab.recordings import bids, cells
from gazelab.recordings.columns import Column, called, only, titles
from gazelab.recordings.header import (
    Header,
    likely_titles,
    numbered_header,
    sidecar_header,
    titled_header,
)
from gazelab.recordings.text import HEAD_LINES, MAX_ROWS, read_utf8, too_long

_MAX_LINE = 20_000
_LINE = re.compile(rb"(?=[\s\S])[^\r\n]{0,%d}(?:\r\n?|\n)?" % _MAX_LINE)
_CHUNK_CELLS, _BYTES_SEEN = 2_000_000, 2_000_000
_SUMMARY = r"(grand |sub ?)?(totals?|sum|summe|gesamt|mean|average|avg|median|std|stdev)\W*"
_SUMMARY_ROWS = 1000  # A spreadsheet's totals are looked for in this many rows at the end.


@dataclass(frozen=True)
class Rows:
    """What was read from a table.

    Attributes:
        values: (N, columns). NaN marks a cell that is empty or says "n/a" or the like.
        line: (N,) each row's line in the file, from 1.
        labels: The cells, as they stand, of each column that was asked for as labels.
    """

    values: np.ndarray
    line: np.ndarray
    labels: dict[Column, pd.Series]


@dataclass(frozen=True)
class Table:
    """A file whose header has been found. `read` parses the columns that the caller wants.

    Attributes:
        path: The file.
        text: All of it, in UTF-8.
        header: Its columns and first rows.
        max_rows: The size limit.
        unwanted: Rows are left out where such a column matches its pattern; see `without`.
    """

    path: Path
    text: bytes = field(repr=False)
    header: Header
    max_rows: int
    unwanted: tuple[tuple[Column, str], ...] = ()
    _samples: dict[Column, list[str]] = field(default_factory=dict, init=False, repr=False)
    _first_numbers: dict[Column, np.ndarray] = field(default_factory=dict, init=False, repr=False)

    @property
    def columns(self) -> list[Column]:
        """Every column, in the order of the file."""
        return self.header.columns

    def first_cells(self, column: Column) -> pd.Series:
        """The column's cells in the first rows, as text."""
        rows = self.header.first_rows
        texts = [row[column.index].strip() if column.index < len(row) else "" for row in rows]
        series = pd.Series(texts, dtype=object)
        return series if column.part is None else cells.coordinate(series, column.part).str.strip()

    def sample(self, column: Column) -> list[str]:
        """The column's filled cells in the first rows, as text."""
        if column not in self._samples:
            filled = (c for c in self.first_cells(column) if c.lower() not in cells.MISSING)
            self._samples[column] = [cell for cell in filled if not re.match(cells.COMMENT, cell)]
        return self._samples[column]

    def first_numbers(self, column: Column) -> np.ndarray:
        """Those cells of `sample` that are numbers or clock times, as numbers."""
        if column not in self._first_numbers:
            values = self._parse(pd.Series(self.sample(column), dtype=object), column, True)
            self._first_numbers[column] = values[np.isfinite(values)]
        return self._first_numbers[column]

    def holds_clock_times(self, column: Column) -> bool:
        """Whether the column holds times such as 14:03:59.250, with or without a date."""
        return any(map(cells.is_clock_time, self.sample(column)[:1]))

    def named(self, names: Sequence[str | int]) -> list[Column]:
        """The columns that --columns names. A column of points gives all its coordinates."""
        found = []
        for name in names:
            if not (matches := called(self.columns, name)):
                raise InputError(f"{self.path} has no column {name}, which --columns names.")
            whole = [column for column in matches if not column.part]
            only(whole, repr(name), self.path, "Give --columns their numbers, counted from 1.")
            found += matches
        if len(set(found)) < len(found):
            raise InputError(f"--columns names a column twice: {titles(found)}.")
        return found

    def without(self, column: Column, pattern: str) -> "Table":
        """The table without the rows whose label in `column` matches; see `cells.labelled`."""
        drop = cells.labelled(self.first_cells(column), pattern)
        rows = list(itertools.compress(self.header.first_rows, ~drop))
        header = replace(self.header, first_rows=rows)
        return replace(self, header=header, unwanted=(*self.unwanted, (column, pattern)))

    def read(self, columns: Sequence[Column], labels: Sequence[Column] = ()) -> Rows:
        """Parse the columns. Empty rows and comments are dropped; clock times become seconds."""
        comma = cells.shows_decimal_comma(c for column in columns for c in self.sample(column))
        values: list[list[np.ndarray]] = []
        lines, texts, last = [], [], pd.DataFrame()
        for chunk in self._chunks("," if comma else ".", columns, labels):
            last = chunk
            values.append([self._numbers(chunk[c.index], c, comma) for c in columns])
            lines.append(chunk.index.to_numpy())
            texts.append([chunk[column.index] for column in labels])
        count = sum(map(len, lines))
        if not count:
            raise _no_rows(self.path)
        if count > self.max_rows:
            raise too_long(self.path, self.max_rows)
        self._refuse_summary(last.tail(_SUMMARY_ROWS))
        table = np.empty((count, len(columns)), order="F")  # Each column is contiguous.
        for index, pieces in enumerate(zip(*values, strict=True)):
            np.concatenate(pieces, out=table[:, index])
        joined = [pd.Series(np.concatenate(pieces)) for pieces in zip(*texts, strict=True)]
        return Rows(table, np.concatenate(lines), dict(zip(labels, joined, strict=True)))

    def _chunks(
        self, decimal: str, columns: Sequence[Column], labels: Sequence[Column]
    ) -> Iterator[pd.DataFrame]:
        """The rows of data in pieces of bounded size, indexed by line."""
        header, text = self.header, self.text
        # One cell more allows a trailing separator, and catches a stray value.
        width = max([self.columns[-1].index + 1, *map(len, header.first_rows)]) + 1
        text = text.rstrip(b"\r\n") if text.endswith((b"\n\n", b"\n\r\n")) else text
        file = io.BytesIO(text)
        start = file.seek(sum(map(len, _lines(text, header.first_line - 1))))
        # The parser is far quicker if it knows the words for a missing value. But a row of them is
        # a sample, which it could then not tell from an empty row.
        knows_words = _may_have_words(text, start) and not _has_empty_rows(
            text, start, header.separator
        )
        missing = {index: [""] for index in range(width)}
        if knows_words:
            as_written = {column.index for column in (*labels, *dict(self.unwanted))}
            missing |= dict.fromkeys({c.index for c in self.columns} - as_written, cells.SPELLINGS)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", pd.errors.DtypeWarning)
            try:
                for chunk in pd.read_csv(
                    file,
                    sep=r"\s+" if header.separator == " " else header.separator,
                    names=list(range(width)),
                    decimal=decimal,
                    float_precision=cells.FLOAT_PRECISION,
                    keep_default_na=False,
                    na_values=missing,
                    skip_blank_lines=False,
                    skipinitialspace=True,
                    chunksize=_CHUNK_CELLS // width,
                ):
                    chunk.index += header.first_line
                    yield self._data_rows(chunk, columns, not knows_words)
            except pd.errors.EmptyDataError:
                return
            except pd.errors.ParserError as error:
                if too_wide := re.search(r"in line (\d+), saw", str(error)):
                    raise self._too_wide(int(too_wide[1]) + header.first_line - 1) from error
                raise InputError(
                    f"{self.path} has a quotation mark that is never closed. Remove or close it."
                ) from error

    def _too_wide(self, line: int) -> InputError:
        return InputError(
            f"{self.path}, line {line}: the row has more values than the header has columns. "
            "Name every column; if numbers hold commas, separate the columns by semicolons."
        )

    def _data_rows(
        self, chunk: pd.DataFrame, columns: Sequence[Column], may_be_empty: bool
    ) -> pd.DataFrame:
        """The chunk without empty rows, comments, unwanted rows and repeats of the header."""
        first = chunk[columns[0].index]
        drop = first.isna().to_numpy() & may_be_empty
        drop[drop] = chunk[drop].isna().all(axis=1)
        if not cells.is_numeric(chunk[0]):
            # In a column that is not read, #1 is a label and not a comment.
            is_read = any(column.index == 0 for column in columns)
            comment = cells.COMMENT if is_read else rf"(?!#\d+\s*$)(?:{cells.COMMENT})"
            drop |= chunk[0].astype(str).str.match(comment).to_numpy(bool)
        if not cells.is_numeric(first) and columns[0].title:
            drop |= (first == columns[0].title).to_numpy(bool)
        for column, pattern in self.unwanted:
            drop |= cells.labelled(chunk[column.index], pattern)
        for spare in chunk.columns[self.columns[-1].index + 1 :]:
            if (stray := chunk[spare].notna().to_numpy() & ~drop).any():
                raise self._too_wide(chunk.index[stray.argmax()])
        return chunk[~drop] if drop.any() else chunk

    def _refuse_summary(self, rows: pd.DataFrame) -> None:
        """A spreadsheet's row of totals would otherwise pass for a sample or a target."""
        for _, column in rows.select_dtypes(exclude="number").items():
            summary = cells.labelled(column, _SUMMARY)
            if 0 < summary.sum() <= min(10, len(summary) / 2):  # More would be a condition's name.
                line = rows.index[summary.argmax()]
                raise InputError(
                    f"{self.path}, line {line}: the row {column[line]!r} seems to sum up the "
                    "others. Delete it, or give it another label if it is data."
                )

    def _parse(self, texts: pd.Series, column: Column, comma: bool) -> np.ndarray:
        if not cells.is_numeric(texts) and self.holds_clock_times(column):
            return cells.clock_seconds(texts, cells.is_iso_date(self.sample(column)[0]))
        return cells.numbers(texts, comma)

    def _numbers(self, texts: pd.Series, column: Column, comma: bool) -> np.ndarray:
        if column.part is not None:
            texts = cells.coordinate(texts, column.part)
        if not cells.is_numeric(texts) and not self.sample(column):  # It began with lost samples.
            comma = comma or cells.shows_decimal_comma(texts.dropna().astype(str)[:HEAD_LINES])
        values = self._parse(texts, column, comma)
        if cells.is_numeric(texts) and not np.isinf(values).any():
            return values
        unread = texts[~np.isfinite(values)].dropna().astype(str).str.strip()
        blank = unread.str.lower().isin(cells.MISSING) | unread.str.match(cells.COMMENT)
        for line, cell in unread[~blank].items():
            raise InputError(
                f"{self.path}, line {line}: {cell[:40]!r} in column {titles([column])} is not a "
                "plain, finite number. Write numbers like -1234.5, with one decimal mark "
                "throughout and no unit or thousands separator."
            )
        return values


def _no_rows(path: Path) -> InputError:
    return InputError(f"{path} has no rows below its header. Export it again.")


def _may_have_words(text: bytes, start: int) -> bool:
    """A quick guess. Each word for a missing value has an N, but for a lone full stop or dash."""
    if text.find(b"N", start) >= 0 or text.find(b"n", start) >= 0:
        return True
    codes = np.frombuffer(text, np.uint8)[start : start + _BYTES_SEEN]
    is_mark, is_digit = (codes == ord(".")) | (codes == ord("-")), codes - ord("0") < 10
    return bool((is_mark[1:-1] & ~is_digit[:-2] & ~is_digit[2:]).any())


def _has_empty_rows(text: bytes, start: int, separator: str) -> bool:
    """Whether any line from `start` on has nothing but separators, spaces and quotation marks."""
    empty = rb'(?!\Z)[ \t"%s]*+(?:[\r\n]|\Z)' % re.escape(separator.encode())
    line_ends = (rb"\n", rb"\r(?!\n)") if b"\r" in text else (rb"\n",)
    below = (re.compile(end + empty).search(text, start) for end in line_ends)
    return bool(re.compile(empty).match(text, start) or any(below))


def _lines(text: bytes, count: int) -> list[bytes]:
    return [line[0] for line in itertools.islice(_LINE.finditer(text), count)]


def open_table(
    path: Path,
    is_header: Callable[[list[Column]], bool],
    wanted: str,
    max_rows: int = MAX_ROWS,
    *,
    names: Sequence[str | int] = (),
    text: bytes | None = None,
) -> Table:
    """Find the header and the separator, below any titles, comments or export details.

    Args:
        path: The file.
        is_header: Whether a line's cells name the columns that the caller needs.
        wanted: Those columns in words, for the error when no line has them.
        max_rows: The size limit.
        names: The user's --columns. If given, they find the header in place of `is_header`.
        text: The file's text, if the caller has already had it from `read_utf8`.
    """
    text = read_utf8(path, max_rows) if text is None else text
    lines = [line.decode(errors="replace") for line in _lines(text, HEAD_LINES)]
    if any(len(line) >= _MAX_LINE or "\0" in line for line in lines):
        raise InputError(f"{path} is not a table in text. Save it as CSV (UTF-8).")
    if not any(line.strip() for line in lines):
        raise InputError(f"{path} is empty. It needs {wanted}.")
    names = [str(name).strip() for name in names]
    if described := bids.describe(path):
        header: Header | None = sidecar_header(lines, *described)
    elif names and all(name.isdecimal() for name in names):
        if min(map(int, names)) < 1:
            raise InputError("--columns counts from 1.")
        header = numbered_header(lines, [int(name) - 1 for name in names])
    elif names:
        header = titled_header(lines, lambda columns: all(called(columns, n) for n in names))
    else:
        header = titled_header(lines, is_header)
    if header is None:
        lack = f"header row with {wanted}"
        if names:
            lack = f"numbers under the columns {', '.join(map(str, names))}, which --columns names"
        raise InputError(f"{path} has no {lack}. It has the line {likely_titles(lines)[:200]!r}.")
    if not any(map(any, header.first_rows)) and len(lines) < HEAD_LINES:
        raise _no_rows(path)
    return Table(path, text, header, max_rows)
