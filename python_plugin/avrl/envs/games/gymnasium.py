"""Anyone's Gymnasium game."""

import os
import re
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

import attr
from mlagents_envs.base_env import BaseEnv
from mlagents_envs.side_channel import SideChannel

from avrl.envs.builds import Launch
from avrl.envs.games import makers
from avrl.envs.games.game import Arguments, Game, digest
from avrl.envs.lockstep import AGENT
from avrl.envs.options import as_flags, read_flags
from avrl.envs.unity import is_program
from avrl.imports import origin_of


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
                {k: makers.write_value(k, v) for k, v in given.items()}
                if isinstance(given, Mapping)
                else read_flags(given)
            )
            options |= {name: makers.read_value(text) for name, text in texts.items()}
        return attr.evolve(self, options=options)

    def hearing(self, declared: Mapping[str, str]) -> Game:
        return attr.evolve(self, audio=dict(declared))

    def open(self, agents: int, seed: int, channels: Sequence[SideChannel] = (), launch: Launch = Launch()) -> BaseEnv:
        from avrl.envs.gymnasium_game import GymnasiumEnv

        make = partial(makers.make_one, self.env, makers.find_maker(self.env), self.options)
        return GymnasiumEnv(make, self.audio, agents * launch.num_envs, seed, channels)

    def check(self) -> None:
        makers.find_maker(self.env)

    def args(self) -> list[str]:
        return as_flags({name: makers.write_value(name, value) for name, value in self.options.items()})

    def contents(self) -> dict[str, str]:
        file = Path(self.env.rpartition(":")[0])
        return {"env": digest([file])} if file.is_absolute() and file.is_file() else {}

    def program(self) -> object:
        """Even an installed game's keywords may name a program, as ViZDoom's `config_file` can."""
        module = self.env.rpartition(":")[0]
        is_plain = not (module or self.options) or makers.is_known_here(self.env)
        return (
            None if is_plain else [self.env, module and not os.path.isabs(module) and origin_of(module), *self.args()]
        )

    def is_alias_of(self, recorded: Game) -> bool:
        return super().is_alias_of(recorded) or makers.is_from_a_script(recorded.env)
