"""Changes to the eye. What is left unset keeps the value in the MJCF."""

import dataclasses
from pathlib import Path
from typing import Annotated, Literal, get_args

from annotated_types import Interval

from gazelab.config import Fraction

Muscle = Literal["LR", "MR", "SR", "IR", "SO", "IO"]
MUSCLES: tuple[Muscle, ...] = get_args(Muscle)

Coordinate = Annotated[float, Interval(ge=-1000, le=1000)]
Point = tuple[Coordinate, Coordinate, Coordinate]
Millimetres = Annotated[float, Interval(ge=0, le=12)]


@dataclasses.dataclass(frozen=True)
class EyeSettings:
    """The plant. What is left unset keeps the value in the MJCF."""

    mjcf: Path | None = None
    """Your own eye, with the element names of models/eye/eye.xml."""
    tendon_stiffness_n_m: Annotated[float, Interval(ge=0.1, le=1e4)] | None = None
    """In N/m. The stock eye has 18."""
    orbit_stiffness_nm_rad: Annotated[float, Interval(gt=0, le=100)] | None = None
    """In N m/rad. The stock eye has 0.003."""
    damping_nms_rad: Annotated[float, Interval(gt=0, le=100)] | None = None
    """In N m s/rad. The stock eye has 0.00123."""
    pretension_n: Annotated[float, Interval(gt=0, le=100)] | None = None
    """The mean tension at rest. The stock eye has 0.15."""
    substeps: Annotated[int, Interval(ge=1, le=20)] = 1
    """Physics steps a millisecond."""
    spindle_mm: dict[Muscle, Point] = dataclasses.field(default_factory=dict)
    """Positions from the globe's centre: x forward, y left, z up."""
    pulley_mm: dict[Muscle, Point] = dataclasses.field(default_factory=dict)
    insertion_mm: dict[Muscle, Point] = dataclasses.field(default_factory=dict)
    """Projected onto the globe."""
    weaken: dict[Muscle, Fraction] = dataclasses.field(default_factory=dict)
    """The share of its tension that a muscle loses."""
    recess_mm: dict[Muscle, Millimetres] = dataclasses.field(default_factory=dict)
    """How far an insertion is moved back along the muscle's path."""
    resect_mm: dict[Muscle, Millimetres] = dataclasses.field(default_factory=dict)
    """How much a tendon is shortened."""
