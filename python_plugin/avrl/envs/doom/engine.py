"""One ViZDoom engine, set up so that a decision costs as little as it can."""

import mmap
import operator
import os
import shutil
import sys
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import vizdoom

from avrl.envs.doom import openal
from avrl.errors import UsageError

TICS_PER_SECOND = 35

_NARROWEST = 160  # pixels that the engine can render
_SETTLING_TICS = 2  # for console commands to take effect and their sounds to start
_LISTENING_TICS = 10
# The engine never clears the first of these, and clears the others a tic before the old episode's last.
_CARRIED_OVER = ("DEATHCOUNT", "HITCOUNT", "HITS_TAKEN", "DAMAGECOUNT", "DAMAGE_TAKEN")
_ARGUMENTS = (
    "-nomusic "
    "+snd_efx 0 "  # reverb crashes some OpenAL versions
    "+viz_reset_audio_on_map_change 0"  # it would double the cost of a new episode
)


@dataclass(frozen=True)
class Settings:
    """What all the engines of an environment share."""

    config: str  # the text of a .cfg
    changes: dict[str, Any]  # to the config, by key
    files: dict[str, bytes]  # for the engine's working folder
    variables: tuple[str, ...]  # the game variables to report
    camera_width: int
    frame_skip: int
    sound_rate: int | None  # None switches the sound off

    @property
    def camera_shape(self) -> tuple[int, int, int]:
        return 3, self.camera_width * 3 // 4, self.camera_width

    @property
    def sound_shape(self) -> tuple[int, int]:
        return 2, (self.sound_rate or 0) // TICS_PER_SECOND * self.frame_skip


class Start(NamedTuple):
    """A request for a new episode."""

    seed: int
    commands: str = ""  # for the console; a decision's time then passes, so that their result is heard
    buttons: tuple[float, ...] = ()  # pressed for one tic along with the commands
    map: str = ""  # in place of the config's


class Move(NamedTuple):
    """A request to hold buttons."""

    buttons: list[float]
    tics: int


class Status(IntEnum):
    PLAYING = 0
    ENDED = 1
    TIMED_OUT = 2
    DIED = 3  # the engine's process, not the player


class Reports(NamedTuple):
    """What each engine last said, in memory that the processes share. The first axis is the agent."""

    variables: np.ndarray
    rewards: np.ndarray
    sounds: np.ndarray  # [agents, 2, frames] in [-1, 1]
    frames: np.ndarray
    statuses: np.ndarray

    @staticmethod
    def open(path: Path, settings: Settings, agents: int) -> "Reports":
        """Maps the memory of this name, which the first caller makes."""
        fields = [
            ("variables", np.float64, (agents, len(settings.variables))),
            ("rewards", np.float32, (agents,)),
            ("sounds", np.float32, (agents, *settings.sound_shape)),
            ("frames", np.uint8, (agents, *settings.camera_shape)),
            ("statuses", np.uint8, (agents,)),
        ]
        layout = np.dtype(fields)
        if sys.platform == "win32":  # where a mapped file could not be deleted with its folder
            record = np.frombuffer(mmap.mmap(-1, layout.itemsize, tagname=path.parent.name), layout)
        else:
            record = np.asarray(np.memmap(path, layout, "r+" if path.exists() else "w+", shape=(1,)))
        return Reports(*(record[name][0] for name in Reports._fields))


