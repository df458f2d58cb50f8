"""`avrl record`: a video of an agent at play, with the sound that reached it."""

import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import closing
from itertools import chain
from pathlib import Path
from typing import Any

import attr
import imageio_ffmpeg
import numpy as np
import soundfile
from mlagents_envs.base_env import TerminalSteps

from avrl.envs.episodes import Episode
from avrl.envs.lockstep import LockstepEnv
from avrl.envs.teams import lockstep_of
from avrl.errors import UsageError
from avrl.evaluation.dashboard import Moment, draw
from avrl.evaluation.player import Players
from avrl.evaluation.playing import longest_episode, seed_for_tests
from avrl.evaluation.setup import Setup
from avrl.evaluation.trials import Trial

_PAUSE = 0.7  # seconds for which an ending is shown
_GIF = "split[a][b];[a]palettegen=64[p];[b][p]paletteuse=none"


def record(
    setup: Setup, trial: Trial, episodes: int, seed: int, max_decisions: int | None, output: Path | None
) -> Path:
    """A .gif has no sound."""
    setup = attr.evolve(setup, game=setup.game.native())
    if not setup.game.behavior:
        raise UsageError("Unity sends a sensor's window, not the whole sound. Record it with Unity's own Recorder.")
    output = output or setup.model_of(setup.game.behavior).with_suffix(".mp4")
    if output.suffix.lower() not in (".mp4", ".gif"):
        raise UsageError(f"Cannot write {output}. Give a name that ends in .mp4 or .gif.")
    output.parent.mkdir(parents=True, exist_ok=True)
    seed = seed_for_tests(seed)
    with setup.open(1, seed) as game, tempfile.TemporaryDirectory(dir=output.parent) as name:
        world = lockstep_of(game)
        assert world
        folder, players = Path(name).absolute(), Players(setup, world, seed, trial)
        players.require_senses()
        world.watch()
        moments = _play(world, players, trial, episodes, longest_episode(world, max_decisions))
        _encode(moments, world, folder, output.name)
        os.replace(folder / output.name, output)
    return output


def _play(
    world: LockstepEnv, players: Players, trial: Trial, episodes: int, limit: float
) -> Iterator[tuple[Moment, np.ndarray]]:
    behavior, player = world.behavior, players[world.behavior]
    is_mono = {audio.channels for audio in player.audio.values()} == {1}
    silence = np.zeros((2, round(world.sound_rate / world.decisions_per_second)), np.float32)
    world.reset()
    for number in range(1, episodes + 1):
        episode, finished = Episode(behavior, 0), TerminalSteps.empty(world.spec)
        while not len(finished) and episode.decisions < limit:
            episode.follow(world.scene(0))
            episode.decisions += 1
            world.set_actions(behavior, player.act(world.get_steps(behavior)[0]))
            sound = _as_heard((world.sounds or {}).get(0, silence), is_mono, trial) * player.has_audio(0)
            levels = np.sqrt(np.square(sound).mean(axis=1))
            caption = f"Episode {number}, decision {episode.decisions}"
            view = world.picture(0) * (not trial.blind)
            yield (moment := Moment(view, episode.scene, episode.path, levels, caption)), sound
            world.step()
            player.finish(finished := world.get_steps(behavior)[1])
        success = world.figures.get(0, {}).get("success")
        ending = (
            "ended" if success is None else "found" if success and episode.scene else "won" if success else "failed"
        )
        ending = (
            "cut short" if not len(finished) else "timed out" if finished.interrupted[0] and not success else ending
        )
        last = moment._replace(
            levels=levels * 0, caption=f"Episode {number}: {ending} after {episode.decisions} decisions"
        )
        yield from [(last, silence)] * max(round(_PAUSE * world.decisions_per_second), 1)
        if not len(finished):
            return


def _as_heard(sound: np.ndarray, is_mono: bool, trial: Trial) -> np.ndarray:
    sound = sound.clip(-1, 1)
    return trial.through_ears(sound.mean(axis=0)[None].repeat(2, axis=0) if is_mono else sound, silence=0)


def _encode(moments: Iterator[tuple[Moment, np.ndarray]], world: LockstepEnv, folder: Path, name: str) -> None:
    """The picture and the sound are written as they come, and then joined, so that no length fills the memory."""
    is_gif, first = name.lower().endswith(".gif"), next(moments)
    size, fps, pictures = draw(first[0]).size, world.decisions_per_second, folder / "pictures.mkv"
    codec: dict[str, Any] = {"codec": "ffv1", "pix_fmt_out": "bgr0", "quality": None} if is_gif else {"quality": 7}
    with (
        soundfile.SoundFile(folder / "sound.wav", "w", world.sound_rate, 2, "FLOAT") as track,
        closing(imageio_ffmpeg.write_frames(str(pictures), size, fps=fps, ffmpeg_log_level="error", **codec)) as video,
    ):
        video.send(None)
        for moment, sound in chain([first], moments):
            video.send(draw(moment).resize(size).tobytes())
            track.write(sound.T)
    # Players stumble over a few frames a second, so each is repeated.
    rest = ["-filter_complex", _GIF] if is_gif else ["-i", "sound.wav", "-r", "30", "-crf", "18", "-ar", "48000"]
    command = [imageio_ffmpeg.get_ffmpeg_exe(), "-v", "error", "-nostdin", "-i", pictures.name, *rest, f"./{name}"]
    subprocess.run(command, cwd=folder, check=True)
