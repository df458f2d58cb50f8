"""The three ways in which the paper describes its audio branch."""

import torch
from torch import Tensor, nn

from avrl.audio.format import AudioFormat
from avrl.errors import UsageError
from avrl.networks.layers import SensorEncoder, dense, orthogonal
from avrl.networks.spectra import Spectrum, joined, waveforms

_SHORTEST_CONVOLVED = 20  # samples that leave the second convolution one output
_FLOOR = 1e-8  # power; 80 dB below full scale
_MOST_LSTM_UNITS = 128


class RawEncoder(SensorEncoder):
    """Two dense layers on the samples as they are."""

    def __init__(self, audio: AudioFormat, units: int) -> None:
        super().__init__()
        self.size = units
        self.dense = dense(audio.size, units, layers=2)

    def forward(self, samples: Tensor) -> Tensor:
        return self.dense(samples)


class ConvolutionalAudioEncoder(SensorEncoder):
    """On the samples as they are: 16 filters of 8 with stride 4, 32 of 4 with stride 2, and a dense layer."""

    def __init__(self, audio: AudioFormat, units: int) -> None:
        super().__init__()
        self.size, self.audio = units, audio
        length = audio.history * audio.per_ear
        if length < _SHORTEST_CONVOLVED:
            raise UsageError(f"audio_encoder: conv needs {_SHORTEST_CONVOLVED} samples an ear, not {length}. Use raw.")
        first, second = orthogonal(nn.Conv1d(audio.channels, 16, 8, 4)), orthogonal(nn.Conv1d(16, 32, 4, 2))
        self.convolutions = nn.Sequential(first, nn.ReLU(), second, nn.ReLU(), nn.Flatten())
        self.dense = dense(self.convolutions(torch.zeros(1, audio.channels, length)).numel(), units)

    def forward(self, samples: Tensor) -> Tensor:
        audio = self.audio
        return self.dense(self.convolutions(joined(samples.reshape(-1, audio.history, audio.channels, audio.per_ear))))


class SpectrogramEncoder(SensorEncoder):
    """An LSTM reads the frames of one observation's log spectrogram, oldest first. It starts afresh each decision."""

    def __init__(self, audio: AudioFormat, units: int) -> None:
        super().__init__()
        self.size, self.audio = units, audio
        self.spectrum = Spectrum(audio, "spectrogram")
        self.lstm = nn.LSTM(audio.channels * self.spectrum.bins, min(units, _MOST_LSTM_UNITS))
        self.dense = dense(self.lstm.hidden_size, units)

    def prepare(self, observation: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
        """[batch, time, ears * bins]: 0 for silence, and about 4 at full scale."""
        power = self.spectrum(waveforms(observation, self.audio)).permute(0, 1, 4, 2, 3)
        steps = self.audio.history * self.spectrum.frames
        return torch.log(power.reshape(-1, steps, self.lstm.input_size) / _FLOOR + 1) / 4, memory

    def forward(self, frames: Tensor) -> Tensor:
        blank = frames.new_zeros(1, frames.shape[0], self.lstm.hidden_size)
        return self.dense(self.lstm(frames.transpose(0, 1), (blank, blank))[1][0][0])
