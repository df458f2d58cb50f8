"""The encoders that read spectra."""

import numpy as np
import pytest
import torch
from avrl import UsageError
from avrl.audio.format import AudioFormat
from avrl.networks.action_history import ActionHistory
from avrl.networks.hearing import MelEncoder
from avrl.networks.paper_audio import ConvolutionalAudioEncoder, SpectrogramEncoder
from avrl.networks.spectra import Spectrum, mel_filters
from networks.building import HYBRID

pytestmark = pytest.mark.usefixtures("seeded")


@pytest.mark.parametrize(("samples", "rate"), [(100, 48_000), (512, 16_000), (1111, 11_025)])
def test_the_fixed_convolution_is_a_fourier_transform(samples, rate):
    spectrum, sound = Spectrum(AudioFormat(2 * samples, 2, 3, rate), "mel"), torch.randn(4, 3, 2, samples)
    length, window = 2 * spectrum.hop, torch.hann_window(2 * spectrum.hop)
    rows = sound.flatten(0, 2)[:, spectrum.skipped :]
    expected = torch.stft(rows, length, spectrum.hop, window=window, center=False, return_complex=True).abs() ** 2
    torch.testing.assert_close(spectrum(sound).flatten(0, 2), 2 * expected / window.sum() ** 2, atol=1e-5, rtol=1e-3)
    assert (samples - spectrum.skipped - length) % spectrum.hop == 0  # so the newest sample is in the last frame


@pytest.mark.parametrize(("bins", "rate"), [(9, 8000), (17, 48_000), (129, 16_000)])
def test_no_mel_band_is_empty(bins, rate):
    filters = mel_filters(16, bins, rate)
    assert (filters.sum(dim=1) > 0.5).all() and (filters.argmax(dim=1).diff() >= 0).all()


def test_mel_tells_on_which_side_each_of_two_sounds_is():
    encoder, time = MelEncoder(AudioFormat(1024, rate=16_000), 8), np.arange(512) / 16_000
    low, high = (0.1 * np.sin(2 * np.pi * hertz * time) for hertz in (300, 4000))
    observation = torch.tensor(np.concatenate([low, high]) / 2 + 0.5).float()[None]
    features, _ = encoder.prepare(observation, torch.zeros(1, encoder.memory_size))
    balances = features[0, -32:-16]
    low_band, high_band = (encoder.filters[:, round(hertz / 62.5)].argmax() for hertz in (300, 4000))
    assert balances[low_band] < -0.9 and balances[high_band] > 0.9


@pytest.mark.parametrize(
    ("kind", "audio", "cure"),
    [
        (MelEncoder, AudioFormat(), "--rate 16000"),
        (SpectrogramEncoder, AudioFormat(20, rate=8000), "--samples"),
        (ConvolutionalAudioEncoder, AudioFormat(20), "raw"),
    ],
)
def test_a_window_that_an_encoder_cannot_read_is_refused(kind, audio, cure):
    with pytest.raises(UsageError, match=cure):
        kind(audio, 8)


def test_action_traces_approach_what_the_agent_keeps_doing():
    history, action = ActionHistory(HYBRID, True, [0.5]), torch.tensor([[0.5, -1, 2, 0]])
    state = torch.zeros(1, history.size)
    for _ in range(2):
        state = history(state, action)
    assert state[0, :7].tolist() == [0.5, -1, 0, 0, 1, 1, 0]
    assert state[0, 7:].tolist() == [0.75 * value for value in (0.5, -1, -1, -1, 2, 1, -1)]
