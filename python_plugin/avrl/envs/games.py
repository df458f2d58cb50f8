"""The table of games. A `Game` is a value that says which one is played, and with which options."""

import hashlib
import os
import re
import shlex
import shutil
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import pairwise
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, ClassVar

import attr
from mlagents_envs.base_env import BaseEnv
from mlagents_envs.side_channel import SideChannel

from avrl.envs import gymnasium_names as names
from avrl.envs.builds import Builds, Launch
from avrl.envs.lockstep import AGENT, BEHAVIOR
from avrl.envs.options import Options, as_flags, read_flags
from avrl.envs.unity import LocalUnityEnvironment, is_program
from avrl.errors import UsageError
from avrl.files import files_in
from avrl.imports import origin_of

EDITOR = "editor"
UNITY_FLAGS = ("-logfile", "-nographics", "-batchmode")  # in any letter case
ENVS = "rooms, doom, a ViZDoom .cfg, a Unity build, editor, a Gymnasium id or module:Class"
#: Keywords, or the words that follow `--env-args`.
Arguments = Mapping[str, Any] | Sequence[str]


@attr.frozen(slots=False)
class Game(ABC):
    """Paths are absolute, so it opens from any folder. Making one starts nothing, and imports nothing of a user's."""

    env: str
    options: dict[str, Any] = attr.field(factory=dict)

    #: The name of its one behaviour; None if only the running game can tell.
    behavior: ClassVar[str | None] = BEHAVIOR
    #: Whether ML-Agents runs its models, which then keep their memory from one episode to the next.
    is_played_in_unity: ClassVar[bool] = False
    is_search: ClassVar[bool] = False

    @classmethod
    @abstractmethod
    def named(cls, env: str, folder: Path) -> "Game | None":
        """None if the name is not of this kind."""

    @abstractmethod
    def with_args(self, *changes: Arguments, folder: Path = Path()) -> "Game":
        """The same game with these options too, of which the later count. Relative paths start from `folder`."""

    @abstractmethod
    def open(self, agents: int, seed: int, channels: Sequence[SideChannel] = (), launch: Launch = Launch()) -> BaseEnv:
        """Starts it."""

    def make(self, agents: int, seed: int, channels: Sequence[SideChannel], options: Mapping[str, Any]) -> BaseEnv:
        """As `avrl.make` gives it."""
        return self.with_args(options).open(agents, seed, channels)

    def check(self) -> None:
        """Refuses now a game that this machine lacks."""
        for path in self.files().values():
            if not path.exists():
                raise UsageError(f"There is no {path}. Correct the path.")

    def args(self) -> list[str]:
        """The options as `--env-args` and a config's `env_args` give them."""
        return as_flags(self.options)

    def files(self) -> dict[str, Path]:
        """The user's files and folders that its options name."""
        return {}

    def contents(self) -> dict[str, str]:
        """A digest of each thing of the user's that it reads."""
        return {name: digest(files_in(path)) for name, path in self.files().items()}

    def parameter_names(self) -> list[str] | None:
        """Its environment parameters; None if only the running game can tell."""
        return []

    def program(self) -> object:
        """What of the user's choosing is started or imported to play it, if anything."""
        return None

    def hearing(self, declared: Mapping[str, str]) -> "Game":
        """The same game, for an agent whose `audio_sensors` are these."""
        return self

    def is_alias_of(self, recorded: "Game") -> bool:
        """Whether naming this game means the one that a run recorded."""
        return self.native().env == recorded.native().env or self.env == recorded.env

    def native(self) -> "Game":
        """The game itself, if this is one of our players."""
        return self

    def through_player(self) -> "Game":
        """As `mlagents-learn` can start it."""
        return self

    def __str__(self) -> str:
        return shlex.join([Path(self.env).name, *self.args()])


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

    def through_player(self) -> Game:
        return find_game(self.player, [self.env] * (self.env != self.name) + self.args())


class Rooms(OwnGame):
    name, player, is_search, is_played_in_unity = "rooms", "avrl-rooms", True, True
    classes = "avrl.envs.rooms.env:RoomsEnv", "avrl.envs.rooms.options:RoomsOptions"


