"""A run in trouble says so, and loses nothing that it has saved."""

import pickle
import shutil
import signal
import subprocess
import time
from functools import partial
from pathlib import Path

import numpy as np
import psutil
import pytest
import torch
from avrl import UsageError
from avrl.training.checkpoints import read_checkpoint
from envs.playing import eventually, free_port
from training.forking import avrl, start
from training.mishaps import black_out, fill_the_disk, spoil
from training.running import scalars, write_config

TINY = ("--env-args", "--camera-size", 8, "--timeout", 10)
SEEKER = {
    "trainer_type": "av_ppo",
    "hyperparameters": {"batch_size": 256, "buffer_size": 256, "num_epoch": 1, "camera_grid": [1, 4]},
    "network_settings": {"hidden_units": 16},
    "reward_signals": {"extrinsic": {}, "curiosity": {}},
    "checkpoint_interval": 512,
    "summary_freq": 512,
    "keep_checkpoints": 2,
    "max_steps": 10**6,
}


@pytest.fixture
def config(tmp_path):
    return write_config(tmp_path, {"behaviors": {"Seeker": SEEKER}})


def latest(folder):
    path = folder / "results/ppo/Seeker/checkpoint.pt"
    return read_checkpoint(path) if path.exists() else {"step": 0}


@pytest.mark.slow
def test_a_run_resumes_after_sigkill_at_any_moment(tmp_path, config):
    rng, steps = np.random.default_rng(0), [0]
    for kill in range(20):
        trainer = start(tmp_path, "train", *(["--resume"] if kill else [config, *TINY]))
        # Some kills come during start-up, and the rest among checkpoints, which take most of this run's time.
        assert eventually((tmp_path / "results/ppo/configuration.yaml").exists, 120)
        assert kill % 4 == 0 or eventually(lambda: latest(tmp_path)["step"] > steps[-1], 120)
        time.sleep(rng.uniform(0, 0.4))
        assert trainer.is_alive(), (tmp_path / "log").read_text()
        trainer.kill()
        trainer.join()
        steps.append(latest(tmp_path)["step"])
    assert steps == sorted(steps)

    (tmp_path / "results/ppo/run_logs/training_status.json").write_text('{"Seek')  # as stock's own writer can leave it
    before = latest(tmp_path)
    avrl(tmp_path, "train", "--resume", "--max-steps", 2 * steps[-1])
    after = latest(tmp_path)
    updates = (after["step"] - before["step"]) / 256
    for index, state in before["optimizer"]["state"].items():  # the policy's and curiosity's
        assert after["optimizer"]["state"][index]["step"] - state["step"] == pytest.approx(updates, abs=2)
    rates = scalars(tmp_path / "results/ppo/Seeker")["Policy/Learning Rate"]
    assert before["weights"]["curiosity.trained"] and rates[min(s for s in rates if s > steps[-1] + 1024)] < 1.5e-4


def test_a_forced_run_that_is_killed_early_does_not_resume_the_one_it_replaced(tmp_path, config):
    avrl(tmp_path, "train", config, "--max-steps", 2000, *TINY)
    trainer = start(tmp_path, "train", "av_dqn.yaml", "--force", *TINY)
    replaced = eventually(lambda: "av_dqn" in (tmp_path / "results/ppo/configuration.yaml").read_text(), 120)
    trainer.kill()
    trainer.join()
    assert replaced and latest(tmp_path)["step"] == 0 and not list(tmp_path.rglob("*.onnx"))
    assert "starts from step 0" in avrl(tmp_path, "train", "--resume", "--max-steps", 500)


