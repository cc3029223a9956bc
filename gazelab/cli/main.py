"""The `gazelab` entry point. It imports only the chosen command."""

import atexit
import contextlib
import gc
import importlib
import io
import logging
import sys
from collections.abc import Iterator, Sequence

from gazelab import caches, gl
from gazelab.cli import until_exit
from gazelab.errors import InputError

COMMANDS = {
    "demo": "Film an eye, the virtual subject and two robots, under one report",
    "train": "Teach the tendon eye to make saccades",
    "evaluate": "Make saccades with a trained policy, and measure them",
    "stabilize": "Steady a head's camera on a moving rig",
    "record": "Film a finished run",
    "view": "Watch and steer a model in the MuJoCo viewer",
    "reproduce": "Repeat a paper's experiments, and set our figures beside its own",
    "compare": "Set eye-tracker recordings beside the model",
    "exam": "Examine a virtual subject's eye movements, with any stimulus or lesion",
    "clinic": "Weaken or operate on an eye's muscles, and chart the squint",
    "spectacles": "Adapt the VOR to magnifying lenses, and measure its gain in the dark",
    "describe": "Write a head description from a robot's MJCF or URDF",
    "calibrate": "Measure a simulated head's drives and delays, as on a robot",
    "sweep": "Run a grid of settings and seeds",
    "doctor": "Check the installation",
}
USAGE = "\n".join(
    [
        "usage: gazelab COMMAND [flags]\n",
        "How eyes move and hold still: learned saccades and gaze stabilization in MuJoCo.\n",
        *(f"  {name:<10} {summary}" for name, summary in COMMANDS.items()),
        "\nExample: gazelab demo --out runs/demo",
        "`gazelab COMMAND --help` lists a command's flags.",
    ]
)

GC_THRESHOLD = 50_000
"""Imports and numba make many objects that last. Python's default looks them over far too often."""


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command. The status is 2 for bad input and 130 after Ctrl-C."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # It may not be able to show ° or a file's name.
        sys.stdout.reconfigure(errors="backslashreplace")
    name, *flags = (sys.argv[1:] if argv is None else argv) or ["--help"]
    if name in ("-h", "--help"):
        print(USAGE)
        return 0
    caches.avoid_unwritable_home()
    gc.set_threshold(GC_THRESHOLD)
    atexit.register(gc.freeze)  # Python would otherwise look them all over again as it ends.
    try:
        if name not in COMMANDS:
            raise InputError(f"unknown command {name!r}. Commands: {', '.join(COMMANDS)}.")
        gl.check_variable()
        with contextlib.ExitStack() as stack:
            until_exit.set(stack)
            stack.enter_context(_showing_notices())
            importlib.import_module(f"gazelab.cli.{name}").main(flags)
    except (InputError, OSError) as error:
        print(f"gazelab: error: {error}", file=sys.stderr)
        return 2
    except ModuleNotFoundError as error:
        print(
            f"gazelab: error: this needs {error.name}, which is not installed. A robot's small "
            "install has no commands: run `pip install .` for all of gazelab.",
            file=sys.stderr,
        )
        return 2
    except KeyboardInterrupt as interrupt:
        print(f"gazelab: interrupted. {interrupt}".rstrip(), file=sys.stderr)
        return 130
    return 0


@contextlib.contextmanager
def _showing_notices() -> Iterator[None]:
    """Print what the package logs, such as why it waits."""
    log, handler = logging.getLogger("gazelab"), logging.StreamHandler()
    handler.setFormatter(logging.Formatter("gazelab: %(message)s"))
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    log.propagate = False  # dm_control gives the root logger a handler of its own.
    try:
        yield
    finally:
        log.setLevel(logging.NOTSET)
        log.removeHandler(handler)
        log.propagate = True
