"""Users' own modules, starting with the manual's example as it is printed."""

import json
import re
from pathlib import Path

import pytest
import torch
from avrl.training.checkpoints import read_checkpoint
from training.forking import avrl
from training.running import write_config

MANUAL = (Path(__file__).parents[2] / "docs/configuration.md").read_text().partition("## Your own encoder")[2]
OTHERS = """
from torch import nn
import torch

class Normed(nn.Sequential):
    def __init__(self, shape, units):
        super().__init__(nn.AvgPool2d(4), nn.Flatten(), nn.LazyLinear(5), nn.BatchNorm1d(5), nn.Dropout())

class Fourier(nn.Module):
    def __init__(self, shape, units):
        super().__init__()

    def forward(self, sound):
        return torch.fft.rfft(sound).abs()

class Fussy(nn.Module):
    pass
"""


@pytest.mark.slow
def test_the_manual_s_example_trains_exports_and_is_tested_without_its_source(tmp_path):
    for language, name in (("python", "my_ears.py"), ("yaml", "my_ears.yaml")):
        (tmp_path / name).write_text(re.search(f"```{language}\n(.*?)```", MANUAL, re.S)[1])
    avrl(tmp_path, "train", "my_ears.yaml", "--max-steps", 1)
    first = read_checkpoint(tmp_path / "results/ppo/Seeker/checkpoint.pt")["weights"]
    avrl(tmp_path, "train", "--resume", "--max-steps", 4000)
    later = read_checkpoint(tmp_path / "results/ppo/Seeker/checkpoint.pt")["weights"]
    own = [name for name in first if ".module." in name]
    assert own and not any(torch.equal(first[name], later[name]) for name in own)
    (tmp_path / "my_ears.py").unlink()
    assert json.loads(avrl(tmp_path, "eval", "results/ppo", "--episodes", 2, "--json"))["episodes"] == 2


@pytest.mark.parametrize(
    ("encoders", "cause"),
    [
        ({"CameraSensor": "others:Normed"}, None),
        ({"audio": "others:Fourier"}, "opset 9 in others:Fourier"),
        ({"audio": "others:Fussy"}, "built as Fussy((2, 50), 128)"),
        ({"audio": "lost:Ears"}, "cannot import lost:Ears"),
        ({"audio": "os:getcwd"}, "not a subclass"),
        ({"Nose": "others:Normed"}, "AudioSensor_2ch, CameraSensor, audio, camera"),
    ],
)
def test_a_module_trains_in_dqn_too_or_is_refused_at_once(tmp_path, encoders, cause):
    (tmp_path / "others.py").write_text(OTHERS)
    own = {"custom_encoders": encoders, "buffer_init_steps": 100}
    config = write_config(tmp_path, {"behaviors": {"Seeker": {"trainer_type": "av_dqn", "hyperparameters": own}}})
    printed = avrl(tmp_path, "train", config, "--num-areas", 1, "--max-steps", 400, succeeds=not cause)
    assert (cause or "The model is") in printed and len(printed.splitlines()) < 8
