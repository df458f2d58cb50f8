"""What is refused before the first step, by `avrl train` and by `mlagents-learn`."""

import shutil
import socket

import pytest
import yaml
from avrl.config.files import find_config
from envs.playing import free_port
from training.forking import avrl
from training.mishaps import break_the_exporter
from training.running import run, write_config

FAULTY = """
behaviors:
  Seeker:
    trainer_type: av_ppo
    time_horizon: 0
    hyperparameters: {lerning_rate: 0.1, batch_size: many, lambd: 2, audio_encoder: mell, remember_action: maybe}
    network_settings: {hiden_units: 3, vis_encode_type: resnt, memory: {sequence_lenght: 4}}
    reward_signals: {extrinsic: {gamma: 1.5}, curiousity: {}}
  Other: {trainer_type: av_pop}
env_setings: {}
environment_parameters:
  volume: {sampler_type: uniform, sampler_parameters: {min_valeu: 1}}
  noise: {curriculum: [{name: a, value: 1e-2, completion_criteria: {treshold: 1}}]}
"""
CAUSES = [
    "time_horizon: this is at least 1",
    "hyperparameters.lerning_rate: there is no such setting. Did you mean learning_rate?",
    "batch_size: this is a whole number; it cannot be many",
    "lambd: this is 0 to 1",
    "Did you mean mel?",
    "remember_action: this is true or false",
    "Did you mean hidden_units?",
    "Did you mean resnet?",
    "Did you mean sequence_length?",
    "extrinsic.gamma: this is 0 to 1",
    "Did you mean curiosity?",
    "Did you mean av_ppo?",
    "Did you mean env_settings?",
    "Did you mean min_value?",
    "Did you mean threshold?",
]
TINY = ("--env-args", "--camera-size", 20)


def refused(folder, *words, before=None):
    printed = avrl(folder, "train", *words, succeeds=False, before=before)
    assert "Traceback" not in printed and not list(folder.glob("results/*"))
    return printed


def learn(folder, *words, succeeds=False):
    game = ("--env", shutil.which("avrl-rooms"), "--base-port", free_port())
    done = run(folder, "mlagents-learn", "config.yaml", *game, *words, *TINY, succeeds=succeeds)
    assert "Traceback" not in done.stderr
    return done.stderr


def seeker(folder, **settings):
    return write_config(folder, {"behaviors": {"Seeker": {"trainer_type": "av_ppo"} | settings}})


@pytest.mark.parametrize("command", [lambda folder: refused(folder, "config.yaml"), learn], ids=["avrl", "stock"])
def test_every_fault_of_a_config_is_named_at_once(tmp_path, command):
    (tmp_path / "config.yaml").write_text(FAULTY)
    printed = command(tmp_path)
    assert [cause for cause in CAUSES if cause not in printed] == []
    assert not (tmp_path / "results").exists()


def test_an_unsupported_setting_is_named_along_with_a_misspelt_one(tmp_path):
    printed = refused(
        tmp_path, seeker(tmp_path, reward_signals={"rnd": {"network_settings": {"memory": {}}}}, max_step=1)
    )
    assert "does not implement reward_signals.rnd" in printed and "Did you mean max_steps?" in printed


def test_a_curriculum_with_samplers_and_short_numbers_runs_and_resumes(tmp_path):
    ranges = {"sampler_type": "multirangeuniform", "sampler_parameters": {"intervals": [["1e-3", "2e-3"], [0.1, 0.2]]}}
    criteria = {"measure": "progress", "behavior": "Seeker", "threshold": "5e-1"}
    lessons = [{"name": "a", "value": "1e-2", "completion_criteria": criteria}, {"name": "b", "value": ranges}]
    parameters = {"noise": {"curriculum": lessons}, "timeout": "1e1"}
    config = {"default_settings": {"trainer_type": "av_ppo"}, "environment_parameters": parameters}
    avrl(tmp_path, "train", write_config(tmp_path, config), "--max-steps", 2000, *TINY)
    assert "success over its last" in avrl(tmp_path, "train", "--resume", "--max-steps", 5000)


