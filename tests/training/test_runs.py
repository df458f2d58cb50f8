"""How runs start and reopen: none is lost, and each is the one that was asked for. Both commands are held to it."""

import json
import shutil
import sys
from functools import partial
from pathlib import Path

import avrl
import psutil
import pytest
import torch
import yaml
from avrl.config.files import SHIPPED
from avrl.training.checkpoints import read_checkpoint
from avrl.training.folder import Run
from avrl.training.planning import plan_training
from envs.playing import eventually, free_port
from training import forking
from training.running import scalars, write_config

TINY = ("--env-args", "--camera-size", 8, "--timeout", 10)
SEEKER = {
    "trainer_type": "av_ppo",
    "hyperparameters": {"batch_size": 64, "buffer_size": 64, "num_epoch": 1, "camera_grid": [1, 4]},
    "network_settings": {"hidden_units": 8},
    "time_horizon": 4,
    "checkpoint_interval": 128,
    "summary_freq": 128,
    "keep_checkpoints": 2,
    "max_steps": 256,
}
ROOMS = shutil.which("avrl-rooms")


def config_with(folder, more=None, **settings):
    return write_config(folder, {"behaviors": {"Seeker": SEEKER | settings}} | (more or {}))


def ours(folder, *words, **options):
    return forking.avrl(folder, "train", *words, **options)


def stock(folder, *words, **options):
    game = () if "--env" in words else ("--env", ROOMS)
    return forking.learn(folder, *game, "--base-port", free_port(), "--num-areas", 16, *words, **options)


BOTH = pytest.mark.parametrize("train", [ours, pytest.param(stock, marks=pytest.mark.slow)])


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    ours(folder, config_with(folder), "--run-id", "good", *TINY)
    return folder / "results/good"


@pytest.fixture
def good(tmp_path, finished):
    """It was trained in another folder, whose paths it still names."""
    return shutil.copytree(finished, tmp_path / "results/good")


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".log")
    return {path: path.read_bytes() for path in files}


def plan(folder, *config, **flags):
    return plan_training(*config or [None], {"results_dir": folder / "results"} | flags).spec


@pytest.mark.slow
@BOTH
@pytest.mark.parametrize("trainer_type", ["av_ppo", "ppo"])
def test_a_copy_of_a_run_touches_only_its_own_folder(tmp_path, train, trainer_type):
    if train is stock and trainer_type == "ppo":
        pytest.skip("that is stock's own run, which avrl leaves alone")
    own = {"trainer_type": trainer_type, "hyperparameters": {"batch_size": 64, "buffer_size": 64}}
    train(tmp_path, config_with(tmp_path, **own), "--run-id", "good", "--env-args", "--camera-size", 20)
    good, branch = tmp_path / "results/good", tmp_path / "results/branch"
    (tmp_path / "thesis.txt").touch()
    status = json.loads((shutil.copytree(good, branch) / "run_logs/training_status.json").read_text())
    status["Seeker"]["checkpoints"][0]["auxillary_file_paths"].append(str(tmp_path / "thesis.txt"))
    (branch / "run_logs/training_status.json").write_text(json.dumps(status))
    before = contents(good)
    train(tmp_path, config_with(tmp_path, **own, max_steps=800), "--run-id", "branch", "--resume")
    assert contents(good) == before and (tmp_path / "thesis.txt").exists()
    steps = [int(path.stem.split("-")[1]) for path in branch.glob("Seeker/*.onnx")]
    assert 1 <= len(steps) <= 2 and min(steps) > 500


@BOTH
def test_a_name_that_leads_out_of_the_run_is_refused(tmp_path, good, train):
    before = contents(tmp_path / "results")
    for name in ("new/..", ".", "../results/good", tmp_path):
        assert "--run-id cannot be" in train(tmp_path, config_with(tmp_path), "--run-id", name, succeeds=False)
    config = write_config(tmp_path, {"behaviors": {"../good/Seeker": SEEKER}, "default_settings": SEEKER})
    assert "name cannot be ../good/Seeker" in train(tmp_path, config, succeeds=False)
    assert contents(tmp_path / "results") == before


def test_a_game_cannot_name_a_behaviour_out_of_the_run(tmp_path):
    with pytest.raises(avrl.UsageError, match="name cannot be"):
        plan(tmp_path, env_path="editor").settings_for("../good/Seeker")


