"""The Gymnasium view, against the low-level API and Gymnasium's own checks and wrappers."""

from contextlib import closing

import avrl
import gymnasium
import numpy as np
import pytest
from envs.playing import act, same, steps
from gymnasium.utils.env_checker import check_env, check_space_limit
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers.vector import DictInfoToList, RecordEpisodeStatistics


class Single(gymnasium.Env):
    """Gymnasium's checker takes one environment, so this unbatches a view of one agent."""

    def __init__(self, view):
        self._view = view
        self.observation_space, self.action_space = view.single_observation_space, view.single_action_space

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        observations, info = self._view.reset(seed=seed, options=options)
        return {name: batch[0] for name, batch in observations.items()}, info

    def step(self, action):
        observations, rewards, terminated, truncated, info = self._view.step([action])
        first = {name: batch[0] for name, batch in observations.items()}
        return first, float(rewards[0]), bool(terminated[0]), bool(truncated[0]), info


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("env", ["rooms", "doom", "my_way_home.cfg"])
def test_it_passes_gymnasiums_checker(env):
    with closing(avrl.make_vector(env, 1)) as view:
        check_env(Single(view), skip_render_check=True)
        check_space_limit(view.observation_space, "observation")
        assert view.reset()[0] in view.observation_space
        assert view.single_observation_space["camera"].dtype == np.uint8


def test_it_shows_what_the_low_level_api_does():
    options = {"timeout": 6, "min_distance": 2, "max_distance": 2, "success_radius": 1.6}
    view, env = avrl.make_vector("rooms", 8, 3, **options), avrl.make("rooms", 8, 3, **options)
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
            assert info["final_info"]["success"][agent] == terminated[agent]
            assert info["final_info"]["spl"][agent] == env.outcomes[agent].spl
            endings.add(bool(terminated[agent]))
    assert endings == {False, True}


def test_gymnasiums_wrappers_count_whole_episodes():
    view = DictInfoToList(RecordEpisodeStatistics(avrl.make_vector("rooms", 2, timeout=3)))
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
