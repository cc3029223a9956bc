import numpy as np
import pytest

from gazelab.envs.head.settings import TrialSettings
from gazelab.envs.head.trace import joined, trace_blocks
from gazelab.envs.head.trial import Trial


@pytest.fixture
def trial_of():
    """Builds a trial, with the geometric retina unless told otherwise."""
    trials = []

    def build(**settings):
        trials.append(Trial(TrialSettings(**{"retina": "geometric", **settings})))
        return trials[-1]

    yield build
    for trial in trials:
        assert not trial.data.warning.number.any()
        trial.close()


@pytest.fixture
def trace_of(trial_of):
    """Runs a trial whose command is a function of time; by default every joint is held."""

    def run(command=None, **settings):
        trial = trial_of(**settings)
        command = command or (lambda time: np.zeros(len(trial.head.joints)))
        return joined(list(trace_blocks(trial, lambda readings, *_: command(readings.time))))

    return run
