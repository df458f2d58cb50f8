"""Playing clips, and placing them between the ears."""

import numpy as np
import pytest
from avrl.audio import mixer

RAMP = np.array([0, 1, 2, 3], np.float32)


def play(clip, frames, step, loop, cursor=0.0):
    out = np.full(frames, np.nan, np.float32)
    return mixer.play(clip, cursor, step, loop, out), out


def test_a_clip_is_interpolated_and_then_loops_or_falls_silent():
    assert play(RAMP, 10, 0.5, True)[1].tolist() == [0, 0.5, 1, 1.5, 2, 2.5, 3, 1.5, 0, 0.5]
    assert play(RAMP + 1, 6, 1.0, False)[1].tolist() == [1, 2, 3, 4, 0, 0]


@pytest.mark.parametrize("seed", range(10))
def test_playing_in_pieces_equals_playing_at_once(seed):
    rng = np.random.default_rng(seed)
    clip, step, cut = rng.uniform(-1, 1, 37).astype(np.float32), rng.uniform(0.1, 50), rng.integers(200)
    cursor, first = play(clip, cut, step, True)
    assert np.array_equal([*first, *play(clip, 200 - cut, step, True, cursor)[1]], play(clip, 200, step, True)[1])


def test_the_ears_share_constant_power_and_mirror_each_other():
    rng = np.random.default_rng(0)
    for distance, sine in rng.uniform([0.1, -1], [20, 1], (100, 2)):
        left, right = mixer.ear_gains(sine * distance, distance, 2.0)
        assert np.hypot(left, right) == pytest.approx(min(1, 2 / distance)) and (right > left) == (sine > 0)
        assert mixer.ear_gains(-sine * distance, distance, 2.0) == pytest.approx((right, left))


def test_a_source_at_the_listener_is_centred():
    assert mixer.ear_gains(0.0, 0.0, 1.0) == pytest.approx((0.5**0.5, 0.5**0.5))


def test_voices_add():
    mix = np.ones((2, 4), np.float32)
    mixer.add_voice(RAMP, 1.0, 0.5, mix)
    assert mix.tolist() == [[1, 2, 3, 4], [1, 1.5, 2, 2.5]]
