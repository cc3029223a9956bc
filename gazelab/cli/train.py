"""`gazelab train`."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, get_args

import tyro

from gazelab import config, runs
from gazelab.agents.policy import load_policy
from gazelab.agents.settings import LearnerName, TrainSettings, defaults_of
from gazelab.cli import flags
from gazelab.errors import InputError
from gazelab.models.eye.settings import EyeSettings

DESCRIPTION = """Teach the tendon eye to make saccades.

The default learner is model-based. `--config paper-learner` is the paper's soft actor-critic.
`--eye.kind human` trains the human eye, and `--config human` does so as its shipped policy was.

Example: gazelab train --weights.duration 10 --out runs/hasty
"""


@dataclasses.dataclass(frozen=True)
class TrainFlags(flags.RunFlags):
    """Where the run is written."""

    resume: Annotated[bool, tyro.conf.FlagCreatePairsOff] = False
    """Go on with the run in --out, with its own settings. By default, the newest unfinished one."""
    cores: int | None = None
    """How many cores to use. By default, all. The result is the same."""


def main(argv: Sequence[str]) -> None:
    early = flags.early_parser("train")
    early.add_argument("--resume", action="store_true")
    early.add_argument("--out", type=Path)
    early.add_argument("--start-from")
    early.add_argument("--learner")
    known = early.parse_known_args(argv)[0]
    out, stored = known.out, None
    learner = known.learner if known.learner in get_args(LearnerName) else None
    if known.start_from:
        stored = _suited_to(known.start_from, learner)
    elif learner:
        stored = defaults_of(learner)
    if known.resume:
        out = out or _newest_unfinished()
        if runs.command_of(latest := runs.latest_training(out)) == "train":
            stored = config.load(TrainSettings, latest / runs.CONFIG)
    settings, given = flags.parse("train", DESCRIPTION, argv, TrainSettings, TrainFlags, stored)
    if given.cores is not None and given.cores < 1:
        raise InputError(f"--cores must be 1 or more, not {given.cores}.")

    from gazelab.experiments.train.run import run

    out = dataclasses.replace(given, out=out).folder("train")
    summary = run(settings, out, overwrite=given.overwrite, resume=given.resume, cores=given.cores)
    flags.announce(summary, out)


def _suited_to(source: str, learner: LearnerName | None) -> TrainSettings:
    """The settings that go on from a policy, so that the flags are all that changes in its reward.

    They leave out its eye's changes, its noise and its author's own costs. Another `learner` than
    the policy's gets the hyperparameters that suit it.
    """
    theirs = load_policy(source).settings
    return TrainSettings(
        eye=EyeSettings(kind=theirs.eye.kind),
        weights=theirs.weights,
        tension_floor_n=theirs.tension_floor_n,
        scaling=theirs.scaling,
        gaze_range_deg=theirs.gaze_range_deg,
        nearest_goal_deg=theirs.nearest_goal_deg,
        trial_ms=theirs.trial_ms,
        learner=theirs.learner,
        sac=theirs.sac_to_go_on(learner or theirs.learner),
    )


def _newest_unfinished() -> Path:
    began = {}
    for out in runs.DEFAULT_PARENT.glob("*/"):
        latest = runs.latest_training(out)
        if not runs.is_finished(latest) and runs.command_of(latest) == "train":
            began[out] = (latest / runs.CONFIG).stat().st_mtime
    if began:
        return max(began, key=began.__getitem__)
    raise InputError(f"{runs.DEFAULT_PARENT}/ holds no unfinished training. Name one with --out.")
