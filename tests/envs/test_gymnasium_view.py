"""The Gymnasium view, against the low-level API and Gymnasium's own checks and wrappers."""

import subprocess
import sys
from contextlib import closing

import av
import avrl
import gymnasium
import numpy as np
import pytest
from envs.playing import act, examples, same, steps
from gymnasium import wrappers
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers import vector

ROOMS, DOOM = "avrl:avrl/Rooms-v0", "avrl:avrl/Doom-v0"
NEAR = {"timeout": 6, "min_distance": 2, "max_distance": 2, "success_radius": 1.6}


@pytest.mark.slow
@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize(
    ("name", "options"), [(ROOMS, {}), (DOOM, {}), (DOOM, {"scenario": "deathmatch.cfg", "variables": "cfg"})]
)
def test_it_passes_gymnasiums_checker(name, options):
    with gymnasium.make(name, render_mode="rgb_array", **options) as env:
        check_env(env.unwrapped)
        assert env.reset()[0] in env.observation_space
        assert env.observation_space["camera"].dtype == np.uint8


@pytest.mark.parametrize(
    "imports",
    [
        "import gymnasium",
        "import avrl, sys; assert not {'gymnasium', 'numpy'} & set(sys.modules); import gymnasium",
        "import avrl, importlib.util; importlib.util.find_spec('gymnasium'); import gymnasium.spaces",
    ],
)
def test_the_ids_are_known_whichever_is_imported_first(imports):
    code = f"{imports}; print(gymnasium.make({ROOMS!r}).action_space, gymnasium.spec('avrl/Doom-v0').name)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["Discrete(4)", "Doom"]


def episodes(env, count, seed=None):
    """Plays at random, and returns each episode's first observation, with all that its last step returned."""
    rng = np.random.default_rng(0)
    for number in range(count):
        first = env.reset(seed=None if number else seed)[0]
        while not any((last := env.step(int(rng.integers(4))))[2:4]):
            assert last[4] == {}
        yield first, *last


def test_a_single_game_plays_the_low_level_apis_episodes_and_says_which_succeeded():
    single, env = gymnasium.make(ROOMS, render_mode="rgb_array", **NEAR), avrl.make("rooms", 1, 3, **NEAR)
    env.byte_frames, rng, endings = True, np.random.default_rng(0), set()
    env.reset()
    for first, last, reward, terminated, truncated, info in episodes(single, 40, seed=3):
        assert same(list(first.values()), steps(env)[0][0].obs)
        while not len(done := act(env, rng.integers(4))[1]):
            pass
        assert same(list(last.values()), done[0].obs) and truncated == done[0].interrupted
        assert np.array_equal(single.render(), last["camera"].transpose(1, 2, 0))
        assert info["is_success"] is terminated is bool(reward) and info["spl"] == env.outcomes[0].spl
        endings.add(terminated)
    assert endings == {False, True}


def test_games_with_no_seed_differ():
    assert len({gymnasium.make(ROOMS).reset()[0]["audio"].tobytes() for _ in range(3)}) > 1


@pytest.mark.parametrize(
    ("name", "options"),
    [(ROOMS, NEAR | {"noise": 0.1}), (DOOM, {"timeout": 25}), (DOOM, {"scenario": "basic.cfg", "frame_skip": 40})],
)
def test_a_batch_restarts_as_gymnasiums_own_does(name, options):
    with closing(gymnasium.make_vec(name, 2, **options)) as ours:
        assert ours.metadata["autoreset_mode"] is AutoresetMode.NEXT_STEP
        with closing(gymnasium.make_vec(name, 1, "sync", **options)) as theirs:
            ours.reset(seed=5), theirs.reset(seed=5)
            finished = 0
            for actions in np.random.default_rng(0).integers(4, size=(40, 2)):
                (seen, *results, info), (expected, *wanted, their_info) = ours.step(actions), theirs.step(actions[:1])
                assert same([batch[:1] for batch in [*seen.values(), *results]], [*expected.values(), *wanted])
                assert all(info[key][0] == values[0] for key, values in their_info.items())
                finished += wanted[1][0] or wanted[2][0]
            assert finished > 3


@pytest.mark.parametrize(("name", "timeout", "size"), [(ROOMS, 5, (84, 84)), (DOOM, 50, (640, 480))])
def test_the_usual_wrappers_stack_count_and_film(tmp_path, name, timeout, size):
    env = wrappers.RecordVideo(gymnasium.make(name, render_mode="rgb_array", timeout=timeout), str(tmp_path / "videos"))
    with wrappers.FrameStackObservation(wrappers.RecordEpisodeStatistics(env), 4) as env:
        ((_, last, *_, info),) = episodes(env, 1, seed=0)
        assert last["audio"].shape == (4, 100) and info["episode"]["l"] == 5
    with av.open(next(tmp_path.glob("videos/*.mp4"))) as video:
        assert {(frame.width, frame.height) for frame in video.decode(video=0)} == {size}


