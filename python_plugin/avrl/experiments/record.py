"""`avrl record`: a video of an agent at play, with the sound that reached it."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import imageio_ffmpeg
import numpy as np
import soundfile

from avrl.audio.format import AudioFormat
from avrl.envs.lockstep import BEHAVIOR
from avrl.envs.registry import in_process
from avrl.envs.seeker import SeekerEnv
from avrl.errors import UsageError
from avrl.experiments.dashboard import SIZE, Moment, draw
from avrl.experiments.games import Game
from avrl.experiments.playing import Episode, Players, seed_for_tests
from avrl.experiments.trials import Trial

_PAUSE = 0.7  # seconds for which an ending is shown
_GIF = "split[a][b];[a]palettegen=64[p];[b][p]paletteuse=none"


def record(target: Path, game: Game, trial: Trial, episodes: int, seed: int, output: Path) -> float:
    """Returns the video's length in seconds. A .gif has no sound."""
    if output.suffix.lower() not in (".mp4", ".gif"):
        raise UsageError(f"Cannot write {output}. Give a name that ends in .mp4 or .gif.")
    if not in_process(game.env):
        raise UsageError("Unity sends a sensor's window, not the whole sound. Record with --env rooms, doom or a .cfg.")
    output.parent.mkdir(parents=True, exist_ok=True)
    seed = seed_for_tests(seed)
    with closing(game.open(1, seed)) as world, tempfile.TemporaryDirectory(dir=output.parent) as name:
        assert isinstance(world, SeekerEnv)
        folder, rate, fps = Path(name).absolute(), world.options.sound_rate, world.options.decisions_per_second
        # The encoder takes its sound from a finished file, so the moments are kept, and drawn afterwards.
        with soundfile.SoundFile(folder / "sound.wav", "w", rate, 2, "FLOAT") as track:
            moments = []
            for moment, sound in _play(world, Players(target, world, seed, trial), trial, episodes):
                moments.append(moment)
                track.write(sound.T)
        _encode(moments, fps, folder / "sound.wav", folder / output.name)
        os.replace(folder / output.name, output)
    return len(moments) / fps


def _play(world: SeekerEnv, players: Players, trial: Trial, episodes: int) -> Iterator[tuple[Moment, np.ndarray]]:
    player, options = players[BEHAVIOR], world.options
    silence = np.zeros((2, round(options.sound_rate / options.decisions_per_second)), np.float32)
    world.sounds = {}
    world.reset()
    for number in range(1, episodes + 1):
        episode = Episode()
        player.forget([0])
        while True:
            deciding, _ = world.get_steps(BEHAVIOR)
            episode.follow(world.scene(0))
            episode.decisions += 1
            world.set_actions(BEHAVIOR, player.act(deciding))
            sound = _as_heard(world.sounds.get(0, silence), options.audio_format, trial) * player.has_audio(0)
            levels = np.sqrt(np.square(sound).mean(axis=1))
            caption = f"Episode {number}, decision {episode.decisions}"
            view = _as_image(deciding.obs[-1][0]) * (not trial.blind)
            yield (moment := Moment(view, episode.scene, episode.path, episode.decisions, levels, caption)), sound
            world.step()
            if len(finished := world.get_steps(BEHAVIOR)[1]):
                break
        found = (outcome := world.outcomes.get(0)) and outcome.success
        ending = "found" if found else "timed out" if finished.interrupted[0] else "failed" if outcome else "ended"
        caption = f"Episode {number}: {ending} after {episode.decisions} decisions"
        last = moment._replace(levels=levels * 0, caption=caption)
        yield from [(last, silence)] * max(round(_PAUSE * options.decisions_per_second), 1)


def _as_heard(sound: np.ndarray, audio: AudioFormat, trial: Trial) -> np.ndarray:
    sound = sound.clip(-1, 1)
    return trial.through_ears(sound if audio.channels == 2 else sound.mean(axis=0)[None].repeat(2, axis=0), silence=0)


def _as_image(camera: np.ndarray) -> np.ndarray:
    return np.rint(camera.transpose(1, 2, 0) * 255).astype(np.uint8)


def _encode(moments: list[Moment], fps: float, sound: Path, output: Path) -> None:
    options: dict[str, Any]
    if output.suffix.lower() == ".gif":
        options = {"codec": "gif", "pix_fmt_out": "pal8", "quality": None, "output_params": ["-filter_complex", _GIF]}
    else:
        # Players stumble over a few frames a second, so each is repeated.
        options = {
            "audio_path": str(sound),
            "audio_codec": "aac",
            "quality": 7,
            "output_params": ["-r", "30", "-ar", "48000"],
        }
    with closing(imageio_ffmpeg.write_frames(str(output), SIZE, fps=fps, ffmpeg_log_level="error", **options)) as video:
        video.send(None)
        for moment in moments:
            video.send(draw(moment).tobytes())
