"""A Unity build, the Editor, or one of our players that stands in for them."""

import os
import shutil
import sysconfig
from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import attr
from mlagents_envs.base_env import BaseEnv
from mlagents_envs.side_channel import SideChannel

from avrl.envs.builds import Builds, Launch
from avrl.envs.games.game import Arguments, Game
from avrl.envs.games.own import Doom, OwnGame, Rooms, Scenario
from avrl.envs.options import as_flags
from avrl.envs.player.launcher import UNITY_FLAGS
from avrl.envs.unity import LocalUnityEnvironment, is_program
from avrl.errors import UsageError

EDITOR = "editor"
ENVS = "rooms, doom, a ViZDoom .cfg, a Unity build, editor, a Gymnasium id or module:Class"


class Unity(Game):
    """A build or the Editor. Only the build can read its arguments, so they are kept as words, under `args`."""

    behavior, is_played_in_unity = None, True

    @classmethod
    def named(cls, env: str, folder: Path) -> Game | None:
        path = os.path.abspath(folder / env)
        return cls(env if env == EDITOR else path if is_program(path) else shutil.which(env) or env)

    @property
    def path(self) -> str | None:
        """What ML-Agents takes as `file_name`."""
        return None if self.env == EDITOR else self.env

    def with_args(self, *changes: Arguments, folder: Path = Path()) -> Game:
        lines = [as_flags(given) if isinstance(given, Mapping) else list(map(str, given)) for given in changes if given]
        return attr.evolve(self, options={"args": lines[-1]}) if lines else self

    def open(self, agents: int, seed: int, channels: Sequence[SideChannel] = (), launch: Launch = Launch()) -> BaseEnv:
        self.check()
        return Builds(self.path, self.args(), agents, seed, channels, launch)

    def make(self, agents: int, seed: int, channels: Sequence[SideChannel], options: Mapping[str, Any]) -> BaseEnv:
        self.check()
        return LocalUnityEnvironment(self.path, seed=seed, num_areas=agents, side_channels=list(channels), **options)

    def check(self) -> None:
        if self.path and not is_program(self.path):
            raise UsageError(f"There is no environment {self.env}. Give {ENVS}.")

    def args(self) -> list[str]:
        return self.options.get("args", [])

    def parameter_names(self) -> None:
        return None

    def program(self) -> object:
        return self.path and [self.path, *self.args()]


class Player(Unity):
    """`avrl-rooms` or `avrl-doom`, whose arguments can be read: Unity's flags, a `.cfg`, and the game's options."""

    @classmethod
    def named(cls, env: str, folder: Path) -> Game | None:
        return super().named(env, folder) if Path(env).stem in (Rooms.player, Doom.player) else None

    def with_args(self, *changes: Arguments, folder: Path = Path()) -> Game:
        lines = [as_flags(given) if isinstance(given, Mapping) else map(str, given) for given in changes]
        unity, game = self._parts([*self.args(), *(word for line in lines for word in line)], folder)
        return attr.evolve(self, options={"args": [*unity, *[game.env] * isinstance(game, Scenario), *game.args()]})

    def check(self) -> None:
        super().check()
        self.native().check()

    def native(self) -> Game:
        return self._parts(self.args(), Path())[1]

    def _parts(self, words: list[str], folder: Path) -> tuple[list[str], Game]:
        is_doom = Path(self.env).stem == Doom.player
        game: Game = Doom(Doom.name) if is_doom else Rooms(Rooms.name)
        unity, options = [], []
        for before, word in pairwise(["", *words]):
            if word.lower() in UNITY_FLAGS or before.lower() == UNITY_FLAGS[0]:
                unity.append(word)
            elif is_doom and (scenario := Scenario.named(word, folder)):
                game = scenario
            else:
                options.append(word)
        return unity, game.with_args(options, folder=folder)


def through_player(game: Game) -> Game:
    """As `mlagents-learn` can start it."""
    if isinstance(game, Unity):
        return game
    if not isinstance(game, OwnGame):
        raise UsageError(f"mlagents-learn cannot play a Gymnasium game such as {game.label}. Use avrl train.")
    program = shutil.which(game.player, path=sysconfig.get_path("scripts")) or shutil.which(game.player)
    return Player(program or game.player).with_args([game.env] * isinstance(game, Scenario), game.args())
