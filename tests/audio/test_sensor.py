"""Span and Latest windows, history and scaling."""

import numpy as np
import pytest
from avrl.audio.format import AudioFormat, is_silent
from avrl.audio.marks import is_marked, marked
from avrl.audio.sensor import AudioSensors, span_window

ONE = np.array([0])


def noise(seed, *shape):
    return np.random.default_rng(seed).uniform(-1, 1, shape).astype(np.float32)


def test_samples_are_halved_about_silence_clamped_and_left_ear_first():
    sound = np.array([[[-3, -1, 0], [0.5, 1, 3]]], np.float32)
    assert AudioSensors(AudioFormat(6), 1).hear(ONE, sound).round(4).tolist() == [[0, 0, 0.5, 0.75, 1, 1]]


def test_mono_is_the_mean_of_the_ears():
    sound = np.array([[[1, 0.5], [0, -0.5]]], np.float32)
    assert AudioSensors(AudioFormat(2, channels=1), 1).hear(ONE, sound).round(4).tolist() == [[0.75, 0.5]]


@pytest.mark.parametrize("seed", range(20))
def test_span_keeps_each_slices_largest_sample_with_its_sign(seed):
    slices, frames = sorted(np.random.default_rng(seed).integers(1, 200, 2))
    sound = noise(seed, 1, 1, frames)
    parts = np.split(sound[0, 0], np.arange(1, slices) * frames // slices)
    assert span_window(sound, slices)[0, 0].tolist() == [part[np.abs(part).argmax()] for part in parts]


def test_span_misses_no_click():
    clicks = np.eye(157, dtype=np.float32)[:, None]
    assert (span_window(clicks, 50).sum(axis=2) == 1).all()


def test_span_repeats_samples_when_there_are_fewer_than_slices():
    assert span_window(np.array([[[1, -1]]], np.float32), 4).tolist() == [[[1, 1, -1, -1]]]


@pytest.mark.parametrize("frames", [7, 50, 120])
def test_latest_is_the_newest_consecutive_samples_with_history_oldest_first(frames):
    sensors = AudioSensors(AudioFormat(history=3, rate=16000), 1)
    stream, expected = np.zeros((2, 50), np.float32), [np.zeros((2, 50))] * 2
    for seed in range(10):
        sound = noise(seed, 1, 2, frames)
        stream = np.concatenate([stream, sound[0]], axis=1)
        expected.append(stream[:, -50:])
        assert np.allclose(sensors.hear(ONE, sound) * 2 - 1, np.ravel(expected[-3:]), atol=1e-6 if seed else 1e-5)


def test_agents_hear_and_forget_on_their_own():
    sensors, both = AudioSensors(AudioFormat(history=2), 3), np.array([2, 0])
    first = sensors.hear(both, noise(0, 2, 2, 100))
    kept = first.copy()
    sensors.clear(ONE)
    second = sensors.hear(both, noise(1, 2, 2, 100))
    assert np.array_equal(marked(second[:1, :100], 100)[0], first[0, 100:]) and (second[1, :100] == 0.5).all()
    assert np.array_equal(first, kept)


@pytest.mark.parametrize("audio", [AudioFormat(), AudioFormat(history=3), AudioFormat(6, 1, 2, 16_000)])
@pytest.mark.parametrize("gain", [0, 1e-4, 1, 100])
def test_only_an_episode_s_first_observation_is_marked(audio, gain):
    sensors, both, seen = AudioSensors(audio, 2), np.arange(2), []
    for step in range(4):
        sensors.clear(ONE[: step == 2])
        seen.append(sensors.hear(both, gain * noise(step, 2, 2, 100)))
    assert [is_marked(observations, audio.samples).tolist() for observations in seen] == [
        [True, True],
        [False, False],
        [True, False],
        [False, False],
    ]
    assert is_silent(np.array(seen)) == (gain == 0)


def test_the_mark_is_quieter_than_16_bit_sound_and_no_sound_has_it_by_chance():
    sounds = noise(0, 200_000, 8) * np.float32(10) ** noise(1, 200_000, 1) ** 2 / 20 + 0.5
    assert np.abs(marked(sounds, 8) - sounds).max() * 2 < 2**-16 and is_marked(marked(sounds, 8), 8).all()
    assert not is_marked(sounds, 8).any() and not is_marked(sounds[:, :1].repeat(2, axis=1), 2).any()
