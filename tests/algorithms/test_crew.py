"""Threads that share a batch learn what one thread would."""

import threading

import numpy as np
import pytest
import torch
from avrl.algorithms.crew import Crew
from avrl.algorithms.curiosity import CuriositySignal
from avrl.algorithms.dqn import DQN
from avrl.algorithms.experience import percept_columns, percept_of
from avrl.algorithms.gradients import LOSS, Gradients
from avrl.algorithms.learner import Signal
from avrl.algorithms.ppo import PPO
from avrl.algorithms.settings import DQNSettings, PPOSettings
from avrl.networks.actor_critic import ActorCritic
from avrl.networks.blueprint import Blueprint, NetworkChoices, Sensor
from avrl.training.actor import Actor
from avrl.training.machine import borrowed_torch, drop_default_device
from avrl.training.recorder import Recorder
from mlagents_envs.base_env import DecisionSteps, TerminalSteps
from networks.building import CAMERA, EARS, EVERYTHING, FOUR, HYBRID, LONG_EARS, VECTOR, blueprint, observe, shaken

pytestmark = pytest.mark.usefixtures("seeded")
AGENTS, HUGE = 6, 10**9
SENSORS = (EARS, CAMERA, VECTOR)


def ppo(choices=None, sensors=SENSORS, **network):
    settings = PPOSettings(batch_size=25, buffer_size=48, num_epoch=2, sound_curiosity=0.1, max_grad_norm=0.1)
    return PPO(blueprint(sensors, HYBRID, choices, normalize=True, **network), settings, Signal(), CuriositySignal(), 0)


def dqn(**settings):
    own = {"batch_size": 11, "buffer_size": 70, "buffer_init_steps": 0, "steps_per_update": 8, "sound_curiosity": 0.1}
    settings = DQNSettings(**own | {"target_update_steps": 80} | settings)
    return DQN(blueprint(SENSORS, FOUR, normalize=True), settings, Signal(), 0)


def trained(make, crew, change=lambda learner, segment: None):
    """Its figures after three updates. Plain descent, as Adam would blow rounding errors up to whole steps."""
    torch.manual_seed(0)
    learner, agents, none = make(), np.arange(AGENTS), np.zeros(AGENTS, np.float32)
    learner.crew, learner.optimizer = crew, torch.optim.SGD(learner.optimizer.param_groups)
    learner.settings.learning_rate = 0.1
    recorder = Recorder(Actor(learner.network, 0, False, crew), 8)
    for step in range(25):
        seen = [each.numpy() for each in observe(learner.network.blueprint.sensors, AGENTS)]
        deciding = DecisionSteps(seen, torch.rand(AGENTS).numpy(), agents, None, agents, none)
        recorder.observe(deciding, TerminalSteps([], none[:0], none[:0], agents[:0], agents[:0], none[:0]))
        recorder.act()
        if step and step % 8 == 0:
            for segment in recorder.cut():
                change(learner, segment)
                learner.add(segment)
            learner.update(step / 100)
    return learner


def assert_alike(first, second):
    torch.testing.assert_close(first.state_dict(), second.state_dict(), atol=2e-4, rtol=1e-3)
    assert min(first.stats["Policy/Gradient Norm"]) > 0.01


@pytest.mark.parametrize(
    "make",
    [ppo, lambda: ppo({"light_cnn": True, "layer_norm": True}), lambda: ppo(memory_size=8, sequence_length=3), dqn],
)
def test_the_number_of_threads_changes_only_the_rounding(make):
    assert_alike(trained(make, Crew()), trained(make, Crew(3, HUGE)))


