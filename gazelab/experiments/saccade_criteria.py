"""What a default training should reach, beside the paper's finding and the human norm."""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from operator import itemgetter
from typing import Any

import numpy as np

from gazelab.analysis.listing import HUMAN_PLANE_SD_DEG
from gazelab.analysis.main_sequence import (
    HUMAN_PEAK_DEG_S,
    human_duration_range_ms,
    human_peak_range_deg_s,
)
from gazelab.experiments.saccade_laws import AMPLITUDES_DEG

Figures = Mapping[str, float]


@dataclasses.dataclass(frozen=True)
class Criterion:
    """A figure, the range in which it meets its target, and what the paper and people have."""

    name: str
    value: Callable[[Figures], float]
    low: float = -np.inf
    high: float = np.inf
    paper: str = "–"
    human: str = "–"
    human_range: tuple[float, float] = (-np.inf, np.inf)
    """A report flags a value outside it."""

    @property
    def text(self) -> str:
        if np.isinf(self.low):
            return f"≤ {self.high:g}"
        return f"≥ {self.low:g}" if np.isinf(self.high) else f"{self.low:.0f} to {self.high:.0f}"

    def met(self, figures: Figures) -> bool:
        return bool(self.low <= self.value(figures) <= self.high)


def _duration(at: int) -> Criterion:
    people = human_duration_range_ms(at)
    name, value = f"Median duration at {at}° (ms)", itemgetter(f"duration_{at}deg_ms")
    return Criterion(name, value, *people, "grows with amplitude", f"{np.mean(people):g}", people)


def _peak(at: int, low: float, high: float) -> Criterion:
    name, human = f"Median peak speed at {at}° (°/s)", "{} ± {}".format(*HUMAN_PEAK_DEG_S[at])
    value = itemgetter(f"peak_{at}deg_deg_s")
    return Criterion(name, value, low, high, "levels off", human, human_peak_range_deg_s(at))


def _antagonists(pair: str, direction: str) -> Criterion:
    name, key = f"{pair} correlation, {direction}", f"correlation_{pair.lower().replace('-', '_')}"
    return Criterion(
        name, itemgetter(key), high=-0.9, paper="mostly -1 to -0.9", human="reciprocal"
    )


CRITERIA = (
    Criterion("Error at the end: mean (°)", itemgetter("mean_error_deg"), high=0.2),
    Criterion("Error at the end: 95th percentile (°)", itemgetter("p95_error_deg"), high=0.5),
    Criterion("Error at 400 ms: mean (°)", itemgetter("mean_error_400ms_deg"), high=0.2),
    Criterion("Error at 400 ms: 95th percentile (°)", itemgetter("p95_error_400ms_deg"), high=0.5),
    Criterion("Ends promptly (%)", lambda f: 100 * f["clean_fraction"], low=99),
    *map(_duration, AMPLITUDES_DEG),
    _peak(5, 180, 330),
    _peak(15, 300, 500),
    _peak(30, 400, 620),
    Criterion(
        "Time to peak / duration: at 30° minus at 5°",
        lambda f: f["time_to_peak_share_30deg"] - f["time_to_peak_share_5deg"],
        high=0,
        human="0.45 up to 10°, 0.20 from 50°",
    ),
    Criterion(
        "Torsion SD about Listing's plane (°)",
        itemgetter("listing_fitted_sd_deg"),
        high=1.0,
        paper="2.58 (raw, ±44°)",
        human="about 1",
        human_range=HUMAN_PLANE_SD_DEG,
    ),
    Criterion(
        "Torsion SD at a target: mean over the grid (°)",
        itemgetter("donders_sd_deg"),
        high=0.45,
        paper="0.92 (one target)",
    ),
    Criterion(
        "Cross-coupling R²",
        itemgetter("cross_coupling_r2"),
        low=0.98,
        paper="close to the cosine",
        human="nearly straight",
    ),
    _antagonists("LR-MR", "horizontal"),
    _antagonists("SR-IR", "vertical"),
    _antagonists("SO-IO", "vertical"),
)


def scorecard(
    columns: Mapping[str, Figures], criteria: Sequence[Criterion] = CRITERIA
) -> list[dict[str, Any]]:
    """A row for each target and a column for each named policy. All must meet the target."""
    return [
        {
            "": target.name,
            **{
                name: "ran away" if figures.get("ran_away") else target.value(figures)
                for name, figures in columns.items()
            },
            "Target": target.text,
            "Met": all(map(target.met, columns.values())),
            "Paper": target.paper,
            "Human": target.human,
        }
        for target in criteria
    ]
