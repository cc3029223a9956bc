"""The task and the targets that an evaluation's settings stand for."""

import dataclasses

import numpy as np

from gazelab.agents.policy import Policy
from gazelab.envs.saccade import goals, terms
from gazelab.envs.saccade.settings import SaccadeSettings
from gazelab.errors import InputError
from gazelab.experiments.evaluate.settings import MAX_SACCADES, EvaluateSettings
from gazelab.models.eye import build, mechanics

TABLES = ("eye", "noise", "weights", "costs")


def task_for(settings: EvaluateSettings, policy: Policy) -> SaccadeSettings:
    """The policy's own task, with the tables that the settings replace.

    A policy file never makes gazelab run its author's code: a cost term from outside gazelab is
    computed only if the settings name it.
    """
    trained = policy.settings
    costs = {
        name: term
        for name, term in trained.costs.items()
        if term.file is None and term.function == f"{terms.__name__}:{terms.jerk.__name__}"
    }
    given = {name: table for name in TABLES if (table := getattr(settings, name)) is not None}
    return dataclasses.replace(trained, **{"costs": costs, **given})


def plant_note(task: SaccadeSettings, policy: Policy) -> str:
    """A sentence if the eye differs from the one that the policy was trained on, else nothing."""
    changed = mechanics.differences(policy.plant, mechanics.describe(build.bare_model(task.eye)))
    if not changed:
        return ""
    return f"The policy was trained on another plant: this one differs in {', '.join(changed)}."


def targets_for(settings: EvaluateSettings, policy: Policy) -> np.ndarray:
    """Azimuth and elevation, (N, 2), in rad."""
    reach = policy.settings.gaze_range_deg
    if settings.targets is None:
        limit = np.radians(min(25, reach))
        random = np.random.default_rng([settings.seed, 2**32 + 1])
        targets = goals.chained_targets(random, settings.count, limit)
    else:
        from gazelab.recordings.targets import read_targets

        read = read_targets(settings.targets)
        targets = np.column_stack([read.azimuth, read.elevation])
        if len(beyond := np.flatnonzero(np.degrees(np.abs(targets).max(axis=1)) > reach + 1e-6)):
            row = beyond[0]
            azimuth, elevation = np.degrees(targets[row])
            raise InputError(
                f"{read.path}, row {row + 1} (line {read.line[row]}): the eye cannot reach azimuth "
                f"{azimuth:g}°, elevation {elevation:g}°. Keep both within the ±{reach:g}° that "
                "this policy was trained on."
            )
    if len(targets) * settings.repeats > MAX_SACCADES:
        raise InputError(
            f"{len(targets):,} targets × {settings.repeats:,} repeats is over the limit of "
            f"{MAX_SACCADES:,} saccades. Split them into several runs."
        )
    return targets
