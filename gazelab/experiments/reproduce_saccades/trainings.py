"""The trainings that the reproduction needs. Finished ones are reused, and others resumed."""

import dataclasses
from pathlib import Path
from typing import Any

from gazelab import config, jobs, runs
from gazelab.agents.policy import Policy, load_policy
from gazelab.agents.settings import TrainSettings
from gazelab.experiments.reproduce_saccades.settings import SaccadeReproductionSettings

VARIANTS = (
    *("duration-10", "energy-high", "energy-zero", "tension-high"),
    *("multiplicative-noise", "duration-zero", "additive-noise", "wide-range"),
)
"""Presets in `gazelab.configs`."""


@dataclasses.dataclass(frozen=True)
class Training:
    job: jobs.Job

    @property
    def settings(self) -> TrainSettings:
        return self.job.settings

    @property
    def folder(self) -> Path:
        return self.job.result

    @property
    def figures(self) -> dict[str, Any]:
        summary = runs.read_summary(self.folder)
        return {name: float("nan") if value is None else value for name, value in summary.items()}

    @property
    def policy(self) -> Policy:
        return load_policy(self.folder)


Plan = dict[str, list[Training]]
"""By name: `default`, `reference`, `paper` and each of `VARIANTS`."""


def plan(settings: SaccadeReproductionSettings, parent: Path) -> Plan:
    seeds = range(settings.seed, settings.seed + settings.seeds)

    def training(preset: str | None, episodes: int, seed: int) -> Training:
        base = (
            config.load(TrainSettings, config.PRESETS / f"{preset}.toml")
            if preset
            else TrainSettings()
        )
        name = f"{preset or 'default'}-{episodes}-seed-{seed}-{{key}}"
        chosen = dataclasses.replace(base, episodes=episodes, seed=seed)
        return Training(jobs.Job(_train, chosen, parent, name))

    return {
        "default": [training(None, settings.episodes, seed) for seed in seeds],
        "paper": [training("paper-learner", n, settings.seed) for n in settings.paper_episodes],
        "reference": [training(None, settings.variant_episodes, seed) for seed in seeds],
        **{v: [training(v, settings.variant_episodes, seed) for seed in seeds] for v in VARIANTS},
    }


def _train(settings: TrainSettings, out: Path) -> None:
    from gazelab.experiments.train.run import run

    run(settings, out, resume=True, cores=1)