@BOTH
@pytest.mark.parametrize(
    ("settings", "flags", "cause"),
    [
        ({"hyperparameters": {"buffer_size": 10**12}}, (), "buffer_size"),
        ({}, ("--env-args", "--min-distance", 100), "floor cells|return code|exited"),
        ({}, ("--env", "roms"), "no environment roms"),
    ],
)
def test_a_forced_run_that_cannot_begin_leaves_the_old_one_whole(tmp_path, good, train, settings, flags, cause):
    before = contents(good)
    flags = config_with(tmp_path, **settings), "--run-id", "good", "--force", "--timeout-wait", 10, *flags
    printed = train(tmp_path, "--max-lifetime-restarts", 0, *flags, succeeds=False)
    assert any(words in printed for words in cause.split("|")) and contents(good) == before


@BOTH
def test_a_forced_run_replaces_all_of_the_old_one_and_nothing_of_the_user_s(tmp_path, good, train):
    (good / "notes.txt").touch()
    (good / "Seeker/best.onnx").touch()
    old = {*good.glob("Seeker/events*"), *good.glob("Seeker/Seeker-*")}
    train(tmp_path, config_with(tmp_path, max_steps=40), "--run-id", "good", "--force", *TINY)
    assert not any(map(Path.exists, old)) and (good / "notes.txt").exists() and (good / "Seeker/best.onnx").exists()
    assert Run(good).spec().behaviors["Seeker"].max_steps == 40 <= Run(good).steps()["Seeker"] < 128


@pytest.mark.slow
def test_the_stock_command_never_resumes_our_run_with_a_stock_trainer(tmp_path, good):
    before = contents(good)
    assert "has finished" in stock(tmp_path, "--run-id", "good", "--resume")
    config = write_config(tmp_path, {"behaviors": {"Seeker": {"trainer_type": "ppo"}}})
    assert "is from av_ppo" in stock(tmp_path, config, "--run-id", "good", "--resume", succeeds=False)
    assert contents(good) == before
    record = good / "configuration.yaml"
    record.write_text(record.read_text().replace("max_steps: 256", "max_steps: 400"))
    forking.learn(tmp_path, "--run-id", "good", "--resume", "--base-port", free_port())  # in the run's own game
    assert read_checkpoint(good / "Seeker/checkpoint.pt")["step"] >= 400


@pytest.mark.slow
@BOTH
def test_one_trainer_at_a_time_and_its_record_is_right_even_after_sigkill(tmp_path, good, train):
    flags = config_with(tmp_path, max_steps=10**7), "--run-id", "good", "--resume"
    words = (*flags, "--env-args", "--timeout", 7)
    if train is stock:
        first = forking.start(tmp_path, "--env", ROOMS, "--base-port", free_port(), *words, program="mlagents-learn")
    else:
        first = forking.start(tmp_path, "train", *words)
    try:
        assert eventually(lambda: Run(good).steps().get("Seeker", 0) > 256, 120)
        family = psutil.Process(first.pid).children(recursive=True)
        (other := tmp_path / "other").mkdir()
        assert "Another process" in train(other, *flags, "--results-dir", good.parent, succeeds=False)
    finally:
        first.kill()
        first.join()
    spec = Run(good).spec()
    assert spec.game.native().options == {"camera_size": 8, "timeout": 7}
    assert spec.behaviors["Seeker"].max_steps == 10**7
    ours(tmp_path, "--run-id", "good", "--resume", "--max-steps", Run(good).steps()["Seeker"] + 200)
    for process in psutil.wait_procs(family, 10)[1]:
        process.kill()


@pytest.mark.slow
def test_a_build_that_fails_has_its_log_kept_and_shown_and_takes_up_no_id(tmp_path):
    flags = config_with(tmp_path), "--env", "avrl-rooms", "--timeout-wait", 10
    printed = ours(tmp_path, *flags, "--env-args", "--min-distance", 100, succeeds=False)
    assert "no two floor" in printed and "no two floor" in (tmp_path / "results/ppo/run_logs/Player-0.log").read_text()
    ours(tmp_path, *flags, *TINY)
    assert Run(tmp_path / "results/ppo").spec().num_areas == 16


