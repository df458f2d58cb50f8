"""How curiosity about sound and about vectors are weighted, and what PPO and DQN make of them."""

import numpy as np
import pytest
import torch
from algorithms.segments import segment
from algorithms.test_sound_curiosity import heard
from avrl.algorithms.dqn import DQN
from avrl.algorithms.learner import Signal
from avrl.algorithms.ppo import PPO
from avrl.algorithms.settings import DQNSettings, PPOSettings
from avrl.algorithms.sound_curiosity import SoundCuriosity
from avrl.networks.blueprint import Actions, Sensor
from networks.building import CAMERA, EARS, VECTOR, blueprint

pytestmark = pytest.mark.usefixtures("seeded")


@pytest.mark.parametrize(
    ("rewards", "ended", "weight"),
    [([-10] * 20, False, 0.75), ([0] * 99 + [1], True, 0.375), ([0] * 19 + [-1], True, 0)],
)
def test_it_fades_over_the_run_and_gives_way_to_frequent_feedback(rewards, ended, weight):
    curiosity, (inputs, encoder) = SoundCuriosity(1), heard([0.5] * (len(rewards) + 1))
    curiosity.rewards(segment(inputs, rewards, ended=ended), encoder)
    assert curiosity.weight(0.25) == pytest.approx(weight) and curiosity.weight(1) == 0


def learner_of(kind, sensors=(EARS,), **choices):
    plan = blueprint(sensors, Actions(0, (2,)), choices)
    own = {"batch_size": 32, "learning_rate": 0.01, "sound_curiosity": 1, "vector_curiosity": 3}
    if kind is PPO:
        return PPO(plan, PPOSettings(buffer_size=64, **own), Signal(0.5), None, 0)
    return DQN(plan, DQNSettings(buffer_init_steps=0, target_update_steps=32, **own), Signal(0.5), 0)


@pytest.mark.parametrize("kind", [PPO, DQN])
def test_a_learner_is_curious_about_sound_or_else_about_vectors(kind):
    assert learner_of(kind, [EARS, VECTOR]).novelty.name == "Sound Curiosity"
    assert learner_of(kind, [EARS, VECTOR], audio_encoder="raw").novelty.name == "Vector Curiosity"
    assert not learner_of(kind, [CAMERA]).novelty and not learner_of(kind, audio_encoder="raw").novelty


@pytest.mark.parametrize("kind", [PPO, DQN])
def test_curiosity_about_vectors_has_its_own_strength_and_stops_at_an_ending_in_400_decisions(kind):
    learner, places = learner_of(kind, [Sensor("Place", (1,))]), np.zeros((400, 1), np.float32)
    places[1] = 5
    assert learner.novelty_rewards(segment(places, np.zeros(399), ended=False)).tolist() == [3] + [0] * 399
    assert learner.novelty_weight(0) == 1
    learner.add(segment(places[:2], [0], ended=True))
    assert learner.novelty_weight(0) == pytest.approx(0)


@pytest.mark.parametrize(("progress", "is_learned"), [(0, True), (1, False)])
def test_ppos_critic_ignores_curiosity_about_vectors_once_it_has_faded(progress, is_learned):
    learner = learner_of(PPO, [Sensor("Place", (1,))])
    learner.settings.learning_rate_schedule = "constant"
    learner.add(segment(np.random.default_rng(0).random((65, 1), np.float32), np.zeros(64), ended=False))
    learner.update(progress)
    assert learner.network.value_head.weight[1].any() == is_learned


@pytest.mark.slow
@pytest.mark.parametrize("kind", [PPO, DQN])
def test_a_learner_seeks_new_levels_and_loses_none_by_an_ending(kind):
    """Action 1 changes the level, and ends the episode. Action 0 does neither."""
    learner, (inputs, _) = learner_of(kind), heard([0.5])
    learner.novelty_rewards = lambda part: part.rows["action"][:, 0]
    for index in range(1000):
        learner.add(segment(inputs[[0, 0]], [0], [index % 2], ended=index % 2 == 1))
        if learner.steps_wanted <= 0:
            learner.update(0)
    network = learner.network
    with torch.no_grad():
        features = network.encoder([torch.from_numpy(inputs)])
        assert network.choose(features, torch.ones(1, 2), True).actions.item() == 1
        if kind is PPO:
            assert network.values(features)[0].tolist() == pytest.approx([0, 1], abs=0.1)
        else:
            assert network.scores(features)[0].tolist() == pytest.approx([1, 2], abs=0.15)
