"""PPO and DQN on problems whose answers are known."""

import io

import numpy as np
import pytest
import torch
from algorithms.segments import segment
from avrl import UsageError
from avrl.algorithms.curiosity import Curiosity, CuriositySignal
from avrl.algorithms.dqn import DQN
from avrl.algorithms.learner import Signal
from avrl.algorithms.ppo import PPO
from avrl.algorithms.settings import DQNSettings, PPOSettings
from avrl.networks.blueprint import Actions
from networks.building import HYBRID, VECTOR, blueprint

pytestmark = pytest.mark.usefixtures("seeded")
TWO = Actions(0, (2,))
HERE, THERE = np.eye(5, dtype=np.float32)[:2]
HALF = Signal(gamma=0.5)


def ppo(actions=TWO, curiosity=None, **settings):
    settings = PPOSettings(**{"batch_size": 16, "buffer_size": 32, "learning_rate": 0.01} | settings)
    return PPO(blueprint([VECTOR], actions), settings, HALF, curiosity, 0)


def dqn(**settings):
    quick = {"batch_size": 16, "buffer_init_steps": 0, "target_update_steps": 32, "learning_rate": 0.01}
    return DQN(blueprint([VECTOR], TWO), DQNSettings(**quick | settings), HALF, 0)


def teach(learner, make_segment, count=1600):
    for index in range(count):
        learner.add(make_segment(index))
        if learner.steps_wanted <= 0:
            learner.update(index / count)


@torch.no_grad()
def value(learner, place):
    features = torch.from_numpy(place[None])
    return (learner.network.values(features) if isinstance(learner, PPO) else learner.network.scores(features))[0]


@pytest.mark.slow
@pytest.mark.parametrize(
    "make", [ppo, dqn, lambda: dqn(optimizer="rmsprop", double_q=False, dueling=False, learning_rate=1e-3)]
)
@pytest.mark.parametrize(("ended", "expected"), [(True, 1), (False, 2)])
def test_timeouts_bootstrap_and_endings_do_not(make, ended, expected):
    learner = make()
    teach(learner, lambda index: segment([HERE, HERE], [1], [index % 2], ended=ended))
    assert value(learner, HERE).mean().item() == pytest.approx(expected, abs=0.1)


@pytest.mark.slow
def test_dqn_does_not_bootstrap_from_a_masked_action():
    learner = dqn(n_steps=1)
    lessons = [
        segment([THERE, THERE], [10], [1]),
        segment([HERE, THERE, THERE], [0, 1], [0, 0], allowed=[[1, 1], [1, 0], [1, 1]]),
    ]
    teach(learner, lambda index: lessons[index % 2])
    assert value(learner, THERE).tolist() == pytest.approx([1, 10], abs=0.2)
    assert value(learner, HERE)[0].item() == pytest.approx(0.5, abs=0.2)


def test_dqn_explores_on_schedule_and_only_among_allowed_actions():
    learner = dqn(exploration_fraction=0.5)
    for progress, training, epsilon in [(0.25, True, 0.55), (0.9, True, 0.1), (0, False, 0.05), (0, True, 1)]:
        learner.set_progress(progress, training)
        assert learner.network.epsilon == pytest.approx(epsilon)
    features = torch.zeros(2000, 5)
    assert learner.network.choose(features, torch.ones(2000, 2), False).actions.mean() == pytest.approx(0.5, abs=0.05)
    assert learner.network.choose(features, torch.tensor([[0.0, 1]]).expand(2000, 2), False).actions.min() == 1


@pytest.mark.slow
def test_ppo_finds_the_best_hybrid_action():
    learner, features, allowed = ppo(HYBRID, buffer_size=64), torch.from_numpy(HERE[None]), torch.ones(1, 5)

    def attempt(_):
        with torch.no_grad():
            actions, log_probs = (
                part.numpy().repeat(2, 0) for part in learner.network.choose(features, allowed, False)
            )
        x, y, first, second = actions[0]
        part = segment([HERE, HERE], [int(first == 2) + int(second == 0) - (x - 1) ** 2 - (y + 1) ** 2])
        part.rows |= {"action": actions, "log_prob": log_probs, "allowed": np.ones((2, 5), np.float32)}
        return part

    teach(learner, attempt, 2500)
    assert learner.network.choose(features, allowed, True).actions[0].tolist() == pytest.approx([1, -1, 2, 0], abs=0.3)


