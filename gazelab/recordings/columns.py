"""Column titles as people and devices write them, split into a name and a unit."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from gazelab.errors import InputError
from gazelab.recordings.cells import NUMBER

# Each unit's spellings, in lower case and with everything but letters and digits removed.
_SECOND = "(s|sec|second)1?"
_SPELLINGS = {
    "deg/s": f"(deg|degrees|(deg|degrees?)p(er)?){_SECOND}|dps",
    "rad/s": f"(rad|radians|(rad|radians?)p(er)?){_SECOND}",
    "deg": "deg|degrees?|dva",
    "rad": "rad|radians?",
    "s": "s|secs?|seconds?",
    "ms": "ms|msecs?|millis|milliseconds?",
    "us": "us|usecs?|micros|microseconds?",
    "ns": "ns|nsecs?|nanos|nanoseconds?",
    "px": "px|pix|pixels?",
    "g": "m?g",
    "m/s2": "m(per|p)?s(2|s|ec2)",
}
_BRACKETS = re.compile(r"[(\[](.*)[)\]]\s*$")
_INDICES = re.compile(r"(\[\d+\])+$|\(\d+\)$")


@dataclass(frozen=True)
class Column:
    """One column of a table.

    Attributes:
        index: Position in the row, from 0.
        title: The header cell as the file has it.
        name: The title without its unit, as lower-case words joined by spaces.
        unit: A known unit's standard spelling, the file's own for any other, or None.
        part: Which coordinate this is, from 0, if the cells hold points such as "(0.4, 0.7)".
        rate: Samples a second, if a row below the header gives each column its own rate.
    """

    index: int
    title: str
    name: str
    unit: str | None
    part: int | None = None
    rate: float | None = None

    def matches(self, pattern: str) -> re.Match[str] | None:
        """Match the whole name, its words run together, against a regular expression."""
        return re.fullmatch(pattern, self.name.replace(" ", ""))


def _normalized(text: str) -> str:
    """The text with one spelling of each sign. Two others are often typed for the degree sign."""
    return unicodedata.normalize("NFKC", re.sub("[º˚]", "°", text))


def _words(text: str) -> list[str]:
    text = text.casefold().replace("°", " deg ").replace("μ", "u")
    text = re.sub(r"(time|stamp)(?=([mun]s|sec|millis|micros|nanos)$)", r"\1 ", text)
    return re.findall(r"[^\W_]+", re.sub(r"/\s*(?=s(ec|econd)?2?\b)", " per ", text))


def known_unit(text: str) -> str | None:
    """The standard spelling of a unit such as "°/s" or "rad s^-1", or None."""
    letters = "".join(_words(_normalized(text)))
    return next((unit for unit, forms in _SPELLINGS.items() if re.fullmatch(forms, letters)), None)


def parse_title(index: int, title: str) -> Column:
    """Split "Gyroscope X (deg/s)", "gyro_x_rad_s" or "Time Ms" into name and unit."""
    text = _normalized(title).strip()
    bracket = _BRACKETS.search(text)
    if bracket and not _INDICES.search(text):
        unit = known_unit(bracket[1]) or " ".join(_words(bracket[1])) or None
        return Column(index, title.strip(), " ".join(_words(text[: bracket.start()])), unit)
    words = _words(text)
    for length in (4, 3, 2, 1):
        if unit := known_unit("".join(words[-length:])):
            name = words[:-length]
            name = name[:-1] if name[-1:] == ["in"] else name
            return Column(index, title.strip(), " ".join(name), unit)
    return Column(index, title.strip(), " ".join(words), None)


def with_units(columns: Sequence[Column], cells: Sequence[str]) -> list[Column] | None:
    """The columns completed by a row of units or of rates, or None if the row is not one."""
    cells = [cell.strip() for cell in cells]
    filled = {i: re.fullmatch(rf"({NUMBER}) ?(Hz|s)", cell) for i, cell in enumerate(cells) if cell}
    if filled and all(filled.values()):  # Delsys gives each column's rate, and then its period.
        rates = {i: float(m[1].replace(",", ".")) for i, m in filled.items() if m and m[2] == "Hz"}
        return [replace(column, rate=rates.get(column.index, column.rate)) for column in columns]
    if any(re.match(r"[-+]?[.,]?\d", cell) and "/" not in cell for cell in cells):
        return None
    units = dict(enumerate(map(known_unit, cells)))
    if not any(units.values()) and set(cells) - {""} != {"-"}:
        return None
    lengths = {
        i: re.fullmatch(r"[(\[]?([cm]?m)[)\]]?", cell.lower()) for i, cell in enumerate(cells)
    }
    units |= {index: length[1] for index, length in lengths.items() if length}
    return [replace(column, unit=column.unit or units.get(column.index)) for column in columns]


def matching(columns: Iterable[Column], pattern: str) -> list[Column]:
    """The columns whose name matches the pattern; see `Column.matches`."""
    return [column for column in columns if column.matches(pattern)]


def called(columns: Iterable[Column], name: str | int) -> list[Column]:
    """The columns that a user means by a number that counts from 1, or by a title."""
    name, columns = str(name).strip(), list(columns)
    wanted = parse_title(0, name)
    by_name = [c for c in columns if c.name == wanted.name and c.name]
    return (
        [c for c in columns if name.isdecimal() and c.index + 1 == int(name)]
        or [c for c in columns if c.title.casefold() == name.casefold()]
        or [c for c in by_name if c.unit == wanted.unit]
        or [c for c in by_name if wanted.unit is None]
    )


def only(columns: Sequence[Column], meaning: str, source: object, remedy: str) -> Column:
    """The one column that holds `meaning`. Picking among several would be a guess."""
    if len(columns) > 1:
        raise InputError(
            f"{source}: the columns {titles(columns)} could each be {meaning}. {remedy}"
        )
    return columns[0]


def titles(columns: Iterable[Column]) -> str:
    """The columns' titles, quoted for a message. A column with no title gives its number."""
    return ", ".join(repr(column.title or column.index + 1) for column in columns)
