"""Each finding of the paper as a test on our figures. It is reproduced if every seed passes."""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from gazelab.reporting.page import format_cell

Figures = Mapping[str, float]
Results = Mapping[str, Sequence[Figures]]
"""Each seed's figures, by the name of the training."""


@dataclasses.dataclass(frozen=True)
class Finding:
    source: str
    claim: str
    measure: str
    training: str
    value: Callable[[Figures], float]
    low: float = -np.inf
    high: float = np.inf
    against: str | None = None
    """If given, the value is divided by that of this training with the same seed."""
    human: str = "–"
    otherwise: str = ""
    """Why ours differs, shown where it does."""

    def row(self, results: Results) -> dict[str, Any]:
        values = np.array([self.value(figures) for figures in results[self.training]])
        if self.against:
            values /= [self.value(figures) for figures in results[self.against]]
        bounds = [
            f"{sign} {x:g}" for sign, x in ((">", self.low), ("<", self.high)) if np.isfinite(x)
        ]
        return {
            "Paper": f"{self.source}: {self.claim}",
            "Measure": self.measure,
            "Ours": mean_sd(values),
            "Test": " and ".join(bounds),
            "Human": self.human,
            "Reproduced": bool(np.all((self.low < values) & (values < self.high))),
        }


def mean_sd(values: Sequence[float] | np.ndarray) -> str:
    spread = f" ± {np.std(values, ddof=1):.2g}" if len(values) > 1 else ""
    return f"{format_cell(np.mean(values))}{spread}"