def test_the_usual_vector_wrappers_work(tmp_path):
    envs = vector.RecordVideo(
        gymnasium.make_vec(ROOMS, 2, render_mode="rgb_array", timeout=3), str(tmp_path / "videos")
    )
    envs = vector.FlattenObservation(vector.FilterObservation(vector.RecordEpisodeStatistics(envs), ["audio"]))
    with closing(vector.DictInfoToList(vector.NormalizeReward(vector.NormalizeObservation(envs)))) as envs:
        assert envs.reset(seed=0)[0].shape == (2, 100)
        infos = [envs.step(np.array([2, 3]))[4][0] for _ in range(7)]
    assert [info["episode"]["l"] if "is_success" in info else 0 for info in infos] == [0, 0, 3, 0, 0, 0, 3]
    assert list(tmp_path.glob("videos/*.mp4"))


@pytest.mark.slow
def test_the_manuals_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    training, batch = examples("other-learners.md")
    exec(training.replace("100_000", "1024"), names := {})
    for game in ("Rooms", "Doom"):
        model = names["PPO"].load(game)
        assert model.num_timesteps == 1024 and set(model.observation_space) == {"camera", "hearing"}
    assert len(names["model"].ep_success_buffer) >= 4
    exec(batch, names)
    assert names["observations"]["camera"].shape == (8, 3, 60, 80)


def test_it_shows_what_the_low_level_api_does():
    view, env = avrl.make_vector("rooms", 8, 3, **NEAR), avrl.make("rooms", 8, 3, **NEAR)
    assert view.metadata["autoreset_mode"] is AutoresetMode.SAME_STEP
    env.byte_frames = True
    env.reset()
    assert same(list(view.reset()[0].values()), steps(env)[0].obs)
    view.action_space.seed(0)
    endings = set()
    for _ in range(30):
        actions = view.action_space.sample()
        observations, rewards, terminated, truncated, info = view.step(actions)
        going, done = act(env, actions)
        assert observations in view.observation_space and same(list(observations.values()), going.obs)
        assert np.flatnonzero(terminated | truncated).tolist() == done.agent_id.tolist()
        assert np.array_equal(rewards, terminated) and not (terminated & truncated).any()
        assert np.array_equal(info.get("_final_obs", np.zeros(8)), terminated | truncated)
        for agent in done:
            assert truncated[agent] == done[agent].interrupted
            assert same(list(info["final_obs"][agent].values()), done[agent].obs)
            assert info["final_info"]["success"][agent] == info["final_info"]["is_success"][agent] == terminated[agent]
            assert info["final_info"]["spl"][agent] == env.outcomes[agent].spl
            endings.add(bool(terminated[agent]))
    assert endings == {False, True}


def test_gymnasiums_wrappers_count_whole_episodes():
    view = vector.DictInfoToList(vector.RecordEpisodeStatistics(avrl.make_vector("rooms", 2, timeout=3)))
    view.reset(seed=0)
    infos = [view.step(np.array([2, 3]))[4][0] for _ in range(6)]
    assert [info["episode"]["l"] if "episode" in info else 0 for info in infos] == [0, 0, 3, 0, 0, 3]


def test_hybrid_actions_are_a_dict(tmp_path):
    (tmp_path / "own.cfg").write_text("available_buttons = { ATTACK USE TURN_LEFT_RIGHT_DELTA }")
    with closing(avrl.make_vector(tmp_path / "own.cfg", 1, audio="off", buttons="any")) as view:
        assert view.single_action_space["discrete"].nvec.tolist() == [2, 2]
        view.reset()
        assert list(view.step(view.action_space.sample())[0]) == ["camera"]


def test_misuse_is_refused():
    with pytest.raises(avrl.UsageError, match="no Gymnasium view of editor"):
        avrl.make_vector("editor")
    view = avrl.make_vector("rooms", 2)
    with pytest.raises(avrl.UsageError, match="reset"):
        view.step([0, 0])
    with pytest.raises(avrl.UsageError, match="reset_mask"):
        view.reset(options={"reset_mask": np.ones(2, bool)})
    with pytest.raises(avrl.UsageError, match="one whole number"):
        view.reset(seed=[1, 2])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"scenario": "basic"}, "no scenario basic.*cfg"),
        ({"render_mode": "ansi"}, "rgb_array"),
        ({"autoreset_mode": AutoresetMode.DISABLED}, "NextStep or SameStep"),
        ({"timeuot": 3}, "Did you mean timeout"),
    ],
)
def test_a_wrong_keyword_is_refused(options, message):
    with pytest.raises(avrl.UsageError, match=message):
        gymnasium.make_vec(DOOM, 1, **options)
