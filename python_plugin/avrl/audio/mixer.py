"""Sample-level mixing on the simulation clock. The Unity package has the same mixer in C#."""

import math

import numpy as np
from numba import njit

MIX_RATE = 16_000  # Hz, unless a Latest window asks for another


@njit(cache=True)
def play(clip: np.ndarray, cursor: float, step: float, loop: bool, out: np.ndarray) -> float:
    """Resamples a mono clip into `out`, `step` clip samples apart, and returns the cursor to go on from."""
    length = len(clip)
    for i in range(len(out)):
        if not 0 <= cursor < length:
            if not loop:
                out[i:] = 0
                break
            cursor %= length
        index = min(int(cursor), length - 1)
        following = clip[index + 1] if index + 1 < length else clip[0] if loop else np.float32(0)
        out[i] = clip[index] + (following - clip[index]) * np.float32(cursor - index)
        cursor += step
    return cursor


@njit(cache=True)
def ear_gains(rightward: float, distance: float, min_distance: float) -> tuple[float, float]:
    """Left and right gain of a source `distance` away, of which `rightward` lies along the listener's right."""
    gain = min_distance / max(distance, min_distance)
    sine_of_bearing = rightward / distance if distance > 0 else 0.0
    angle = (sine_of_bearing + 1) * math.pi / 4
    return gain * math.cos(angle), gain * math.sin(angle)


@njit(cache=True)
def add_voice(voice: np.ndarray, left: float, right: float, mix: np.ndarray) -> None:
    """Adds a mono voice to a [2, frames] mix."""
    for i in range(len(voice)):
        mix[0, i] += np.float32(left) * voice[i]
        mix[1, i] += np.float32(right) * voice[i]


def tone(frequency: int = 440, rate: int = 48_000) -> np.ndarray:
    """One second of a full-scale sine, which loops without a click."""
    return np.sin(2 * np.pi * frequency * np.arange(rate) / rate).astype(np.float32)
