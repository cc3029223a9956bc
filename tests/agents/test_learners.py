import dataclasses
from pathlib import Path

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal
from tianshou.algorithm import SAC
from tianshou.data import Collector, ReplayBuffer

from gazelab import config
from gazelab.agents import checkpoint, memory
from gazelab.agents.model_based import cocontraction
from gazelab.agents.policy import SHIPPED, load_policy
from gazelab.agents.settings import TrainSettings
from gazelab.agents.soap import Soap
from gazelab.agents.trainer import Trainer
from gazelab.envs.saccade import trial
from gazelab.errors import InputError, SimulationError

FIXTURES = Path(__file__).parents[1] / "fixtures"
SMALL = {
    "episodes": 200,
    "sac": {"eyes": 20, "hidden_size": 16, "batch_size": 32, "episodes_per_update": 2},
}
STRUCTURED = {"critic": "structured", "actor_share": 0.25}


def trained(cores=1, **changes):
    trainer = Trainer(config.updated(config.updated(TrainSettings(), SMALL), changes), cores)
    return trainer, list(trainer.rounds())


def assert_same(a, b):
    for name, weights in a.policy().networks.items():
        assert_array_equal(weights, b.policy().networks[name])


@pytest.mark.parametrize(("learner", "sac"), [("fast", {}), ("paper", {}), ("paper", STRUCTURED)])
def test_a_checkpoint_goes_on_exactly_on_any_number_of_cores(tmp_path, learner, sac):
    whole, _ = trained(learner=learner, sac=sac)
    first, rows = Trainer(whole.settings, 3), []
    for row in first.rounds():
        rows.append(row)
        if first.round == 7:
            break
    checkpoint.save(tmp_path / "c.npz", first, rows)
    second, stored_rows = checkpoint.load(tmp_path / "c.npz")
    assert stored_rows == rows
    list(second.rounds())
    assert_same(whole, second)


@pytest.mark.parametrize("learner", ["fast", "paper"])
def test_a_users_cost_is_optimized(tmp_path, learner):
    def mean_step(sign):
        (tmp_path / "c.py").write_text(
            f"def step(s): return {sign} * (s.command[-1, 0] - s.command[0, 0])"
        )
        term = {"function": "step", "weight": 1.0, "file": tmp_path / "c.py"}
        weights = dict.fromkeys(["accuracy", "duration", "energy", "tension"], 0)
        trainer, _ = trained(learner=learner, episodes=400, costs={"step": term}, weights=weights)
        return trainer.policy()(trainer.learner.replay_rows()[:, :13])[:, 0].mean()

    assert mean_step(-1) > mean_step(1) + 0.2


def test_a_short_training_learns_to_aim():
    _, rows = trained(
        episodes=4000,
        sac={"eyes": 100, "hidden_size": 64, "batch_size": 128, "episodes_per_update": 6},
    )
    assert rows[-1]["error_deg"] < rows[0]["error_deg"] / 4


def test_the_numpy_policy_is_the_torch_actor():
    policy = load_policy()
    trainer, seen = (
        Trainer(policy.settings, 1, policy.networks),
        np.random.default_rng(0).normal(size=(5, 13)),
    )
    (mean, std), _ = trainer.learner.networks["actor"](torch.tensor(seen).float())
    assert_allclose(policy(seen), mean.tanh().detach(), atol=1e-4)
    drawn = np.arctanh(policy.explore(np.tile(0 * seen[:1], (4000, 1)), np.random.default_rng(0)))
    std = trainer.learner.networks["actor"](torch.zeros(1, 13))[0][1]
    assert_allclose(drawn.std(axis=0), std[0].detach(), rtol=0.1)


