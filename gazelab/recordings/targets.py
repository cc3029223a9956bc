"""The list of gaze targets that `gazelab evaluate --targets` visits."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gazelab.errors import InputError
from gazelab.recordings.columns import Column, matching, only
from gazelab.recordings.table import open_table

MAX_TARGETS = 100_000

_NAMES = {"azimuth": "(target)?(azimuth|az)", "elevation": "(target)?(elevation|el)"}
_RADIANS_PER = {"deg": np.pi / 180, "rad": 1.0}


@dataclass(frozen=True)
class Targets:
    """Gaze targets in the order of the file.

    Attributes:
        path: The file.
        azimuth: (N,) rad, positive to the right.
        elevation: (N,) rad, positive up.
        line: (N,) each target's line in the file, for messages.
    """

    path: Path
    azimuth: np.ndarray
    elevation: np.ndarray
    line: np.ndarray


def _is_header(columns: list[Column]) -> bool:
    return all(matching(columns, pattern) for pattern in _NAMES.values())


def read_targets(path: str | Path) -> Targets:
    """Read a list of targets.

    Args:
        path: A table with the columns `azimuth_deg` and `elevation_deg`, or the same in `_rad`.
    """
    path = Path(path)
    table = open_table(path, _is_header, "the columns azimuth_deg and elevation_deg", MAX_TARGETS)
    columns = []
    for name, pattern in _NAMES.items():
        remedy = "Keep one, and delete or rename the others."
        column = only(matching(table.columns, pattern), f"the {name}", path, remedy)
        if column.unit not in _RADIANS_PER:
            raise InputError(
                f"{path}: column {column.title!r} does not say whether it is in degrees or "
                f"radians. Name it {name}_deg or {name}_rad."
            )
        columns.append(column)
    rows = table.read(columns)
    if len(missing := np.argwhere(np.isnan(rows.values))):
        row, index = missing[0]
        raise InputError(
            f"{path}, line {rows.line[row]}: column {columns[index].title!r} has no number. "
            "Fill it in or delete the row."
        )
    azimuth, elevation = (rows.values * [_RADIANS_PER[str(c.unit)] for c in columns]).T
    return Targets(path, azimuth, elevation, rows.line)
