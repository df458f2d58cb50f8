"""ViZDoom's .cfg files on the real engine."""

import shutil
import zipfile
from contextlib import closing
from pathlib import Path

import avrl
import gymnasium
import numpy as np
import pytest
import vizdoom
from avrl.envs.doom.scenario import files_of
from envs.playing import act, ear_levels, record, same, steps
from mlagents_envs.base_env import ActionSpec, ActionTuple
from mlagents_envs.side_channel.stats_side_channel import StatsSideChannel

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
        ({"extra": "doom_game_path = own.cfg\n"}, r"own\.cfg is not a wad"),
        ({"extra": "doom_game_path = basic.wad\n"}, "did not start"),
        ({"wad": "page.wad"}, r"page\.wad is not a wad"),
        ({"wad": "cut.wad"}, r"cut\.wad is not a wad or a pk3, or is cut short"),
        ({"extra": "game_args += -file page.wad\n"}, r"page\.wad is not a wad"),
        ({"extra": "game_args += -file lost.wad\n"}, r"needs lost\.wad"),
        ({"extra": "doom_map = map02\n"}, r"no map map02 in .*basic\.wad\. Its maps are: MAP01"),
        ({"extra": "doom_map = e1m1\n"}, "no map e1m1"),
    ],
)
def test_a_bad_config_is_refused(tmp_path, changes, message):
    (tmp_path / "page.wad").write_text("<!DOCTYPE html><html><title>basic.wad at master</title></html>")
    (tmp_path / "cut.wad").write_bytes(BASIC_WAD.read_bytes()[:-20])
    with pytest.raises(avrl.UsageError, match=message):
        avrl.make(write_config(tmp_path, **changes), 1)


def test_an_unknown_config_lists_the_bundled_ones():
    with pytest.raises(avrl.UsageError, match=r"no file lost\.cfg.*my_way_home\.cfg"):
        avrl.make("lost.cfg")


def play(config, decisions=8, **options):
    with closing(avrl.make(config, 1, **options)) as env:
        return record(env, decisions)


def test_the_files_of_game_args_are_found_beside_the_config(tmp_path):
    folder = tmp_path / "my games"
    (folder / "maps").mkdir(parents=True)
    shutil.copy(BASIC_WAD, folder / "maps/Room.WAD")
    with zipfile.ZipFile(folder / "room.pk3", "w") as archive:
        archive.write(BASIC_WAD, "maps/map01.wad")
    (folder / "slow.txt").write_text("turbo 20\n")
    config, expected = folder / "args.cfg", play(write_config(tmp_path))
    rest = write_config(tmp_path).read_text().partition("\n")[2]
    for arguments, name in [(r"-file .\maps\room.wad +sv_cheats 1", "maps/Room.WAD"), ("-FILE room.pk3", "room.pk3")]:
        config.write_text(f"{rest}game_args += {arguments}\n")
        assert same(play(config), expected)
        assert files_of(config) == [config, folder / name]
    config.write_text(f"{rest}game_args += -file room.pk3 +exec slow.txt\n")
    assert not same(play(config), expected)


def test_a_base_game_is_found_beside_the_config_or_where_it_is_run(tmp_path, monkeypatch):
    config = write_config(tmp_path)
    usual, other = play(config), play(write_config(tmp_path, extra="doom_game_path = freedoom1.wad\n"))
    assert files_of(config) == [config] and not same(usual, other)
    shutil.copy(Path(vizdoom.root_path, "freedoom1.wad"), tmp_path / "DOOM2.WAD")
    assert same(play(write_config(tmp_path)), other)
    assert files_of(config) == [config, tmp_path / "DOOM2.WAD"]
    monkeypatch.chdir(tmp_path)
    assert same(play("doom2.cfg"), play("freedoom1.cfg"))


def test_a_deathmatch_plays_alone_as_its_refusal_advises(tmp_path):
    with pytest.raises(avrl.UsageError, match="game_args \\+= -deathmatch"):
        avrl.make("multi_duel.cfg", 1)
    text = Path(vizdoom.scenarios_path, "multi_duel.cfg").read_text()
    (tmp_path / "alone.cfg").write_text(f"{text}\ngame_args += -deathmatch\n")
    assert play(tmp_path / "alone.cfg")[1].std() > 0.05


def test_each_episode_draws_one_of_the_chosen_maps():
    def starts(maps):
        with gymnasium.make("avrl/Doom-v0", scenario="freedoom1.cfg", map=maps, variables="position_x") as env:
            return {env.reset(seed=seed)[1]["position_x"] for seed in range(6)}

    first, second = starts(""), starts("e1m2")
    assert len(first) == len(second) == 1 and first != second and starts("E1M1, e1m2") == first | second
    with pytest.raises(avrl.UsageError, match=r"no map MAP01 in .*freedoom1\.wad\. Its maps are: E1M1, E1M2"):
        starts("E1M1,MAP01")


