"""The outcomes of all cases, looked up by experiment, condition and controller."""

from collections import defaultdict
from typing import Any

import numpy as np

from gazelab.envs.head.trace import Trace
from gazelab.experiments.reproduce_stabilization.plan import Case
from gazelab.experiments.reproduce_stabilization.trials import Outcome

Condition = str | float
BOUND = "linear_bound_deg_s"
"""The name of the linear bound among the figures of the controller `none`."""


class Results:
    """Figures over the seeds.

    Args:
        bounds: For an experiment and a condition, the linear bound of each seed in turn.

    Attributes:
        rows: One for each trial: the content of results.csv.
    """

    def __init__(
        self,
        cases: list[Case],
        outcomes: list[Outcome],
        bounds: dict[tuple[str, Condition], list[float]],
    ) -> None:
        self._outcomes: dict[tuple[str, Condition, str], list[Outcome]] = defaultdict(list)
        self.rows: list[dict[str, Any]] = []
        for case, outcome in zip(cases, outcomes, strict=True):
            earlier = self._outcomes[case.experiment, case.condition, case.controller]
            if case.controller == "none" and (case.experiment, case.condition) in bounds:
                outcome.figures[BOUND] = bounds[case.experiment, case.condition][len(earlier)]
            earlier.append(outcome)
            labels = {
                name: getattr(case, name) for name in ("experiment", "condition", "controller")
            }
            self.rows.append({**labels, "seed": case.settings.seed, **outcome.figures})

    def conditions(self, experiment: str) -> list[Any]:
        return list(dict.fromkeys(key[1] for key in self._outcomes if key[0] == experiment))

    def values(
        self, experiment: str, condition: Condition, controller: str, figure: str = "slip_deg_s"
    ) -> np.ndarray:
        """A figure for each seed; a single NaN if the case was not planned."""
        outcomes = self._outcomes.get((experiment, condition, controller), [])
        return np.array([outcome.figures[figure] for outcome in outcomes] or [np.nan])

    def mean(
        self, experiment: str, condition: Condition, controller: str, figure: str = "slip_deg_s"
    ) -> float:
        return float(self.values(experiment, condition, controller, figure).mean())

    def each_second(self, experiment: str, condition: Condition, controller: str) -> Trace:
        """Each figure in each second, as the mean over seeds. Their trials must be equally long."""
        seconds = [o.each_second for o in self._outcomes[experiment, condition, controller]]
        return {name: np.mean([one[name] for one in seconds], axis=0) for name in seconds[0]}

    def trace(self, experiment: str, condition: Condition, controller: str) -> Trace:
        """The first seed's trace."""
        return self._outcomes[experiment, condition, controller][0].trace
