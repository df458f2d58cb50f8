"""Writes call.wav, the maze's sound: ./run python benchmarks/suite/make_call.py

Like speech, it has phrases of syllables that swell and fade, each with its own stress, and pauses between them.
"""

from pathlib import Path

import numpy as np
import soundfile

RATE = 8000
PHRASES = 3


def syllable(rng: np.random.Generator) -> np.ndarray:
    time = np.linspace(0, 1, int(rng.uniform(0.15, 0.35) * RATE))
    phase = 2 * np.pi * np.cumsum(rng.uniform(130, 220) * (1 + rng.uniform(-0.2, 0.2) * time)) / RATE
    voice = sum(np.sin(harmonic * phase) * rng.uniform(0.2, 1) / harmonic for harmonic in range(1, 9))
    return voice * np.sin(np.pi * time) ** 2 * rng.uniform(0.3, 1)


def main() -> None:
    rng, parts = np.random.default_rng(0), []
    for _ in range(PHRASES):
        parts += [syllable(rng) for _ in range(rng.integers(3, 7))]
        parts.append(np.zeros(int(rng.uniform(0.4, 0.9) * RATE)))
    call = np.concatenate(parts)
    soundfile.write(Path(__file__).with_name("call.wav"), 0.9 * call / np.abs(call).max(), RATE)


if __name__ == "__main__":
    main()
