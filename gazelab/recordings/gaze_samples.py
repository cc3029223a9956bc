"""What the readers of ASC files and of tables both return."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class GazeSamples:
    """A file's samples, in the order of the file.

    Attributes:
        time: (N,) s from the first sample. It may step back, or start again.
        eyes: Azimuth and elevation (N, 2) in rad, NaN where lost, for "left", "right" or "".
        notes: How the file was read, in sentences.
        doubts: Sentences on what the user should check.
    """

    time: np.ndarray
    eyes: dict[str, np.ndarray]
    notes: tuple[str, ...]
    doubts: tuple[str, ...]
