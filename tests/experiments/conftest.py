import dataclasses

import pytest

from gazelab import config
from gazelab.agents.policy import load_policy


@pytest.fixture(scope="session")
def wild_policy(tmp_path_factory):
    """A policy file whose steps are three times too large, so that each saccade misses by more."""
    policy, path = load_policy(), tmp_path_factory.mktemp("wild") / "policy.npz"
    settings = config.updated(policy.settings, {"scaling": {"step": 10}})
    dataclasses.replace(policy, settings=settings).save(path)
    return path
