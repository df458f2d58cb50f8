"""The C# and Python mixers and sensors, given the same seeded vectors."""

import dataclasses

import numpy as np
import pytest
from avrl.audio import mixer
from avrl.audio.format import AudioFormat
from avrl.audio.marks import is_marked, marked
from avrl.audio.sensor import AudioSensors

DECISIONS = 6
FORMATS = [
    AudioFormat(),
    AudioFormat(channels=1),
    AudioFormat(14, history=4),
    AudioFormat(5000, channels=1),  # more slices than frames
    AudioFormat(channels=1, rate=48_000),
    AudioFormat(3200, rate=16_000),  # every mixed sample
    AudioFormat(3000, history=2, rate=8000),  # longer than a decision
    AudioFormat(256, rate=44_100),
]
CASES = [(audio_format, seed) for audio_format in FORMATS for seed in range(4)]


def floats(values):
    """Values that C# reads without rounding."""
    return np.float32(values).tolist()


def draw_vector(index):
    rng = np.random.default_rng(index)
    rights = rng.normal(size=(DECISIONS, 3))
    sources = []
    for number in range(rng.integers(1, 6)):
        loop = number == 0 or bool(rng.integers(2))
        sources.append(
            {
                "clip": floats(rng.uniform(-1, 1, rng.choice([1, 2, 37, 2000, 9000]))),
                "rate": int(rng.choice([8000, 22_050, 44_100, 48_000])),
                "pitch": floats(rng.choice([1, rng.uniform(0.1, 3), rng.uniform(-3, -0.1) if loop else 0.5])),
                "volume": floats(rng.uniform(0.1, 1)),
                "min_distance": floats(rng.uniform(0.5, 3)),
                "loop": loop,
                "positions": floats(rng.normal(0, 3, (DECISIONS, 3)) * (rng.random((DECISIONS, 1)) > 0.1)),
                # A finished clip's filter would ring on here; in Unity it stops with the clip.
                "walls": (rng.choice([0, 1, 2, 3, 11], DECISIONS) * (loop and index % 2)).tolist(),
            }
        )
    return {
        "format": dataclasses.asdict(CASES[index][0]),
        "sources": sources,
        "rights": floats(rights / np.linalg.norm(rights, axis=1, keepdims=True)),
    }


def observe_in_python(vector):
    audio_format = AudioFormat(**vector["format"])
    rate, sensors = audio_format.rate or mixer.MIX_RATE, AudioSensors(audio_format, 1)
    cursors, voice = [0.0] * len(vector["sources"]), np.empty(rate // 10, np.float32)
    filters = np.zeros((len(cursors), mixer.MAX_WALLS), np.float32)
    for decision, right in enumerate(vector["rights"]):
        mix = np.zeros((2, len(voice)), np.float32)
        for i, source in enumerate(vector["sources"]):
            position, step = source["positions"][decision], source["pitch"] * source["rate"] / rate
            cursors[i] = mixer.play(np.float32(source["clip"]), cursors[i], step, source["loop"], voice)
            mixer.muffle(voice, source["walls"][decision], 0.5, mixer.pole(1000, rate), filters[i])
            gains = mixer.ear_gains(np.dot(position, right), np.linalg.norm(position), source["min_distance"])
            mixer.add_voice(voice, source["volume"] * gains[0], source["volume"] * gains[1], mix)
        yield sensors.hear(np.array([0]), mix[None])[0]


@pytest.fixture(scope="module")
def mixed(core):
    vectors = [draw_vector(index) for index in range(len(CASES))]
    return list(zip(vectors, core("Mix", vectors), strict=True))


@pytest.mark.parametrize("index", range(len(CASES)), ids=[f"{f.name}-{f.samples}-{seed}" for f, seed in CASES])
def test_the_mixers_agree(mixed, index):
    vector, csharp = mixed[index]
    python = np.array(list(observe_in_python(vector)))
    assert csharp["name"] == CASES[index][0].name
    assert np.abs(python - 0.5).max() > 1e-3
    # An observation is half a sample, so this holds the samples to 1e-5.
    np.testing.assert_allclose(csharp["observations"], python, rtol=0, atol=5e-6)
    first_only = [True] + [False] * (DECISIONS - 1)
    assert is_marked(np.float32(csharp["observations"]), CASES[index][0].samples).tolist() == first_only


def test_the_episode_marks_agree_bit_for_bit(core):
    rng = np.random.default_rng(0)
    observations = [floats(rng.random(samples)) for samples in (1, 2, 7, 8, 9, 100) for _ in range(20)]
    observations += [[value] * 10 for value in (0.0, 0.5, 1.0)]
    expected = [marked(np.float32([each]), len(each))[0].tolist() for each in observations]
    assert core("Mark", observations) == expected