class Doom(OwnGame):
    name, player, is_search = "doom", "avrl-doom", True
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


@attr.frozen(slots=False)
class GymnasiumGame(Game):
    """An id, `module:Class` or `FILE.py:Class`. Its options are the keywords that it is made with."""

    #: The observations that `audio_sensors` says are audio.
    audio: dict[str, str] = attr.field(factory=dict)
    behavior = AGENT

    @classmethod
    def named(cls, env: str, folder: Path) -> Game | None:
        module, _, own = env.rpartition(":")
        if module.endswith(".py") or (module.isidentifier() and (folder / f"{module}.py").is_file()):
            return cls(f"{os.path.abspath(folder / module.removesuffix('.py'))}.py:{own}")
        is_name = re.fullmatch(r"[\w.]+:[\w./-]+|\w[\w./-]*-v\d+", env)
        return cls(env) if is_name and not is_program(str(folder / env)) else None

    def with_args(self, *changes: Arguments, folder: Path = Path()) -> Game:
        options = dict(self.options)
        for given in changes:
            texts = (
                {k: names.write_value(k, v) for k, v in given.items()}
                if isinstance(given, Mapping)
                else read_flags(given)
            )
            options |= {name: names.read_value(text) for name, text in texts.items()}
        return attr.evolve(self, options=options)

    def hearing(self, declared: Mapping[str, str]) -> Game:
        return attr.evolve(self, audio=dict(declared))

    def open(self, agents: int, seed: int, channels: Sequence[SideChannel] = (), launch: Launch = Launch()) -> BaseEnv:
        from avrl.envs.gymnasium_game import GymnasiumEnv

        make = partial(names.make_one, self.env, names.find_maker(self.env), self.options)
        return GymnasiumEnv(make, self.audio, agents * launch.num_envs, seed, channels)

    def check(self) -> None:
        names.find_maker(self.env)

    def args(self) -> list[str]:
        return as_flags({name: names.write_value(name, value) for name, value in self.options.items()})

    def contents(self) -> dict[str, str]:
        file = Path(self.env.rpartition(":")[0])
        return {"env": digest([file])} if file.is_absolute() and file.is_file() else {}

    def program(self) -> object:
        """Even an installed game's keywords may name a program, as ViZDoom's `config_file` can."""
        module = self.env.rpartition(":")[0]
        is_plain = not (module or self.options) or names.is_known_here(self.env)
        return (
            None if is_plain else [self.env, module and not os.path.isabs(module) and origin_of(module), *self.args()]
        )

    def is_alias_of(self, recorded: Game) -> bool:
        return super().is_alias_of(recorded) or names.is_from_a_script(recorded.env)

    def through_player(self) -> Game:
        raise UsageError(f"mlagents-learn cannot play a Gymnasium game such as {self.env}. Use avrl train.")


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
        unity, options, env = [], [], Doom.name if is_doom else Rooms.name
        for before, word in pairwise(["", *words]):
            if word.lower() in UNITY_FLAGS or before.lower() == UNITY_FLAGS[0]:
                unity.append(word)
            elif is_doom and Scenario.named(word, folder):
                env = word
            else:
                options.append(word)
        return unity, find_game(env, options, folder=folder)


#: The first that knows a name takes it.
GAMES: tuple[type[Game], ...] = (Rooms, Doom, Scenario, GymnasiumGame, Player, Unity)


def find_game(env: Any, *changes: Arguments, folder: Path = Path()) -> Game:
    """`env` is a name, a path, or what makes a Gymnasium game. Relative paths start from `folder`."""
    name = os.fspath(env) if isinstance(env, str | os.PathLike) else names.name_of(env)
    game = next(game for kind in GAMES if (game := kind.named(name, folder)))
    return game.with_args(*changes, folder=folder)


def digest(paths: Sequence[Path]) -> str:
    summed = hashlib.sha256()
    for path in paths:
        summed.update(path.read_bytes())
    return summed.hexdigest()
