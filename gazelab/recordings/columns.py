"""Column titles as people and devices write them, split into a name and a unit."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from gazelab.errors import InputError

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


@dataclass(frozen=True)
class Column:
    """One column of a table.

    Attributes:
        index: Position in the row, from 0.
        title: The header cell as the file has it.
        name: The title without its unit, as lower-case words joined by spaces.
        unit: A known unit's standard spelling, the file's own for any other, or None.
    """

    index: int
    title: str
    name: str
    unit: str | None

    def matches(self, pattern: str) -> re.Match[str] | None:
        """Match the whole name, its words run together, against a regular expression."""
        return re.fullmatch(pattern, self.name.replace(" ", ""))


def _words(text: str) -> list[str]:
    text = text.casefold().replace("°", " deg ").replace("μ", "u")
    return re.findall(r"[^\W_]+", re.sub(r"/\s*(?=s(ec|econd)?2?\b)", " per ", text))


def known_unit(text: str) -> str | None:
    """The standard spelling of a unit such as "°/s" or "rad s^-1", or None."""
    letters = "".join(_words(unicodedata.normalize("NFKC", text)))
    return next((unit for unit, forms in _SPELLINGS.items() if re.fullmatch(forms, letters)), None)


def parse_title(index: int, title: str) -> Column:
    """Split "Gyroscope X (deg/s)", "gyro_x_rad_s" or "Time Ms" into name and unit."""
    text = unicodedata.normalize("NFKC", title).strip()
    bracket = _BRACKETS.search(text)
    if bracket and not bracket[1].isdigit():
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
    """The columns completed by a row of units, or None if the row is not one."""
    cells = [cell.strip() for cell in cells]
    if any(re.match(r"[-+]?[.,]?\d", cell) and "/" not in cell for cell in cells):
        return None
    units = dict(enumerate(map(known_unit, cells)))
    if not any(units.values()) and set(cells) - {""} != {"-"}:
        return None
    return [replace(column, unit=column.unit or units.get(column.index)) for column in columns]


def matching(columns: Iterable[Column], pattern: str) -> list[Column]:
    """The columns whose name matches the pattern; see `Column.matches`."""
    return [column for column in columns if column.matches(pattern)]


def only(columns: Sequence[Column], meaning: str, source: object) -> Column:
    """The one column that holds `meaning`. Picking among several would be a guess."""
    if len(columns) > 1:
        raise InputError(
            f"{source}: the columns {titles(columns)} could each be {meaning}. "
            "Keep one, and delete or rename the others."
        )
    return columns[0]


def titles(columns: Iterable[Column]) -> str:
    """The columns' titles, quoted for a message."""
    return ", ".join(repr(column.title) for column in columns)
