import numpy as np
import pytest
from avrl import UsageError
from avrl.audio.format import AudioFormat
from avrl.audio.spaces import AudioBox

EARS = np.array([[0.5, -0.5, 0.25], [0, 1, -1]])
OURS = [0.75, 0.25, 0.625, 0.5, 1, 0]


@pytest.mark.parametrize(
    ("sound", "low", "high", "expected"),
    [
        (EARS, -1, 1, AudioFormat(6, 2)),
        (EARS.T.astype(np.float32), -np.inf, np.inf, AudioFormat(6, 2)),
        ((EARS.T * 2**15).clip(max=2**15 - 1).astype(np.int16), -(2**15), 2**15 - 1, AudioFormat(6, 2)),
        (EARS * 2**15, -(2**15), 2**15, AudioFormat(6, 2)),
        (EARS.ravel(), -1, 1, AudioFormat(6, 1)),
        (EARS.reshape(6, 1), -1, 1, AudioFormat(6, 1)),
        (EARS.reshape(2, 3, 1), -1, 1, AudioFormat(3, 1, history=2)),
        (np.array(OURS), np.zeros(6), np.ones(6), AudioFormat(6, 2)),
    ],
)
def test_each_form_of_one_sound_reads_the_same(sound, low, high, expected):
    box, batch = AudioBox(sound.shape, sound.dtype, low, high), np.stack([sound, sound])
    flat = box.flat(batch)
    assert box.format == expected and flat.dtype == np.float32
    np.testing.assert_allclose(flat, [OURS, OURS], atol=1e-4)
    assert (batch == sound).all() and not np.shares_memory(flat, batch)


def test_a_rate_and_a_flat_vectors_ears_can_be_stated():
    assert AudioBox((100,), np.float32, 0, 1, 16_000, channels=1).format == AudioFormat(100, 1, rate=16_000)
    assert AudioBox((100,), np.float32, -1, 1, channels=2).format == AudioFormat(100, 2)


def test_sound_beyond_full_scale_is_clipped():
    assert AudioBox((2,), np.float32, -1, 1).flat(np.array([[-3.0, 3.0]])).tolist() == [[0, 1]]


@pytest.mark.parametrize(
    ("box", "reason"),
    [
        (((), np.float32, -1, 1), "cannot be"),
        (((64, 64), np.float32, -1, 1), r"cannot be \(64, 64\)"),
        (((0,), np.float32, -1, 1), "0 audio samples"),
        (((100,), np.uint8, 0, 255), "uint8"),
        (((2, 100), np.float32, 0, 1), "flat vector"),
        (((100, 2), np.int16, -9, 9, None, 1), "2 channels, not 1"),
    ],
)
def test_what_is_no_audio_is_refused(box, reason):
    with pytest.raises(UsageError, match=reason):
        AudioBox(*box)
