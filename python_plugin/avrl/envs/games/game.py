"""A value that says which game is played, and with which options."""

import hashlib
import os
import shlex
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar

import attr
from mlagents_envs.base_env import BaseEnv
from mlagents_envs.side_channel import SideChannel

from avrl.envs.builds import Launch
from avrl.envs.lockstep import BEHAVIOR
from avrl.envs.options import as_flags
from avrl.errors import UsageError
from avrl.files import files_in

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

    def behaviors(self) -> list[str]:
        """Empty if only the running game can tell."""
        return [self.behavior] if self.behavior else []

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

    @property
    def label(self) -> str:
        """Its name, without the folders that it is in."""
        return Path(self.env).name if os.path.isabs(self.env) else self.env

    def __str__(self) -> str:
        return shlex.join([self.label, *self.args()])


def digest(paths: Sequence[Path]) -> str:
    summed = hashlib.sha256()
    for path in paths:
        summed.update(path.read_bytes())
    return summed.hexdigest()
