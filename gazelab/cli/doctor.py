"""`gazelab doctor`."""

import argparse
from collections.abc import Sequence
from importlib.util import find_spec

from gazelab import gl, runs

DESCRIPTION = "Show the libraries' versions, the GL backend and renderer, and what to install."
EXTRAS = {"compare": ("pymovements", "gazelab compare"), "cluster": ("distributed", "--scheduler")}


def main(argv: Sequence[str]) -> None:
    example = "Example: MUJOCO_GL=osmesa gazelab doctor"
    argparse.ArgumentParser("gazelab doctor", None, DESCRIPTION, example).parse_args(argv)
    rows = runs.versions()
    for extra, (module, use) in EXTRAS.items():
        advice = f'missing. For {use}, run in the checkout: pip install ".[{extra}]"'
        rows[module] = "installed" if find_spec(module) else advice
    rows["GL backend"] = gl.backend()
    for name, value in rows.items():
        print(f"{name:<12} {value}")
    print(f"{'GL renderer':<12} {gl.check()}")
