"""Sample-level mixing on the simulation clock. The Unity package has the same mixer in C#."""

import math

import numpy as np
from numba import njit

MIX_RATE = 16_000  # Hz, unless a Latest window asks for another
MAX_WALLS = 8  # more change nothing
_RUN = 8  # samples
_NEVER_DENORMAL = np.float32(1e-20)  # a filter left to decay through silence would reach numbers that are slow


@njit(cache=True)
def play(clip: np.ndarray, cursor: float, step: float, loop: bool, out: np.ndarray) -> float:
    """Resamples a mono clip into `out`, `step` clip samples apart, and returns the cursor to go on from."""
    length = len(clip)
    if step == 1 and cursor % 1 == 0 and 0 <= cursor <= length - len(out):  # nothing to interpolate
        run = clip[int(cursor) :]
        for i in range(len(out)):
            out[i] = run[i]
        return cursor + len(out)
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


def pole(cutoff: float, rate: int) -> float:
    """Of a one-pole low-pass filter."""
    return math.exp(-2 * math.pi * cutoff / rate)


@njit(cache=True, fastmath={"contract"})
def muffle(voice: np.ndarray, walls: int, gain: float, pole: float, outputs: np.ndarray) -> None:
    """Applies a gain and a one-pole low-pass for each wall, in place. `outputs` carries the filters between calls."""
    feedback = np.float32(pole)
    weight = np.float32(gain) * (np.float32(1) - feedback)
    whole = len(voice) // _RUN * _RUN
    for wall in range(min(walls, MAX_WALLS)):
        output = outputs[wall]
        # Each run is filtered from silence, and the output before it added after, so the CPU can overlap the runs.
        for start in range(0, whole, _RUN):
            own, share = _NEVER_DENORMAL, np.float32(1)
            for i in range(_RUN):
                own, share = feedback * own + weight * voice[np.uintp(start + i)], share * feedback
                voice[np.uintp(start + i)] = own + share * output
            output = own + share * output
        for i in range(whole, len(voice)):
            voice[i] = output = feedback * output + weight * voice[i]
        outputs[wall] = output
    outputs[walls:] = 0  # a wall that comes back starts from silence


@njit(cache=True)
def add_delayed(recent: np.ndarray, gain: float, delay: float, ear: np.ndarray) -> None:
    """Adds the end of `recent` to one ear's mix, `delay` samples late."""
    newer, older = np.float32(gain * (1 - delay % 1)), np.float32(gain * (delay % 1))
    late = recent[len(recent) - len(ear) - int(delay) - 1 :]
    for i in range(len(ear)):
        ear[i] += newer * late[i + 1] + older * late[i]


def tone(frequency: int = 440, rate: int = 48_000) -> np.ndarray:
    """One second of a full-scale sine, which loops without a click."""
    return np.sin(2 * np.pi * frequency * np.arange(rate) / rate).astype(np.float32)
