"""Our own encoders for audio sensors: they read levels, directions and changes, not waveforms."""

import math

import torch
from torch import Tensor

from avrl.audio.format import AudioFormat
from avrl.networks.layers import SensorEncoder, averages, dense
from avrl.networks.spectra import Spectrum, mel_filters, waveforms

_QUIETEST = 1e-5  # RMS; below one step of 16-bit sound
_FOLLOW_RATES = (1.0, 0.25, 0.06)  # of the running means that a new level is compared with
_SENSITIVITIES = (5.0, 30.0)  # a step towards a near source changes its level by a fifth, a far one by a thirtieth
_BANDS = 16
_SLOTS = 4  # spans of time that a spectrogram is averaged into
_DEPTH = 1e-4  # power, of the mean band's, below which a band holds only leakage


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
        self._build()
        features, _ = self.prepare(torch.zeros(1, audio.size), torch.zeros(1, self.memory_size))
        self.dense = dense(features.shape[1], units)

    def _build(self) -> None:
        """Makes whatever else `_listen` needs."""

    def prepare(self, observation: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
        return self._listen(waveforms(observation, self.audio), memory)

    def _listen(self, windows: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
        power = windows.square().mean(dim=3)  # [batch, history, ears]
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

    def power(self, features: Tensor) -> Tensor:
        """The mean square of each decision's newest window, and 0 if that is silent."""
        history = self.audio.history
        heard, scaled = features[:, history], features[:, 3 + history * (2 + self.audio.channels)]
        return heard * torch.exp(4 * (scaled - 1))


class MelEncoder(LevelEncoder):
    """Adds a log-mel spectrogram, and each band's side and change, so that sounds can be told apart and followed.

    The memory adds the bands' levels when sound was last heard.
    """

    memory_size = LevelEncoder.memory_size + _BANDS
    filters: Tensor
    slots: Tensor

    def _build(self) -> None:
        self.spectrum = Spectrum(self.audio, "mel")
        frames = self.audio.history * self.spectrum.frames
        self.register_buffer("filters", mel_filters(_BANDS, self.spectrum.bins, self.spectrum.rate), persistent=False)
        self.register_buffer("slots", averages(frames, _SLOTS).T.contiguous(), persistent=False)

    def _listen(self, windows: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
        split = LevelEncoder.memory_size
        overall, kept = super()._listen(windows, memory[:, :split])
        bands = self.filters @ self.spectrum(windows)  # [batch, history, ears, bands, frames]
        over_time = bands.mean(dim=2).transpose(1, 2).flatten(2) @ self.slots
        ears = bands[:, -1].mean(dim=3)
        power = ears.mean(dim=1)
        mean = power.mean(dim=1, keepdim=True)
        floor = _DEPTH * mean + _QUIETEST**2
        # The shape is taken apart from the level, so a sound looks the same near and far.
        shape = torch.log(over_time + floor[:, :, None]) - torch.log(floor[:, :, None])
        balances = (ears[:, -1] - ears[:, 0]) / (power + 10 * floor)
        heard, levels = (mean > _QUIETEST**2).float(), torch.log(power + floor) / 2
        changes = (levels - memory[:, split:]) * heard
        rising = torch.tanh(changes * memory[:, :1] * _SENSITIVITIES[1] / 2) * power / (power + 10 * floor)
        features = [overall, shape.flatten(1) / -math.log(_DEPTH), (levels / 4 + 1) * heard, balances / 2, rising / 2]
        return torch.cat(features, dim=1), torch.cat([kept, memory[:, split:] + changes], dim=1)