def new_game(settings: Settings) -> vizdoom.DoomGame:
    """A game that is configured but not started. It is to run in a folder that holds `settings.files`."""
    game = vizdoom.DoomGame()
    game.set_config(settings.config)
    for key, value in settings.changes.items():
        getattr(game, f"set_{key}")(value)
    if ini := game.get_doom_config_path():
        # A copy, because the engine rewrites this file when it exits.
        game.set_doom_config_path(shutil.copyfile(ini, f"{os.getpid()}.ini"))
    width = max(settings.camera_width, _NARROWEST)
    game.set_config(
        {
            "mode": "PLAYER",
            "window_visible": False,
            "screen_format": "CRCGCB",
            "screen_resolution": f"RES_{width}X{width * 3 // 4}",
            "episode_timeout": 0,  # the engine shows no last frame at its own timeout, and bootstrapping needs one
            "sound_enabled": False,
            "audio_buffer_enabled": bool(settings.sound_rate),
            **{f"{name}_buffer_enabled": False for name in ("depth", "labels", "automap", "notifications")},
            **{f"{name}_info_enabled": False for name in ("objects", "sectors")},
        }
    )
    if settings.sound_rate:
        game.set_audio_sampling_rate(getattr(vizdoom.SamplingRate, f"SR_{settings.sound_rate}"))
        game.set_audio_buffer_size(settings.frame_skip)
    game.add_game_args(_ARGUMENTS)
    return game


class Engine:
    """Plays for one agent, and writes what happens into that agent's row of the reports."""

    def __init__(self, settings: Settings, reports: Reports, agent: int) -> None:
        self._settings, self._reports, self._agent = settings, reports, agent
        self._stride = max(_NARROWEST // settings.camera_width, 1)
        self._variables = [getattr(vizdoom.GameVariable, name) for name in settings.variables]
        self._carried = [0.0] * len(self._variables)
        self._launch()

    def obey(self, request: Start | Move) -> None:
        try:
            self._report(self._game.make_action(*request) if isinstance(request, Move) else self._begin(request))
        except (vizdoom.ViZDoomUnexpectedExitException, vizdoom.ViZDoomErrorException):
            self._reports.statuses[self._agent] = Status.DIED
            self._launch()

    def close(self) -> None:
        self._game.close()

    def _launch(self) -> None:
        self._game = new_game(self._settings)
        self._game.init()
        # Both ends have these open by now. Without their names they cannot be left behind, however we exit.
        for name in Path("/dev/shm").glob(f"ViZDoom*{self._game.get_instance_id()}"):
            name.unlink()
        if self._settings.sound_rate and not self._is_audible():
            self._game.close()
            raise UsageError(openal.MISSING)

    def _is_audible(self) -> bool:
        """Without OpenAL the engine reports no fault, so only listening tells."""
        self._game.send_game_command("playsound menu/choose")
        for _ in range(_LISTENING_TICS):
            self._game.advance_action(1)
            if (state := self._game.get_state()) and np.count_nonzero(np.asarray(state.audio_buffer)):
                return True
        return False

    def _begin(self, start: Start) -> float:
        self._game.set_seed(start.seed)
        if start.map:
            self._game.set_doom_map(start.map)
        self._game.new_episode()
        self._carried = [self._game.get_game_variable(each) * (each.name in _CARRIED_OVER) for each in self._variables]
        if start.commands:
            self._game.send_game_command(start.commands)
            self._game.set_action(start.buttons)
            self._game.advance_action(1, False)
            self._game.make_action([], _SETTLING_TICS + self._settings.frame_skip)
        return 0.0

    def _report(self, reward: float) -> None:
        game, reports, agent = self._game, self._reports, self._agent
        reports.rewards[agent] = reward
        reports.variables[agent] = list(map(operator.sub, map(game.get_game_variable, self._variables), self._carried))
        state = game.get_state()
        if state is None:
            reports.statuses[agent] = Status.TIMED_OUT if game.is_episode_timeout_reached() else Status.ENDED
            reports.sounds[agent] = 0
            return
        reports.statuses[agent] = Status.PLAYING
        reports.frames[agent] = state.screen_buffer[:, :: self._stride, :: self._stride]
        if state.audio_buffer is not None:
            np.multiply(state.audio_buffer.T, np.float32(2**-15), out=reports.sounds[agent])
            # In a map's first tic, the sounds of the episode before are still dying away.
            if (stale := self._settings.frame_skip + 1 - state.tic) > 0:
                reports.sounds[agent, :, : stale * len(state.audio_buffer) // self._settings.frame_skip] = 0
