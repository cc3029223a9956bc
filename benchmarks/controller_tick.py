"""The time of one controller tick with everything learning, beside its 10 ms period.

Each controller runs half a minute on the torso rig, where all three axes and all reflexes are busy.
The longest tick after `warm_up()` is from a trial whose delays are twice those described, in which
the target also leaves, so the guard does all of its work.
"""

import time

import numpy as np

from gazelab.envs.head.settings import Faults, TrialSettings
from gazelab.envs.head.trial import Trial
from gazelab.stabilization.factory import make_controller


def tick_times(name: str, duration: float, faults: Faults) -> np.ndarray:
    """Milliseconds of CPU time for each call in a closed-loop trial."""
    settings = TrialSettings(
        rig="torso", frequency=0.7, duration=duration, retina="geometric", faults=faults
    )
    times = []
    with Trial(settings) as trial:
        controller = make_controller(name, trial.head)
        controller.warm_up()
        while not trial.finished:
            start = time.thread_time_ns()
            command = controller(trial.readings)
            times.append(time.thread_time_ns() - start)
            trial.step(command)
    return np.array(times) / 1e6


if __name__ == "__main__":
    for name in ("predictive", "cerebellar", "rls", "pd", "jacobian"):
        worst = tick_times(name, 10, Faults(passing=("target-leaves",), delay_error=1))
        usual = tick_times(name, 30, Faults())
        print(
            f"{name:11} median {np.median(usual):.3f} ms, mean {usual.mean():.3f} ms, "
            f"longest {worst.max():.2f} ms (at {worst.argmax() / 100} s)"
        )
