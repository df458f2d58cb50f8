"""Training on a GPU. These are skipped where there is none."""

import json

import pytest
import torch
from avrl.training.checkpoints import read_checkpoint
from training.running import run, write_config

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA device")
SEEKERS = {
    "lstm and curiosity": {
        "trainer_type": "av_ppo",
        "hyperparameters": {"batch_size": 64, "buffer_size": 256, "audio_encoder": "mel", "loudness_reward": 1},
        "network_settings": {"memory": {"sequence_length": 8}},
        "reward_signals": {"extrinsic": {}, "curiosity": {}},
    },
    "resnet and curiosity": {
        "trainer_type": "av_ppo",
        "hyperparameters": {"batch_size": 64, "buffer_size": 256, "audio_encoder": "conv"},
        "network_settings": {"vis_encode_type": "resnet"},
        "reward_signals": {"extrinsic": {}, "curiosity": {}, "rnd": {}},
    },
    "dqn": {
        "trainer_type": "av_dqn",
        "hyperparameters": {"buffer_init_steps": 100, "buffer_size": 300, "audio_encoder": "spectrogram"},
    },
}


@pytest.mark.parametrize("name", SEEKERS)
def test_a_run_moves_between_the_gpu_and_the_cpu(tmp_path, name):
    config = write_config(tmp_path, {"behaviors": {"Seeker": SEEKERS[name]}})
    run(tmp_path, "avrl", "train", config, "--max-steps", 600, "--env-args", "--rate", 16_000, "--timeout", 20)
    for device, steps in (("cpu", 1500), ("cuda", 2400)):
        run(tmp_path, "avrl", "train", "--resume", "--torch-device", device, "--max-steps", steps)
        assert read_checkpoint(tmp_path / "results/ppo/Seeker/checkpoint.pt")["step"] >= steps


def test_the_default_run_learns_on_the_gpu(tmp_path):
    run(tmp_path, "avrl", "train", "--torch-device", "cuda", "--seed", 1, "--max-steps", "3e4")
    assert json.loads(run(tmp_path, "avrl", "eval", "results/ppo", "--json").stdout)["success_rate"] > 0.5
