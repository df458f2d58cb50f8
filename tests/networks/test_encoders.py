import math

import pytest
import torch
from avrl.audio.format import AudioFormat
from avrl.networks.actor_critic import ActorCritic, ScaledValues
from avrl.networks.agent import Percept
from avrl.networks.blueprint import Actions, Sensor
from avrl.networks.cameras import ConvolutionalEncoder, GridEncoder, LightEncoder, cpu_has_bf16
from avrl.networks.fusion import FusionEncoder
from avrl.networks.hearing import LevelEncoder
from avrl.networks.vectors import SetEncoder, VectorEncoder
from networks.building import VECTOR, blueprint, observe, shaken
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
    assert stored.dtype == torch.uint8 and stored.numel() == encoder.extended(frames[:1]).numel() * 3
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


@pytest.mark.skipif(not cpu_has_bf16(), reason="this CPU has no bf16")
def test_a_depth_map_keeps_its_precision():
    encoder = ConvolutionalEncoder((1, 20, 20), 16, "simple", bf16=True)
    depths = torch.linspace(128, 255, 2000)[:, None, None, None].expand(-1, 1, 20, 20)
    assert len(encode(encoder, depths).unique(dim=0)) == 2000


@pytest.mark.parametrize("kind", ["simple", "nature_cnn", "match3", "resnet", "light"])
@pytest.mark.parametrize("shape", [(1, 11, 11), (1, 20, 22), (1, 60, 80), (1, 2, 43)])
def test_every_cell_counts(kind, shape):
    encoder = LightEncoder(shape, 16) if kind == "light" else ConvolutionalEncoder(shape, 16, kind, bf16=False)
    encoder.packs, frames = False, (torch.rand(8, *shape) * 255).requires_grad_()  # no gradient passes through packing
    encode(encoder, frames).square().sum().backward()
    assert frames.grad.abs().sum(dim=0).min() > 0


@pytest.mark.parametrize("side", [5, 20])
def test_the_first_frames_set_the_centre_of_each_channel(side):
    encoder, frames = ConvolutionalEncoder((2, side, side), 16, "simple", False), torch.zeros(4, 2, side, side)
    frames[:, 1] = 200
    for seen in (frames, frames + 9):
        encoder.absorb(encoder.prepare(seen, NO_MEMORY)[0])
    assert encoder.centre.flatten().tolist() == [0, 200]
    assert encoder.maps(frames).abs().max() < 1e-4


def test_a_view_looms_when_it_draws_nearer_and_not_when_it_slides():
    def disc(radius, shift=0):
        places = torch.linspace(-1, 1, 84)
        return 255 * (torch.hypot(places[:, None], places - shift) < radius).float()[None]

    encoder = LightEncoder((1, 84, 84), 8)
    cells, _ = encoder.prepare(torch.stack([disc(0.4), disc(0.45), disc(0.4), disc(0.4), disc(0.4, 0.05)]), NO_MEMORY)
    assert encoder.looming(cells).tolist() == pytest.approx([1, -1, 0, 0], abs=0.2)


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


def test_a_set_is_read_in_the_light_of_the_other_sensors():
    encoder = FusionEncoder(blueprint([Sensor("Entities", (4, 3), is_set=True), VECTOR]))
    first, second = encoder([torch.rand(1, 4, 3).expand(2, 4, 3), torch.eye(5)[:2]])[:, :16]
    assert (first - second).abs().max() > 0.01


def test_continuous_actions_start_as_wide_as_their_range():
    network = ActorCritic(blueprint([VECTOR], Actions(1, ())), 1, False)
    actions, _ = network.for_game(network.choose(torch.zeros(4000, 5), torch.ones(4000, 0), False).actions)
    assert actions.abs().max() == 1 and (actions.abs() == 1).float().mean() == pytest.approx(0.32, abs=0.03)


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
