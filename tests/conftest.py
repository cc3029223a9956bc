import os

import hypothesis

import gazelab  # noqa: F401  (It registers the Gymnasium ids, and picks dm_control's backend.)

os.environ.setdefault("OMP_NUM_THREADS", "1")  # the suite runs one process a core

hypothesis.settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=40, database=None
)
hypothesis.settings.load_profile("seeded")