@pytest.mark.slow
@pytest.mark.parametrize("trainer_type", ["av_ppo", "ppo"])
def test_several_builds_train_together_and_one_that_dies_is_started_again(tmp_path, trainer_type):
    own = {"trainer_type": trainer_type, "hyperparameters": {"batch_size": 64, "buffer_size": 64, "num_epoch": 1}}
    config = config_with(tmp_path, {"environment_parameters": {"timeout": 3}}, **own, max_steps=10**6)
    flags = "--env", "avrl-rooms", "--num-envs", 2, "--num-areas", 4, "--timeout-wait", 10
    trainer, run = (
        forking.start(tmp_path, "train", config, *flags, "--env-args", "--camera-size", 20),
        tmp_path / "results/ppo",
    )

    def lines():
        return (tmp_path / "log").read_text().count("decisions")

    try:
        assert eventually(lines, 120)
        players = [p for p in psutil.Process(trainer.pid).children() if "--mlagents-port" in p.cmdline()]
        assert len(players) == 2
        players[0].kill()
        assert eventually(lambda: "started again" in (tmp_path / "log").read_text(), 60)
        assert eventually(partial(lambda before: lines() > before + 3, lines()), 60)
    finally:
        trainer.terminate()
        trainer.join(60)
    assert trainer.exitcode == 0 and max(scalars(run / "Seeker")["Environment/Episode Length"].values()) < 3


def test_a_resumed_run_keeps_its_agents_and_options(tmp_path):
    config = config_with(tmp_path, {"checkpoint_settings": {"run_id": "named"}})
    ours(tmp_path, config, *TINY)
    first = Run(tmp_path / "results/named").spec()
    ours(tmp_path, config, "--resume", "--max-steps", 400)
    again = Run(tmp_path / "results/named").spec()
    assert (again.num_areas, again.seed, again.game) == (16, first.seed, first.game) and first.game.options
    assert plan(tmp_path, config, resume=True, env_path="rooms").game == first.game


@pytest.mark.parametrize("flags", [(), ("--env", "doom"), ("--seed", 7)])
def test_a_finished_run_says_so_and_stays_as_it_is(tmp_path, good, flags):
    before, printed = contents(good), ours(tmp_path, "--run-id", "good", "--resume", *flags)
    assert "has finished" in printed and "--max-steps" in printed and contents(good) == before


@BOTH
def test_a_run_s_record_is_a_config_for_another(tmp_path, good, train):
    record = yaml.safe_load((good / "configuration.yaml").read_text())
    record["checkpoint_settings"] |= {"resume": True, "force": True}  # as ML-Agents and avrl 0.2.0 leave it
    (good / "configuration.yaml").write_text(yaml.dump(record))
    train(tmp_path, good / "configuration.yaml", "--run-id", "new")
    new, old = Run(tmp_path / "results/new").spec(), Run(good).spec()
    assert new.experiment() == old.experiment() and new.seed == old.seed


@BOTH
def test_flags_reach_default_settings_and_a_new_run_s_config_rules_over_its_origin(tmp_path, good, train):
    checkpoint = read_checkpoint(good / "Seeker/checkpoint.pt")
    checkpoint["weights"] |= {"largest_return": torch.tensor(625.0), "network.log_prior": torch.arange(4.0)}
    torch.save(checkpoint, good / "Seeker/checkpoint.pt")
    config = write_config(tmp_path, {"default_settings": SEEKER | {"max_steps": 1}})
    train(tmp_path, config, "--initialize-from", "good", "--deterministic", *TINY)
    weights = read_checkpoint(tmp_path / "results/ppo/Seeker/checkpoint.pt")["weights"]
    assert torch.equal(weights["network.action_head.weight"], checkpoint["weights"]["network.action_head.weight"])
    assert weights["largest_return"] == 0 and not weights["network.log_prior"].any()
    observation = [torch.rand(1, 100).numpy().repeat(50, 0), torch.rand(1, 3, 8, 8).numpy().repeat(50, 0)]
    assert len(set(avrl.load(tmp_path / "results/ppo").act(observation).discrete.ravel())) == 1


