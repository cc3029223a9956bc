"""`gazelab reproduce`."""

import importlib
from collections.abc import Sequence

from gazelab.errors import InputError

PAPERS = ("saccades", "stabilization")
USAGE = f"""usage: gazelab reproduce {"|".join(PAPERS)} [--quick] [flags]

Repeat a paper's experiments, and set our figures beside its own.

Example: gazelab reproduce saccades --quick

`gazelab reproduce saccades --help` and `gazelab reproduce stabilization --help` list the flags."""


def main(argv: Sequence[str]) -> None:
    paper, *flags = argv or ["--help"]
    if paper in ("-h", "--help"):
        print(USAGE)
    elif paper in PAPERS:
        importlib.import_module(f"gazelab.cli.reproduce_{paper}").main(flags)
    else:
        raise InputError(f"Name what to reproduce first: {' or '.join(PAPERS)}. Found {paper!r}.")
