"""The cells of a table as people and devices write them: numbers, clock times, points, labels."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Final

import numpy as np
import pandas as pd

MISSING = (
    *("", "nan", "-nan", "na", "n/a", "#n/a", "null", "none", ".", "-"),
    *("-nan(ind)", "-1.#ind", "1.#qnan"),  # As C programs on Windows print NaN.
)
SPELLINGS = [*MISSING, *map(str.upper, MISSING), "NaN", "-NaN", "None", "Null"]
"""How programs write those. Any other mix of capitals is read too, but more slowly."""
COMMENT = r"#(?![A-Z/0]+[!?]|N/A)|//|%|```"  # But not a spreadsheet's #DIV/0! or #N/A.
NUMBER = r"[-+]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][-+]?\d+)?"
FLOAT_PRECISION: Final = "legacy"
"""For `pandas.read_csv`. In pandas 2.3 its default parser crashes Python on a cell such as
81e3104049863b72, which it takes for a number with a huge exponent."""

_DECIMAL_COMMA = re.compile(r"[-+]?\d*,\d+([eE][-+]?\d+)?")
_THOUSANDS_COMMA = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_POINT = re.compile(r"[(\[][^,]+(,[^,]+){1,3}[)\]]")
_TIME_OF_DAY = (
    r"(?<![\d:])(?P<hour>\d+):(?P<minute>\d\d?):(?P<second>\d\d?(?:\.\d+)?)(?::(?P<ms>\d{1,3}))?"
    r"(?![\d:.])\s*(?P<half>[aApP](?=[mM]))?"
)


def is_clock_time(cell: str) -> bool:
    """Whether the cell holds a time such as 14:03:59.250, with or without a date."""
    return bool(re.search(r"\d:\d\d?:\d", cell))


def is_value(cell: str) -> bool:
    """Whether the cell could belong to a sample, and so is not a title."""
    cell = cell.strip()
    if cell.lower() in MISSING or re.fullmatch(NUMBER, cell) or point_size(cell):
        return True
    return is_clock_time(cell) and cell[0].isdigit()


def point_size(cell: str) -> int:
    """The number of coordinates in a cell such as "(0.4, 0.7)", or 0 for any other cell."""
    return cell.count(",") + 1 if _POINT.fullmatch(cell.strip()) else 0


def coordinate(cells: pd.Series, part: int) -> pd.Series:
    """One coordinate, as text, of cells such as "(0.4, 0.7)". Other cells stay as they are."""
    pattern = rf"^\s*[(\[](?:[^,]*,){{{part}}}([^,)\]]*)"
    return cells.astype(str).str.extract(pattern, expand=False).fillna(cells.astype(object))


def shows_decimal_comma(cells: Iterable[str]) -> bool:
    """Whether a comma is the decimal mark. 1,234 could be a thousand, so it proves nothing."""
    return any(_DECIMAL_COMMA.fullmatch(c) and not _THOUSANDS_COMMA.fullmatch(c) for c in cells)


def is_numeric(cells: pd.Series) -> bool:
    """Whether the parser has already read every cell as a number or as empty."""
    return cells.dtype.kind in "fiu"


def numbers(cells: pd.Series, decimal_comma: bool) -> np.ndarray:
    """The cells as floats, and NaN where a cell is not a number."""
    if is_numeric(cells):
        return cells.to_numpy(float)
    text = cells.astype(str).str.replace(",", ".") if decimal_comma else cells.astype(str)
    values = _floats(text)
    odd = np.isnan(values)
    text = text[odd].str.normalize("NFKC").str.replace("\N{MINUS SIGN}", "-")
    values[odd] = _floats(text)
    return values


def _floats(text: pd.Series) -> np.ndarray:
    is_safe = ~text.str.contains(r"[eE][-+]?\d{5}")  # See `FLOAT_PRECISION`.
    return pd.to_numeric(text.where(is_safe), errors="coerce").to_numpy(float, copy=True)


def clock_seconds(cells: pd.Series, iso_dates: bool) -> np.ndarray:
    """Seconds from 1970 for ISO 8601 dates and times, or else from midnight.

    Any other way to write the date is ambiguous, and only the time of day is read.
    """
    text = cells.astype(str).str.strip().str.replace(",", ".")
    if iso_dates:
        stamps = pd.to_datetime(text, format="ISO8601", utc=True, errors="coerce")
        return (stamps - pd.Timestamp(0, tz="UTC")).dt.total_seconds().to_numpy(float)
    parts = text.str.extract(_TIME_OF_DAY)
    hour, minute, second, ms = parts.drop(columns="half").astype(float).to_numpy().T
    hour = np.where(parts["half"].isna(), hour, hour % 12 + 12 * parts["half"].isin(["p", "P"]))
    return 3600 * hour + 60 * minute + second + np.nan_to_num(ms) / 1000


def is_iso_date(cell: str) -> bool:
    """Whether the cell is a date and time such as 2024-05-01T10:00:00.250."""
    return bool(re.match(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?!:)", cell))


def labels(cells: pd.Series) -> tuple[np.ndarray, list[str]]:
    """Each cell's index into the distinct labels, and those in lower case. 1.0 becomes "1"."""
    index, distinct = pd.factorize(cells, use_na_sentinel=False)
    plain = (unicodedata.normalize("NFKC", str(label)).strip().lower() for label in distinct)
    texts = (re.sub(r"(?<=\d)[.,]0*$", "", text) for text in plain)
    return index, ["" if text in MISSING else text for text in texts]


def labelled(cells: pd.Series, pattern: str) -> np.ndarray:
    """Which cells match the pattern, once written as `labels` writes them."""
    index, distinct = labels(cells)
    return np.array([bool(re.fullmatch(pattern, label)) for label in distinct], bool)[index]
