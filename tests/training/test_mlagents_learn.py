"""The plugin under the stock command, over gRPC."""

import json
import shutil
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from avrl.config.files import find_config
from avrl.envs.games import find_game
from avrl.envs.player.serve import serve
from avrl.evaluation.player import Players
from avrl.evaluation.playing import play
from avrl.evaluation.scores import Score
from avrl.evaluation.setup import Setup
from avrl.evaluation.trials import Trial
from avrl.training.checkpoints import read_checkpoint
from envs.playing import eventually, free_port
from mlagents_envs.side_channel.stats_side_channel import StatsSideChannel
from training.menagerie import EPISODE, Menagerie
from training.running import run, scalars, write_config

ROOMS = shutil.which("avrl-rooms")
STOCK = {
    "hyperparameters": {"batch_size": 32, "buffer_size": 128, "learning_rate_schedule": "constant"},
    "network_settings": {"hidden_units": 16, "memory": {"sequence_length": 8, "memory_size": 8}},
    "reward_signals": {"extrinsic": {"gamma": 0.99}, "curiosity": {"strength": 0.02, "gamma": 0.99}},
    "time_horizon": 16,
    "summary_freq": 200,
    "max_steps": 600,
}


def learn(folder, trainer_type, *flags, **settings):
    behaviors = {"Seeker": STOCK | {"trainer_type": trainer_type} | settings}
    config = write_config(folder, {"behaviors": behaviors, "environment_parameters": {"timeout": 10}})
    game = ("--env", ROOMS, "--base-port", free_port(2), "--num-areas", 4, "--run-id", trainer_type)
    run(folder, "mlagents-learn", config, *game, *flags, "--env-args", "--camera-size", 24)
    return folder / "results" / trainer_type


@pytest.mark.slow
def test_the_shipped_config_waits_for_the_editor_and_trains_with_a_player_beside_it(tmp_path):
    trainer = subprocess.Popen(["mlagents-learn", find_config("av_ppo.yaml")], cwd=tmp_path)
    player = subprocess.Popen([ROOMS])
    try:
        folder = tmp_path / "results/ppo"
        assert eventually(
            lambda: (folder / "Seeker").is_dir() and "Policy/Sound Curiosity Reward" in scalars(folder / "Seeker"), 200
        )
        trainer.send_signal(signal.SIGINT)
        assert trainer.wait(60) == 0 and player.wait(60) == 0
    finally:
        trainer.kill()
        player.kill()
    assert read_checkpoint(folder / "Seeker/checkpoint.pt")["step"] > 1000 and (folder / "Seeker.onnx").is_file()


@pytest.mark.slow
def test_a_stock_config_needs_one_word_changed_and_gives_the_stock_files_and_statistics(tmp_path):
    stock, ours = learn(tmp_path, "ppo"), learn(tmp_path, "av_ppo", "--num-envs", 2)
    theirs, own = scalars(stock / "Seeker"), scalars(ours / "Seeker")
    assert set(theirs) <= set(own)
    assert own["Environment/Episode Length"] == theirs["Environment/Episode Length"]
    for name in ("Policy/Beta", "Policy/Epsilon", "Policy/Learning Rate"):
        assert list(own[name].values())[-1] == pytest.approx(list(theirs[name].values())[-1])
    assert {path.name for path in ours.iterdir()} == {path.name for path in stock.iterdir()}
    for folder in (stock, ours):  # each remembers its game, and the camera's size
        assert json.loads(run(tmp_path, "avrl", "eval", folder, "--episodes", 2, "--json").stdout)["episodes"] == 2

    learn(tmp_path, "av_ppo", "--resume", max_steps=1200, threaded=True)
    assert read_checkpoint(ours / "Seeker/checkpoint.pt")["step"] >= 1200


@pytest.mark.slow
@pytest.mark.parametrize("command", [["mlagents-learn"], ["avrl", "train", "--env", "editor"]], ids=["stock", "avrl"])
def test_any_game_is_learned(tmp_path, command):
    quick = {"batch_size": 64, "learning_rate": 3e-3}
    shared = {
        "trainer_type": "av_ppo",
        "network_settings": {"hidden_units": 16},
        "reward_signals": {"extrinsic": {"gamma": 0.3}},
        "time_horizon": 3,
        "max_steps": 4000,
    }
    ppo = quick | {"buffer_size": 256}
    behaviors = {
        "Fox": shared | {"hyperparameters": ppo | {"audio_sensors": {"Microphone": "AudioSensor_2ch"}}},
        "Owl": shared | {"hyperparameters": ppo, "network_settings": {"normalize": True, "hidden_units": 16}},
        "Hare": shared | {"trainer_type": "av_dqn", "hyperparameters": quick | {"steps_per_update": 8, "n_steps": 1}},
    }
    game = Menagerie(16, 0, [])
    with ThreadPoolExecutor(1) as thread:
        player = thread.submit(serve, lambda *_: game, patience=120)
        run(tmp_path, *command, write_config(tmp_path, {"behaviors": behaviors}), "--seed", 1)
        player.result()

    with closing(game):
        players = Players(Setup(tmp_path / "results/ppo", find_game("editor")), game, 0, Trial())
        result = Score.of(list(play(game, players, StatsSideChannel(), 100)))
    assert game.masked_actions == 0 and result.mean_reward is None
    assert list(result.behaviors) == ["Fox", "Hare", "Owl?team=0", "Owl?team=1"]
    for score in result.behaviors.values():
        assert score.episodes > 80 and score.mean_decisions == EPISODE and score.success_rate is None
        assert score.mean_reward > 0.8 * EPISODE  # chance gives half
