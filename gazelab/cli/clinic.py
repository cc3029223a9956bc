"""`gazelab clinic`."""

import dataclasses
from collections.abc import Sequence
from typing import Annotated

import tyro

from gazelab import config
from gazelab.cli import flags
from gazelab.errors import InputError
from gazelab.experiments.clinic.settings import ClinicSettings
from gazelab.models.eye.settings import MUSCLES

DESCRIPTION = """Weaken or operate on the right eye's muscles, and chart the squint.

The muscles are LR MR SR IR SO IO. This is a research and teaching model, not for planning a
patient's surgery.

Example: gazelab clinic --weaken LR=0.8 --recess MR=5 --resect LR=6 --out runs/sixth-nerve
"""
Repeatable = tyro.conf.UseAppendAction[tuple[tuple[str, ...], ...]]


@dataclasses.dataclass(frozen=True)
class ClinicFlags(flags.RunFlags):
    """The changes to the right eye, each repeatable, and where the run is written."""

    weaken: Annotated[Repeatable, tyro.conf.arg(metavar="MUSCLE=FRACTION")] = ()
    """The share of its tension that a muscle loses: LR=0.8 multiplies it by 0.2."""
    recess: Annotated[Repeatable, tyro.conf.arg(metavar="MUSCLE=MM")] = ()
    """Move a muscle's insertion back, by up to 12 mm."""
    resect: Annotated[Repeatable, tyro.conf.arg(metavar="MUSCLE=MM")] = ()
    """Shorten a muscle's tendon, by up to 12 mm."""


def main(argv: Sequence[str]) -> None:
    settings, given = flags.parse("clinic", DESCRIPTION, argv, ClinicSettings, ClinicFlags)
    for flag, key, example in (
        ("weaken", "weaken", "LR=0.8"),
        ("recess", "recess_mm", "MR=5"),
        ("resect", "resect_mm", "LR=6"),
    ):
        pairs = [pair for group in getattr(given, flag) for pair in group or [""]]
        amounts = _amounts(flag, pairs, example)
        settings = config.updated(settings, {"eye": {key: amounts}}, f"--{flag}")
    from gazelab.experiments.clinic.run import run

    out = given.folder("clinic")
    flags.announce(run(settings, out, overwrite=given.overwrite), out)


def _amounts(flag: str, pairs: Sequence[str], example: str) -> dict[str, float]:
    amounts = {}
    for pair in pairs:
        name, _, amount = pair.partition("=")
        muscle = name.strip().upper()
        if muscle in amounts:
            raise InputError(f"--{flag} names {muscle} twice. Give each muscle one amount.")
        try:
            amounts[muscle] = float(amount)
        except ValueError as error:
            raise InputError(
                f"--{flag} {pair!r} is not a muscle and a number. Write it as --{flag} {example}."
            ) from error
        if muscle not in MUSCLES:
            raise InputError(f"--{flag}: {name!r} is no muscle. Use one of {', '.join(MUSCLES)}.")
    return amounts