@pytest.mark.slow
def test_a_full_disk_loses_nothing_already_saved(tmp_path, config):
    avrl(tmp_path, "train", config, "--max-steps", 2000, *TINY)
    saved = {path: path.read_bytes() for path in tmp_path.glob("results/**/*.*") if path.suffix != ".yaml"}
    printed = avrl(tmp_path, "train", "--resume", "--max-steps", 4000, succeeds=False, before=fill_the_disk)
    assert "Cannot write" in printed and "Traceback" not in printed
    assert {path: path.read_bytes() for path in saved} == saved and not list(tmp_path.rglob("*.part"))
    avrl(tmp_path, "train", "--resume", "--max-steps", 4000)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("what", "value", "named"),
    [("audio", np.nan, "AudioSensor_2ch"), ("reward", np.inf, "A reward"), ("reward", 1e38, "not a finite number")],
)
def test_a_bad_number_stops_the_run_with_a_good_checkpoint(tmp_path, config, what, value, named):
    printed = avrl(tmp_path, "train", config, *TINY, succeeds=False, before=partial(spoil, what, value))
    assert named in printed and "Traceback" not in printed
    checkpoint = latest(tmp_path)
    assert checkpoint["step"] > 1000 and all(tensor.isfinite().all() for tensor in checkpoint["weights"].values())
    avrl(tmp_path, "train", "--resume", "--max-steps", 3000)


def test_a_silent_ear_and_a_constant_camera_are_reported_early_by_name(tmp_path, config):
    flags = ("train", config, "--force", "--max-steps", 2000, *TINY)
    assert "sensor" not in avrl(tmp_path, *flags)
    printed = avrl(tmp_path, *flags, "--volume", 0, before=black_out)
    assert "AudioSensor_2ch has been silent" in printed and "CameraSensor has shown one unchanging" in printed


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_loading_a_checkpoint_runs_no_code(tmp_path):
    torch.save({"avrl_format": 1, "weights": Trap(tmp_path / "ran")}, tmp_path / "zipped.pt")
    (tmp_path / "plain.pt").write_bytes(pickle.dumps(Trap(tmp_path / "ran"), protocol=2))
    for name in ("zipped.pt", "plain.pt"):
        with pytest.raises(UsageError, match="not ours"):
            read_checkpoint(tmp_path / name)
    assert not (tmp_path / "ran").exists()


@pytest.mark.slow
@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGHUP])
@pytest.mark.parametrize("command", [("avrl", "train"), ("mlagents-learn",)], ids=["avrl", "stock"])
def test_a_run_on_a_player_is_saved_when_told_to_stop_and_ours_listens_on_loopback(tmp_path, command, stop):
    config = write_config(
        tmp_path, {"behaviors": {"Seeker": SEEKER | {"checkpoint_interval": 10**6, "threaded": True}}}
    )
    flags = (config, "--env", shutil.which("avrl-rooms"), "--base-port", free_port(), "--num-areas", 16, *TINY)
    trainer = subprocess.Popen([*command, *map(str, flags)], cwd=tmp_path)
    try:
        folder = tmp_path / "results/ppo/Seeker"
        assert eventually(lambda: folder.is_dir() and scalars(folder), 120)
        family = psutil.Process(trainer.pid).children(recursive=True)
        if command[0] == "avrl":
            listening = [c for c in psutil.Process(trainer.pid).net_connections() if c.status == "LISTEN"]
            assert listening and {c.laddr.ip for c in listening} <= {"127.0.0.1", "::1", "::ffff:127.0.0.1"}
        trainer.send_signal(stop)
        assert trainer.wait(60) == 0 and latest(tmp_path)["step"] > 0
        assert not psutil.wait_procs(family, 30)[1]
    finally:
        trainer.kill()


@pytest.mark.slow
def test_memory_stays_flat_over_two_million_decisions(tmp_path):
    own = {"batch_size": 8192, "buffer_size": 8192, "num_epoch": 1, "camera_grid": [1, 1]}
    seeker = SEEKER | {"hyperparameters": own, "reward_signals": {"extrinsic": {}}, "max_steps": 2 * 10**6}
    seeker |= {"checkpoint_interval": 200_000, "summary_freq": 100_000}
    config = write_config(tmp_path, {"behaviors": {"Seeker": seeker}})
    trainer = start(tmp_path, "train", config, "--num-areas", 256, "--env-args", "--camera-size", 2, "--rate", 1000)
    sizes = []
    for step in (400_000, 1_800_000):
        assert eventually(lambda step=step: latest(tmp_path)["step"] > step - 1000, 280)
        sizes.append(psutil.Process(trainer.pid).memory_info().rss)
    trainer.join(100)
    assert trainer.exitcode == 0 and sizes[1] - sizes[0] < 25e6
