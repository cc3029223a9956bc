"""Thirty minutes of learning on the torso rig: slip must not creep, nor memory grow."""

import resource

import numpy as np

from gazelab.envs.head.settings import TrialSettings
from gazelab.envs.head.trace import trace_blocks
from gazelab.envs.head.trial import Trial
from gazelab.stabilization.factory import make_controller

BLOCKS_PER_ROW = 30  # Of 10 s each.

if __name__ == "__main__":
    for name, rig in (("predictive", "torso"), ("cerebellar", "platform")):
        with Trial(TrialSettings(rig=rig, duration=1800, retina="geometric")) as trial:
            squares = []
            for block in trace_blocks(trial, make_controller(name, trial.head)):
                squares.append(np.mean(block["slip_u_deg_s"] ** 2 + block["slip_v_deg_s"] ** 2))
                if len(squares) % BLOCKS_PER_ROW == 0:
                    slips = np.sqrt(squares[1 - BLOCKS_PER_ROW :])
                    print(
                        f"{name} on the {rig}, to minute {trial.time / 60:2.0f}: slip "
                        f"{np.median(slips):.2f} °/s, worst 10 s {slips.max():.2f}, peak memory "
                        f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MiB"
                    )
