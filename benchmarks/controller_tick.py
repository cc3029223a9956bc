"""The time of one controller tick with everything learning, beside its 10 ms period.

Each controller runs a minute on the torso rig, where all three axes and all reflexes are busy.
"""

import time

import numpy as np

from gazelab.envs.head.settings import TrialSettings
from gazelab.envs.head.trial import Trial
from gazelab.stabilization.factory import make_controller


def tick_times(name: str) -> np.ndarray:
    """Milliseconds for each call in a closed-loop trial, after the first second."""
    settings = TrialSettings(rig="torso", frequency=0.7, duration=61, retina="geometric")
    times = []
    with Trial(settings) as trial:
        controller = make_controller(name, trial.head)
        while not trial.finished:
            start = time.thread_time_ns()
            command = controller(trial.readings)
            times.append(time.thread_time_ns() - start)
            trial.step(command)
    return np.array(times[100:]) / 1e6


if __name__ == "__main__":
    for name in ("predictive", "cerebellar", "pd", "jacobian"):
        median, tail = np.percentile(tick_times(name), [50, 99.9])
        print(
            f"{name:11} median {median:.3f} ms ({10 / median:.0f}x within the period, target 0.1), "
            f"99.9% {tail:.3f} ms (target 1)"
        )
