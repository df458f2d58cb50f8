"""Spectra as fixed convolutions, because Unity imports no Fourier transform."""

import math

import torch
from torch import Tensor, nn

from avrl.audio.format import SILENCE, AudioFormat
from avrl.errors import UsageError

_SHORTEST_FRAME = 16  # samples
_LONGEST_FRAME = 0.02  # seconds
_LOWEST, _HIGHEST = 60, 8000  # Hz of the mel bands


def waveforms(observation: Tensor, audio: AudioFormat) -> Tensor:
    """[batch, history, ears, samples], from -1 to 1."""
    windows = observation.reshape(-1, audio.history, audio.channels, audio.per_ear)
    # ML-Agents' stacking pads with zeros, which would be full-scale sound.
    return (windows - SILENCE) * (windows.mean(dim=3, keepdim=True) > 0).float() * 2


def joined(windows: Tensor) -> Tensor:
    """[batch, ears, time]: the history's windows end to end."""
    return windows.transpose(1, 2).flatten(2)


class Spectrum(nn.Module):
    """Power in Hann frames that overlap by half, the last of which ends at the newest sample."""

    kernels: Tensor

    def __init__(self, audio: AudioFormat, encoder: str) -> None:
        super().__init__()
        if not audio.rate or audio.per_ear < 2 * _SHORTEST_FRAME:
            raise UsageError(
                f"audio_encoder: {encoder} needs {2 * _SHORTEST_FRAME} or more consecutive samples an ear, and "
                f"{audio.name} has {audio.per_ear}{'' if audio.rate else ' peaks'}. Give the sensor a Latest window; "
                "in Rooms, that is --env-args --rate 16000 --samples 1024."
            )
        self.rate = audio.rate
        length = 2 ** int(math.log2(max(min(audio.per_ear / 2, _LONGEST_FRAME * audio.rate), _SHORTEST_FRAME)))
        self.hop, self.bins = length // 2, length // 2 + 1
        self.frames, self.skipped = divmod(audio.per_ear - self.hop, self.hop)
        window = torch.hann_window(length)
        waves = torch.fft.rfft(torch.diag(window / window.sum() * math.sqrt(2))).T  # a sine's bin holds its power
        self.register_buffer("kernels", torch.cat([waves.real, waves.imag])[:, None], persistent=False)

    def forward(self, windows: Tensor) -> Tensor:
        """[batch, history, ears, samples] to [batch, history, ears, bins, frames]."""
        _, history, ears, samples = map(int, windows.shape)
        rows = windows.reshape(-1, 1, samples)[:, :, self.skipped :]
        squares = nn.functional.conv1d(rows, self.kernels, stride=self.hop).square()
        return (squares[:, : self.bins] + squares[:, self.bins :]).reshape(-1, history, ears, self.bins, self.frames)


def mel_filters(bands: int, bins: int, rate: int) -> Tensor:
    """[bands, bins]: triangles evenly spaced in mels, each at least a bin wide so that none is empty."""
    low, high = (math.log1p(hertz / 700) for hertz in (_LOWEST, min(_HIGHEST, rate / 2)))
    edges = 700 * torch.linspace(low, high, bands + 2).expm1()[:, None]
    spacing = rate / 2 / (bins - 1)
    offsets, gaps = torch.arange(bins) * spacing - edges[1:-1], edges.diff(dim=0).clamp(min=spacing)
    return (1 - offsets.abs() / torch.where(offsets < 0, gaps[:-1], gaps[1:])).clamp(min=0)