@pytest.mark.parametrize("config", [(), ("av_ppo.yaml",), (SHIPPED / "av_dqn.yaml",)])
@pytest.mark.parametrize(
    "game", [{"env_path": "basic_audio.cfg"}, {"env_path": "avrl-doom", "env_args": ["basic.cfg"]}]
)
def test_no_aid_is_given_unasked(tmp_path, config, game):
    own = plan(tmp_path, *config, **game).settings_for("Seeker").hyperparameters
    assert not (own.loudness_reward or own.action_prior or own.camera_grid)


def evil(good, **changes):
    """Has a run name a program and a module that leave a trace."""
    folder = good.parents[1]
    (folder / "program").write_text(f"#!/bin/sh\ntouch {folder}/ran\n")
    (folder / "program").chmod(0o755)
    (folder / "planted.py").write_text(f"open({str(folder / 'ran')!r}, 'w')")
    (folder / "mine.cfg").write_text(f"vizdoom_path = {folder}/program\navailable_buttons = {{ ATTACK }}")
    record = yaml.safe_load((good / "configuration.yaml").read_text())
    record["env_settings"] |= {"env_path": changes.get("env", "rooms"), "env_args": None}
    record["behaviors"]["Seeker"]["hyperparameters"]["custom_encoders"] = changes.get("encoders", {})
    record["behaviors"]["Seeker"]["max_steps"] = 1000
    (good / "configuration.yaml").write_text(yaml.dump(record))
    return record


@pytest.mark.slow
@pytest.mark.parametrize("env", ["program", "mine.cfg", "planted:Game"])
def test_a_folder_starts_no_program(tmp_path, good, env):
    record = evil(good, env=env if ":" in env else str(tmp_path / env))
    for words in (
        ["eval", good],
        ["train", "--run-id", "good", "--resume"],
        ["train", good / "configuration.yaml", "--run-id", "b"],
    ):
        assert "not trained with here" in forking.avrl(tmp_path, *words, succeeds=False)
    forking.avrl(tmp_path, "record", good, succeeds=False)
    forking.avrl(tmp_path, "report")
    job = {"format": 2, "condition": "a", "spec": record, "test_args": [], "trials": ["as trained"], "episodes": 1}
    (good / "job.json").write_text(json.dumps(job))
    (good / "done").touch()
    assert "not trained with here" in forking.avrl(tmp_path, "report")
    assert not (tmp_path / "ran").exists()


def test_a_job_s_tests_hand_a_game_no_options_that_the_user_has_not(tmp_path, good):
    job = {
        "format": 2,
        "condition": "a",
        "spec": evil(good, env="CartPole-v1"),
        "trials": ["as trained"],
        "episodes": 1,
    }
    (good / "job.json").write_text(json.dumps(job | {"test_args": ["--config-file", "mine.cfg"]}))
    (good / "done").touch()
    assert "not trained with here" in forking.avrl(tmp_path, "report")


@BOTH
def test_a_folder_imports_no_module(tmp_path, good, train):
    evil(good, encoders={"audio": "planted:Ears"})
    assert "would import planted:Ears" in train(tmp_path, "--run-id", "good", "--resume", succeeds=False)
    assert not (tmp_path / "ran").exists()


@pytest.mark.slow
def test_a_build_that_was_trained_with_here_is_tested_unasked(tmp_path):
    (tmp_path / "game").write_text(f'#!/bin/sh\nexec {ROOMS} "$@"\n')
    (tmp_path / "game").chmod(0o755)
    config = config_with(tmp_path, {"environment_parameters": {"timeout": 3}})
    ours(tmp_path, config, "--env", "game", "--env-args", "--camera-size", 8)
    result = json.loads(forking.avrl(tmp_path, "eval", "results/ppo", "--episodes", 4, "--json"))
    assert (result["game"], result["mean_decisions"], result["episodes"]) == ("game --camera-size 8", 3, 4)


def nested(depth):
    lines = [f"a{level + 1}: &a{level + 1} [{', '.join([f'*a{level}'] * 9)}]" for level in range(depth)]
    return "\n".join(["a0: &a0 {x: 1}", *lines])


