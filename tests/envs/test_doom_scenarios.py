"""ViZDoom's .cfg files on the real engine."""

import shutil
from contextlib import closing
from pathlib import Path

import avrl
import numpy as np
import pytest
import vizdoom
from envs.playing import act, ear_levels, record, same, steps
from mlagents_envs.base_env import ActionSpec, ActionTuple

BASIC = """doom_scenario_path = {wad}
episode_start_time = 10
episode_timeout = 10
available_buttons = {{ {buttons} }}
"""
BASIC_WAD = Path(vizdoom.scenarios_path, "basic.wad")


def write_config(folder, buttons="MOVE_LEFT ATTACK", wad=BASIC_WAD, extra=""):
    (folder / "own.cfg").write_text(BASIC.format(wad=wad, buttons=buttons) + extra)
    return folder / "own.cfg"


@pytest.mark.parametrize(("name", "actions"), [("basic_audio", 4), ("my_way_home", 6), ("defend_the_center", 4)])
def test_a_seed_gives_the_same_episodes_whatever_was_played_before(name, actions):
    with closing(avrl.make(f"{name}.cfg", 1, seed=3)) as env:
        assert env.spec.action_spec == ActionSpec(0, (actions,))
        expected = record(env, 100)
        for seed in (1, 2):
            assert not same(record(env, 37, seed), expected)
            env.reseed(3)
            assert same(record(env, 100), expected)
        assert env.outcomes == {}


def test_rewards_and_timeout_are_the_scenarios_own():
    with closing(avrl.make("My_Way_Home.CFG", 1, audio="off", frame_skip=100)) as env:
        assert [o.shape for o in env.spec.observation_specs] == [(3, 60, 80)]
        env.reset()
        for _ in range(20):
            going, done = act(env, 0)
            assert going.reward[0] == pytest.approx(-0.01) and not len(done)
        _, done = act(env, 0)
        assert done.interrupted[0]
        assert not np.array_equal(done.obs[0], going.obs[0])  # a frame of its own, to bootstrap from


def test_death_is_an_ending_and_a_shot_is_heard():
    with closing(avrl.make("defend_the_center.cfg", 1)) as env:
        env.reset()
        assert max(ear_levels(act(env, 2)[0].obs[0]).max() for _ in range(5)) > 0.2
        while not len(done := act(env, 3)[1]):
            pass
        assert not done.interrupted[0] and done.reward[0] == -1


def test_a_config_works_as_windows_saves_it_and_from_a_folder_with_spaces(tmp_path, monkeypatch):
    folder = tmp_path / "my games" / "configs"
    folder.mkdir(parents=True)
    shutil.copy(BASIC_WAD, folder.parent / "My Map.wad")
    text = BASIC.format(wad="../My Map.wad", buttons="MOVE_LEFT ATTACK").replace("\n", "\r\n\r\n")
    (folder / "Saved.CFG").write_bytes(text.encode("utf-8-sig"))
    monkeypatch.chdir(tmp_path)
    with closing(avrl.make("my games/configs/Saved.CFG", 1)) as saved:
        seen = record(saved, 5)
    with closing(avrl.make(write_config(tmp_path), 1)) as clean:
        assert same(seen, record(clean, 5))


def test_delta_buttons_are_continuous_and_any_buttons_combine(tmp_path):
    config = write_config(tmp_path, "MOVE_LEFT TURN_LEFT_RIGHT_DELTA MOVE_FORWARD")
    with closing(avrl.make(config, 1, buttons="any", audio="off", camera_width=160)) as env:
        assert env.spec.action_spec == ActionSpec(1, (2, 2))
        frames = set()
        for turn, left, forward in [(0, 0, 0), (0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1), (0, 1, 1)]:
            env.reseed(0)
            env.reset()
            env.set_actions("Seeker", ActionTuple(np.array([[turn]]), np.array([[left, forward]])))
            env.step()
            assert steps(env)[0].obs[0].shape == (1, 3, 120, 160)
            frames.add(steps(env)[0].obs[0].tobytes())
        assert len(frames) == 5


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"wad": "lost.wad"}, r"lost\.wad.*correct its path"),
        ({"buttons": ""}, "available_buttons"),
        ({"extra": "livng_reward = 2\n"}, "cannot read every line"),
        ({"extra": "doom_game_path = own.cfg\n"}, "did not start"),
    ],
)
def test_a_bad_config_is_refused(tmp_path, changes, message):
    with pytest.raises(avrl.UsageError, match=message):
        avrl.make(write_config(tmp_path, **changes), 1)


def test_an_unknown_config_lists_the_bundled_ones():
    with pytest.raises(avrl.UsageError, match=r"no file lost\.cfg.*my_way_home\.cfg"):
        avrl.make("lost.cfg")
