"""The reward of Eq. 5: minus a weighted sum of named costs, taken at the saccade's end."""

import dataclasses
import importlib
import runpy
from collections.abc import Callable
from typing import Any

import numpy as np

from gazelab import pulse_step, rotations
from gazelab.envs.saccade.saccades import Saccade, Saccades
from gazelab.envs.saccade.settings import CostTerm, SaccadeSettings
from gazelab.errors import InputError

DISCOUNT_RATE = 0.6
"""β of Eq. 7, in 1/s."""
FLOOR_WEIGHT = 4.0
"""The floor's weight over λ_F: well over 1, so that no tension is saved by going under it."""


def duration_cost(duration: Any) -> Any:
    """Eq. 7, for a duration in s."""
    return 1 - 1 / (1 + DISCOUNT_RATE * duration)


def floor_cost(at_end: Any, settled: Any, floor: float) -> Any:
    """How far the tendons fall short of the floor on fixation tension, in N. Takes tensors too.

    `settled` holds the signed tensions, (..., 6), of the fixation. The shortfall `at_end` of the
    saccade is charged just enough that Eq. 9 gains nothing by it.
    """
    shortfalls = (floor - settled).clip(min=0) + (floor - at_end).clip(min=0) / FLOOR_WEIGHT
    return shortfalls.sum(-1)


def cost_weights(settings: SaccadeSettings) -> dict[str, float]:
    weights = dataclasses.asdict(settings.weights)
    weights["floor"] = FLOOR_WEIGHT * settings.weights.tension if settings.tension_floor_n else 0.0
    return weights | {name: term.weight for name, term in settings.costs.items()}


class Reward:
    """The paper's four costs, the floor on fixation tension, and the user's own costs."""

    def __init__(self, settings: SaccadeSettings) -> None:
        self.weights = cost_weights(settings)
        self._floor = settings.tension_floor_n
        self._functions = {name: _imported(name, term) for name, term in settings.costs.items()}

    def costs(self, saccades: Saccades, goal: np.ndarray) -> dict[str, np.ndarray]:
        """Each unweighted cost, (N,). Energy is that of the intended, noise-free commands."""
        error = rotations.gaze_angles(saccades.quat[saccades.ending]) - goal
        costs = {
            "accuracy": np.sum(error**2, axis=-1),
            "duration": duration_cost(saccades.duration),
            "energy": pulse_step.energy(saccades.pulses, saccades.duration),
            "tension": saccades.tension(saccades.ending).sum(axis=-1),
            "floor": floor_cost(
                saccades.signed_tension(saccades.ending), saccades.settled_tension, self._floor
            ),
        }
        for name, function in self._functions.items():
            costs[name] = _applied(name, function, saccades)
        return costs

    def total(self, costs: dict[str, np.ndarray]) -> np.ndarray:
        return -np.sum([self.weights[name] * cost for name, cost in costs.items()], axis=0)


def _imported(name: str, term: CostTerm) -> Callable[[Saccade], float]:
    module, _, function = term.function.rpartition(":")
    if not (module or term.file):
        raise InputError(f"costs.{name} needs a file, or a function written as module:name.")
    try:
        found = (
            runpy.run_path(str(term.file)) if term.file else vars(importlib.import_module(module))
        )
    except Exception as error:  # the user's code may raise anything
        raise InputError(f"costs.{name}: cannot load {term.file or module}: {error!r}.") from error
    if not callable(found.get(function)):
        raise InputError(f"costs.{name}: {term.file or module} has no function {function!r}.")
    return found[function]


def _applied(name: str, function: Callable[[Saccade], float], saccades: Saccades) -> np.ndarray:
    try:
        values = np.array([float(function(saccades[i])) for i in range(len(saccades))])
    except Exception as error:  # the user's code may raise anything
        raise InputError(f"costs.{name} must return one number, but raised {error!r}.") from error
    if not np.isfinite(values).all():
        raise InputError(f"costs.{name} returned NaN or an infinity. It must return a number.")
    return values
