"""Encoders for audio sensors."""

import math

import torch
from torch import Tensor

from avrl.audio.format import SILENCE, AudioFormat
from avrl.networks.layers import SensorEncoder, dense

_QUIETEST = 1e-5  # RMS; below one step of 16-bit sound
_FOLLOW_RATES = (1.0, 0.25, 0.06)  # of the running means that a new level is compared with
_SENSITIVITIES = (5.0, 30.0)  # a step towards a near source changes its level by a fifth, a far one by a thirtieth


class RawEncoder(SensorEncoder):
    """The paper's: two dense layers on the samples as they are."""

    def __init__(self, audio: AudioFormat, units: int) -> None:
        super().__init__()
        self.size = units
        self.dense = dense(audio.size, units, layers=2)

    def forward(self, samples: Tensor) -> Tensor:
        return self.dense(samples)


class LevelEncoder(SensorEncoder):
    """How loud it is, on which side, and how both have changed. A level is the natural log of an RMS.

    The memory holds whether anything was heard yet, the last balance, running means of the level and the episode's
    highest level. Silence leaves it as it is, so a sound that comes and goes is compared with when it was last heard.
    """

    memory_size = 3 + len(_FOLLOW_RATES)
    follow_rates: Tensor

    def __init__(self, audio: AudioFormat, units: int) -> None:
        super().__init__()
        self.size, self.audio = units, audio
        self.register_buffer("follow_rates", torch.tensor(_FOLLOW_RATES), persistent=False)
        features, _ = self.prepare(torch.zeros(1, audio.size), torch.zeros(1, self.memory_size))
        self.dense = dense(features.shape[1], units)

    def prepare(self, observation: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
        audio = self.audio
        windows = observation.reshape(-1, audio.history, audio.channels, audio.per_ear)
        # ML-Agents' stacking pads with zeros, which would be full-scale sound.
        real = (windows.mean(dim=3) > 0).float()
        power = (windows - SILENCE).square().mean(dim=3) * real * 4  # [batch, history, ears]
        total = power.mean(dim=2)
        audible = (total > _QUIETEST**2).float()
        balances = (power[:, :, -1] - power[:, :, 0]) / (total + _QUIETEST**2)  # -2 on the left, 2 on the right
        ears = 1 - torch.log(power + _QUIETEST**2).flatten(1) / math.log(_QUIETEST**2)  # 0 silent, 1 full scale

        heard, balance, level = audible[:, -1:], balances[:, -1:], torch.log(total[:, -1:] + _QUIETEST**2) / 2
        knew, last_balance, past_levels = memory[:, :1], memory[:, 1:2], memory[:, 2:]
        comparable = heard * knew
        changes = (level - past_levels) * comparable
        turn = (balance - last_balance) * comparable
        gain = torch.relu(changes[:, -1:])
        features = [gain, audible, ears, balances, turn, last_balance, (level / 2 + 1) * heard]
        features += [torch.tanh(changes * sensitivity) for sensitivity in _SENSITIVITIES]

        first = heard - comparable
        past_levels = past_levels + first * level + torch.cat([changes[:, :-1] * self.follow_rates, gain], dim=1)
        memory = torch.cat([knew + first, last_balance + first * balance + turn, past_levels], dim=1)
        return torch.cat(features, dim=1), memory

    def forward(self, features: Tensor) -> Tensor:
        return self.dense(features)

    @staticmethod
    def gain(features: Tensor) -> Tensor:
        """By how much each decision beat the highest level of its episode so far."""
        return features[:, 0]
