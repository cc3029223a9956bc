"""Make saccades with a trained policy, and write their table, traces and report."""

import dataclasses
import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from gazelab import config, files, gl, runs
from gazelab.agents.policy import Policy, load_policy
from gazelab.envs.saccade import trial
from gazelab.envs.saccade.reward import Reward
from gazelab.envs.saccade.settings import SaccadeSettings
from gazelab.experiments.evaluate import setup, traces
from gazelab.experiments.evaluate.report import report
from gazelab.experiments.evaluate.settings import EvaluateSettings

BLOCK = 256
"""Saccades that are held in memory at a time."""


def run(settings: EvaluateSettings, out: Path, *, overwrite: bool = False) -> dict[str, Any]:
    """Evaluate, and return the run's summary."""
    settings = config.checked(settings)
    policy = load_policy(settings.policy)
    task, targets = setup.task_for(settings, policy), setup.targets_for(settings, policy)
    note = setup.plant_note(task, policy)
    Reward(task)  # refuses a cost term that does not load
    if settings.video:
        gl.check()
    settings = dataclasses.replace(settings, **{name: getattr(task, name) for name in setup.TABLES})

    with runs.start(out, "evaluate", settings, overwrite=overwrite) as folder:
        count, tables = len(targets) * settings.repeats, []
        with traces.writing(folder.path / "traces.h5", count, task.trial_ms + 1) as append:
            for block in _blocks(settings, task, policy, targets):
                append(block)
                tables.append(block.table)
        repeat, target = np.divmod(np.arange(count), len(targets))
        table = {"target": target + 1, "repeat": repeat + 1}
        table |= {name: np.concatenate([part[name] for part in tables]) for name in tables[0]}
        files.write_table(folder.path / "saccades.csv", table)
        if settings.video:
            from gazelab.experiments.evaluate.film import film_traces

            video = folder.path / f"video.{settings.film.format}"
            film_traces(settings, folder.path, video, settings.film)
        figures = report(folder, task, table, traces.read(folder.path / "traces.h5", 500), note)
        return folder.finish({**figures, "same_plant_as_training": not note})


def _blocks(
    settings: EvaluateSettings, task: SaccadeSettings, policy: Policy, targets: np.ndarray
) -> Iterator[trial.Measured]:
    random = np.random.default_rng(settings.seed)
    if settings.from_origin:
        repeated = np.tile(targets, (settings.repeats, 1))
        yield from trial.visit(policy, task, repeated, random, from_origin=True)
        return
    for _ in range(settings.repeats):
        saccades = trial.visit(policy, task, targets, random)
        while block := list(itertools.islice(saccades, BLOCK)):
            yield trial.joined(block)