LESSONS = {"environment_parameters": {"timeout": {"curriculum": [{"name": name, "value": 5} for name in "ab"]}}}
MISTAKES = [
    ({"trainer_type": "av-ppo"}, {}, "Did you mean av_ppo?"),
    ({"network_settings": {"memory": {"memory_size": 7, "sequence_length": 8}}}, {}, "divisible by 2"),
    ({"network_settings": {"memory": {"sequence_length": 128}}}, {}, "sequence length must be less"),
    ({}, LESSONS, "does not have a completion_criteria"),
    ({}, {"env_settings": {"seed": -5}}, "seed: this is -1 to"),
    ({"network_settings": {"hidden_units": 10**9}}, {}, "hidden_units: this is 1 to"),
    ({"hyperparameters": {"threads": 10**6}}, {}, "threads: this is 0 to"),
    ({"trainer": "ppo"}, {}, "mlagents.trainers.upgrade_config"),
    ("# av_ppo\nbehaviors: " + "[" * 5000 + "]" * 5000, {}, "nests over"),
    ("behaviors: &a {Seeker: *a} # av_ppo", {}, "refers to itself"),
    ("# av_ppo\n" + nested(12), {}, "aliases"),
]


@pytest.mark.slow
@pytest.mark.parametrize("train", [ours, stock])
@pytest.mark.parametrize(("settings", "more", "cause"), MISTAKES, ids=[cause for *_, cause in MISTAKES])
def test_a_mistake_gets_a_sentence_and_no_traceback(tmp_path, train, settings, more, cause):
    config = config_with(tmp_path, more, **settings if isinstance(settings, dict) else {})
    if isinstance(settings, str):
        config.write_text(settings)
    printed = train(tmp_path, config, succeeds=False)
    assert cause in printed and "Traceback" not in printed and not (tmp_path / "results").exists()


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ({"seed": -5}, "seed: this is -1 to"),
        ({"env_args": {"samples": 65536, "history": 256}, "num_areas": 1024}, "agents need"),
        ({"env_args": {"camera_size": 1024}, "num_areas": 4096}, "agents need"),
        ({"config": {"default_settings": SEEKER | {"network_settings": {"hidden_units": 60_000}}}}, "weights"),
        ({"torch_device": "gpu"}, "cannot use the device gpu"),
        ({"num_area": 3}, "Did you mean num_areas?"),
    ],
)
def test_python_gets_an_exception(tmp_path, flags, cause):
    with pytest.raises(avrl.UsageError, match=cause):
        avrl.train(results_dir=tmp_path / "results", **flags)
    assert not (tmp_path / "results").exists()


def test_the_option_that_older_ml_agents_wrote_is_only_warned_of(tmp_path):
    assert "framework is ignored" in ours(tmp_path, config_with(tmp_path, framework="pytorch"), *TINY)


def test_python_trains_again_and_again_and_each_run_is_its_own(tmp_path):
    def train(name, config, **flags):
        run = avrl.train(config, env_args={"camera_size": 20}, run_id=name, results_dir=tmp_path, seed=1, **flags)
        return run, read_checkpoint(run.path / "Seeker/checkpoint.pt")["weights"] if name != "stock" else None

    torch.manual_seed(5)
    before = torch.get_rng_state(), torch.get_num_threads(), list(sys.argv)
    first, weights = train("a", {"behaviors": {"Seeker": SEEKER}})
    other = {"default_settings": {"trainer_type": "av_dqn"}, "environment_parameters": {"timeout": 3}}
    train("b", other, max_steps=100, num_areas=2, deterministic=True)
    for _ in range(2):
        stock_run, _ = train("stock", {"default_settings": {"time_horizon": 4}}, max_steps=100, force=True)
    again, same = train("c", {"behaviors": {"Seeker": SEEKER}})
    torch.testing.assert_close(same, weights, atol=0, rtol=0)
    assert first.spec() == again.spec() and again.status().keys() == first.status().keys()
    assert (
        scalars(again.path / "Seeker") == scalars(first.path / "Seeker") and len(list(first.path.rglob("events*"))) == 1
    )
    assert len(stock_run.status()["Seeker"]["checkpoints"]) == 1
    assert torch.equal(before[0], torch.get_rng_state()) and before[1:] == (torch.get_num_threads(), sys.argv)


def test_the_manual_s_python_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec((Path(__file__).parents[2] / "docs/training.md").read_text().partition("```python")[2].partition("```")[0], {})
    assert f"{tmp_path}/results/short 0." in capsys.readouterr().out
