"""Short trials on each rig and head, pinned so that a change of behaviour is never an accident.

After a deliberate change, write that case again: python tests/golden/test_golden_traces.py CASE
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from gazelab import config
from gazelab.experiments.stabilize.run import run
from gazelab.experiments.stabilize.settings import StabilizeSettings

HERE = Path(__file__).parent
PAN_TILT = HERE.parents[1] / "examples" / "pan_tilt.toml"
TENDONS = {"head": "biomimetic", "sensors": "modern"}
SHORT_WALK = {"rig": "walk", "walk": {"steps": 3}}
EVERY_FAULT = {
    "passing": ["black-frames", "target-leaves", "frozen-imu", "sudden-stop"],
    "start_s": 1.5,
    "duration_s": 0.6,
    "dropped_frames": 0.2,
    "backlash_deg": 0.3,
    "delay_jitter_ms": 5,
    "delay_error": 0.1,
    "joint_limit_deg": 12,
}
CASES = {
    "platform-icub": {"schedule": "random", "target_motion": "vertical"},
    "torso-icub": {"rig": "torso", "faults": EVERY_FAULT},
    "walk-icub": {**SHORT_WALK, "target_motion": "jumping"},
    "replay-icub": {"motion": "sway.csv", "forward": "x", "sensors": "modern"},
    "platform-biomimetic": {**TENDONS, "spectacles": 2, "reflexes": ["vor", "okr"]},
    "torso-biomimetic": {**TENDONS, "rig": "torso", "target_motion": "jumping"},
    "walk-biomimetic": {**TENDONS, **SHORT_WALK, "target_motion": "jumping"},
    "platform-pan-tilt": {"head": PAN_TILT, "controller": "jacobian_lead"},
    "torso-pan-tilt": {"head": PAN_TILT, "rig": "torso", "target_motion": "horizontal"},
    "walk-pan-tilt": {"head": PAN_TILT, **SHORT_WALK},
    "platform-cerebellar": {"controller": "cerebellar"},
}


def trace_of(case, folder):
    """Every tenth row of the case's trace.csv."""
    time = np.arange(0, 4.5, 0.01)
    rates = {
        f"gyro_{a}_deg_s": 20 * np.sin(f * time) for a, f in zip("xyz", (6, 9, 13), strict=True)
    }
    pd.DataFrame({"time_s": time, **rates}).to_csv(folder / "sway.csv", index=False)
    start = StabilizeSettings(retina="geometric", duration=4, seed=3)
    run(config.anchored(config.updated(start, CASES[case]), folder), folder / "run")
    return pd.read_csv(folder / "run" / "trace.csv")[::10]


@pytest.mark.parametrize("case", CASES)
def test_the_trace_is_as_it_was_pinned(case, tmp_path):
    trace = trace_of(case, tmp_path)
    with np.load(HERE / f"{case}.npz") as pinned:
        for name, column in zip(pinned["columns"], pinned["values"].T, strict=True):
            np.testing.assert_allclose(trace[name], column, rtol=1e-5, atol=1e-4, err_msg=name)


if __name__ == "__main__":
    for case in sys.argv[1:]:
        with tempfile.TemporaryDirectory() as folder:
            trace = trace_of(case, Path(folder))
        columns, values = np.array(trace.columns, str), trace.to_numpy(np.float32)
        np.savez_compressed(HERE / f"{case}.npz", columns=columns, values=values)
