"""Each finding of the paper as a test on our figures. It is reproduced if every seed passes."""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from gazelab.experiments.saccade_criteria import Figures
from gazelab.reporting.tables import Number, beside_people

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
    human_range: tuple[float, float] | None = None
    """The report flags a mean outside it."""
    otherwise: str = ""
    """Why ours differs, shown where it does."""

    def row(self, results: Results) -> dict[str, Any]:
        values = self._values(results)
        bounds = [
            f"{sign} {x:g}" for sign, x in ((">", self.low), ("<", self.high)) if np.isfinite(x)
        ]
        ran_away, passed = self._ran_away(results), self._passed(values)
        return {
            "Paper": f"{self.source}: {self.claim}",
            "Measure": self.measure,
            "Ours": "ran away" if ran_away else mean_sd(values, self.human_range),
            "Test": " and ".join(bounds),
            "Human": self.human,
            "Reproduced": bool(passed.all()) and not ran_away,
        }

    def reason(self, results: Results) -> str:
        """Why it was not reproduced."""
        passed = self._passed(self._values(results))
        reason = self.otherwise or f"Seeds that pass its test: {passed.sum()} of {len(passed)}."
        if self._ran_away(results):
            reason = "One seed's eye ran away, as its training was too short. Raise its episodes."
        return f"{self.source}, {self.claim}. {reason}"

    def _values(self, results: Results) -> np.ndarray:
        values = np.array([self.value(figures) for figures in results[self.training]])
        if self.against:
            values /= [self.value(figures) for figures in results[self.against]]
        return values

    def _passed(self, values: np.ndarray) -> np.ndarray:
        return (self.low < values) & (values < self.high)

    def _ran_away(self, results: Results) -> bool:
        seeds = [*results[self.training], *(results[self.against] if self.against else [])]
        return any(figures.get("ran_away") for figures in seeds)


def mean_sd(
    values: Sequence[float] | np.ndarray, human_range: tuple[float, float] | None = None
) -> Number:
    """The mean and, of several, the SD. It is missing if any value is, and flagged if not human."""
    spread = float(np.std(values, ddof=1)) if len(values) > 1 else None
    mean = beside_people(float(np.mean(values)), *(human_range or (-np.inf, np.inf)))
    return dataclasses.replace(mean, spread=spread)