def test_the_shipped_critics_estimate_the_true_reward():
    policy = load_policy()
    trainer = Trainer(policy.settings, 1, policy.networks)
    for _ in range(3):
        episodes = trainer.env.practice.perform(trainer.env.practice.draw_goals(), policy)
    inputs = [torch.tensor(column).float() for column in (episodes.observation, episodes.action)]
    for name in ("critic", "critic2"):
        miss = trainer.learner.networks[name](*inputs).detach().numpy() - episodes.reward
        assert np.median(np.abs(miss)) < 0.1 * episodes.reward.std()


def test_the_model_based_learners_reward_is_the_true_one_given_the_true_outcome(monkeypatch):
    trainer = Trainer(config.updated(TrainSettings(), SMALL), 1)
    practice, model = trainer.env.practice, trainer.learner.model
    episodes = practice.perform(practice.draw_goals(), load_policy())
    columns = episodes.observation, episodes.action, model.experience(episodes)
    observation, action, experience = map(torch.tensor, columns)
    tension, *outcomes = experience.split(model.widths, dim=-1)
    monkeypatch.setattr(model, "_predict", lambda *_, joined: outcomes)
    cost, settled = model.expected_cost(observation, action, tension)
    assert_allclose(-cost, episodes.reward, 1e-6)
    assert_allclose(settled, episodes.saccades.settled_tension, atol=1e-9)


def test_cocontraction_counts_only_pairs_in_which_both_muscles_are_tight():
    held_aside, stiff = [0.9, 0.1, 0.1, 0.9, 0.2, 0.2], [0.9, 0.5, 0.3, 0.9, 0.2, 0.2]
    assert_allclose(cocontraction(torch.tensor([held_aside, stiff]), 0.1), [0, 0.4], atol=1e-6)


def test_tension_does_not_build_up_in_a_long_run_even_if_it_costs_little():
    settings = config.updated(config.load(TrainSettings, "quick"), {"weights": {"tension": 0.1}})
    trainer = Trainer(settings, 1)
    list(trainer.rounds())
    up_and_down = np.radians([[0, 20], [0, -20]] * 40)
    run = trial.joined(
        trial.visit(trainer.policy(), settings, up_and_down, np.random.default_rng(0))
    )
    assert run.tension[:, -1].max() < 0.36  # With no cost of co-contraction, it is 0.47 N or more.


def test_the_critics_settings_are_refused_for_the_model_based_learner():
    with pytest.raises(InputError, match="critic would do nothing"):
        config.updated(TrainSettings(), {"sac": STRUCTURED}).check_effect()


def test_soap_solves_an_ill_conditioned_regression_that_adam_cannot():
    def final_loss(optimizer_type, set_rate):
        torch.manual_seed(0)
        mixing = torch.linalg.qr(torch.randn(8, 8))[0] * torch.logspace(0, -3, 8)
        source, layer = torch.randn(256, 8), torch.nn.Linear(8, 1)
        x, y = source @ mixing.T, source[:, 3:4] * 0.05
        optimizer = optimizer_type(layer.parameters(), lr=0.0)
        for step in range(300):
            set_rate(optimizer, 0.02 * (1 - step / 300))
            optimizer.zero_grad()
            (loss := (layer(x) - y).square().mean()).backward()
            optimizer.step()
        return loss.item()

    soap = final_loss(Soap, lambda optimizer, lr: setattr(optimizer, "lr", lr))
    adam = final_loss(torch.optim.Adam, lambda made, lr: made.param_groups[0].update(lr=lr))
    assert soap < 0.1 * adam


def test_training_starts_from_a_policy_on_another_plant():
    changes = {"start_from": SHIPPED, "eye": {"weaken": {"LR": 0.3}}}
    settings = config.updated(load_policy().settings, changes)
    start = Trainer(settings).policy()
    assert start.plant != load_policy().plant
    assert_array_equal(
        start.networks["critic.layers.0.weight"], load_policy().networks["critic.layers.0.weight"]
    )
    with pytest.raises(InputError, match="hidden_size = 128"):
        Trainer(config.updated(settings, {"sac": {"hidden_size": 16}}))
    with pytest.raises(InputError, match="kind = 'human'"):
        Trainer(TrainSettings(start_from="human"))


