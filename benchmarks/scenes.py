"""Measures flow's error in each scene, and what filtered textures cost and gain.

python benchmarks/scenes.py
"""

import dataclasses
import time

import numpy as np

from gazelab import Mount, Trial, TrialSettings
from gazelab.envs.head.trace import joined, trace_blocks

CASES = {
    "Platform at 1 Hz": {},
    "Platform at 0.05 Hz": {"frequency": 0.05},
    "Platform at 1 Hz, drum": {"scene": "drum"},
    "Walk": {"rig": "walk"},
}


def flow_error(settings: TrialSettings, smooth: bool) -> tuple[float, float]:
    """The RMS difference (°/s) of flow from the scored slip, and the CPU time (ms) of a frame."""
    with Trial(settings) as trial:
        spec = dataclasses.replace(trial.mount.spec, smooth=smooth)
        trial.close()
        trial.mount = Mount(trial.model, trial.data, spec)
        trial.reset()
        start = time.process_time()
        trace = joined(list(trace_blocks(trial, lambda *_: trial.mount.rest)))
        seconds = time.process_time() - start
    frames, rows = np.unique(trace["frame_time_s"], return_index=True)
    errors = [
        np.diff(trace[f"frame_true_{axis}_deg"][rows]) / np.diff(frames)
        - trace[f"flow_{turn}_deg_s"][rows[1:]]
        for axis, turn in (("u", "yaw"), ("v", "pitch"))
    ]
    return float(np.sqrt(np.mean(np.hypot(*errors) ** 2))), 1000 * seconds / len(frames)


if __name__ == "__main__":
    flow_error(TrialSettings(vision="flow", duration=0.2), True)  # It compiles the kernels.
    for name, changes in CASES.items():
        settings = TrialSettings(vision="flow", duration=3, **changes)
        (ours, cost), (nearest, less) = (flow_error(settings, smooth) for smooth in (True, False))
        print(f"| {name} | {ours:.2f} | {nearest:.2f} | {cost:.1f} ms against {less:.1f} |")
