"""Hide and seek, and one model against another."""

import json

import avrl
import numpy as np
import pytest
from avrl.envs.episodes import Episode
from avrl.evaluation.versus import Match
from envs.playing import FORWARD, LEFT, act, ear_levels
from training import forking


@pytest.fixture
def hall(tmp_path):
    """A game in a long corridor, with the seeker's and the hider's row."""
    (tmp_path / "hall.txt").write_text("\n".join(["#" * 60, "#" + "." * 58 + "#", "#" * 60]))
    game = avrl.make("rooms", 1, duel=True, layout=tmp_path / "hall.txt", camera_size=16).inner
    game.reset()
    game.headings[:] = np.pi / 2
    return game, 0, 1


def play_out(game, **actions):
    chosen, decisions = [actions.get(f"row{row}", LEFT) for row in range(2)], 1
    while not len(finished := act(game, chosen)[1]):
        decisions += 1
    assert finished.agent_id.tolist() == [0, 1] and not finished.interrupted.any()
    return finished.reward, decisions


def test_the_seeker_wins_by_reaching_the_hider(hall):
    game, seeker, hider = hall
    game.places[[seeker, hider], 0] = 2, 8
    rewards, decisions = play_out(game, **{f"row{seeker}": FORWARD})
    assert (rewards[seeker], rewards[hider], decisions) == (1, -1, 10)


def test_the_hider_wins_by_walking_thirty_metres_and_draws_by_keeping_still(hall):
    game, seeker, hider = hall
    game.places[[seeker, hider], 0] = 2, 8
    rewards, decisions = play_out(game, **{f"row{hider}": FORWARD})
    assert (rewards[seeker], rewards[hider]) == (-1, 1) and decisions in (100, 101)
    rewards, decisions = play_out(game)
    assert not rewards.any() and decisions == 300


def test_only_the_other_s_walking_is_heard_and_from_their_side(hall):
    game, seeker, hider = hall
    game.places[[seeker, hider], 0], game.headings[seeker] = (2, 6), np.radians(20)
    actions = np.full(2, LEFT)
    actions[hider] = FORWARD
    levels = ear_levels(act(game, actions)[0].obs[0])
    assert levels[seeker, 1] > 0.1 > 100 * levels[seeker, 0] and not levels[hider].any()
    assert not ear_levels(act(game, LEFT)[0].obs[0]).any()


def test_each_team_has_one_player_of_every_game():
    game = avrl.make("rooms", 4, duel=True)
    game.reset()
    first, second = (game.get_steps(name)[0] for name in ("Seeker?team=0", "Hider?team=1"))
    assert (second.agent_id - first.agent_id).tolist() == [1] * 4


def test_a_match_counts_results_by_the_last_reward():
    match = Match.of([Episode("A", 0, last_reward=reward) for reward in (1, 0.2, 3, -1, 0)])
    assert (match.wins, match.losses, match.draws, match.win_rate) == (3, 1, 1, 0.75)
    assert match.win_interval[0] < 0.4 and Match.of([Episode("A", 0)]).win_rate is None


@pytest.mark.slow
def test_one_model_plays_another_from_both_sides(tmp_path):
    near = {"duel": True, "camera_size": 4, "min_distance": 1.5, "max_distance": 3, "timeout": 30}
    for name, prior in (("walker", [9, 0.01, 2, 0.01]), ("sitter", [1e-9, 1e-9, 1, 1])):
        config = {"default_settings": {"trainer_type": "av_ppo", "hyperparameters": {"action_prior": prior}}}
        avrl.train(config, env_args=near, run_id=name, results_dir=tmp_path, max_steps=1)
    words = "eval", "walker", "--against", "sitter", "--episodes", 201, "--mute-opponent"
    match = json.loads(forking.avrl(tmp_path, *words, "--json"))["match"]
    # The walker blunders into the other in either role, which wins as the seeker and loses as the hider.
    assert match["wins"] + match["losses"] + match["draws"] == 201 and min(match["wins"], match["losses"]) > 2
    assert "of those decided" in forking.avrl(tmp_path, *words[:4], "--episodes", 20, "--mute")
    assert avrl.evaluate(tmp_path / "sitter", 8, against=tmp_path / "sitter").match.draws == 8
    assert avrl.record(tmp_path / "walker", episodes=1).is_file()


def test_a_game_of_one_team_has_no_opponent(tmp_path):
    run = avrl.train({"default_settings": {"trainer_type": "av_ppo"}}, results_dir=tmp_path, max_steps=1)
    with pytest.raises(avrl.UsageError, match="two teams"):
        avrl.evaluate(run, 2, against=run)