@pytest.mark.parametrize("learner", ["fast", "paper"])
def test_an_actor_with_no_critics_waits_while_new_ones_learn(tmp_path, learner):
    policy = trained()[0].policy()
    actor = {name: w for name, w in policy.networks.items() if name.startswith("actor.")}
    dataclasses.replace(policy, networks=actor).save(tmp_path / "actor.npz")
    changes = {"learner": learner, "start_from": tmp_path / "actor.npz"}
    trainer, rows, moved = Trainer(config.updated(policy.settings, changes), 1), [], []
    for row in trainer.rounds():
        rows.append(row)
        moved.append(any((trainer.policy().networks[n] != w).any() for n, w in actor.items()))
        if trainer.round == 2:
            checkpoint.save(tmp_path / "c.npz", trainer, rows)
    assert moved == [False] * 4 + [True] * 6
    resumed, _ = checkpoint.load(tmp_path / "c.npz")
    list(resumed.rounds())
    assert_same(trainer, resumed)


@pytest.mark.parametrize(
    ("changes", "remedy"),
    [
        ({"episodes": 100_000_000, "sac": {"replay_share": 1}}, "replay_share"),
        ({"sac": {"hidden_size": 8192}}, "hidden_size"),
        ({"trial_ms": 5000, "eye": {"substeps": 20}, "sac": {"eyes": 8192}}, "sac.eyes"),
    ],
)
@pytest.mark.parametrize("gigabytes", [8, 64])
def test_a_training_too_large_for_memory_is_refused(monkeypatch, changes, remedy, gigabytes):
    monkeypatch.setattr(memory, "available_memory", lambda: gigabytes * 1e9)
    with pytest.raises(InputError, match=f"GB.*Lower .*{remedy}"):
        Trainer(config.updated(TrainSettings(), changes))


def test_a_missing_device_and_diverged_learning_are_errors():
    with pytest.raises(InputError, match="device 'cuda:99'"):
        trained(device="cuda:99")
    with pytest.raises(SimulationError, match="Learning diverged"):
        trained(weights={"accuracy": 1e300})


def test_the_papers_learner_is_tianshous_collector_buffer_and_update(monkeypatch):
    calls = []
    for owner, name in ((Collector, "collect"), (SAC, "update")):
        method = getattr(owner, name)
        monkeypatch.setattr(
            owner, name, lambda *a, name=name, f=method, **k: calls.append(name) or f(*a, **k)
        )
    trainer, _ = trained(learner="paper")
    assert (calls.count("collect"), calls.count("update")) == (10, 90)
    replay, last = trainer.learner.replay, trainer.env.last
    assert isinstance(replay, ReplayBuffer)
    assert len(replay) == 120
    newest = replay[replay.sample_indices(0)[-20:]]
    assert_array_equal(newest.obs, last.observation)
    assert_array_equal(newest.act, last.action)
    assert_array_equal(newest.rew, last.reward)
    replay.window = 20
    assert set(replay.sample(500)[0].rew) == set(last.reward)


@pytest.mark.parametrize("learner", ["fast", "paper"])
def test_a_version_1_checkpoint_with_a_wrapped_replay_goes_on(tmp_path, learner):
    path = FIXTURES / f"checkpoint_{learner}_v1.npz"
    trainer, rows = checkpoint.load(path, 1)
    checkpoint.save(tmp_path / "again.npz", trainer, rows)
    with np.load(path) as then, np.load(tmp_path / "again.npz") as now:
        for name in set(then.files) - {"header"}:
            assert_array_equal(now[name], then[name])
    if learner == "paper":
        assert trainer.learner.replay_rows()[-8:, -1].mean() == pytest.approx(rows[-1]["reward"])
    assert [row["episodes"] for row in trainer.rounds()] == [72, 80]
