"""Whether policies keep their aim through 300 saccades back and forth between two targets.

Usage: python benchmarks/saccade_runs.py POLICY...

Tension is carried from each saccade to the next, and such runs build it up more than any others.
"""

import sys

import numpy as np

import gazelab
from gazelab.envs.saccade import trial

COUNT = 300
ENDS_DEG = np.array([(0, 10), (0, 20), (0, 30), (10, 0), (20, 0), (30, 0), (20, 20)])
"""The azimuth and elevation of one target of each run. The other is opposite."""


def main() -> None:
    paths = (-1) ** np.arange(COUNT)[:, None, None] * np.radians(ENDS_DEG)
    for source in sys.argv[1:]:
        policy, errors, tensions = gazelab.load_policy(source), [], []
        try:
            for step in trial.follow(policy, policy.settings, paths, np.random.default_rng(0)):
                errors.append(step.table["error_deg"])
                tensions.append(step.tension[:, -1].max())
        except trial.RunawayError:
            print(f"{source}: the eye ran away in saccade {len(errors)}")
            continue
        print(
            f"{source}: the worst run's mean error is {np.mean(errors, axis=0).max():.2f}°, the "
            f"largest error {np.max(errors):.2f}°, the highest held tension {max(tensions):.2f} N"
        )


if __name__ == "__main__":
    main()
