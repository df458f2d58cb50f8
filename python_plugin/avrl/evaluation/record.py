"""`avrl record`: a video of an agent at play, with the sound that reached it."""

import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import closing
from itertools import chain
from pathlib import Path
from typing import Any

import imageio_ffmpeg
import numpy as np
import soundfile

from avrl.envs.lockstep import LockstepEnv
from avrl.errors import UsageError
from avrl.evaluation.dashboard import Moment, draw
from avrl.evaluation.moments import moments, watched
from avrl.evaluation.player import Players
from avrl.evaluation.playing import longest_episode, seed_for_tests
from avrl.evaluation.setup import Setup
from avrl.evaluation.trials import Trial

_GIF = "split[a][b];[a]palettegen=64[p];[b][p]paletteuse=none"


def record(
    setup: Setup, trial: Trial, episodes: int, seed: int, max_decisions: int | None, output: Path | None
) -> Path:
    """A .gif has no sound."""
    seed = seed_for_tests(seed)
    with watched(setup, seed) as (game, world):
        output = output or setup.model_of(world.behavior).with_suffix(".mp4")
        if output.suffix.lower() not in (".mp4", ".gif"):
            raise UsageError(f"Cannot write {output}. Give a name that ends in .mp4 or .gif.")
        output.parent.mkdir(parents=True, exist_ok=True)
        (players := Players(setup, game, seed, trial)).require_senses()
        played = moments(game, world, players, trial, episodes, longest_episode(world, max_decisions))
        with tempfile.TemporaryDirectory(dir=output.parent) as name:
            _encode(played, world, Path(name).absolute(), output.name)
            os.replace(Path(name, output.name), output)
    return output


def _encode(played: Iterator[tuple[Moment, np.ndarray]], world: LockstepEnv, folder: Path, name: str) -> None:
    """The picture and the sound are written as they come, and then joined, so that no length fills the memory."""
    is_gif, first = name.lower().endswith(".gif"), next(played)
    size, fps, pictures = draw(first[0]).size, world.decisions_per_second, folder / "pictures.mkv"
    codec: dict[str, Any] = {"codec": "ffv1", "pix_fmt_out": "bgr0", "quality": None} if is_gif else {"quality": 7}
    with (
        soundfile.SoundFile(folder / "sound.wav", "w", world.sound_rate, 2, "FLOAT") as track,
        closing(imageio_ffmpeg.write_frames(str(pictures), size, fps=fps, ffmpeg_log_level="error", **codec)) as video,
    ):
        video.send(None)
        for moment, sound in chain([first], played):
            video.send(draw(moment).resize(size).tobytes())
            track.write(sound.T)
    # Players stumble over a few frames a second, so each is repeated.
    rest = ["-filter_complex", _GIF] if is_gif else ["-i", "sound.wav", "-r", "30", "-crf", "18", "-ar", "48000"]
    command = [imageio_ffmpeg.get_ffmpeg_exe(), "-v", "error", "-nostdin", "-i", pictures.name, *rest, f"./{name}"]
    subprocess.run(command, cwd=folder, check=True)
