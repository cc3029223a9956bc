"""Measures a long trial's slip with no control on a second core, while the first has the trial."""

import contextlib
from collections.abc import Callable, Iterator

from gazelab.cores import has_spare_core
from gazelab.envs.head.settings import TrialSettings
from gazelab.envs.head.trial import Trial
from gazelab.experiments.measure import Measurement, measure_unstabilized

LEAST_DURATION = 60.0
"""A trial of fewer seconds would wait for the second process to start, and the replay of a
recording for it to read the file again."""


@contextlib.contextmanager
def measuring_unstabilized(trial: Trial) -> Iterator[Callable[[], Measurement]]:
    """Yield a function that returns the measurement, for a trial made from its settings alone."""
    if trial.duration < LEAST_DURATION or trial.recording is not None or not has_spare_core():
        yield lambda: measure_unstabilized(trial)
        return
    from gazelab.jobs import Workers  # A short trial need not load it.

    with Workers(1) as worker:
        yield worker.start(_measure, trial.settings).result


def _measure(settings: TrialSettings) -> Measurement:
    with Trial(settings) as trial:
        return measure_unstabilized(trial)
