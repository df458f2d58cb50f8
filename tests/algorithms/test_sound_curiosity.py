"""What curiosity about sound pays, and what PPO and DQN make of it."""

import numpy as np
import pytest
import torch
from algorithms.segments import segment
from avrl.algorithms.dqn import DQN
from avrl.algorithms.learner import Signal
from avrl.algorithms.ppo import PPO
from avrl.algorithms.settings import DQNSettings, PPOSettings
from avrl.algorithms.sound_curiosity import SoundCuriosity
from avrl.networks.blueprint import Actions, Sensor
from avrl.networks.fusion import FusionEncoder
from networks.building import EARS, EVERYTHING, LONG_EARS, VECTOR, blueprint

pytestmark = pytest.mark.usefixtures("seeded")


def heard(amplitudes, sensor=EARS, choices=None):
    """The inputs for a tone of these amplitudes, and their encoder."""
    encoder = FusionEncoder(blueprint([sensor], choices=choices))
    waves = torch.tensor(amplitudes).float()[:, None] * torch.tensor([0.5, -0.5]).repeat(sensor.shape[0] // 2) + 0.5
    return encoder.prepare([waves], torch.zeros(len(waves), encoder.memory_size))[0][0].numpy(), encoder


def paid(curiosity, amplitudes, sensor=EARS, choices=None, **place):
    inputs, encoder = heard(amplitudes, sensor, choices)
    return curiosity.rewards(segment(inputs, np.zeros(len(inputs) - 1), **place), encoder)[:-1].tolist()


@pytest.mark.parametrize("ears", [(EARS,), (EVERYTHING[0],), (LONG_EARS, {"audio_encoder": "mel"})])
def test_louder_and_quieter_pay_alike_and_no_level_pays_twice(ears):
    amplitudes = [0.5, 0.55, 0.5, 0.45, 0.45, 0.5, 0.55]
    assert paid(SoundCuriosity(), amplitudes, *ears) == [1, 0, 1, 0, 0, 0]
    assert paid(SoundCuriosity(), [0, 0, 0], *ears) == [0, 0]


def test_levels_are_remembered_for_one_episode_of_one_agent():
    curiosity = SoundCuriosity()
    assert paid(curiosity, [0.5, 0.55], done=False) == [1]
    assert paid(curiosity, [0.55, 0.5], agent=1) == [1]
    assert paid(curiosity, [0.55, 0.5], starts=False, done=False) == [0]
    assert paid(curiosity, [0.5, 0.55]) == [1]


def test_a_call_that_swells_and_pauses_pays_for_moving_more_than_for_waiting():
    call = np.resize(np.append(np.random.default_rng(0).uniform(0.02, 1, 16), np.zeros(7)), 300)
    waiting, leaving = (sum(paid(SoundCuriosity(), call * gain)[50:]) for gain in (1, np.geomspace(1, 0.1, 300)))
    assert waiting < 5 and leaving > 30


def test_a_level_pays_more_while_the_view_draws_nearer_and_nothing_while_it_recedes():
    sight = Sensor("Camera", (1, 21, 21))
    encoder = FusionEncoder(blueprint([EARS, sight], choices={"light_cnn": True}))
    places = np.linspace(-1, 1, 21, dtype=np.float32)
    views = np.stack([np.hypot(places[:, None], places)[:, :, None] / zoom for zoom in (1, 1.1, 1.1, 1)])
    part = segment(heard([0.5, 0.55, 0.6, 0.65])[0], [0, 0, 0])
    part.rows["input_1"] = views
    assert SoundCuriosity().rewards(part, encoder).tolist() == [2, 1, 0, 0]


@pytest.mark.parametrize("shape", [(3, 1, 1), (1, 2, 5)])
def test_a_camera_too_small_to_show_motion_changes_nothing(shape):
    encoder = FusionEncoder(blueprint([Sensor("Camera", shape)], choices={"light_cnn": True}))
    inputs, _ = encoder.prepare([torch.rand(3, *shape)], torch.zeros(3, 0))
    assert encoder.looming(inputs).tolist() == [0, 0]


@pytest.mark.parametrize(
    ("rewards", "ended", "weight"),
    [([-10] * 20, False, 0.75), ([0] * 99 + [1], True, 0.375), ([0] * 19 + [-1], True, 0)],
)
def test_it_fades_over_the_run_and_gives_way_to_frequent_feedback(rewards, ended, weight):
    curiosity, (inputs, encoder) = SoundCuriosity(), heard([0.5] * (len(rewards) + 1))
    curiosity.rewards(segment(inputs, rewards, ended=ended), encoder)
    assert curiosity.weight(0.25) == pytest.approx(weight) and curiosity.weight(1) == 0


def learner_of(kind, sensor=EARS, **choices):
    plan, own = blueprint([sensor], Actions(0, (2,)), choices), {"batch_size": 32, "learning_rate": 0.01}
    if kind is PPO:
        return PPO(plan, PPOSettings(buffer_size=64, sound_curiosity=1, **own), Signal(0.5), None, 0)
    return DQN(plan, DQNSettings(buffer_init_steps=0, target_update_steps=32, sound_curiosity=1, **own), Signal(0.5), 0)


@pytest.mark.parametrize("kind", [PPO, DQN])
def test_it_is_off_where_no_level_is_read(kind):
    assert learner_of(kind).sound_curiosity
    assert not learner_of(kind, VECTOR).sound_curiosity and not learner_of(kind, audio_encoder="raw").sound_curiosity


@pytest.mark.slow
@pytest.mark.parametrize("kind", [PPO, DQN])
def test_a_learner_seeks_new_levels_and_loses_none_by_an_ending(kind):
    """Action 1 changes the level, and ends the episode. Action 0 does neither."""
    learner, (inputs, _) = learner_of(kind), heard([0.5])
    learner.sound_rewards = lambda part: part.rows["action"][:, 0]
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
