import functools
from pathlib import Path

import pandas as pd
import pytest

from gazelab.experiments.reproduce_stabilization import paper, plan, trials
from gazelab.experiments.reproduce_stabilization.run import run
from gazelab.experiments.reproduce_stabilization.settings import ReproduceSettings
from gazelab.experiments.stabilize.settings import StabilizeSettings


def test_a_small_reproduction_is_reported_and_not_run_twice(tmp_path, monkeypatch):
    monkeypatch.setattr(
        plan, "StabilizeSettings", functools.partial(StabilizeSettings, duration=5.1)
    )
    monkeypatch.setattr(plan, "QUICK_FREQUENCIES", (1.0,))
    monkeypatch.setattr(plan, "QUICK_LEARNING_TIME", 5.0)
    monkeypatch.setattr(plan, "TRAINING_WALKS", 1)
    settings = ReproduceSettings(quick=True)
    summary = run(settings, tmp_path)

    platform = summary["slip_deg_s"][0]
    assert platform["paper"] == 2.2 and platform["none"] == pytest.approx(26.5, rel=0.02)
    assert platform["predictive"] < platform["jacobian"] < platform["none"]
    ratio = next(c for c in summary["checks"] if "best baseline" in c["measure"])
    assert ratio["value"] == pytest.approx(
        platform["predictive"] / min(platform[n] for n in plan.BASELINES)
    )
    page = (tmp_path / "report.html").read_text()
    assert all(f"Fig. {n}" in page for n in range(4, 11)) and all(
        f"Table {n}" in page for n in "123"
    )

    monkeypatch.setattr(trials, "Trial", None)
    again = trials.run_all(plan.cases(settings), tmp_path / "trials", workers=1)
    slips = pd.read_csv(tmp_path / "results.csv")["slip_deg_s"]
    assert [outcome.figures["slip_deg_s"] for outcome in again] == pytest.approx(list(slips))


def test_the_plan_keeps_the_papers_conditions_and_tests_on_unseen_seeds():
    cases = plan.cases(ReproduceSettings())
    trained_on = {case.after.settings.seed for case in cases if case.after}
    for case in cases:
        if case.experiment in ("table 1", "table 3"):
            assert "okr" not in case.settings.reflexes
        if case.settings.freeze:
            assert case.settings.seed not in trained_on
            assert case.after.settings.walk.torso_control


def test_the_papers_torso_slip_is_of_both_axes():
    assert [round(paper.slip("torso", hz), 1) for hz in (0.3, 1.5)] == [2.4, 18.6]


def test_a_kept_trial_opens():
    outcome = trials.load_outcome(
        Path(__file__).parents[1] / "fixtures" / "stabilization_trial_v1.npz"
    )
    assert outcome.each_second["slip_deg_s"][-1] == pytest.approx(
        outcome.figures["slip_deg_s"], rel=0.01
    )