@pytest.mark.parametrize(
    ("choices", "camera"),
    [
        ({"audio_encoder": "conv"}, "simple"),
        ({"audio_encoder": "spectrogram"}, "nature_cnn"),
        ({"audio_encoder": "mel", "remember_action": True}, "resnet"),
    ],
)
def test_a_traced_loss_has_the_gradients_of_any_network_and_follows_its_weights(choices, camera):
    sensors = (LONG_EARS, Sensor("Camera", (3, 84, 84)), *EVERYTHING[3:])
    plan = Blueprint(sensors, FOUR, NetworkChoices(**choices), 16, vis_encode_type=camera, normalize=True)
    network = ActorCritic(plan, 1, False)
    columns = percept_columns(network.perceive(observe(sensors, 8), torch.zeros(8, network.memory_size))[0])

    def loss(own):
        return {LOSS: network.body(network.features(percept_of(own))[0]).square().mean()}

    optimizer = torch.optim.SGD(network.parameters())
    traced, plain = (Gradients(lambda _, own: own, loss, network, optimizer, fixed) for fixed in (True, False))
    for _ in range(3):
        found = []
        for gradients in (traced, plain):
            gradients.find({"unused": torch.zeros(1)}, columns, [slice(0, 4), slice(4, 8)], Crew(2))
            found.append([weight.grad.clone() for weight in network.encoder.parameters()])
        torch.testing.assert_close(*found)
        assert sum(bool(gradient.any()) for gradient in found[0]) >= len(found[0]) - 1  # a key's bias has none
        shaken(network).encoder.absorb(percept_of(columns).inputs)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA device")
@pytest.mark.parametrize("make", [ppo, lambda: ppo({"light_cnn": True, "layer_norm": True}, EVERYTHING), dqn])
def test_a_gradient_step_that_a_gpu_replays_is_the_one_that_it_would_run(make):
    def unrecorded():
        learner = make().cuda()
        learner._gradients = Gradients(learner._gather, learner._loss, learner, learner.optimizer, False)
        return learner

    drop_default_device()
    with torch.backends.cudnn.flags(enabled=True, allow_tf32=False, deterministic=True):
        assert_alike(trained(lambda: make().cuda(), Crew()), trained(unrecorded, Crew()))


def test_the_timing_of_threads_changes_nothing():
    first, second = (trained(ppo, Crew(3, HUGE)).state_dict() for _ in range(2))
    torch.testing.assert_close(first, second, atol=0, rtol=0)


def test_the_features_that_were_acted_on_give_the_same_update_as_a_second_pass():
    assert_alike(trained(ppo, Crew()), trained(ppo, Crew(), lambda _, segment: segment.rows.pop("features")))


def test_kept_target_scores_are_those_that_would_be_found_afresh():
    assert_alike(trained(dqn, Crew()), trained(dqn, Crew(), lambda learner, _: learner._is_scored.fill(False)))


def test_only_work_that_is_worth_it_is_shared():
    assert Crew(8, 1000).split(512, learns=True) == [slice(0, 512)]
    assert Crew(3, HUGE).split(10) == [slice(0, 3), slice(3, 6), slice(6, 10)]
    assert Crew(3, HUGE).split(1) == [slice(0, 1)]


def test_the_caller_does_the_parts_of_a_thread_that_is_held_up():
    others_are_done, done = threading.Event(), []

    def task(part):
        if threading.current_thread() is not threading.main_thread():
            assert others_are_done.wait(30)
        done.append(part)
        if len(done) == 4:
            others_are_done.set()
        return part * 2

    assert Crew(2).map(task, range(5)) == [0, 2, 4, 6, 8]


def test_an_error_in_any_part_reaches_the_caller():
    for parts in ([0, 1], [1, 0]):
        with pytest.raises(ZeroDivisionError):
            Crew(2).map(lambda part: 1 / part, parts)


def test_faster_dense_layers_lose_no_precision_and_are_given_back():
    matrix = torch.randn(256, 256)
    with borrowed_torch("cpu", 0):
        assert (matrix @ matrix - matrix.double() @ matrix.double()).abs().max() < 1e-3
    assert torch.get_float32_matmul_precision() == "highest"
