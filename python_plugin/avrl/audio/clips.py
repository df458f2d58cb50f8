"""Turns the name of a sound into mono clips: a tone, generated sounds, a file, or a folder of files."""

from pathlib import Path

import numpy as np

from avrl.audio import mixer
from avrl.audio.synthesis import generate_sound
from avrl.errors import UsageError
from avrl.names import numbered

SUFFIXES = (".wav", ".flac", ".ogg", ".aiff", ".aif", ".mp3")
MAX_MINUTES = 60
GENERATED = 128  # clips from one seed
_BLOCK = 1 << 16  # frames read at a time, so a long file of many channels is never whole in memory


def load_clips(name: str, rate: int) -> list[np.ndarray]:
    """Each is float32 from -1 to 1, at `rate`."""
    if name == "silence":
        return [np.zeros(1, np.float32)]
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
    found = [file for file in sorted(path.rglob("*")) if file.suffix.lower() in SUFFIXES and file.is_file()]
    if visible := [file for file in found if not file.name.startswith(".")]:  # macOS leaves ._name beside each file
        return visible
    raise UsageError(f"The folder {path} has no sounds. Put in some that end in {', '.join(SUFFIXES)}.")


def _read_files(paths: list[Path], rate: int) -> list[np.ndarray]:
    import soundfile

    try:
        if sum(soundfile.info(path).duration for path in paths) > 60 * MAX_MINUTES:
            raise UsageError(f"The sounds last over {MAX_MINUTES} minutes in all. Give fewer or shorter ones.")
        return [_read(path, rate) for path in paths]
    except soundfile.SoundFileError as error:
        raise UsageError(f"{error} Save it as WAV, FLAC, OGG, AIFF or MP3.") from None


def _read(path: Path, rate: int) -> np.ndarray:
    import soundfile
    import soxr

    with soundfile.SoundFile(path) as file:
        resampler = soxr.ResampleStream(file.samplerate, rate, 1)
        blocks = file.blocks(_BLOCK, dtype="float32", always_2d=True)
        parts = [resampler.resample_chunk(block.mean(axis=1)) for block in blocks]
    clip = np.concatenate([*parts, resampler.resample_chunk(np.zeros(0, np.float32), last=True)])
    if not np.isfinite(clip).all():
        raise UsageError(f"{path} has samples that are not numbers. Export it again.")
    if not clip.any():
        raise UsageError(f"{path} is silent once its channels are averaged. Remove it, or keep one channel.")
    return clip.clip(-1, 1)
