"""Which game a command plays in: the one that is named, or the one that a run recorded."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import yaml
from mlagents_envs.base_env import BaseEnv
from mlagents_envs.side_channel import SideChannel
from mlagents_envs.side_channel.engine_configuration_channel import EngineConfig, EngineConfigurationChannel

from avrl.envs.options import as_flags
from avrl.envs.registry import EDITOR, in_process, is_doom_config, make
from avrl.envs.unity import any_free_port
from avrl.errors import UsageError
from avrl.experiments.runs import CONFIGURATION
from avrl.files import read_text


class Game(NamedTuple):
    env: str
    args: list[str]

    def with_args(self, more: Sequence[str]) -> "Game":
        """Where both name an option, the later one counts."""
        return Game(self.env, [*self.args, *more])

    def options(self) -> dict[str, Any]:
        """Those that the arguments give one of our own games."""
        found = in_process(self.env)
        return found[1].parse_flags(self.args) if found else {}

    def files(self) -> dict[str, Path]:
        """The user's sounds and layouts, by option."""
        found = in_process(self.env)
        return found[1].files_among(self.options(), Path()) if found else {}

    def anchored(self, folder: Path = Path()) -> "Game":
        """The same game, with its options checked, as it can be opened from any folder."""
        env = self.env
        if env not in ("rooms", "doom", EDITOR) and (folder / env).exists():
            env = str((folder / env).absolute())
        if not (found := in_process(env)):
            return Game(env, self.args)
        options = found[1].parse_flags(self.args)
        found[1].from_mapping(options)
        return Game(env, as_flags(options | found[1].files_among(options, folder)))

    def open(self, agents: int, seed: int, channels: Sequence[SideChannel] = (), real_time: bool = False) -> BaseEnv:
        if in_process(self.env):
            return make(self.env, agents, seed, side_channels=channels, **self.options())
        if self.env == EDITOR:
            print("Waiting for the Unity Editor. Press Play, or name another game with --env.", file=sys.stderr)
        engine, usual = EngineConfigurationChannel(), EngineConfig.default_config()
        engine.set_configuration(usual._replace(time_scale=1.0) if real_time else usual)
        port = None if self.env == EDITOR else any_free_port()
        return make(
            self.env, agents, seed, side_channels=[*channels, engine], additional_args=self.args, base_port=port
        )


def game_for(target: Path, env: str | None, args: Sequence[str]) -> Game:
    """`target` is a run's folder or a model."""
    if not target.exists():
        raise UsageError(f"There is no run or model {target}. Give a folder such as results/ppo, or an .onnx file.")
    if env:
        return Game(env, list(args))
    if target.is_dir():
        return recorded_game(target).with_args(args)
    runs = [folder for folder in target.resolve().parents[:2] if (folder / CONFIGURATION).is_file()]
    return (recorded_game(runs[0]) if runs else Game("rooms", [])).with_args(args)


def recorded_game(run: Path) -> Game:
    """Where a run was trained. Our players count as the environments that they serve."""
    if not (run / CONFIGURATION).is_file():
        raise UsageError(f"{run} has no {CONFIGURATION} to say where it was trained. Name the game with --env.")
    try:
        settings = yaml.safe_load(read_text(run / CONFIGURATION))["env_settings"]
        env, args = settings["env_path"] or EDITOR, settings["env_args"] or []
    except (yaml.YAMLError, KeyError, TypeError, UnicodeDecodeError):
        raise UsageError(f"{run / CONFIGURATION} is damaged. Name the game with --env.") from None
    if Path(env).stem == "avrl-rooms":
        return Game("rooms", args)
    if Path(env).stem == "avrl-doom":
        env = next(filter(is_doom_config, args), "doom")
        return Game(env, [arg for arg in args if arg != env])
    return Game(env, args)
