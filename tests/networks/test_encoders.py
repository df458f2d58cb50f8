import math

import pytest
import torch
from avrl.audio.format import AudioFormat
from avrl.networks.actor_critic import ActorCritic, ScaledValues
from avrl.networks.agent import Percept
from avrl.networks.cameras import ConvolutionalEncoder, GridEncoder, cpu_has_bf16
from avrl.networks.hearing import LevelEncoder
from avrl.networks.vectors import SetEncoder, VectorEncoder
from networks.building import blueprint, observe, shaken
from torch.testing import assert_close

pytestmark = pytest.mark.usefixtures("seeded")
NO_MEMORY = torch.zeros(0)


def encode(encoder, observation):
    return encoder(encoder.prepare(observation, NO_MEMORY)[0])


def tone(left, right):
    wave = torch.tensor([1.0, -1.0]).repeat(25)
    return torch.cat([wave * left, wave * right])[None] / 2 + 0.5


def hear(sounds):
    encoder = LevelEncoder(AudioFormat(), 8)
    memory, heard = torch.zeros(1, encoder.memory_size), []
    for sound in sounds:
        features, memory = encoder.prepare(sound, memory)
        heard.append(features)
    return torch.cat(heard)


@pytest.mark.parametrize("shape", [(3, 84, 84), (3, 60, 80), (1, 23, 37), (6, 8, 8), (2, 5, 9), (1, 1, 1)])
def test_frames_stored_as_blocks_give_the_plain_convolution(shape):
    encoder = shaken(ConvolutionalEncoder(shape, 16, "simple", bf16=False))
    frames = torch.randint(256, (3, *shape), dtype=torch.uint8)
    stored, _ = encoder.prepare(frames, NO_MEMORY)
    assert stored.dtype == torch.uint8 and stored.numel() <= frames.numel()
    from_floats = encode(encoder, frames.float())
    encoder.packs = False
    assert_close(from_floats, encode(encoder, frames), atol=1e-3, rtol=0)
    assert_close(encoder(stored), from_floats)


@pytest.mark.skipif(not cpu_has_bf16(), reason="this CPU has no bf16")
def test_bf16_stays_near_fp32():
    encoder, frames = ConvolutionalEncoder((3, 84, 84), 64, "simple", True), torch.randint(256, (4, 3, 84, 84)).byte()
    fast = encode(encoder, frames)
    encoder.bf16 = False
    assert 0 < (fast - encode(encoder, frames)).abs().max() < 0.1


def test_the_grid_holds_mean_colours():
    frames = torch.randint(256, (2, 3, 12, 20), dtype=torch.uint8)
    cells, _ = GridEncoder((3, 12, 20), 8, [3, 5]).prepare(frames, NO_MEMORY)
    assert_close(cells * 64 + 128, torch.nn.functional.avg_pool2d(frames.float(), 4).flatten(1))


def test_only_a_new_highest_level_is_a_gain_so_no_loop_can_farm_it():
    amplitudes = torch.rand(200) * 0.9 + 0.01
    gains = LevelEncoder.gain(hear([tone(a, a / 2) for a in amplitudes]))
    assert_close(gains.cumsum(0), (amplitudes.cummax(0).values / amplitudes[0]).log(), atol=1e-3, rtol=0)


def test_silence_is_skipped_over():
    near, far, silence = tone(0.4, 0.2), tone(0.1, 0.1), tone(0, 0)
    with_gaps = hear([silence, far, silence, torch.zeros(1, 100), near])
    assert_close(with_gaps[[1, 4]], hear([far, near]))
    assert_close(with_gaps[2], with_gaps[3])  # the zeros that ML-Agents' stacking pads with
    assert LevelEncoder.gain(with_gaps).tolist() == pytest.approx([0, 0, 0, 0, math.log(10) / 2], abs=1e-4)


def test_the_ears_are_told_apart_at_any_volume():
    for volume in (1, 0.001):
        assert (hear([tone(volume, volume / 2)]) - hear([tone(volume / 2, volume)])).abs().max() > 1


def test_normalisation_matches_the_statistics_of_all_batches():
    encoder, batches = VectorEncoder((3,), normalize=True), [torch.randn(size, 3) * 7 + size for size in (1, 40, 9)]
    for batch in batches:
        encoder.absorb(batch)
    everything = torch.cat(batches)
    assert_close(encoder(everything), (everything - everything.mean(0)) / everything.std(0, correction=0))


def test_a_set_ignores_order_and_padding():
    encoder, entities = SetEncoder((5, 3), 8), torch.rand(1, 3, 3)
    padded = torch.cat([torch.zeros(1, 2, 3), entities.flip(1)], dim=1)
    assert_close(encoder(padded), encoder(entities), atol=1e-5, rtol=0)
    assert encoder(torch.zeros(1, 5, 3)).abs().max() == 0


def test_rescaling_values_keeps_their_predictions():
    head, hidden = shaken(ScaledValues(4, 2)), torch.randn(6, 4)
    before = head.unscale(head(hidden))
    for scale in (30, 0.5):
        head.follow(torch.randn(100, 2) * scale + 9)
        assert_close(head.unscale(head(hidden)), before, atol=1e-4, rtol=0)


def test_training_on_runs_sees_what_acting_step_by_step_saw():
    network = shaken(ActorCritic(blueprint(choices={"remember_action": True}, memory_size=8), 1, False))
    memory, percepts, seen = torch.zeros(1, network.memory_size), [], []
    for _ in range(9):
        percept, kept = network.perceive(observe(network.blueprint.sensors, 1), memory)
        features, lstm = network.features(percept)
        memory = network.next_memory(percept, kept, network.choose(features, torch.ones(1, 4), False).actions, lstm)
        percepts.append([*percept.inputs, percept.state])
        seen.append(features)
    *inputs, state = map(torch.cat, zip(*percepts, strict=True))
    assert_close(network.sequence_features(Percept(inputs, state), [2, 6, 1]), torch.cat(seen), atol=1e-4, rtol=0)
