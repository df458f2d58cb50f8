"""Seeding, options and environment parameters, which all our environments share."""

import avrl
import numpy as np
import pytest
from avrl.envs.channels import GameChannels
from avrl.envs.rooms.env import RoomsOptions
from envs.playing import LEFT, act, record, same, steps
from mlagents_envs.base_env import ActionTuple
from mlagents_envs.side_channel.engine_configuration_channel import EngineConfigurationChannel
from mlagents_envs.side_channel.environment_parameters_channel import EnvironmentParametersChannel
from mlagents_envs.side_channel.stats_side_channel import StatsSideChannel


def small(agents=2, seed=0, **options):
    return avrl.make("rooms", agents, seed, camera_size=8, **options)


def test_a_seed_gives_the_same_episodes_whatever_was_played_before():
    expected = record(small(seed=4, timeout=5), 12)
    env = small(seed=-1, timeout=5)
    assert not same(record(env, 12), expected)
    env.reseed(4)
    assert same(record(env, 12), expected)


def test_an_agents_episodes_do_not_depend_on_how_many_others_there_are():
    few, many = small(2), small(5)
    for _ in range(3):
        few.reset()
        many.reset()
        assert np.array_equal(few.targets, many.targets[:2]) and np.array_equal(few.headings, many.headings[:2])
    assert len(set(many.headings)) == 5


def test_arrays_that_were_handed_out_never_change():
    env = small(timeout=2)
    env.byte_frames = True
    env.reset()
    held = [*steps(env)[0].obs, *act(env, LEFT)[0].obs, *act(env, LEFT)[1].obs]
    copies = [array.copy() for array in held]
    record(env, 5)
    assert same(held, copies)


def test_an_action_can_be_set_for_one_agent_and_lasts_one_step():
    env = small()
    env.step()  # the first step resets, as Unity's does
    headings = env.headings.copy()
    env.set_action_for_agent("Seeker", 1, ActionTuple(discrete=np.array([[LEFT]])))
    env.step()
    env.step()
    assert np.allclose(np.degrees(env.headings - headings), [0, -20])


def test_misuse_is_refused():
    env = small()
    with pytest.raises(avrl.UsageError, match="reset"):
        steps(env)
    env.reset()
    with pytest.raises(avrl.UsageError, match="the only one is Seeker"):
        env.get_steps("Hider")
    for action in (-1, 4):
        with pytest.raises(avrl.UsageError, match="out of range"):
            act(env, action)
    with pytest.raises(avrl.UsageError, match="no agent 2"):
        env.set_action_for_agent("Seeker", 2, env.spec.action_spec.empty_action(1))


@pytest.mark.parametrize(
    ("env", "options", "message"),
    [
        ("roms", {}, "no environment roms. Give rooms"),
        ("rooms", {"num_agents": 0}, "1 to 4096 agents"),
        ("rooms", {"timout": 3}, "timout: there is no such.*timeout"),
        ("rooms", {"timeout": 2.5}, "whole number"),
        ("rooms", {"volume": "loud"}, "is a number"),
        ("rooms", {"volume": float("nan")}, "is a number"),
        ("rooms", {"channels": 3}, "one of: 1, 2"),
        ("rooms", {"samples": 99}, "2 ears"),
        ("rooms", {"rate": 11025}, "multiple of 10"),
        ("rooms", {"min_distance": 99}, "Lower min_distance"),
        ("rooms", {"num_agents": 4096, "samples": 65536, "history": 256}, "4,096 agents need [0-9,.]+ GB"),
        ("doom", {"rate": 16000}, "11025"),
        ("doom", {"num_agents": 0}, "1 to 4096 agents"),
        ("basic.cfg", {"audio": "distance"}, "one of: engine, off"),
    ],
)
def test_a_bad_option_names_cause_and_cure(env, options, message):
    with pytest.raises(avrl.UsageError, match=message):
        avrl.make(env, **options).reset()


def test_flags_name_only_the_options_given():
    assert RoomsOptions.checked(["--camera-size", "32", "--volume=0.5"]) == {"camera_size": 32, "volume": 0.5}
    with pytest.raises(avrl.UsageError, match="Did you mean --camera-size"):
        RoomsOptions.checked(["--camera", "32"])


def test_parameters_apply_from_the_next_episode_and_outcomes_are_reported():
    parameters, stats, engine = EnvironmentParametersChannel(), StatsSideChannel(), EngineConfigurationChannel()
    engine.set_configuration_parameters(time_scale=20)
    env = small(1, timeout=3, side_channels=[parameters, stats, engine])
    env.reset()
    for name, value in {"timeout": 1.2, "min_distance": 1, "max_distance": 1}.items():
        parameters.set_float_parameter(name, value)
    assert [len(act(env, LEFT)[1]) for _ in range(4)] == [0, 0, 1, 1]
    assert [value for value, _ in stats.get_and_reset_stats()["Task/Success"]] == [0, 1]
    assert not engine.message_queue


def test_an_unknown_parameter_is_refused():
    parameters = EnvironmentParametersChannel()
    parameters.set_float_parameter("gravity", 1)
    with pytest.raises(avrl.UsageError, match=r"no parameter gravity.*timeout"):
        small(side_channels=[parameters]).reset()


def test_samplers_follow_their_distributions_and_seeds():
    def draw():
        parameters = EnvironmentParametersChannel()
        parameters.set_uniform_sampler_parameters("uniform", 2, 4, 1)
        parameters.set_gaussian_sampler_parameters("gaussian", 5, 2, -1)
        parameters.set_multirangeuniform_sampler_parameters("ranges", [(0, 1), (5, 8)], 3)
        channels = GameChannels([parameters], ["uniform", "gaussian", "ranges"])
        channels.receive()
        return np.transpose([list(channels.draw_parameters([0, episode]).values()) for episode in range(1000)])

    uniform, gaussian, ranges = draws = draw()
    assert np.array_equal(draws, draw())
    assert 2 <= uniform.min() < 2.05 and 3.95 < uniform.max() <= 4
    assert np.allclose([gaussian.mean(), gaussian.std()], [5, 2], atol=0.2)
    assert np.allclose(np.histogram(ranges, [0, 1, 5, 8])[0], [250, 0, 750], rtol=0.15)