@pytest.mark.slow
def test_a_cue_of_text_is_on_the_camera(tmp_path):
    text = Path(vizdoom.scenarios_path, "basic_notifications.cfg").read_text()
    (tmp_path / "mute.cfg").write_text(f"{text}\nnotifications_buffer_enabled = false\n")
    cues = set()
    for seed in range(5):
        shown, hidden = (play(name, 1, seed=seed)[3][0] for name in ("basic_notifications.cfg", tmp_path / "mute.cfg"))
        cues.add((shown != hidden).any(axis=(0, 1)).nonzero()[0].max())
    assert len(cues) > 1  # lines of several lengths


@pytest.mark.parametrize("frame_skip", [4, 10])
def test_an_episode_hears_and_counts_nothing_of_the_one_before(frame_skip):
    counters = "killcount,deathcount,hitcount,hits_taken,damagecount,damage_taken,health"
    with closing(avrl.make("deadly_corridor.cfg", 1, frame_skip=frame_skip, variables=counters)) as env:
        expected = record(env, 10)
        for decisions in range(25):
            record(env, decisions, seed=decisions)
            env.reseed(0)
            assert same(record(env, 10), expected)


def test_game_variables_are_observed_only_when_asked_and_end_as_statistics():
    stats = StatsSideChannel()
    with closing(avrl.make("defend_the_center.cfg", 1, side_channels=[stats], variables="killcount,cfg")) as env:
        assert [sensor.name for sensor in env.spec.observation_specs][1:] == ["CameraSensor", "GameVariables"]
        env.reset()
        assert steps(env)[0].obs[2].tolist() == [[0, 26, 100]] and env.picture(0).shape == (60, 80, 3)
        while not len(done := act(env, 2)[1]):
            pass
        kills, ammo, health = done.obs[2][0]
        assert kills > 0 and ammo < 26 and health <= 0
        reported = {name: value for name, ((value, _),) in stats.get_and_reset_stats().items()}
        assert reported == {"Task/killcount": kills, "Task/ammo2": ammo, "Task/health": health}
    with gymnasium.make("avrl/Doom-v0", scenario="defend_the_center.cfg") as env:
        observation, info = env.reset()
        assert list(observation) == ["audio", "camera"] and info == {"ammo2": 26, "health": 100, "killcount": 0}


@pytest.mark.parametrize(
    ("name", "variables", "message"),
    [("basic.cfg", "helth", "Did you mean HEALTH"), ("my_way_home.cfg", "cfg", "lists no"), ("doom", "health", "such")],
)
def test_variables_that_the_game_does_not_give_are_refused(name, variables, message):
    with pytest.raises(avrl.UsageError, match=message):
        avrl.make(name, 1, variables=variables)


def test_a_configs_own_keys_shape_the_reward(tmp_path):
    text = Path(vizdoom.scenarios_path, "defend_the_center.cfg").read_text()
    (tmp_path / "shaped.cfg").write_text(f"{text}\nkill_reward = 10\ndamage_taken_penalty = 0.5\n")
    with gymnasium.make("avrl/Doom-v0", scenario=tmp_path / "shaped.cfg", variables="damage_taken") as env:
        for seed in range(2):
            env.reset(seed=seed)
            rewards, ended = 0, False
            while not ended:
                _, reward, ended, _, info = env.step(2)
                rewards += reward
            assert info["killcount"] and rewards == 11 * info["killcount"] - 0.5 * info["damage_taken"] - 1


@pytest.mark.slow
@pytest.mark.parametrize(("name", "options"), [("doom", {"timeout": 80}), ("deadly_corridor.cfg", {"frame_skip": 10})])
def test_pictures_are_those_of_a_full_size_camera_and_change_nothing(name, options):
    with (
        closing(avrl.make(name, 2, **options)) as env,
        closing(avrl.make(name, 2, camera_width=640, **options)) as large,
    ):
        expected = record(env, 30)
        env.watch(), env.reseed(0), env.reset(), large.reset()
        for number, actions in enumerate(np.random.default_rng(0).integers(4, size=(30, 2))):
            act(env, actions), act(large, actions)
            if number % 3:
                assert env.picture(1).shape == (480, 640, 3) and np.array_equal(env.picture(1), large.picture(1))
        env.reseed(0)
        assert same(record(env, 30), expected)
