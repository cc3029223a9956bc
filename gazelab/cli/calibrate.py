"""`gazelab calibrate`."""

from collections.abc import Sequence

from gazelab.cli import flags
from gazelab.experiments.calibrate.settings import CalibrateSettings

DESCRIPTION = """Try the calibration on a simulated head, and write the measured description.

Example: gazelab calibrate --head my_head/head.toml --faults.delay-error 0.5 --out runs/calibrated
"""


def main(argv: Sequence[str]) -> None:
    settings, given = flags.parse("calibrate", DESCRIPTION, argv, CalibrateSettings, flags.RunFlags)
    from gazelab.experiments.calibrate.run import run

    out = given.folder("calibrate")
    summary = run(settings, out, overwrite=given.overwrite)
    width = max(len(row["name"]) for row in summary["numbers"])
    print(f"{'':{width}}   Stated Measured")
    for row in summary["numbers"]:
        print(f"{row['name']:{width}} {row['stated']:8.4g} {row['measured']:8.4g}")
    print(f"{summary['verdict']}\nDescription: {out / 'head.toml'}")