@pytest.mark.slow
def test_a_stock_trainer_s_config_is_left_to_the_stock_command(tmp_path):
    seeker(tmp_path, trainer_type="ppo", network_settings={"hiden_units": 3}, max_steps=1, time_horizon=1)
    assert "hiden_units" not in learn(tmp_path, succeeds=True)


@pytest.mark.parametrize(
    ("text", "cause"),
    [("", "holds no settings"), ("behaviors:\n\tSeeker: 1", "line 2"), ("behaviors: [1]", "name: value")],
)
def test_a_file_that_is_no_config_is_refused(tmp_path, text, cause):
    (tmp_path / "config.yaml").write_text(text)
    assert cause in refused(tmp_path, "config.yaml")


@pytest.mark.slow
def test_a_config_saved_on_windows_with_short_numbers_works_like_a_clean_one(tmp_path):
    clean = find_config("search.yaml").read_text().replace("max_steps: 100000", "max_steps: 100")
    messy = clean.replace("2.5e-3", "25e-4").replace(": 10000\n", ": 1e4\n").replace("true", "'True'")
    (tmp_path / "clean.yaml").write_text(clean)
    (tmp_path / "config.yaml").write_text(messy.replace("\n", "\r\n\r\n").replace("av_ppo", "AV_PPO"), "utf-16")
    avrl(tmp_path, "train", "clean.yaml", "--run-id", "clean", *TINY)
    avrl(tmp_path, "train", "config.yaml", "--run-id", "ours", *TINY)
    learn(tmp_path, "--run-id", "stock", succeeds=True)
    first, *others = (yaml.safe_load(path.read_text())["behaviors"] for path in tmp_path.glob("*/*/configuration.yaml"))
    assert others == [first, first]


@pytest.mark.slow
@pytest.mark.parametrize("defaults", [None, {"trainer_type": "av_ppo", "time_horizon": 2}])
def test_a_behaviour_that_the_game_lacks_is_listed_beside_those_it_has(tmp_path, defaults):
    config = {"default_settings": defaults, "behaviors": {"Seekr": {"trainer_type": "av_ppo"}}}
    for printed in (refused(tmp_path, write_config(tmp_path, config)), learn(tmp_path)):
        assert "behaviors are Seekr, but the game has Seeker" in printed


def test_a_misspelt_option_or_parameter_gets_the_nearest_name(tmp_path):
    assert "Did you mean --distractors?" in refused(tmp_path, "--env-args", "--distracters", 2)
    config = write_config(tmp_path, {"default_settings": {}, "environment_parameters": {"timout": 5}})
    assert "Did you mean timeout?" in refused(tmp_path, config)


@pytest.mark.slow
@pytest.mark.parametrize("trainer_type", ["av_ppo", "av_dqn"])
def test_a_buffer_that_cannot_fit_is_refused_with_its_size(tmp_path, trainer_type):
    config = seeker(tmp_path, trainer_type=trainer_type, hyperparameters={"buffer_size": 10**11})
    assert "need 2,129,600.0 GB" in refused(tmp_path, config)
    if trainer_type == "av_dqn":
        assert "Set it under" in learn(tmp_path)


def test_a_broken_exporter_is_found_before_training(tmp_path):
    printed = refused(tmp_path, before=break_the_exporter)
    assert "onnxscript" in printed and "Install torch" in printed and "decisions" not in printed


def test_a_busy_port_is_named(tmp_path):
    seeker(tmp_path)
    with socket.create_server(("localhost", 0)) as busy:
        port = busy.getsockname()[1]
        ours = refused(tmp_path, "--env", "avrl-rooms", "--base-port", port)
        for printed in (ours, learn(tmp_path, "--base-port", port)):
            assert f"port {port}" in printed and "--base-port" in printed


@pytest.mark.parametrize(("flags", "cause"), [(["--resume"], "not found"), (["--initialize-from", "lost"], "lost")])
def test_a_missing_run_is_named(tmp_path, flags, cause):
    seeker(tmp_path)
    assert cause in refused(tmp_path, *flags) and cause in learn(tmp_path, *flags)
