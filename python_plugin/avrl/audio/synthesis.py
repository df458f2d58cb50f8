"""A seeded generator of varied sounds, so that an agent can be tested on some that it has never heard."""

from collections.abc import Callable

import numpy as np

_LOWEST, _HIGHEST = 100, 4000  # Hz of a sound's pitch

Generator = np.random.Generator


def generate_sound(rng: Generator, rate: int) -> np.ndarray:
    """A loop of one or two seconds: any timbre in any rhythm, with a peak of 0.3 to 1."""
    time = np.arange(rng.integers(1, 3) * rate) / rate
    pitch = _LOWEST * (_HIGHEST / _LOWEST) ** rng.random()
    timbre, rhythm = _TIMBRES[rng.integers(len(_TIMBRES))], _RHYTHMS[rng.integers(len(_RHYTHMS))]
    beats = time * rng.integers(1, 9) % 1
    peak = rng.uniform(0.3, 1)
    sound = rhythm(rng, beats) * timbre(rng, time, pitch, rate)
    return (sound * peak / (np.abs(sound).max() or 1)).astype(np.float32)


def _partials(time: np.ndarray, pitches: np.ndarray, weights: np.ndarray, rate: int) -> np.ndarray:
    """Whole cycles a second, so the loop has no click. Those that the rate cannot carry are left out."""
    return (weights * (pitches < rate / 2)) @ _sine(np.rint(pitches)[:, None] * time)


def _sine(cycles: np.ndarray) -> np.ndarray:
    return np.sin((cycles % 1).astype(np.float32) * np.float32(2 * np.pi))


def _buzz(rng: Generator, time: np.ndarray, pitch: float, rate: int) -> np.ndarray:
    harmonics = np.arange(1.0, rng.integers(2, 9))
    return _partials(time, round(pitch) * harmonics, harmonics ** -rng.uniform(0.5, 2), rate)


def _bell(rng: Generator, time: np.ndarray, pitch: float, rate: int) -> np.ndarray:
    return _partials(time, pitch * np.append(1, rng.uniform(1.1, 4, 4)), rng.uniform(0.2, 1, 5), rate)


def _siren(rng: Generator, time: np.ndarray, pitch: float, rate: int) -> np.ndarray:
    sweeps = rng.integers(1, 7)
    return _sine(round(pitch) * time + pitch * rng.uniform(0.05, 0.5) / (2 * np.pi * sweeps) * _sine(sweeps * time))


def _hiss(rng: Generator, time: np.ndarray, pitch: float, rate: int) -> np.ndarray:
    octaves = np.log2(np.fft.rfftfreq(len(time), 1 / rate) / pitch + 1e-9) / rng.uniform(0.2, 1.5)
    return np.fft.irfft(np.exp(-(octaves**2) + 2j * np.pi * rng.random(len(octaves))), len(time))


_TIMBRES = (_buzz, _bell, _siren, _hiss)
# Each turns the place within a beat, from 0 to 1, into a gain: steady, throbbing, struck, and beeping.
_RHYTHMS: tuple[Callable[[Generator, np.ndarray], np.ndarray], ...] = (
    lambda rng, beats: np.ones_like(beats),
    lambda rng, beats: 1 + rng.uniform(0.3, 0.9) * _sine(beats),
    lambda rng, beats: np.exp(-rng.uniform(1, 5) * beats) * np.minimum(beats * 50, 1),
    lambda rng, beats: np.clip(np.minimum(beats, rng.uniform(0.4, 0.8) - beats) * 50, 0, 1),
)


def footstep(rate: int) -> np.ndarray:
    """A thud with some scuff, of a tenth of a second, which is one stride."""
    seconds = np.arange(rate // 10) / rate
    scuff = np.random.default_rng(0).uniform(-0.3, 0.3, len(seconds))
    return ((0.7 * np.sin(2 * np.pi * 120 * seconds) + scuff) * np.exp(-40 * seconds)).astype(np.float32)
