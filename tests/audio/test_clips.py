"""Users' sound files, and generated sounds."""

import numpy as np
import pytest
import soundfile
from avrl import UsageError
from avrl.audio.clips import load_clips


def pitch(clip, rate=16_000):
    return np.abs(np.fft.rfft(clip)).argmax() * rate / len(clip)


def save(path, hertz=1000, rate=44_100, channels=1, **options):
    wave = 0.5 * np.sin(2 * np.pi * hertz * np.arange(2 * rate) / rate)
    soundfile.write(path, np.tile(wave[:, None], channels), rate, **options)
    return str(path)


@pytest.mark.parametrize(
    ("name", "rate", "channels", "subtype"),
    [
        ("a.wav", 8000, 1, "PCM_U8"),
        ("A b.WAV", 96_000, 6, "PCM_24"),
        ("é.wav", 16_000, 2, "FLOAT"),
        ("a.flac", 44_100, 2, None),
        ("a.ogg", 48_000, 2, None),
        ("a.aiff", 22_050, 1, None),
        ("a.mp3", 44_100, 2, None),
    ],
)
def test_any_file_keeps_its_pitch_level_and_length(tmp_path, name, rate, channels, subtype):
    (clip,) = load_clips(save(tmp_path / name, 1000, rate, channels, subtype=subtype), 16_000)
    assert clip.dtype == np.float32 and len(clip) == pytest.approx(32_000, abs=50)
    assert pitch(clip) == pytest.approx(1000, abs=1) and clip.std() == pytest.approx(0.5 / 2**0.5, rel=0.05)


def test_a_pitch_that_the_rate_cannot_carry_is_removed_not_folded(tmp_path):
    assert load_clips(save(tmp_path / "high.wav", 12_000), 16_000)[0].std() < 0.005


def test_a_folder_gives_its_sounds_in_order_and_nothing_else(tmp_path):
    (tmp_path / "deeper").mkdir()
    save(tmp_path / "a.WAV", 300), save(tmp_path / "deeper/b.flac", 700)
    for other in ("._a.wav", "a.wav.meta", "notes.txt"):
        (tmp_path / other).write_text("no sound")
    assert [pitch(clip) for clip in load_clips(str(tmp_path), 16_000)] == [300, 700]


def test_what_cannot_be_heard_is_refused_by_name(tmp_path):
    (tmp_path / "empty").mkdir()
    (tmp_path / "text.wav").write_text("no sound")
    soundfile.write(tmp_path / "quiet.wav", np.zeros(100), 8000)
    soundfile.write(tmp_path / "none.wav", np.zeros(0), 8000)
    soundfile.write(tmp_path / "nan.wav", np.full(100, np.nan), 8000, "FLOAT")
    soundfile.write(tmp_path / "long.wav", np.ones(4000), 1)
    causes = {"empty": "no sounds", "text.wav": "text.wav", "quiet.wav": "silent", "none.wav": "silent"}
    for name, cause in (causes | {"nan.wav": "not numbers", "long.wav": "60 minutes", "lost.wav": "no sound"}).items():
        with pytest.raises(UsageError, match=cause):
            load_clips(str(tmp_path / name), 16_000)
    with pytest.raises(UsageError, match="below 8000"):
        load_clips("tone:9000", 16_000)


def test_generated_sounds_are_varied_and_repeat_by_seed_at_any_rate():
    first, again, other = (load_clips(f"generated:{seed}", 16_000) for seed in (0, 0, 1))
    assert all(map(np.array_equal, first, again))
    assert not {clip.tobytes() for clip in first} & {clip.tobytes() for clip in other}
    assert all(0.299 < np.abs(clip).max() <= 1 for clip in first)
    low, high = np.percentile([pitch(clip) for clip in first], [10, 90])
    assert low < 250 and high > 2000
    assert [len(clip) * 3 for clip in first] == [len(clip) for clip in load_clips("generated", 48_000)]
