"""Users' sound files, and generated sounds."""

import subprocess

import imageio_ffmpeg
import numpy as np
import pytest
import soundfile
from avrl import UsageError
from avrl.audio.clips import load_clips
from PIL import Image


def pitch(clip, rate=16_000):
    return np.abs(np.fft.rfft(clip)).argmax() * rate / len(clip)


def save(path, hertz=1000, rate=44_100, channels=1, **options):
    wave = 0.5 * np.sin(2 * np.pi * hertz * np.arange(2 * rate) / rate)
    soundfile.write(path, np.tile(wave[:, None], channels), rate, **options)
    return str(path)


def convert(source, *arguments):
    command = [imageio_ffmpeg.get_ffmpeg_exe(), "-v", "error", "-i", source, *arguments]
    return subprocess.check_output(command, stdin=subprocess.DEVNULL)


@pytest.mark.parametrize(
    ("name", "rate", "channels", "subtype"),
    [
        ("a.wav", 8000, 1, "PCM_U8"),
        ("A b.WAV", 96_000, 6, "PCM_24"),
        ("é.wav", 16_000, 2, "FLOAT"),
        ("a.flac", 44_100, 8, None),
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


@pytest.mark.parametrize("kind", ["mp3", "flac", "wav"])
@pytest.mark.parametrize("order", [1, -1])
def test_a_file_that_was_written_to_a_pipe_keeps_its_length(tmp_path, kind, order):
    half_silent = np.concatenate([np.zeros(3 * 44_100), np.random.default_rng(0).normal(0, 0.1, 3 * 44_100)])
    soundfile.write(tmp_path / "source.wav", half_silent[::order], 44_100)
    (tmp_path / f"a.{kind}").write_bytes(convert(tmp_path / "source.wav", "-q:a", "2", "-f", kind, "-"))
    (clip,) = load_clips(str(tmp_path / f"a.{kind}"), 16_000)
    assert len(clip) / 16_000 == pytest.approx(6, abs=0.05)
    assert clip[::order][-40_000:].std() > 0.03 > 100 * clip[::order][:40_000].std()


def test_a_folder_gives_every_kind_of_sound(tmp_path):
    source, kinds = save(tmp_path / "source.wav"), ["oga", "m4a", "opus", "wma", "au", "webm"]
    for kind in kinds:
        convert(source, tmp_path / f"a.{kind}")
    (tmp_path / "playlist.txt").write_text("ffconcat version 1.0\nfile source.wav\n")
    clips = load_clips(str(tmp_path), 16_000)
    assert [pitch(clip) for clip in clips] == pytest.approx([1000] * (len(kinds) + 1), abs=1)


@pytest.mark.parametrize("name", ["a.mp3", "a.flac"])
def test_a_tag_after_the_sound_does_no_harm(tmp_path, name):
    with open(save(tmp_path / name), "ab") as file:
        file.write(b"LYRICSBEGIN" + b"la " * 500)
    assert len(load_clips(str(tmp_path), 16_000)[0]) == pytest.approx(32_000, rel=0.05)


def test_a_file_that_was_cut_short_is_named_among_its_folder(tmp_path):
    save(tmp_path / "whole.flac")
    data = (tmp_path / "whole.flac").read_bytes()
    (tmp_path / "cut.flac").write_bytes(data[: len(data) // 2])
    with pytest.raises(UsageError, match=r"cut\.flac is damaged or cut short"):
        load_clips(str(tmp_path), 16_000)


@pytest.mark.slow
def test_the_limit_is_on_all_the_sounds_together(tmp_path):
    for name in "ab":
        soundfile.write(tmp_path / f"{name}.wav", np.ones(200_000), 100)
    assert len(load_clips(str(tmp_path / "a.wav"), 100)[0]) == 200_000
    with pytest.raises(UsageError, match="60 minutes"):
        load_clips(str(tmp_path), 100)


def test_what_cannot_be_heard_is_refused_by_name(tmp_path):
    (tmp_path / "empty").mkdir()
    (tmp_path / "text.wav").write_text("no sound")
    soundfile.write(tmp_path / "quiet.wav", np.zeros(100), 8000)
    soundfile.write(tmp_path / "none.wav", np.zeros(0), 8000)
    soundfile.write(tmp_path / "nan.wav", np.full(100, np.nan), 8000, "FLOAT")
    soundfile.write(tmp_path / "long.wav", np.ones(4000), 1)
    Image.new("RGB", (8, 8)).save(tmp_path / "cover.png")
    causes = {
        "cover.png": "cover.png holds no sound",
        "empty": "no sounds",
        "text.wav": "text.wav",
        "quiet.wav": "silent",
        "none.wav": "silent",
    }
    for name, cause in (causes | {"nan.wav": "not numbers", "long.wav": "60 minutes", "lost.wav": "no sound"}).items():
        with pytest.raises(UsageError, match=cause):
            load_clips(str(tmp_path / name), 16_000)
    with pytest.raises(UsageError, match="below 8000"):
        load_clips("tone:9000", 16_000)


@pytest.mark.slow
def test_generated_sounds_are_varied_and_repeat_by_seed_at_any_rate():
    first, again, other = (load_clips(f"generated:{seed}", 16_000) for seed in (0, 0, 1))
    assert all(map(np.array_equal, first, again))
    assert not {clip.tobytes() for clip in first} & {clip.tobytes() for clip in other}
    assert all(0.299 < np.abs(clip).max() <= 1 for clip in first)
    low, high = np.percentile([pitch(clip) for clip in first], [10, 90])
    assert low < 250 and high > 2000
    assert [len(clip) * 3 for clip in first] == [len(clip) for clip in load_clips("generated", 48_000)]
