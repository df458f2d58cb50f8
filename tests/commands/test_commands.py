"""`avrl train` and `avrl eval`, run as users run them."""

import json
import shutil
import signal
import subprocess

import pytest
import torch
from avrl.training.checkpoints import read_checkpoint
from training.forking import avrl
from training.running import run, scalars, write_config

SMALL = ("--env-args", "--camera-size", 24, "--timeout", 20)


def train(folder, *flags, succeeds=True):
    return avrl(folder, "train", *flags, succeeds=succeeds)


def evaluate(folder, *flags):
    return json.loads(run(folder, "avrl", "eval", *flags, "--json").stdout)


def latest(folder, run_id="ppo"):
    return read_checkpoint(folder / "results" / run_id / "Seeker/checkpoint.pt")


@pytest.mark.slow
def test_the_default_run_learns_to_search_by_ear(trained):
    folder, printed = trained
    assert "success" in printed.stdout and "results/ppo/Seeker.onnx" in printed.stdout
    assert "Warning" not in printed.stderr
    heard, muted = evaluate(folder, "results/ppo"), evaluate(folder, "results/ppo/Seeker.onnx", "--mute")
    low, high = heard["success_interval"]
    assert heard["episodes"] == 200 and low < heard["success_rate"] <= high and 0 < heard["spl"] < heard["success_rate"]
    assert heard["mean_reward"] == pytest.approx(heard["success_rate"])
    assert heard["success_rate"] > 0.5 and heard["spl"] > 1.3 * muted["spl"]  # a random policy succeeds in 1%


@pytest.mark.slow
def test_a_seed_chooses_the_test_episodes(trained):
    first, again, other = (evaluate(trained[0], "results/ppo", "--episodes", 20, "--seed", seed) for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.slow
def test_a_run_is_never_overwritten_unasked_nor_changed_by_inference(trained):
    folder, _ = trained
    before = (folder / "results/ppo/Seeker/checkpoint.pt").read_bytes()
    assert "--force" in train(folder, succeeds=False)
    watching = subprocess.Popen(["avrl", "train", "--resume", "--inference"], cwd=folder, stderr=subprocess.PIPE)
    assert b"success" in watching.stderr.readline()
    watching.terminate()
    watching.communicate(timeout=60)
    assert (folder / "results/ppo/Seeker/checkpoint.pt").read_bytes() == before


@pytest.mark.slow
def test_a_new_run_starts_from_another_s_weights(trained):
    folder, _ = trained
    train(folder, "--run-id", "child", "--initialize-from", "ppo", "--max-steps", 100)
    assert latest(folder, "child")["step"] < 2000
    child, parent = (latest(folder, name)["weights"] for name in ("child", "ppo"))
    torch.testing.assert_close(child | {"largest_return": parent["largest_return"]}, parent)


@pytest.mark.slow
def test_the_same_seed_gives_the_same_run(tmp_path):
    for run_id in "ab":
        train(tmp_path, "--run-id", run_id, "--seed", 3, "--max-steps", 4000, *SMALL)
    torch.testing.assert_close(latest(tmp_path, "a")["weights"], latest(tmp_path, "b")["weights"], atol=0, rtol=0)


@pytest.mark.slow
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_stopped_run_is_saved_and_resumes_in_its_own_game(tmp_path, stop):
    command = ["avrl", "train", "--max-steps", "1e9", *map(str, SMALL)]
    trainer = subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE)
    assert b"decisions" in trainer.stderr.readline()
    trainer.send_signal(stop)
    trainer.communicate(timeout=60)
    step = latest(tmp_path)["step"]
    assert step > 0 and (tmp_path / "results/ppo/Seeker.onnx").is_file()
    train(tmp_path, "--resume", "--max-steps", step + 2000)
    assert step + 2000 <= latest(tmp_path)["step"] < step + 5000


@pytest.mark.slow
def test_dqn_resumes_on_doom_with_its_step_and_epsilon(tmp_path):
    own = {"buffer_size": 300, "buffer_init_steps": 100, "exploration_fraction": 1, "camera_grid": [2, 8]}
    seeker = {"trainer_type": "av_dqn", "hyperparameters": own, "summary_freq": 500, "max_steps": 1000}
    train(tmp_path, write_config(tmp_path, {"behaviors": {"Seeker": seeker}}), "--env", "doom", "--num-areas", 2)
    first = latest(tmp_path)
    train(tmp_path, "--resume", "--max-steps", 2000)
    assert latest(tmp_path)["weights"]["updates"] > first["weights"]["updates"] > 0
    epsilons = scalars(tmp_path / "results/ppo/Seeker")["Policy/Epsilon"]
    assert 0.1 < epsilons[2000] < 0.56
    assert evaluate(tmp_path, "results/ppo", "--episodes", 2)["mean_reward"] < 0


@pytest.mark.slow
def test_stock_ppo_trains_in_process_with_a_curriculum(tmp_path):
    criteria = {"measure": "progress", "behavior": "Seeker", "threshold": 0.3}
    lessons = [{"name": "a", "completion_criteria": criteria, "value": 4}, {"name": "b", "value": 8}]
    seeker = {"hyperparameters": {"batch_size": 32, "buffer_size": 128}, "trainer_type": "ppo", "summary_freq": 200}
    config = {"behaviors": {"Seeker": seeker}, "environment_parameters": {"timeout": {"curriculum": lessons}}}
    train(tmp_path, write_config(tmp_path, config), "--max-steps", 1000, *SMALL)
    lengths = list(scalars(tmp_path / "results/ppo/Seeker")["Environment/Episode Length"].values())
    assert (lengths[0], lengths[-1]) == (3, 7)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("flags", "named"),
    [
        (("train", "missing.yaml"), "av_ppo.yaml"),
        (("train", "--env", "nowhere"), "no environment nowhere"),
        (("train", "--env-args", "--timeout", 0), "timeout"),
        (("eval", "results/none"), "no run or model"),
    ],
)
def test_a_mistake_is_named_and_leaves_nothing_behind(tmp_path, flags, named):
    error = run(tmp_path, "avrl", *flags, succeeds=False).stderr
    assert named in error and "Traceback" not in error and not list(tmp_path.glob("results/*"))


@pytest.mark.slow
def test_a_model_that_does_not_fit_the_game_is_refused(trained):
    error = run(trained[0], "avrl", "eval", "results/ppo", *SMALL, succeeds=False).stderr
    assert "(3, 84, 84)" in error and "(3, 24, 24)" in error


@pytest.mark.slow
def test_a_moved_run_still_evaluates(trained, tmp_path):
    shutil.copytree(trained[0] / "results/ppo", tmp_path / "a b")
    assert evaluate(tmp_path, "a b", "--episodes", 3)["episodes"] == 3
