"""Rooms, the Doom search, and ViZDoom's scenarios."""

import os
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, ClassVar

import attr
from mlagents_envs.base_env import BaseEnv
from mlagents_envs.side_channel import SideChannel

from avrl.envs.builds import Launch
from avrl.envs.games.game import Arguments, Game, digest
from avrl.envs.options import Options
from avrl.envs.teams import Teams
from avrl.errors import UsageError


class OwnGame(Game):
    """One that runs in this process, with options that a class of `setting`s declares."""

    name: ClassVar[str]
    player: ClassVar[str]
    #: Its environment and its options. They go by name, so that playing one game does not import another's engine.
    classes: ClassVar[tuple[str, str]]

    @classmethod
    def named(cls, env: str, folder: Path) -> Game | None:
        return cls(env) if env == cls.name else None

    @property
    def fields(self) -> type[Options]:
        return resolve_name(self.classes[1])

    def with_args(self, *changes: Arguments, folder: Path = Path()) -> Game:
        values = self.fields.checked(*changes)
        paths = {name: str(path) for name, path in self.fields.files_among(values, folder).items()}
        game = attr.evolve(self, options=self.options | values | paths)
        self.fields(**game.options)  # some are only wrong together
        return game

    def open(self, agents: int, seed: int, channels: Sequence[SideChannel] = (), launch: Launch = Launch()) -> BaseEnv:
        return self._maker()(self.fields(**self.options), agents * launch.num_envs, seed, channels)

    def _maker(self) -> Any:
        return resolve_name(self.classes[0])

    def files(self) -> dict[str, Path]:
        return self.fields.files_among(self.options, Path())

    def parameter_names(self) -> list[str]:
        return self.fields.parameter_names()


class Rooms(OwnGame):
    name, player, is_played_in_unity = "rooms", "avrl-rooms", True
    classes = "avrl.envs.rooms.env:RoomsEnv", "avrl.envs.rooms.options:RoomsOptions"

    def behaviors(self) -> list[str]:
        return super().behaviors() + ["Hider"] * bool(self.options.get("duel"))

    def _maker(self) -> Any:
        if not self.options.get("duel"):
            return super()._maker()
        return lambda *arguments: Teams(resolve_name("avrl.envs.rooms.duel:DuelEnv")(*arguments), self.behaviors())


class Doom(OwnGame):
    name, player = "doom", "avrl-doom"
    classes = "avrl.envs.doom.search:DoomSearchEnv", "avrl.envs.doom.search:DoomSearchOptions"


class Scenario(OwnGame):
    """A user's `.cfg`, by its absolute path, or one of ViZDoom's, by its bare name."""

    name, player = Doom.name, Doom.player
    classes = "avrl.envs.doom.scenario:ScenarioEnv", "avrl.envs.doom.scenario:ScenarioOptions"

    @classmethod
    def named(cls, env: str, folder: Path) -> Game | None:
        if not env.lower().endswith(".cfg"):
            return None
        return cls(os.path.abspath(folder / env) if (folder / env).is_file() else env)

    def check(self) -> None:
        self._path()

    def contents(self) -> dict[str, str]:
        from avrl.envs.doom.scenario import files_of

        with suppress(UsageError, OSError):  # a run can be reported on without its game
            return {"env": digest(files_of(Path(self.env)))} if self.program() else {}
        return {}

    def program(self) -> object:
        return self.env if os.path.isabs(self.env) else None  # a .cfg may name the engine's executable

    def _maker(self) -> Any:
        return partial(super()._maker(), self._path())

    def _path(self) -> Path:
        from avrl.envs.doom.scenario import find_config

        return find_config(self.env)
