"""Turns the name of a sound into mono clips: a tone, generated sounds, a file, or a folder of files."""

import itertools
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np

from avrl.audio import mixer
from avrl.audio.synthesis import footstep, generate_sound
from avrl.errors import UsageError
from avrl.files import files_in
from avrl.names import numbered

MAX_MINUTES = 60
GENERATED = 128  # clips from one seed
_BLOCK = 1 << 16  # samples
_LEAST_SHARE = 0.9  # of a damaged file's stated length
# In a folder, these must be readable. Any other file counts if it turns out to hold sound.
_SUFFIXES = (".wav", ".flac", ".ogg", ".oga", ".opus", ".aiff", ".aif", ".mp3", ".m4a", ".aac", ".wma", ".caf")
# With no protocol, a playlist cannot lead FFmpeg to other files or the network. Less probing opens a WAV sooner.
_OPTIONS = {"protocol_whitelist": "", "max_probe_packets": "1"}


def load_clips(name: str, rate: int) -> list[np.ndarray]:
    """Each is float32 from -1 to 1, at `rate`."""
    if name == "silence":
        return [np.zeros(1, np.float32)]
    if name == "footsteps":
        return [footstep(rate)]
    if (hertz := numbered("tone", name, default=440)) is not None:
        if name != "tone" and not 0 < hertz < rate / 2:
            raise UsageError(f"{name} cannot be played at {rate} Hz. Give a tone above 0 and below {rate // 2} Hz.")
        return [mixer.tone(hertz, rate)]
    if (seed := numbered("generated", name, default=0)) is not None:
        return [generate_sound(np.random.default_rng([seed, index]), rate) for index in range(GENERATED)]
    return _read_files(_find_files(Path(name)), rate)


def _find_files(path: Path) -> list[Path]:
    if path.is_file():
        return [path]
    if not path.is_dir():
        raise UsageError(f"There is no sound {path}. Give a file, a folder, tone, tone:HZ, generated:SEED or silence.")
    visible = [file for file in files_in(path) if not file.name.startswith(".")]  # macOS leaves ._name beside each file
    if found := [file for file in visible if file.suffix.lower() in _SUFFIXES or _has_sound(file)]:
        return found
    raise UsageError(f"The folder {path} has no sounds. Put in some files, such as WAV, FLAC, OGG or MP3.")


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    import av

    with open(path, "rb") as file, av.open(file, options=_OPTIONS, metadata_errors="ignore") as media:
        yield media


def _has_sound(path: Path) -> bool:
    import av

    with suppress(av.FFmpegError, OSError), _opened(path) as media:
        return any(stream.codec_context and stream.rate for stream in media.streams.audio)
    return False


def _read_files(paths: list[Path], rate: int) -> list[np.ndarray]:
    clips, room = [], 60.0 * MAX_MINUTES
    for path in paths:
        clips.append(_read(path, rate, room))
        room -= len(clips[-1]) / rate
    return clips


def _read(path: Path, rate: int, most_seconds: float) -> np.ndarray:
    import av
    import soxr

    parts, seconds = [np.zeros(0, np.float32)], 0.0  # counted, as an MP3 that was written to a pipe states no length
    try:
        with _opened(path) as media:
            for own_rate, blocks in itertools.groupby(_mono_blocks(_frames(media, path)), key=lambda block: block[0]):
                resampler = soxr.ResampleStream(own_rate, rate, 1)
                for _, block in blocks:
                    if (seconds := seconds + len(block) / own_rate) > most_seconds:
                        raise UsageError(
                            f"The sounds last over {MAX_MINUTES} minutes in all. Give fewer or shorter ones."
                        )
                    parts.append(resampler.resample_chunk(block))
                parts.append(resampler.resample_chunk(parts[0], last=True))
    except (av.FFmpegError, OSError) as error:
        raise UsageError(f"Cannot read {path} as sound: {error.strerror}. Export it again, or remove it.") from None
    clip = np.concatenate(parts)
    if not np.isfinite(clip).all():
        raise UsageError(f"{path} has samples that are not numbers. Export it again.")
    if not clip.any():
        raise UsageError(f"{path} is silent once its channels are averaged. Remove it, or keep one channel.")
    return clip.clip(-1, 1)


def _mono_blocks(decoded: Iterator[Any]) -> Iterator[tuple[int, np.ndarray]]:
    """Each with its rate. A long file of many channels is never whole in memory."""
    import av

    for (rate, channels), frames in itertools.groupby(decoded, lambda frame: (frame.rate, frame.layout.nb_channels)):
        to_floats = av.AudioResampler("flt", frame_size=_BLOCK)
        for frame in itertools.chain(frames, [None]):  # None flushes
            for block in to_floats.resample(frame):
                yield rate, block.to_ndarray().reshape(-1, channels).mean(axis=1)


def _frames(media: Any, path: Path) -> Iterator[Any]:
    """Passes over what cannot be decoded, such as a tag after the sound, unless much of the sound is lost with it."""
    import av

    if not media.streams.audio:
        raise UsageError(f"{path} holds no sound. Export it again, or remove it.")
    seconds, is_damaged = 0.0, False
    for packet in media.demux(audio=0):
        try:
            for frame in packet.decode():
                seconds += frame.samples / frame.rate
                yield frame
        except av.InvalidDataError:
            is_damaged = True
    stated = 0 if media.format.name == "mp3" else (media.duration or 0) / av.time_base  # an MP3's is often a guess
    if is_damaged and seconds < _LEAST_SHARE * stated:
        raise UsageError(f"{path} is damaged or cut short. Copy or export it again.")
