"""The trainings that the reproduction needs. Finished ones are reused, and others resumed."""

import dataclasses
from concurrent.futures import as_completed
from pathlib import Path
from typing import Any

from tqdm import tqdm

from gazelab import config, runs
from gazelab.agents.policy import Policy, load_policy
from gazelab.agents.settings import TrainSettings
from gazelab.experiments.reproduce_saccades.settings import ReproduceSettings
from gazelab.experiments.sweep.executors import open_executor

VARIANTS = (
    *("duration-10", "energy-high", "energy-zero", "tension-high"),
    *("multiplicative-noise", "duration-zero", "additive-noise", "wide-range"),
)
"""Presets in `gazelab.configs`."""


@dataclasses.dataclass(frozen=True)
class Training:
    settings: TrainSettings
    folder: Path

    @property
    def figures(self) -> dict[str, Any]:
        summary = runs.read_summary(self.folder)
        return {name: float("nan") if value is None else value for name, value in summary.items()}

    @property
    def policy(self) -> Policy:
        return load_policy(self.folder)


Plan = dict[str, list[Training]]
"""By name: `default`, `reference`, `paper` and each of `VARIANTS`."""


def plan(settings: ReproduceSettings, parent: Path) -> Plan:
    seeds = range(settings.seed, settings.seed + settings.seeds)

    def training(preset: str | None, episodes: int, seed: int) -> Training:
        base = (
            config.load(TrainSettings, config.PRESETS / f"{preset}.toml")
            if preset
            else TrainSettings()
        )
        folder = parent / f"{preset or 'default'}-{episodes}-seed-{seed}"
        return Training(dataclasses.replace(base, episodes=episodes, seed=seed), folder)

    return {
        "default": [training(None, settings.episodes, seed) for seed in seeds],
        "paper": [training("paper-learner", n, settings.seed) for n in settings.paper_episodes],
        "reference": [training(None, settings.variant_episodes, seed) for seed in seeds],
        **{v: [training(v, settings.variant_episodes, seed) for seed in seeds] for v in VARIANTS},
    }


def complete(trainings: Plan, workers: int | None) -> None:
    """Finish every training, each on one core."""
    distinct = {t.folder: t for group in trainings.values() for t in group}.values()
    with open_executor(None, workers) as pool:
        pending = [pool.submit(_train, training) for training in distinct]
        for done in tqdm(
            as_completed(pending), total=len(pending), unit=" trainings", disable=None
        ):
            done.result()


def _train(training: Training) -> None:
    from gazelab.experiments.train.run import run

    run(training.settings, training.folder, resume=True, cores=1)
