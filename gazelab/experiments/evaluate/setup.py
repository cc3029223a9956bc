"""The task that an evaluation's settings stand for."""

from gazelab.experiments.evaluate.settings import EvaluateSettings

task_for = EvaluateSettings.task_of
