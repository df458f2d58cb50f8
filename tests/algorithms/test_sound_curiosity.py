"""What curiosity about sound pays."""

import numpy as np
import pytest
import torch
from algorithms.segments import segment
from avrl.algorithms.sound_curiosity import SoundCuriosity
from avrl.networks.blueprint import Sensor
from avrl.networks.fusion import FusionEncoder
from networks.building import EARS, EVERYTHING, LONG_EARS, blueprint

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
    assert paid(SoundCuriosity(1), amplitudes, *ears) == [1, 0, 1, 0, 0, 0]
    assert paid(SoundCuriosity(1), [0, 0, 0], *ears) == [0, 0]


def test_levels_are_remembered_for_one_episode_of_one_agent():
    curiosity = SoundCuriosity(1)
    assert paid(curiosity, [0.5, 0.55], done=False) == [1]
    assert paid(curiosity, [0.55, 0.5], agent=1) == [1]
    assert paid(curiosity, [0.55, 0.5], starts=False, done=False) == [0]
    assert paid(curiosity, [0.5, 0.55]) == [1]


def test_a_call_that_swells_and_pauses_pays_for_moving_more_than_for_waiting():
    call = np.resize(np.append(np.random.default_rng(0).uniform(0.02, 1, 16), np.zeros(7)), 300)
    waiting, leaving = (sum(paid(SoundCuriosity(1), call * gain)[50:]) for gain in (1, np.geomspace(1, 0.1, 300)))
    assert waiting < 5 and leaving > 30


def test_a_level_pays_more_while_the_view_draws_nearer_and_nothing_while_it_recedes():
    sight = Sensor("Camera", (1, 21, 21))
    encoder = FusionEncoder(blueprint([EARS, sight], choices={"light_cnn": True}))
    places = np.linspace(-1, 1, 21, dtype=np.float32)
    views = np.stack([np.hypot(places[:, None], places)[:, :, None] / zoom for zoom in (1, 1.1, 1.1, 1)])
    part = segment(heard([0.5, 0.55, 0.6, 0.65])[0], [0, 0, 0])
    part.rows["input_1"] = views
    assert SoundCuriosity(1).rewards(part, encoder).tolist() == [2, 1, 0, 0]


@pytest.mark.parametrize("shape", [(3, 1, 1), (1, 2, 5)])
def test_a_camera_too_small_to_show_motion_changes_nothing(shape):
    encoder = FusionEncoder(blueprint([Sensor("Camera", shape)], choices={"light_cnn": True}))
    inputs, _ = encoder.prepare([torch.rand(3, *shape)], torch.zeros(3, 0))
    assert encoder.looming(inputs).tolist() == [0, 0]