def test_scaled_rewards_are_the_same_in_any_unit():
    weights = []
    for unit in (1, 1000):
        learner = ppo(scale_rewards=True)
        learner.add(segment([HERE] * 3, [-unit] * 2, done=False))
        learner.add(segment([HERE] * 2, [-unit], starts=False))
        weights.append(learner.reward_weight() * unit)
    assert weights == pytest.approx([1 / 1.75] * 2)


def test_a_cost_that_every_decision_bears_gives_no_advantage_while_the_scale_of_rewards_grows():
    learner = ppo(scale_rewards=True)
    teach(learner, lambda index: segment([HERE, THERE], [-10], [index % 2], starts=index % 64 == 0, done=False), 64)
    assert learner.stats["Policy/Extrinsic Value Estimate"] == pytest.approx([-1, -1], abs=1e-3)


def test_curiosity_s_value_goes_on_past_an_ending():
    learner = ppo(curiosity=CuriositySignal(gamma=0.5))
    learner.curiosity.rewards = lambda features, *_: torch.ones(len(features))
    teach(learner, lambda index: segment([HERE, HERE], [1], [index % 2]), 400)
    assert value(learner, HERE).tolist() == pytest.approx([1, 2], abs=0.1)


def test_curiosity_fades_for_what_it_has_seen():
    curiosity = Curiosity(CuriositySignal(), 5, TWO)
    start, actions = torch.eye(5)[[0, 0]], torch.tensor([[0.0], [1.0]])
    usual, strange = torch.eye(5)[[1, 2]], torch.eye(5)[[3, 4]]
    assert curiosity.rewards(start, actions, usual).max() == 0
    optimizer = torch.optim.Adam(curiosity.parameters(), 1e-3)
    for _ in range(150):
        optimizer.zero_grad()
        curiosity.losses(start, actions, usual)[0].backward()
        optimizer.step()
    assert curiosity.rewards(start, actions, strange).min() > 10 * curiosity.rewards(start, actions, usual).max()


@pytest.mark.parametrize("make", [lambda: ppo(curiosity=CuriositySignal(strength=0.02), scale_rewards=True), dqn])
def test_a_snapshot_restores_every_weight_and_the_optimiser(make):
    learner, resumed, file = make(), make(), io.BytesIO()
    teach(learner, lambda index: segment([HERE, THERE], [index % 3], [index % 2]), 100)
    torch.save(learner.snapshot(), file)
    resumed.restore(torch.load(io.BytesIO(file.getvalue()), weights_only=True))
    torch.testing.assert_close(resumed.state_dict(), learner.state_dict())
    torch.testing.assert_close(resumed.optimizer.state_dict()["state"], learner.optimizer.state_dict()["state"])
    assert resumed.optimizer.state and resumed.steps_wanted >= (10_000 if isinstance(learner, DQN) else 32)


@pytest.mark.parametrize(("before", "after"), [("adam", "rmsprop"), ("rmsprop", "adam")])
def test_dqn_resumes_with_another_optimiser(before, after):
    learner, resumed = dqn(optimizer=before), dqn(optimizer=after, buffer_size=64)
    teach(learner, lambda _: segment([HERE, THERE], [1]), 100)
    resumed.restore(learner.snapshot())
    torch.testing.assert_close(resumed.state_dict(), learner.state_dict())
    teach(resumed, lambda _: segment([HERE, THERE], [1]), 100)
    assert resumed.updates > learner.updates


@pytest.mark.parametrize("make", [ppo, dqn])
@pytest.mark.parametrize("reward", [np.nan, 0])
def test_nan_stops_learning_before_it_reaches_a_weight(make, reward):
    learner, seen = make(), HERE if np.isnan(reward) else np.full_like(HERE, np.nan, dtype=np.float32)
    with pytest.raises(UsageError, match="NaN"):
        teach(learner, lambda _: segment([seen, HERE], [reward]))
    assert ("Policy/Learning Rate" in learner.stats) == (reward == 0)  # an observation gets as far as an update
    assert all(tensor.isfinite().all() for tensor in learner.state_dict().values())
